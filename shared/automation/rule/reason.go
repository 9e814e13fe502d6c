package rule

import "github.com/tingting/tingting/shared/base/i18n"

// Reason says why a run or an action was skipped. It is stored, and given by the API, in English.
type Reason string

const (
	ConditionFalse Reason = "the rule's condition (if) is false"
	NoOrder        Reason = "the event has no order"
	NoTransaction  Reason = "the event has no transaction"
	NoPhone        Reason = "the customer has no phone number"
	NoText         Reason = "the text is empty"
	NoKey          Reason = "the row's key is empty"
	TurnedOff      Reason = "the rule was turned off or changed"
	DueMoved       Reason = "the order's due date was moved"
	MomentPassed   Reason = "the rule's moment for this due date had already passed"
	InReview       Reason = "a transfer that names this order waits in review"
	HasMoney       Reason = "money has come for the order, or waits in review"
	OnlyATest      Reason = "a test cancels no order"
	PhoneLimit     Reason = "this phone has had five messages today"
)

var inVietnamese = map[Reason]string{
	ConditionFalse: "điều kiện của quy tắc không đúng",
	NoOrder:        "sự kiện này không có đơn hàng",
	NoTransaction:  "sự kiện này không có giao dịch",
	NoPhone:        "khách chưa có số điện thoại",
	NoText:         "nội dung trống",
	NoKey:          "cột khóa của dòng bị trống",
	TurnedOff:      "quy tắc đã bị tắt hoặc thay đổi",
	DueMoved:       "ngày hẹn của đơn đã đổi",
	MomentPassed:   "đã qua giờ chạy của quy tắc cho ngày hẹn này",
	InReview:       "có khoản tiền ghi mã đơn này đang chờ xem lại",
	HasMoney:       "đơn đã có tiền, hoặc có tiền đang chờ xem lại",
	OnlyATest:      "lần gửi thử không huỷ đơn",
	PhoneLimit:     "số điện thoại này đã nhận năm tin hôm nay",
}

// In gives the reason in a language. Any other text, such as an error, stays as it is.
func (r Reason) In(language i18n.Language) string {
	if vietnamese, known := inVietnamese[r]; known {
		return language.Say(vietnamese, string(r))
	}
	return string(r)
}
