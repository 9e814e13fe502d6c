package notice

import (
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// orderName is an order's code, and what the team knows it by.
func orderName(order ledger.Order) string {
	name := order.Title
	if name == "" && order.Reference != order.Code && !strings.HasPrefix(order.Reference, "evt_") { // a rule's order may have its event's id
		name = order.Reference
	}
	names := slices.DeleteFunc([]string{plain.Cut(name, 40), plain.Cut(order.Customer.Name, 40)}, func(name string) bool { return name == "" })
	if len(names) == 0 {
		return order.Code
	}
	return order.Code + " (" + strings.Join(slices.Compact(names), " · ") + ")"
}

// Explain says in the shop's language why a transaction was left to a person, or "" if it was not.
func Explain(l i18n.Language, t ledger.Transaction) string {
	switch t.Reason {
	case ledger.ChangedRepeat:
		return l.Say("Cổng thanh toán gửi lại một giao dịch cũ với số tiền hoặc tài khoản khác.", "The gateway sent a known transfer again, with another amount or account.")
	case ledger.PossibleDuplicate:
		return l.Say("Có thể trùng với một giao dịch đã ghi sổ. Hãy đối chiếu sao kê.", "This may be money that is already booked. Check the bank statement.")
	case ledger.TestTransfer:
		return l.Say("Đây là giao dịch giả lập của SePay, không phải tiền thật.", "This is one of SePay's simulated transfers, and no real money.")
	case ledger.OtherAccount:
		if t.Direction == bank.Out {
			return l.Say("Tiền ra từ một tài khoản khác với tài khoản của shop.", "It left an account other than the shop's.")
		}
		return l.Say("Tiền vào một tài khoản khác với tài khoản của shop.", "It came to an account other than the shop's.")
	case ledger.OddDate:
		return l.Say("Ngày giao dịch sớm hơn ngày đặt đơn quá ba ngày, hoặc ở tương lai.", "It is dated over three days before its order, or in the future.")
	case ledger.OpeningBalance:
		return l.Say("Khoản này có thể đã nằm trong số “đã trả” khi nhập đơn từ tệp.", "It may be part of what the imported order had already been paid.")
	case ledger.SeveralOrders:
		return l.Say("Khoản này có thể thuộc về nhiều hơn một đơn.", "It could be for more than one order.")
	case ledger.CancelledOrder:
		return l.Say("Khách chuyển tiền cho một đơn đã huỷ.", "It is for a cancelled order.")
	case ledger.AlreadyPaid:
		return l.Say("Đơn ghi trong nội dung đã được thanh toán đủ. Có thể khách dùng lại nội dung cũ, hoặc trả hai lần.",
			"The order that it names owes nothing. The customer may have reused an old memo, or paid twice.")
	case ledger.AmountDiffers:
		return l.Say("Số tiền không bằng tiền cọc hay số còn thiếu của đơn.", "The amount is neither the order's deposit nor its balance.")
	}
	return ""
}

// ExplainClue says in a few words why an order is suggested.
func ExplainClue(l i18n.Language, clue find.Clue) string {
	switch clue {
	case find.ClueCode:
		return l.Say("đúng mã đơn", "its code")
	case find.ClueReference:
		return l.Say("có mã của shop", "its reference")
	case find.ClueNearCode:
		return l.Say("gần giống mã đơn", "nearly its code")
	case find.CluePhone:
		return l.Say("có số điện thoại của khách", "the customer's phone")
	case find.ClueName:
		return l.Say("có tên khách", "the customer's name")
	case find.ClueSameCustomer:
		return l.Say("cùng khách hàng", "the same customer")
	}
	return l.Say("cùng số tiền", "the same amount")
}
