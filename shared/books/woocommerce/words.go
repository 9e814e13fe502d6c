package woocommerce

import (
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Trouble is a disagreement that only a person can settle.
type Trouble string

const (
	HoldsMoney    Trouble = "holds_money"
	PaidThere     Trouble = "paid_there"
	Delivered     Trouble = "delivered"
	Raised        Trouble = "raised"
	CancelledHere Trouble = "cancelled_here"
	NotMarked     Trouble = "not_marked"
	BadTotal      Trouble = "bad_total"
	OtherOrder    Trouble = "other_order"
)

// Explain says what is wrong with an order, and what to do.
func (t Trouble) Explain(l i18n.Language) string {
	switch t {
	case HoldsMoney:
		return l.Say("Đơn đã huỷ hoặc hoàn tiền trên WooCommerce, nhưng trong Tingting vẫn còn tiền của khách. Hãy ghi hoàn tiền hay giữ lại tiền trong Tingting, hoặc mở lại đơn trên WooCommerce.",
			"It is cancelled in WooCommerce, or refunded there, but Tingting still has the customer's money. Book its refund or keep it in Tingting, or reopen the order in WooCommerce.")
	case PaidThere:
		return l.Say("WooCommerce coi đơn là đã thanh toán, nhưng Tingting chưa nhận đủ tiền. Hãy kiểm tra trước khi giao hàng, rồi gán giao dịch, ghi tiền mặt hoặc huỷ đơn trong Tingting.",
			"WooCommerce has it as paid, but Tingting has not received all the money. Check before you ship; then assign the transfer, book cash or cancel it in Tingting.")
	case Delivered:
		return l.Say("Đơn giao hàng thu tiền đã hoàn thành trên WooCommerce, nhưng Tingting chưa nhận đủ tiền. Khi bên giao hàng trả tiền, hãy gán giao dịch hoặc ghi tiền mặt.",
			"This cash-on-delivery order is completed in WooCommerce, but Tingting has not received all the money. When the courier pays, assign the transfer or book cash.")
	case Raised:
		return l.Say("Khách đã trả đủ theo tổng tiền cũ, nhưng WooCommerce đã tăng tổng tiền. Hãy thu nốt trước khi giao hàng, hoặc sửa lại tổng tiền.",
			"The customer has paid its earlier total, which WooCommerce has raised. Collect the rest before you ship, or correct the total.")
	case CancelledHere:
		return l.Say("Đơn đã huỷ trong Tingting nhưng WooCommerce vẫn chờ thanh toán. Hãy huỷ đơn trên WooCommerce, hoặc mở lại trong Tingting.",
			"It is cancelled in Tingting, but WooCommerce still awaits payment. Cancel it in WooCommerce too, or reopen it here.")
	case NotMarked:
		return l.Say("Đã nhận đủ tiền nhưng không đánh dấu được trên WooCommerce. Hãy tự đổi trạng thái đơn ở đó.",
			"It is paid in full, but could not be marked paid in WooCommerce. Change its status there yourself.")
	case BadTotal:
		return l.Say("Tổng tiền không phải số nguyên VND nên Tingting không thu được. Hãy sửa tổng tiền hoặc đơn vị tiền trên WooCommerce.",
			"Its total is not in VND, or not whole đồng, so Tingting cannot collect it. Correct the total or the currency in WooCommerce.")
	case OtherOrder:
		return l.Say("Số đơn này đã thuộc về một đơn khác (của shop thử, hoặc trước khi khôi phục dữ liệu). Hãy tạo đơn bằng tay trong Tingting và gửi link cho khách.",
			"Its id already belongs to another order (of a test shop, or from before a restore). Make an order by hand in Tingting and send the customer its link.")
	}
	return string(t)
}

// notice tells the team of a pair's trouble.
func (p *pair) notice(l i18n.Language) string {
	text := l.Say("⚠️ Đơn WooCommerce #%s", "⚠️ WooCommerce order #%s", p.link.Number)
	switch {
	case p.link.Trouble == BadTotal:
		text += ": " + p.there.BadTotal.Error()
	case p.link.Trouble != OtherOrder:
		text += l.Say(" (%s): đã nhận %s / %s", " (%s): %s received of %s", p.here.Code, bank.Format(p.here.Paid), bank.Format(p.here.Amount))
	}
	return text + "\n" + p.link.Trouble.Explain(l)
}

// notePrefix marks our notes among the shop's.
const notePrefix = "Tingting "

// note is what our latest note in the shop should say, or "" if none is needed.
// It has no character that WordPress would change, so that it can be found again.
func (p *pair) note(l i18n.Language) string {
	if p.here == nil || p.deleted || p.isAnotherOrder() {
		return ""
	}
	paid, hasNote := bank.Format(p.here.Paid), p.link.Note != ""
	var text string
	switch {
	case p.there.IsCOD() && p.settled() && p.here.Surplus() == 0 && p.link.Trouble == "":
		text = l.Say("đã nhận đủ %s. Không thu thêm khi giao hàng.", "received %s, in full. Collect nothing on delivery.", paid)
	case p.link.Trouble == HoldsMoney:
		text = l.Say("đã nhận %s cho đơn đã huỷ.", "received %s for an order that is cancelled.", paid)
	case p.link.Trouble == CancelledHere:
		text = l.Say("đơn đã huỷ trong Tingting, link thanh toán đã đóng.", "cancelled in Tingting; its pay link is closed.")
	case p.here.Owed > 0 && (p.here.Paid > 0 || hasNote):
		text = l.Say("đã nhận %s, còn thiếu %s.", "received %s; %s is still owed.", paid, bank.Format(p.here.Owed))
	case p.settled() && p.here.Surplus() > 0:
		text = l.Say("đã nhận %s, thừa %s.", "received %s, which is %s too much.", paid, bank.Format(p.here.Surplus()))
	case p.settled() && (hasNote || p.link.Trouble == NotMarked || p.here.Amount != p.there.Total):
		text = l.Say("đã nhận đủ %s.", "received %s, in full.", paid)
	default:
		return ""
	}
	return notePrefix + p.here.Code + ": " + text
}
