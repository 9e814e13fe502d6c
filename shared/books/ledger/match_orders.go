package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// claim is a transfer and the orders and customers that it may pay.
type claim struct {
	*moneyRow
	orders []*orderRow
	payers []*payerRow
	turn   *moneyRow // the earliest of its reports
}

// payOrders gives each transfer to the orders that it names, or to a person.
func (b *books) payOrders(ctx context.Context, transfers []transfer) error {
	var claims []claim
	for _, one := range transfers {
		if c, ok := b.claimOf(one.original); ok {
			c.turn = slices.MinFunc(one.reports, inBookingOrder)
			claims = append(claims, c)
		}
	}
	if err := b.readSlips(ctx, claims); err != nil {
		return err
	}
	claims = b.inTurn(claims)
	// A balance that came before its deposit fits once the deposit is in.
	for before := len(claims) + 1; len(claims) < before; {
		before = len(claims)
		claims = slices.DeleteFunc(claims, b.pay)
	}
	return nil
}

// claimOf returns the named orders and customers that a transfer's account and date let
// it pay. If there are none, it has decided the transfer's place.
func (b *books) claimOf(t *moneyRow) (c claim, ok bool) {
	if b.stayWithCustomer(t) {
		return c, false
	}
	c.moneyRow = t
	t.leave()
	ownership := b.ownership(t)
	if t.before.Status == Matched {
		ownership = Own // it was when it came, whatever the settings say now
	}
	for _, code := range t.Named {
		if order := b.orders[code]; order != nil && (ownership == Own || t.namesSurely(order)) {
			c.orders = append(c.orders, order)
		} else if payer := b.payers[code]; payer != nil && (ownership == Own || payer.Generated) {
			c.payers = append(c.payers, payer)
		}
	}
	named := len(c.orders) + len(c.payers)
	c.orders = slices.DeleteFunc(c.orders, func(o *orderRow) bool { return t.isLongBefore(o.PlacedAt) && (o.CustomerCode == "" || !o.Generated) })
	open := len(c.orders) + len(c.payers)
	switch {
	case ownership == Foreign, ownership == Shared && t.Direction == bank.In && named == 0:
		t.review(OtherAccount, 0)
	case t.Direction == bank.Out:
		// A debit's memo often quotes a code, and only a person knows that it is a refund.
	case t.BookedAt.After(t.CreatedAt.Add(bank.Day)), named > 0 && open == 0:
		t.review(OddDate, 0)
	default:
		return c, open > 0
	}
	return c, false
}

func (t *moneyRow) isLongBefore(placed time.Time) bool {
	return t.BookedUntil.Before(placed.Add(-earlyLimit))
}

// namesSurely is false for a shop's own code, which one slip turns into another.
func (t *moneyRow) namesSurely(o *orderRow) bool {
	return o.Generated || o.Reference == t.OrderReference
}

// inTurn sorts claims in the order of booking. Between claims that are the same
// but for their time, the one that arrived first goes first: that changes no
// sum, and spares the team a notice that one payment has replaced another.
// A customer's keep their turn, as each may be for another month.
func (b *books) inTurn(claims []claim) []claim {
	slices.SortStableFunc(claims, func(a, b claim) int { return inBookingOrder(a.turn, b.turn) })
	kindOf := func(c claim) string {
		if b.solePayer(c) != nil {
			return fmt.Sprint(c.ID)
		}
		return fmt.Sprint(c.Amount, c.Named, len(c.orders), c.OrderReference)
	}
	kinds := map[string][]claim{}
	for _, c := range slices.SortedFunc(slices.Values(claims), func(a, b claim) int { return cmp.Compare(a.ID, b.ID) }) {
		kinds[kindOf(c)] = append(kinds[kindOf(c)], c)
	}
	for i, c := range claims {
		kind := kindOf(c)
		claims[i], kinds[kind] = kinds[kind][0], kinds[kind][1:]
	}
	return claims
}

// pay allocates a claim and returns true, or sends it to review.
func (b *books) pay(c claim) bool {
	if payer := b.solePayer(c); payer != nil {
		return b.payCustomer(c, payer)
	}
	shares, reason := c.shares()
	if len(c.payers) > 0 {
		shares, reason = b.sharesOfSeveral(c)
	}
	var related int64
	if reason == AlreadyPaid {
		related = c.orders[0].lastPayment()
	}
	if opening := c.openingAfter(c.orders); opening != nil {
		reason, related = OpeningBalance, opening.ID
	}
	if reason == "" && c.isEarly() {
		if rival := b.olderRival(c); rival != nil {
			reason, c.Named = SeveralOrders, []string{c.orders[0].Code, rival.Code}
		}
	}
	if reason != "" {
		c.review(reason, related)
		return false
	}
	c.Status, c.Reason, c.RelatedID = Matched, "", 0
	b.allocate(c.moneyRow, shares...)
	return true
}

// shares returns how the claim's money is to be shared out, or why it cannot be.
func (c claim) shares() ([]Allocation, Reason) {
	open := slices.DeleteFunc(slices.Clone(c.orders), func(o *orderRow) bool { return o.Owed == 0 })
	alone := len(c.orders) == 1
	switch {
	case len(open) == 0 && slices.ContainsFunc(c.orders, func(o *orderRow) bool { return !o.Cancelled }):
		return nil, AlreadyPaid
	case len(open) == 0:
		return nil, CancelledOrder
	case !alone && slices.ContainsFunc(c.orders, func(o *orderRow) bool { return c.mention(o.Code) == nil }):
		return nil, SeveralOrders // the gateway names one, and the memo another
	case c.overlap(codesOfOrders(open)):
		return nil, SeveralOrders
	case alone && c.namesSurely(open[0]):
		return []Allocation{{OrderCode: open[0].Code, Amount: c.Amount}}, ""
	}
	for _, due := range []func(Order) int64{func(o Order) int64 { return o.Owed }, Order.DueNow} {
		var shares []Allocation
		var sum int64
		for _, order := range open {
			shares, sum = append(shares, Allocation{OrderCode: order.Code, Amount: due(order.Order)}), sum+due(order.Order)
		}
		if sum == c.Amount {
			return shares, ""
		}
	}
	if alone {
		return nil, AmountDiffers
	}
	return nil, SeveralOrders
}

func (c claim) mention(code string) *memo.Mention {
	if i := slices.IndexFunc(c.mentions, func(m memo.Mention) bool { return m.Code == code }); i >= 0 {
		return &c.mentions[i]
	}
	return nil
}

// overlap reports whether two of the codes are two readings of the same letters, as DH20 and DH2057 are of "DH20 57".
func (c claim) overlap(codes []string) bool {
	for i, code := range codes {
		for _, earlier := range codes[:i] {
			if a, b := c.mention(code), c.mention(earlier); a != nil && b != nil && a.Overlaps(*b) {
				return true
			}
		}
	}
	return false
}

func codesOfOrders(orders []*orderRow) (codes []string) {
	for _, o := range orders {
		codes = append(codes, o.Code)
	}
	return codes
}

// openingAfter returns an opening balance of one of the orders that may already count the claim's money.
func (c claim) openingAfter(orders []*orderRow) *moneyRow {
	for _, order := range slices.Backward(orders) {
		if opening := order.opening(); opening != nil && c.BookedAt.Before(opening.BookedAt) {
			return opening
		}
	}
	return nil
}

func (o *orderRow) lastPayment() (id int64) {
	for _, t := range o.money {
		if t.Direction == bank.In && t.ShareOf(o.Code) > 0 {
			id = max(id, t.ID)
		}
	}
	return id
}

func (o *orderRow) opening() *moneyRow {
	for _, t := range o.money {
		if t.Gateway == string(Opening) && t.ShareOf(o.Code) > 0 {
			return t
		}
	}
	return nil
}

// cameAt is when the money is known to have been there. A bank's clock may be wrong, so ours decides if it can.
func (c claim) cameAt() time.Time {
	if c.CreatedAt.Before(c.orders[0].CreatedAt) {
		return c.CreatedAt
	}
	return c.BookedUntil
}

// isEarly reports whether money with a shop's own code came before the order that has that code.
func (c claim) isEarly() bool {
	if len(c.orders) != 1 || len(c.payers) > 0 {
		return false
	}
	order := c.orders[0]
	return c.cameAt().Before(order.PlacedAt) && !c.namesSurely(order) && c.before.Status != Matched
}

// readSlips reads the orders that the payers of early money may have meant.
func (b *books) readSlips(ctx context.Context, claims []claim) error {
	var codes []string
	for _, c := range claims {
		if c.isEarly() {
			codes = append(codes, memo.Slips(c.orders[0].Code)...)
		}
	}
	if len(codes) == 0 {
		return nil
	}
	slices.Sort(codes)
	_, err := b.read(ctx, question{asked: asked{codes: slices.Compact(codes)}})
	return err
}

// olderRival returns an order that is one slip from the one that early money names, was there when it came, and owes its sum.
func (b *books) olderRival(c claim) *orderRow {
	for _, code := range memo.Slips(c.orders[0].Code) {
		rival := b.orders[code]
		if rival != nil && rival.PlacedAt.Before(c.cameAt()) && (rival.Owed == c.Amount || rival.DueNow() == c.Amount) {
			return rival
		}
	}
	return nil
}
