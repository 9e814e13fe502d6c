package alert

import (
	"time"

	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// sweepStoppedAfter lets two hourly sweeps be missed.
const sweepStoppedAfter = 3 * time.Hour

func (w *Watcher) moneyProblems(h report.Health, now time.Time) []Problem {
	var problems []Problem
	if h.All().Count > 0 {
		problems = append(problems, w.reviewProblem(h.Awaiting))
	}
	if len(h.Unreadable) > 0 {
		problems = append(problems, w.unreadableProblem(h.Unreadable[0]))
	}
	stopped := h.SweptAt != nil && now.Sub(*h.SweptAt) > sweepStoppedAfter
	if stopped {
		problems = append(problems, w.sweepProblem(*h.SweptAt))
	}
	for _, r := range h.Reconciliations {
		succeeded := r.TurnedOnAt
		if r.CheckedAt != nil {
			succeeded = *r.CheckedAt
		} else if r.PassBeganAt != nil { // after a restore, the first pass reads from long ago
			succeeded = *r.PassBeganAt
		}
		switch {
		case r.FailingSince != nil:
			problems = append(problems, w.reconciliationProblem(r, *r.FailingSince))
		case now.Sub(succeeded) > bank.Day && !stopped:
			problems = append(problems, w.reconciliationProblem(r, succeeded))
		}
		if r.NoWebhooks {
			problems = append(problems, w.webhookProblem(r.Gateway))
		}
	}
	return problems
}

func (w *Watcher) reviewProblem(a report.Awaiting) Problem {
	return Problem{
		Key:     "review",
		Subject: w.say("Giao dịch chờ xem xét: %s, tổng %s", "Transfers awaiting review: %s, %s in all", a.All().Number(), a.All().Total()),
		Text: lines(
			w.say("Tingting không chắc số tiền này thuộc đơn nào, nên chưa tính vào đơn nào.", "Tingting is not sure whose money this is, so no order counts it yet."),
			w.next("mở mục “Cần xử lý”, rồi gán từng giao dịch vào đơn, gắn nhãn hoặc bỏ qua.", "open “To review”, and assign each to an order, label it or ignore it."),
			w.link("/review")),
		// An older transfer can come into review, which only the count shows.
		mark: a.Newest, count: a.All().Count,
	}
}

func (w *Watcher) unreadableProblem(newest report.UnreadableBody) Problem {
	return Problem{
		Key:     "unreadable",
		Subject: w.say("Không đọc được dữ liệu từ %s", "A message from %s could not be read", gateway.Name(newest.Gateway)),
		Text: lines(
			w.say("%s: cổng thanh toán gửi dữ liệu mà Tingting không hiểu. Có thể có giao dịch chưa được ghi sổ.",
				"%s: the gateway sent something that Tingting does not understand. A transfer may be missing from the books.", clock(newest.ReceivedAt)),
			w.next("so mục “Giao dịch” với sao kê ngân hàng. Nếu thiếu, hãy chuyển tin này cho người cài đặt Tingting.",
				"compare “Transactions” with the bank statement. If one is missing, pass this message to whoever set Tingting up."),
			w.link("/transactions"), w.command("tingting reconcile"),
			w.cause(w.say("%s (tingting.unreadable_bodies, dòng %d)", "%s (tingting.unreadable_bodies, row %d)", newest.Reason, newest.ID))),
		mark: newest.ID,
	}
}

func (w *Watcher) reconciliationProblem(r report.Reconciliation, since time.Time) Problem {
	return Problem{
		Key:     "reconciliation:" + r.Gateway,
		Subject: w.say("Đối soát với %s đang lỗi", "Reconciliation with %s is failing", gateway.Name(r.Gateway)),
		Text: lines(
			w.say("Từ %s không lấy được hết danh sách giao dịch. Tiền về vẫn được ghi sổ, nhưng giao dịch bị lỡ sẽ không được phát hiện.",
				"Its list of transfers has not been read to the end since %s. Webhooks are still booked, but a missed one goes unnoticed.", clock(since)),
			w.next("xem gói dịch vụ và khoá API ở %s còn hiệu lực không. Tingting tự thử lại mỗi giờ.",
				"see at %s that the plan and the API key are still valid. Tingting tries again every hour.", gateway.Name(r.Gateway)),
			w.command("tingting doctor", "tingting reconcile"), w.cause(r.Problem)),
		episode: since.UTC().String() + gist(r.Problem),
	}
}

func (w *Watcher) webhookProblem(id string) Problem {
	name := gateway.Name(id)
	return Problem{
		Key:     "webhooks:" + id,
		Subject: w.say("%s không còn báo tiền về", "%s's webhooks are not arriving", name),
		Text: lines(
			w.say("Ba khoản tiền gần nhất chỉ được tìm thấy khi đối soát, nên được ghi sổ chậm tới một giờ. Thường là do khoá hoặc địa chỉ webhook bị sai.",
				"The last three payments were found only by reconciliation, and so were booked up to an hour late. Usually the webhook's key or address is wrong."),
			w.next("mở trang quản trị của %s, xem webhook còn bật và khoá có đúng không, rồi bấm gửi thử.",
				"open %s's dashboard, see that the webhook is on and has the right key, and send its test call.", name)),
	}
}

func (w *Watcher) sweepProblem(last time.Time) Problem {
	return Problem{
		Key:     "sweep",
		Subject: w.say("Lượt kiểm tra hằng giờ đã ngừng chạy", "The hourly sweep has stopped"),
		Text: lines(
			w.say("Lần chạy cuối là lúc %s. Từ đó không có đối soát, tổng kết buổi sáng hay nhắc hẹn đúng giờ.",
				"It last ran at %s. Since then there is no reconciliation, no morning summary, and reminders may be late.", clock(last)),
			w.next("chuyển tin này cho người cài đặt Tingting.", "pass this message to whoever set Tingting up."),
			w.command("tingting run drain-queue"), w.cause("check the hourly schedule of drain-queue, and its log")),
		episode: last.UTC().String(),
	}
}
