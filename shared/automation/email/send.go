package email

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/smtp"
)

var causes = map[smtp.Kind]*cause.Cause{
	smtp.Silent: cause.New("email_unreachable", "máy chủ e-mail đang bận hoặc không trả lời", "the mail server takes nothing for now"),
	smtp.BadSetUp: cause.New("email_blocked", "máy chủ e-mail không nhận mật khẩu hoặc địa chỉ gửi; hãy nhập lại ở Cài đặt › Các bước bắt đầu › E-mail",
		"the mail server refuses the login or the sender, or has no TLS; correct the settings of e-mail"),
	smtp.OverQuota: cause.New("email_quota", "nhà cung cấp e-mail báo đã hết hạn mức trong ngày; Tingting thử lại mỗi giờ",
		"the provider's quota for the day is used up; it is tried every hour"),
	smtp.NotNow: cause.New("email_deferred", "máy chủ e-mail tạm chưa nhận thư này; Tingting sẽ tự thử lại", "the mail server does not take this message for now"),
	smtp.BadMessage: cause.New("email_refused", "máy chủ e-mail từ chối thư này; hãy kiểm tra địa chỉ của khách rồi thử lại",
		"the mail server refuses this message; check the address, then retry"),
}

func (a Action) Send(ctx context.Context, batch *action.Batch) {
	server, err := Server(a.Settings)
	if err != nil {
		batch.EndAll(queue.Blocked(err))
		return
	}
	for _, job := range batch.Open() {
		job.Recipient = job.Text("to")
	}
	// Before the login, which a lane at its daily limit then does not need.
	batch.Reserve(ctx)
	if len(batch.Open()) == 0 {
		return
	}
	session, failure := server.Open(ctx)
	if failure != nil {
		batch.EndAll(outcomeOf(failure))
		return
	}
	defer session.Close()
	for _, job := range batch.Open() {
		answer, failure := session.Send(smtp.Message{ID: job.ID, To: job.Recipient, Subject: job.Text("subject"), Text: job.Text("text")})
		if job.MayHaveArrived = failure == nil || failure.MayHaveArrived; failure == nil {
			job.End(queue.Done().Saying(answer))
		} else if job.End(outcomeOf(failure)); failure.Kind != smtp.NotNow && failure.Kind != smtp.BadMessage {
			return
		}
		if action.TimeIsShort(ctx) {
			return
		}
	}
}

func explain(failure *smtp.Failure) error { return causes[failure.Kind].With(failure) }

func outcomeOf(failure *smtp.Failure) queue.Outcome {
	switch err := explain(failure); failure.Kind {
	case smtp.BadSetUp:
		return queue.Blocked(err)
	case smtp.OverQuota:
		return queue.Blocked(err).NotBefore(time.Hour)
	case smtp.NotNow:
		return queue.Retry(err)
	case smtp.BadMessage:
		return queue.Fail(err)
	default:
		return queue.Unreachable(err)
	}
}
