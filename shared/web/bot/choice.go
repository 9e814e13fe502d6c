package bot

import (
	"context"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// noRoomError says that an order has changed since its notice, and now owes less than the transfer.
type noRoomError struct {
	order  ledger.Order
	amount int64
}

func (e noRoomError) Error() string { return "order " + e.order.Code + " owes less than the transfer" }

// assignTries bounds a tap that races with other payments for its order.
const assignTries = 4

// apply does what a button says. The transfer must be as its notice showed it. The order
// may have moved on, as it does when it is paid in parts, while it still owes the whole transfer.
func (b *Bot) apply(ctx context.Context, actor ledger.Actor, c choice) (ledger.Transaction, error) {
	if c.label != "" {
		return b.Books.SetLabel(ctx, actor, c.target, c.label)
	}
	for try := 1; ; try++ {
		t, err := b.Books.Assign(ctx, actor, c.target, c.orderCode, c.orderVersion)
		if fault.Code(err) != "order_changed" || try == assignTries {
			return t, err
		}
		order, err := b.Books.Order(ctx, c.orderCode)
		if err != nil {
			return t, err
		}
		if t, err = b.Books.Transaction(ctx, c.target.ID); err != nil {
			return t, err
		}
		// A transfer that has changed meanwhile is for the next Assign to explain.
		if t.Version == c.target.Version && order.Owed < t.Amount {
			return t, noRoomError{order, t.Amount}
		}
		c.orderVersion = order.Version
	}
}

func (b *Bot) explainNoRoom(e noRoomError) string {
	state := b.Say("chỉ còn thiếu %s, ít hơn %s", "it owes only %s, less than %s", bank.Format(e.order.Owed), bank.Format(e.amount))
	if e.order.Status == ledger.OrderCancelled {
		state = b.Say("đã huỷ", "it is cancelled")
	} else if e.order.Owed == 0 {
		state = b.Say("đã thanh toán đủ", "it is paid in full")
	}
	return b.Say("Đơn %s đã thay đổi sau tin nhắn này: %s. ", "Order %s has changed since this message: %s. ", e.order.Code, state) + b.nothingDone()
}

func (b *Bot) nothingDone() string {
	return b.Say("Tingting chưa làm gì. Hãy mở trang quản lý để xem và xử lý.", "Nothing was done. Open the console to look and settle it.")
}
