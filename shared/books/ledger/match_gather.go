package ledger

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// gather reads what a decision on these transactions needs, and returns them
// with all that must be decided along with them. A round trip serves all of one
// step outwards, and ordinary payments need only one.
func (b *books) gather(ctx context.Context, start []*moneyRow) (money []*moneyRow, err error) {
	joined := map[int64]bool{}
	var newcomers []*moneyRow
	join := func(t *moneyRow) {
		if !joined[t.ID] {
			joined[t.ID], t.considered = true, true
			newcomers = append(newcomers, t)
		}
	}
	for _, t := range start {
		join(t)
	}
	for len(newcomers) > 0 {
		step := newcomers
		money, newcomers = append(money, step...), nil
		found, err := b.read(ctx, b.questionAbout(step))
		if err != nil {
			return nil, err
		}
		if err := b.noteNamed(ctx, step); err != nil {
			return nil, err
		}
		named := map[string]bool{}
		for _, t := range step {
			for _, code := range t.mayPay() {
				if payer := b.payerOf(code); payer == nil {
					named[code] = true
				} else {
					for _, other := range b.decidedWith(payer, t) {
						join(other)
					}
				}
			}
		}
		for code := range named {
			for _, other := range b.orders[code].money {
				if !other.Touched {
					join(other)
				}
			}
		}
		for _, other := range found {
			sameOrder := !other.Touched && other.Status == Review && slices.ContainsFunc(other.Named, func(code string) bool { return named[code] })
			if joined[other.ID] {
				continue
			}
			if sameOrder || slices.ContainsFunc(step, func(t *moneyRow) bool { return b.mayBeCopies(t, other) || looksLikeOwnMove(t, other) }) {
				join(other)
			}
		}
	}
	return money, nil
}

// noteNamed sets what each transaction names, and sees that those customers are read whole.
func (b *books) noteNamed(ctx context.Context, money []*moneyRow) error {
	var payers []string
	for _, t := range money {
		if !t.Touched {
			t.Named = b.namedBy(t)
		}
		for _, code := range t.mayPay() {
			if payer := b.payerOf(code); payer != nil {
				payers = append(payers, payer.Code)
			}
		}
	}
	return b.needPayers(ctx, payers...)
}

// mayPay returns the orders and customers that the matching may give it to or take it from.
func (t *moneyRow) mayPay() []string {
	if t.Touched {
		return nil
	}
	return slices.Concat(t.Named, codesOf(t.Allocations))
}

func (b *books) questionAbout(money []*moneyRow) (q question) {
	for _, t := range money {
		q.around = append(q.around, t.ID)
		if t.Touched {
			continue
		}
		for _, mention := range b.mentionsOf(t) {
			q.codes = append(q.codes, mention.Code)
		}
		q.codes = append(q.codes, codesOf(t.Allocations)...)
		if t.OrderReference != "" {
			q.references = append(q.references, t.OrderReference)
		}
	}
	slices.Sort(q.codes)
	q.codes = slices.Compact(q.codes)
	q.inReview, q.links = q.any(), !b.linksRead
	return q
}

func (b *books) mentionsOf(t *moneyRow) []memo.Mention {
	if t.mentions == nil {
		t.mentions = append([]memo.Mention{}, memo.Mentions(t.Memo, b.MemoPrefixes()...)...)
	}
	return t.mentions
}

// namedBy returns the orders and customers that a transaction names, in the memo's order.
// Money that is on an order already is not claimed by one that was made later.
func (b *books) namedBy(t *moneyRow) (codes []string) {
	wasMatched := t.before.Status == Matched && t.Direction == bank.In
	for _, mention := range b.mentionsOf(t) {
		known := !wasMatched || slices.Contains(t.before.Named, mention.Code)
		if b.hasCode(mention.Code) && known && !slices.Contains(codes, mention.Code) {
			codes = append(codes, mention.Code)
		}
	}
	if order := b.byReference[t.OrderReference]; order != nil && !slices.Contains(codes, order.Code) {
		codes = append(codes, order.Code)
	}
	return codes
}

func codesOf(shares []Allocation) (codes []string) {
	for _, share := range shares {
		codes = append(codes, share.OrderCode)
	}
	return codes
}
