package woocommerce

import (
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

// pair is one order on both sides, while a task works on it.
type pair struct {
	methods methods
	there   woocommerce.Order
	deleted bool          // for good; there is then an empty order in the trash
	lost    bool          // paid, and new to us only because of a restore
	here    *ledger.Order // nil if we have none
	before  link          // as the last task left it
	link    link          // as this one will
}

// asksUs reports whether the shop waits for a payment that we collect.
func (p *pair) asksUs() bool { return p.isOurMethod() && p.there.AwaitsPayment() }

// isOurMethod stays true of an order that came by a method which the owner has since unticked.
func (p *pair) isOurMethod() bool {
	return p.methods.has(p.there.Method) || p.here != nil && p.there.Method != "" && p.there.Method == p.before.Method
}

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
	return !p.isOurMethod() && p.here.Paid == 0
}

// markedByUs goes by what the shop has stored, so it holds after a lost reply
// too, and after staff have set the order back.
func (p *pair) markedByUs() bool { return p.there.WasPaid && p.there.TransactionID == p.here.Code }

// needsMarking is never true of cash on delivery, whose status tells where the parcel is, and not the money.
func (p *pair) needsMarking() bool {
	return p.settled() && !p.there.IsCOD() && !p.isAnotherOrder() && p.there.AwaitsPayment() && p.there.BadTotal == nil && !p.markedByUs()
}

// paidEarlierTotal reports whether we called the order paid in full before we heard of its higher total.
func (p *pair) paidEarlierTotal() bool {
	return p.before.Trouble == Raised && p.here.Paid > 0 || p.before.Total > 0 && p.link.Total > p.before.Total && p.here.Paid >= p.before.Total
}

// trouble is what a person must decide, once we have done all that we may.
func (p *pair) trouble() Trouble {
	switch {
	case p.isAnotherOrder() && p.asksUs():
		return OtherOrder
	case p.there.BadTotal != nil && p.asksUs():
		return BadTotal
	case p.here == nil || p.isAnotherOrder():
		return ""
	case p.link.Ended && p.here.Paid > p.here.Kept:
		return HoldsMoney
	case p.link.Ended:
		return ""
	case p.cancelledHere() && p.there.AwaitsPayment():
		return CancelledHere
	case p.here.Owed > 0 && p.there.Paid() && p.there.IsCOD():
		return Delivered
	case p.here.Owed > 0 && p.there.Paid():
		return PaidThere
	case p.here.Owed > 0 && p.paidEarlierTotal():
		return Raised
	case p.settled() && !p.link.PaidThere && !p.there.Ended() && !p.markedByUs() && !p.there.IsCOD():
		return NotMarked
	}
	return ""
}
