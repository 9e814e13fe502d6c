package woocommerce

import (
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

// pair is one order on both sides, while a task works on it.
type pair struct {
	there   woocommerce.Order
	deleted bool          // for good; there is then an empty order in the trash
	here    *ledger.Order // nil if we have none
	before  link          // as the last task left it
	link    link          // as this one will
}

// asksForTransfer reports whether the shop waits for a bank transfer.
func asksForTransfer(there woocommerce.Order) bool { return there.ByTransfer && there.AwaitsPayment() }

// isAnotherOrder reports whether the id has been given to another order since we
// took it, as happens after a move from a test shop or a restored backup.
func (p *pair) isAnotherOrder() bool {
	return p.here != nil && p.before.Identity != "" && p.there.Key != "" && p.before.Identity != digest(p.there.Key)
}

func (p *pair) cancelledHere() bool { return p.here != nil && p.here.Status == ledger.OrderCancelled }

func (p *pair) settled() bool {
	return p.here != nil && !p.cancelledHere() && p.here.Owed == 0 && p.here.Paid > 0
}

// endedThere reports whether the shop no longer wants a transfer for our order.
func (p *pair) endedThere() bool {
	switch {
	case p.there.Status == woocommerce.Trash:
		// Clearing out old sales does not undo them.
		return !p.settled() || !p.before.PaidThere && !p.there.WasPaid
	case p.there.Ended(), p.there.Total == 0 && p.there.BadTotal == nil:
		return true
	}
	// After a deposit, the rest may well be paid another way.
	return !p.there.ByTransfer && p.here.Paid == 0
}

// markedByUs goes by what the shop has stored, so it holds after a lost reply
// too, and after staff have set the order back.
func (p *pair) markedByUs() bool { return p.there.WasPaid && p.there.TransactionID == p.here.Code }

func (p *pair) needsMarking() bool {
	return p.settled() && !p.isAnotherOrder() && p.there.AwaitsPayment() && p.there.BadTotal == nil && !p.markedByUs()
}

// trouble is what a person must decide, once we have done all that we may.
func (p *pair) trouble() Trouble {
	switch {
	case p.isAnotherOrder() && asksForTransfer(p.there):
		return OtherOrder
	case p.there.BadTotal != nil && asksForTransfer(p.there):
		return BadTotal
	case p.here == nil || p.isAnotherOrder():
		return ""
	case p.link.Ended && p.here.Paid > 0:
		return HoldsMoney
	case p.link.Ended:
		return ""
	case p.cancelledHere() && p.there.AwaitsPayment():
		return CancelledHere
	case p.here.Owed > 0 && p.there.Paid():
		return PaidThere
	case p.settled() && !p.link.PaidThere && !p.there.Ended() && !p.markedByUs():
		return NotMarked
	}
	return ""
}
