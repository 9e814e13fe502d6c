package rule

import (
	"slices"

	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/books/ledger"
)

// Why a rule, or one of its actions, does nothing for an event.
var (
	ConditionFalse = cause.New("condition_false", "đơn hoặc giao dịch này không thoả điều kiện của quy tắc", "the rule's condition (if) is false")
	NoOrder        = cause.New("no_order", "sự kiện này không có đơn hàng", "the event has no order")
	noTransaction  = cause.New("no_transaction", "sự kiện này không có giao dịch", "the event has no transaction")

	NoText = cause.New("no_text", "nội dung trống", "the text is empty")
	// Broken is a rule that could not be worked out for an event.
	Broken = cause.New("rule_broken", "quy tắc không tính được với số liệu này; hãy sửa quy tắc rồi thử lại", "the rule could not be worked out; correct it, then retry")

	becauseCancelled = cause.New("if_cancelled", "đơn đã huỷ", "the rule's condition (if) is false: the order is cancelled")
	becausePaid      = cause.New("if_paid", "khách đã trả đủ", "the rule's condition (if) is false: the order owes nothing")
	becausePartPaid  = cause.New("if_part_paid", "khách đã trả một phần", "the rule's condition (if) is false: part of the order is paid")
	becauseNotDue    = cause.New("if_not_overdue", "đơn chưa quá ngày hẹn", "the rule's condition (if) is false: the order is not overdue")
)

// Why a text of a rule is refused. A page shows these words above the fault itself, which is in English.
var (
	badBraces = cause.New("template_braces", "Có dấu {{ chưa được đóng bằng }}, hoặc có ô {{ }} để trống. Hãy sửa rồi lưu lại.", "A {{ is not closed, or is empty.")
	badBlank  = cause.New("template_blank", "Có ô {{ }} bị viết sai, hoặc không dùng được ở quy tắc này. Hãy xoá ô đó, rồi chép lại đúng từng chữ từ danh sách các ô.",
		"What stands in a {{ }} is misspelt, or is not there for this rule.")
)

// whyFalse says what a shop would say of a condition on an order's money.
func whyFalse(condition *expression, order *Order) *cause.Cause {
	aboutMoney := func(path string) bool { return path == "order.owed" || path == "order.status" || path == "order.paid" }
	switch {
	case order == nil || !slices.ContainsFunc(condition.reads, aboutMoney):
	case order.Status == string(ledger.OrderCancelled):
		return becauseCancelled
	case order.Owed == 0:
		return becausePaid
	case order.Paid > 0 && !slices.Contains(condition.reads, "order.owed"):
		return becausePartPaid
	case order.DueAt != nil && !order.Overdue && slices.Contains(condition.reads, "order.overdue"):
		return becauseNotDue
	}
	return ConditionFalse
}
