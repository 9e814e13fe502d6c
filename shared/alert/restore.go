package alert

import (
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/restored"
)

// RestoreKey is the key of the alert that lasts from a restore until the owner resumes.
const RestoreKey = "restore"

// Restore is the Check that the owner has finished the last restore.
func Restore() Check {
	return func(batch *pgx.Batch, w *Watcher) func() []Problem {
		var last restored.Last
		var waiting int64
		restored.Read().In(batch, &last)
		run.HeldAfterRestore().In(batch, &waiting)
		return func() []Problem {
			if !last.Held {
				return nil
			}
			return []Problem{w.restoreProblem(last, waiting)}
		}
	}
}

func (w *Watcher) restoreProblem(last restored.Last, waiting int64) Problem {
	var held string
	if waiting > 0 {
		held = w.say("Đang chờ: %d.", "Waiting now: %d.", waiting)
	}
	return Problem{
		// It is news again when a first customer is kept waiting.
		Key: RestoreKey, episode: strconv.FormatInt(last.LeastID, 10), mark: min(waiting, 1),
		Subject: w.say("Sau khi khôi phục, tin gửi khách và việc huỷ đơn đang chờ chủ shop", "After the restore, messages to customers and cancellations wait for the owner"),
		Text: lines(lacking(w.language(), last), held,
			w.next("chủ shop nhập lại những gì còn thiếu, rồi bấm “Chạy tiếp” ở Thêm › Sao lưu.", "enter again what is missing. Then the owner taps “Resume” under More › Backups."),
			w.link(BackupsPage), w.command("tingting rules resume")),
	}
}

func lacking(language i18n.Language, last restored.Last) string {
	return language.Say(
		"Sổ sách có thể thiếu những gì đã làm từ %s đến %s: đơn mới, tiền mặt, huỷ đơn, đổi ngày hẹn hay số tiền, xoá thông tin khách, sửa quy tắc và cài đặt.",
		"The books may lack what was done from %s to %s: orders, cash, cancellations, changed dates and amounts, erasures, rules and settings.",
		clock(last.WholeUntil), clock(last.NoticedAt))
}

// RestoreNotice is what the whole team is told, once.
func RestoreNotice(language i18n.Language, last restored.Last) string {
	return lines(language.Say("⚠️ Dữ liệu của shop vừa được khôi phục.", "⚠️ The shop's data has been restored."), lacking(language, last),
		language.Say("Tiền chuyển khoản tìm lại được từ cổng thanh toán sẽ được báo lại ở đây: đó không phải tiền mới.",
			"Transfers that are found again at the gateway are announced here again: they are not new money."),
		language.Say("Mọi người đã bị đăng xuất. Chủ shop vào bằng mật khẩu, rồi mời lại từng người.",
			"Everybody is logged out. The owner logs in with the password, and invites each person again."))
}
