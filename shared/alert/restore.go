package alert

import (
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/service/gateway"
)

const (
	// RestoreKey is the key of the alert that lasts from a restore until the owner resumes.
	RestoreKey = "restore"
	// UnfetchedKey is that of the one that follows it, while a gateway's list waits for its key.
	UnfetchedKey = "unfetched"
)

// Restore is the Check that the owner has finished the last restore.
func Restore() Check {
	return func(batch *pgx.Batch, w *Watcher) func() []Problem {
		var last restored.Last
		var waiting int64
		restored.Read().In(batch, &last)
		run.HeldAfterRestore().In(batch, &waiting)
		return func() []Problem {
			if last.Held {
				return []Problem{w.restoreProblem(last, waiting)}
			}
			if keyless := Unfetched(last, w.opts.Gateways); len(keyless) > 0 {
				return []Problem{w.unfetchedProblem(last, keyless)}
			}
			return nil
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
		Text: lines(lacking(w.language(), last), LaterTransfers(w.language(), w.opts.Gateways...), held,
			w.next("chủ shop nhập lại những gì còn thiếu, rồi bấm “Đã xong, chạy tiếp” ở Thêm › Sao lưu.", "enter again what is missing. Then the owner taps “Done, resume” under More › Backups."),
			w.link(BackupsPage), w.command("tingting rules resume")),
	}
}

// Unfetched returns the gateways whose lists need only a key to bring back what a recent restore has lost.
func Unfetched(last restored.Last, all []gateway.Gateway) []gateway.Gateway {
	if !last.MayBeRedone(time.Now()) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(g gateway.Gateway) bool { return !g.LacksListKey() })
}

func (w *Watcher) unfetchedProblem(last restored.Last, keyless []gateway.Gateway) Problem {
	return Problem{
		Key: UnfetchedKey, episode: strconv.FormatInt(last.LeastID, 10),
		Subject: w.say("Sổ sách có thể thiếu tiền chuyển khoản từ %s đến %s", "The books may lack the transfers from %s to %s", clock(last.WholeUntil), clock(last.NoticedAt)),
		Text:    lines(LaterTransfers(w.language(), keyless...), w.link(BackupsPage)),
	}
}

// LaterTransfers says what becomes of the transfers that a restore has lost: a line for each gateway that the shop uses.
func LaterTransfers(language i18n.Language, gateways ...gateway.Gateway) string {
	var said []string
	for _, g := range gateways {
		switch {
		case g.List != nil:
			said = append(said, language.Say("Tiền qua %s sau bản sao lưu được tự tìm lại.", "%s's transfers since the backup are fetched again.", g.Name))
		case g.LacksListKey():
			key, _ := config.Describe(g.ListKey.Setting)
			said = append(said, language.Say(
				"Tiền qua %[1]s sau bản sao lưu CHƯA có trong sổ, vì shop chưa điền “%[2]s”: khách đã trả có thể bị nhắc hoặc bị huỷ đơn. "+
					"Hãy điền ở Thêm › Cài đặt › %[1]s, rồi Tingting tìm lại trong vòng một giờ. Đừng nhập tay các khoản này.",
				"%[1]s's transfers since the backup are NOT in the books, because this shop has not set “%[2]s”: a customer who has paid may be reminded or cancelled. "+
					"Add it under More › Settings › %[1]s, and they are fetched within an hour. Do not enter them by hand.", g.Name, key.Label(language)))
		case g.Webhook.On():
			said = append(said, language.Say("Tiền qua %[1]s sau bản sao lưu không tự tìm lại được: hãy so với trang của %[1]s, và nhập tay các khoản còn thiếu.",
				"%[1]s's transfers since the backup cannot be fetched: compare with its dashboard, and enter what is missing.", g.Name))
		}
	}
	return lines(said...)
}

func lacking(language i18n.Language, last restored.Last) string {
	return language.Say(
		"Sổ sách có thể thiếu những gì đã làm từ %s đến %s: khách hàng, khoản thu hằng tháng và việc tạm dừng, đơn mới, tiền mặt, huỷ đơn, đổi ngày hẹn hay số tiền, xoá thông tin khách, sửa quy tắc và cài đặt.",
		"The books may lack what was done from %s to %s: customers, plans and their pauses, orders, cash, cancellations, changed dates and amounts, erasures, rules and settings.",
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
