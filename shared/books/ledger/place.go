package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Target names the transaction that a person acts on.
type Target struct {
	ID int64 `json:"id"`
	// Version is the one that they saw. If it has moved on, the act is refused,
	// unless it has been done already. Zero is any version.
	Version int `json:"version"`
}

// Share asks that an order get part of a transaction.
type Share struct {
	OrderCode string `json:"order_code"`
	Amount    int64  `json:"amount"`
	// Fee pays the order too, though it never reached the shop.
	Fee int64 `json:"fee"`
	// StillOwed says of a refund whether the customer is to pay it again. Nil leaves that to the order's sums.
	StillOwed *bool `json:"still_owed"`
	// OrderVersion is the one that the person saw, or zero.
	OrderVersion int `json:"order_version"`
}

// MaxShares is the most orders that one transaction can be split across.
const MaxShares = 500

// placement is where a person wants a transaction.
type placement struct {
	status   Status
	shares   []Allocation
	label    Label
	customer string // whose credit the rest is
}

func (t *moneyRow) placement() placement {
	return placement{t.Status, t.Allocations, t.Label, t.CustomerCode}
}

// Assign puts a whole transaction on an order, taking it from any other. A debit that is assigned is a refund.
func (l *Ledger) Assign(ctx context.Context, actor Actor, target Target, code string, orderVersion int) (Transaction, error) {
	return l.AssignAs(ctx, actor, target, code, orderVersion, nil)
}

// AssignAs is Assign with a Share's StillOwed.
func (l *Ledger) AssignAs(ctx context.Context, actor Actor, target Target, code string, orderVersion int, stillOwed *bool) (Transaction, error) {
	if code == "" {
		return Transaction{}, fault.Invalid("invalid_order_code", "give order_code, allocations or customer_code")
	}
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error {
		return b.share(ctx, t, target, []Share{{OrderCode: code, Amount: t.Amount, StillOwed: stillOwed, OrderVersion: orderVersion}})
	})
}

// Split makes shares the whole of a transaction's allocations. What they leave over waits
// for a person, but the rest of an earlier split keeps its label, or stays credit, unless it has grown.
func (l *Ledger) Split(ctx context.Context, actor Actor, target Target, shares []Share) (Transaction, error) {
	if len(shares) == 0 || len(shares) > MaxShares {
		return Transaction{}, fault.Invalid("invalid_allocations", "allocations must have 1 to %d entries; unassign takes a transaction off its orders", MaxShares)
	}
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error { return b.share(ctx, t, target, shares) })
}

// Ignore takes a transaction off its orders and out of every sum. If it was paired, its entry counts again.
func (l *Ledger) Ignore(ctx context.Context, actor Actor, target Target) (Transaction, error) {
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error {
		if paired, err := b.unpair(ctx, t, target, Ignored); paired || err != nil {
			return err
		}
		if t.Touched && t.placed() && !t.IsEntry() {
			t.vacated = new(t.placement())
		}
		return b.place(ctx, t, target, placement{status: Ignored})
	})
}

// Unassign undoes an assignment, an ignore, a label or a pairing. The transaction goes
// back to unmatched or to its earlier review, and never matches by itself again.
func (l *Ledger) Unassign(ctx context.Context, actor Actor, target Target) (Transaction, error) {
	return l.actOn(ctx, actor, target, func(b *books, t *moneyRow) error {
		if paired, err := b.unpair(ctx, t, target, Unmatched); paired || err != nil {
			return err
		}
		to := placement{status: Unmatched}
		if t.Reason != "" || t.EarlierReason != "" {
			to.status = Review
		}
		return b.place(ctx, t, target, to)
	})
}

func (l *Ledger) actOn(ctx context.Context, actor Actor, target Target, act func(*books, *moneyRow) error) (Transaction, error) {
	var t *moneyRow
	_, err := l.changeAndWake(ctx, actor, func(b *books) (err error) {
		if t, err = b.readTransaction(ctx, target.ID); err != nil {
			return err
		}
		b.actedOn = t
		return act(b, t)
	})
	if err != nil {
		return Transaction{}, err
	}
	return t.Transaction, nil
}

func (b *books) readTransaction(ctx context.Context, id int64) (*moneyRow, error) {
	found, err := b.read(ctx, question{transactions: []int64{id}})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, errUnknownTransaction(id)
	}
	return found[0], nil
}

func (t *moneyRow) checkVersion(seen int) error {
	if seen != 0 && seen != t.Version {
		return errSettledMeanwhile(t.ID)
	}
	return nil
}

func errSettledMeanwhile(id int64) error {
	return fault.Conflict("settled_meanwhile", "transaction %d has changed since it was shown", id)
}

func (b *books) share(ctx context.Context, t *moneyRow, target Target, shares []Share) error {
	to, rest := placement{status: Matched}, t.Amount
	for _, share := range shares {
		code := memo.Compact(share.OrderCode)
		switch {
		case share.Amount <= 0:
			return fault.Invalid("invalid_allocations", "each allocation needs an amount above zero")
		case share.Fee < 0, share.Fee > bank.MaxAmount, share.Fee > 0 && t.Direction == bank.Out:
			return fault.Invalid("invalid_fee", "a fee is an amount above zero, and only money in can have one")
		case share.StillOwed != nil && t.Direction == bank.In:
			return fault.Invalid("invalid_still_owed", "only a refund can be still owed, and transaction %d is money in", t.ID)
		case share.Amount > rest:
			return fault.Invalid("allocations_exceed_amount", "the allocations add up to more than the transaction's %s", bank.Format(t.Amount))
		case slices.Contains(codesOf(to.shares), code):
			return fault.Invalid("invalid_allocations", "order %s is given twice", code)
		}
		to.shares, rest = append(to.shares, Allocation{OrderCode: code, Amount: share.Amount, Fee: share.Fee}), rest-share.Amount
	}
	if t.Status == Matched && rest > 0 && rest <= t.Unallocated {
		to.label, to.customer = t.Label, t.CustomerCode
	}
	if _, err := b.read(ctx, question{asked: asked{codes: codesOf(slices.Concat(to.shares, t.Allocations))}}); err != nil {
		return err
	}
	for i, share := range to.shares {
		order := b.orders[share.OrderCode]
		if order == nil {
			return errUnknownOrder(shares[i].OrderCode)
		}
		if t.Direction == bank.Out {
			to.shares[i] = order.statedShare(t.Transaction, share.Amount, shares[i].StillOwed)
		}
		if shares[i].StillOwed == nil {
			if err := b.doubtGoods(order, to.shares[i].Returned-t.AllocationOf(order.Code).Returned); err != nil {
				return err
			}
		}
	}
	theirs := func(code string) bool { return b.orders[code].CustomerCode == t.CustomerCode }
	if rest == 0 && slices.ContainsFunc(codesOf(to.shares), theirs) {
		to.customer = t.CustomerCode
	}
	if !t.isAt(to) {
		if err := t.checkVersion(target.Version); err != nil {
			return err
		}
		for _, share := range shares {
			if err := b.orders[memo.Compact(share.OrderCode)].checkVersion(share.OrderVersion); err != nil {
				return err
			}
			t.StillOwed = *cmp.Or(share.StillOwed, &t.StillOwed)
		}
	}
	return b.place(ctx, t, target, to)
}

func (t *moneyRow) isAt(to placement) bool {
	differs := func(share Allocation) bool { return t.AllocationOf(share.OrderCode) != share }
	return t.Status == to.status && t.Label == to.label && t.CustomerCode == to.customer &&
		len(t.Allocations) == len(to.shares) && !slices.ContainsFunc(to.shares, differs)
}

// place moves a transaction, and then decides again on its possible copies: one may have to count in its stead.
func (b *books) place(ctx context.Context, t *moneyRow, target Target, to placement) error {
	if t.isAt(to) {
		t.Touched = true // the person agrees with the matching
		return nil
	}
	if err := t.checkVersion(target.Version); err != nil {
		return err
	}
	if err := b.readOrdersOf(ctx, t); err != nil {
		return err
	}
	b.move(t, to)
	return b.decide(ctx, t)
}

func (b *books) move(t *moneyRow, to placement) {
	for _, code := range codesOf(slices.Concat(t.Allocations, to.shares)) {
		b.orders[code].touch()
	}
	t.Named = b.namedAfterMove(t, codesOf(to.shares))
	if t.Reason != "" {
		t.EarlierReason = t.Reason
	}
	if t.EarlierReason == "" {
		t.RelatedID = 0
	}
	t.Status, t.Label, t.Reason, t.Touched, t.byPerson = to.status, to.label, "", true, true
	if to.status == Review || to.status == Ignored {
		t.Reason = t.EarlierReason
	}
	b.setCustomer(t, to.customer)
	b.allocate(t, to.shares...)
}

// namedAfterMove adds the orders that a person chooses, and drops those that they take back.
// A slip must not stay as proof that two reports are different money.
func (b *books) namedAfterMove(t *moneyRow, chosen []string) []string {
	named := slices.DeleteFunc(slices.Clone(t.Named), func(code string) bool {
		return t.ShareOf(code) > 0 && !b.namesByItself(t, b.orders[code])
	})
	for _, code := range chosen {
		if !slices.Contains(named, code) {
			named = append(named, code)
		}
	}
	return named
}

func (b *books) namesByItself(t *moneyRow, order *orderRow) bool {
	inMemo := slices.ContainsFunc(b.mentionsOf(t), func(m memo.Mention) bool { return m.Code == order.Code })
	return inMemo || t.OrderReference == order.Reference || strings.HasPrefix(t.EntryKey, order.entryKeyPrefix())
}
