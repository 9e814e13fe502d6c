package ledger

import (
	"fmt"
	"strings"

	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/plain"
)

// say formats the one of two wordings that is in the shop's language.
func (l *Ledger) say(vietnamese, english string, args ...any) string {
	if l.options.English {
		return fmt.Sprintf(english, args...)
	}
	return fmt.Sprintf(vietnamese, args...)
}

// matchedNotice leads with the amount, which is all that a locked phone shows.
func (l *Ledger) matchedNotice(t Transaction, order Order) string {
	var state string
	switch owed := bank.Format(order.Owed()); order.Status {
	case OrderPaid:
		state = l.say("Đã thanh toán đủ", "Paid in full")
	case OrderOverpaid:
		state = l.say("Khách trả thừa %s", "Overpaid by %s", bank.Format(order.Paid-order.Amount))
	case OrderDeposited:
		state = l.say("Đã đủ cọc, còn lại %s", "Deposit reached, %s still owed", owed)
	default:
		state = l.say("Còn thiếu %s", "%s still owed", owed)
		if order.Paid < order.Deposit {
			state = l.say("Chưa đủ cọc (thiếu %s), cả đơn còn %s", "%s short of the deposit, %s still owed in all", bank.Format(order.Deposit-order.Paid), owed)
		}
	}
	return l.say("✅ +%s · đơn %s\n%s", "✅ +%s · order %s\n%s", bank.Format(t.Amount), orderName(order), state)
}

func (l *Ledger) unsettledNotice(t Transaction, likely []Order) string {
	amount := bank.Format(t.Amount)
	lines := []string{l.say("❓ +%s · chưa rõ của đơn nào", "❓ +%s · no order found", amount)}
	if t.Status == Review {
		lines = []string{l.say("⚠️ +%s · cần kiểm tra", "⚠️ +%s · needs review", amount), l.Explain(t.Reason)}
	}
	if memo := plain.Cut(plain.Line(t.Memo), 200); memo != "" {
		lines = append(lines, l.say("Nội dung: “%s”", "Memo: “%s”", memo))
	}
	for _, order := range likely {
		lines = append(lines, l.suggestion(order))
	}
	if link := l.consoleURL(fmt.Sprint("/transactions/", t.ID)); link != "" {
		return strings.Join(append(lines, l.say("Xử lý: %s", "Settle: %s", link)), "\n")
	}
	return strings.Join(append(lines, l.say("Giao dịch số %d", "Transaction %d", t.ID)), "\n")
}

// suggestion must not make a closed order look as if it were waiting for this money.
func (l *Ledger) suggestion(order Order) string {
	state := l.say("còn thiếu %s", "%s still owed", bank.Format(order.Owed()))
	switch order.Status {
	case OrderCancelled:
		state = l.say("đã huỷ", "cancelled")
	case OrderPaid, OrderOverpaid:
		state = l.say("đã thanh toán đủ", "already paid")
	}
	return l.say("Có thể là đơn %s, %s", "Maybe order %s, %s", orderName(order), state)
}

// Explain puts a reason for review in the shop's words.
func (l *Ledger) Explain(reason Reason) string {
	switch reason {
	case ChangedRepeat:
		return l.say("Cổng thanh toán gửi lại một giao dịch cũ với số tiền hoặc tài khoản khác.", "The gateway sent a known transfer again, with another amount or account.")
	case PossibleDuplicate:
		return l.say("Có thể trùng với một giao dịch đã ghi sổ. Hãy đối chiếu sao kê.", "This may be a transfer that is already booked. Check the bank statement.")
	case OtherAccount:
		return l.say("Tiền vào một tài khoản khác với tài khoản của shop.", "It came to an account other than the shop's.")
	case SeveralOrders:
		return l.say("Nội dung khớp với nhiều đơn.", "The memo fits more than one order.")
	case CancelledOrder:
		return l.say("Khách chuyển tiền cho một đơn đã huỷ.", "It is for a cancelled order.")
	case AmountDiffers:
		return l.say("Số tiền không bằng tiền cọc hay số còn thiếu của đơn.", "The amount is neither the order's deposit nor its balance.")
	}
	return ""
}

func (l *Ledger) pingNotice(id string) string {
	return l.say("🔔 Đã nhận webhook thử từ %s: kết nối tốt. Giao dịch thử không được ghi sổ.",
		"🔔 A test call from %s arrived. The connection works; no money was booked.", gateway.Name(id))
}

func orderName(order Order) string {
	if order.Reference == order.Code {
		return order.Code
	}
	return order.Code + " (" + plain.Cut(order.Reference, 40) + ")"
}

func (l *Ledger) consoleURL(path string) string {
	if !l.options.Console || l.options.PublicURL == "" {
		return ""
	}
	return l.options.PublicURL + "/console" + path
}
