package zalo

import (
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/zalo"
)

var (
	errUnreachable = cause.New("zalo_unreachable", "chưa kết nối được với Zalo; Tingting sẽ tự thử lại", "cannot reach Zalo")
	errNoToken     = cause.New("zalo_no_token", "OA Zalo chưa kết nối hoặc đã mất kết nối; hãy mở Thêm › Zalo OA để kết nối lại",
		"the Zalo OA has no working token; connect it again")
	errSeveralOAs = cause.New("zalo_several_oas", "có nhiều OA đang kết nối; hãy sửa quy tắc và chọn một OA", "several Zalo OAs are connected; name one with oa")
	errTooFast    = cause.New("zalo_too_fast", "Zalo yêu cầu gửi chậm lại; tin sẽ tự gửi sau ít phút", "Zalo asks for a pause")
	errNotYet     = cause.New("zalo_not_yet", "Zalo chưa nhận tin này lúc này (giờ đêm, hoặc hết hạn mức); tin sẽ tự gửi lúc 07:00",
		"Zalo does not take this message before 07:00")
	errQuota = cause.New("zalo_quota", "OA đã hết hạn mức tin trong ngày ở Zalo; tin sẽ tự gửi lúc 07:00", "the OA's quota at Zalo is used up for today")
	errFunds = cause.New("zalo_no_funds", "tài khoản ZBS hết tiền hoặc gói OA đã hết hạn; hãy nạp tiền hoặc gia hạn, tin sẽ tự gửi sau đó",
		"add funds to the OA's ZBS account, or renew its plan")
	errSetUp = cause.New("zalo_set_up", "ứng dụng Zalo chưa được phép gửi tin ZBS cho OA này; hãy kiểm tra ở developers.zalo.me",
		"check that the Zalo app is active and may send ZBS messages for this OA")
	errRecipient = cause.New("zalo_recipient", "số này không dùng Zalo, hoặc không nhận tin của OA; hãy kiểm tra số điện thoại của khách",
		"Zalo cannot send to this phone")
	errBadMessage = cause.New("zalo_bad_message", "Zalo không nhận mẫu tin này hoặc các tham số của nó; hãy đối chiếu quy tắc với mẫu đã được duyệt",
		"Zalo refuses the template or its values")
	errEmptyValue = cause.New("zalo_empty_value", "mẫu tin cần một thông tin mà đơn chưa có, thường là tên khách; hãy điền vào đơn rồi thử lại",
		"the template needs something that the order lacks, often the customer's name; add it, then retry")
	errNoAnswer = cause.New("zalo_no_answer", "Zalo không trả lời rõ ràng", "no clear answer from Zalo")
)

var causes = map[zalo.Remedy]*cause.Cause{
	zalo.Unclear: errNoAnswer, zalo.TryAgain: errUnreachable, zalo.ReadToken: errNoToken, zalo.NextMinute: errTooFast,
	zalo.NextMorning: errNotYet, zalo.OAQuota: errQuota, zalo.AddFunds: errFunds, zalo.FixSetUp: errSetUp,
	zalo.BadRecipient: errRecipient, zalo.BadMessage: errBadMessage,
}

func causeOf(failure *zalo.Failure) *cause.Cause { return causes[zalo.RemedyFor(failure)] }

func outcomeOf(failure *zalo.Failure, now time.Time) queue.Outcome {
	err := causeOf(failure).With(failure)
	switch zalo.RemedyFor(failure) {
	case zalo.TryAgain:
		return queue.Unreachable(err)
	case zalo.ReadToken, zalo.AddFunds, zalo.FixSetUp:
		return queue.Blocked(err)
	case zalo.NextMinute:
		return queue.Wait(time.Minute, err)
	case zalo.NextMorning:
		return queue.Retry(err).NotBefore(action.UntilMorning(now))
	case zalo.OAQuota:
		return queue.Wait(action.UntilMorning(now), err)
	}
	return queue.Fail(err)
}
