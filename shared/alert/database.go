package alert

import (
	"github.com/tingting/tingting/shared/base/store"
)

// DatabaseRoom is the Check that the database takes writes and will go on doing so.
func DatabaseRoom(plan store.Plan) Check {
	return newCheck(store.MeasureRoom(plan), (*Watcher).roomProblems)
}

func (w *Watcher) roomProblems(room store.Room) (problems []Problem) {
	if room.Refusal != "" {
		problems = append(problems, w.refusesWrites(room))
	}
	if room.NearlyFull() {
		problems = append(problems, w.nearlyFull(room))
	}
	if room.HoursRunningOut() {
		problems = append(problems, w.hoursRunningOut(room))
	}
	return problems
}

func (w *Watcher) refusesWrites(room store.Room) Problem {
	return Problem{
		Key:     "database:writes",
		Subject: w.say("Cơ sở dữ liệu đã đầy hoặc chỉ cho đọc", "The database is full or read-only"),
		Text: lines(
			w.say("Chưa tạo được đơn mới. Tiền vào được giữ lại và tự ghi sổ khi khắc phục xong.",
				"No order can be made. Payments are kept, and are booked by themselves once this is fixed."),
			w.next("mở trang của nhà cung cấp cơ sở dữ liệu, rồi tăng dung lượng hoặc nâng gói.",
				"open the database provider's dashboard, and add storage or move to a larger plan."),
			w.cause(room.Refusal)),
	}
}

func (w *Watcher) nearlyFull(room store.Room) Problem {
	return Problem{
		Key: "database:size", mark: room.PercentFull() / 10,
		Subject: w.say("Cơ sở dữ liệu đã dùng %d%% dung lượng", "The database is %d%% full", room.PercentFull()),
		Text: lines(
			w.say("Đã dùng %d MB trong %d MB của gói %s. Khi đầy, shop không tạo được đơn và tiền vào phải chờ ghi sổ.",
				"It holds %d MB of the %d MB that %s allows. Once it is full, no order can be made and payments wait to be booked.",
				room.UsedBytes>>20, room.Bytes>>20, room.Name),
			w.upgradePlan()),
	}
}

func (w *Watcher) hoursRunningOut(room store.Room) Problem {
	return Problem{
		Key: "database:hours", episode: room.At.UTC().Format("2006-01"), mark: int64(4 * room.UsedAwake / room.Awake),
		Subject: w.say("Cơ sở dữ liệu có thể hết giờ miễn phí trong tháng này", "The database may run out of free hours this month"),
		Text: lines(
			w.say("Ước tính đã chạy %.0f giờ trong %.0f giờ mỗi tháng của gói %s. Khi hết giờ, cơ sở dữ liệu tắt đến tháng sau và tiền vào phải chờ ghi sổ.",
				"It has run for about %.0f of the %.0f hours that %s allows in a month. Once they are used, it is off until next month, and payments wait to be booked.",
				room.UsedAwake.Hours(), room.Awake.Hours(), room.Name),
			w.upgradePlan()),
	}
}

func (w *Watcher) upgradePlan() string {
	return w.next("xem mức đã dùng ở trang của nhà cung cấp và nâng gói. Nếu đã trả phí, chọn “Trả phí” ở Thêm › Cài đặt › Shop (TINGTING_DATABASE_PLAN=paid).",
		"check the usage in the provider's dashboard, and move to a paid plan. If you have, choose “Paid” under More › Settings › The shop (TINGTING_DATABASE_PLAN=paid).")
}
