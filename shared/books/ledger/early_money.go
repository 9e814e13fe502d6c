package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/vietnam/memo"
)

// earlyLimit is how long before an order its money may come.
const earlyLimit = 3 * 24 * time.Hour

// earlyMoney is the money that may name new orders or customers: what waits, and what the matching has labelled.
type earlyMoney struct {
	bookedSince time.Time
	patterns    []string // for LIKE, on the memo's letters and digits
	references  []string
	found       []*moneyRow
}

// isEarlyMoney also takes what was booked long ago and reported lately, so that it gets its reason for review.
const isEarlyMoney = `
	NOT t.touched AND t.direction = 'in'
	AND (t.waits AND (t.booked_at > $1::timestamptz OR t.created_at > $2::timestamptz) OR t.label IN ('sale', 'private') AND t.booked_at > $1)
	AND (replace(t.folded, ' ', '') LIKE ANY ($3::text[]) OR t.order_reference = ANY ($4::text[]))`

func (e *earlyMoney) args() []any {
	return []any{e.bookedSince, time.Now().Add(-earlyLimit), e.patterns, e.references}
}

// earlyMoneyOf seeks generated codes too. An order that a restore has lost
// gets its old code again, and a restore from a disk's snapshot is never noticed.
func (b *books) earlyMoneyOf(drafts []*orderRow) *earlyMoney {
	e := &earlyMoney{bookedSince: time.Now().Add(-earlyLimit)}
	var codes []string
	for _, c := range b.payers {
		if c.before == nil {
			codes = append(codes, c.Code)
		}
	}
	for _, o := range drafts {
		codes, e.references = append(codes, o.Code), append(e.references, o.Reference)
		if since := o.PlacedAt.Add(-earlyLimit); !o.PlacedAt.IsZero() && since.Before(e.bookedSince) {
			e.bookedSince = since
		}
	}
	e.patterns = patternsOf(codes)
	return e
}

// maxPatterns bounds how often each waiting memo is searched.
const maxPatterns = 20

// patternsOf finds the memos that hold one of the codes. Many codes are sought by their few beginnings.
func patternsOf(codes []string) (patterns []string) {
	slices.Sort(codes)
	for length := memo.MaxCodeLength; len(codes) > maxPatterns; length-- {
		for i, code := range codes {
			codes[i] = code[:min(length, len(code))]
		}
		codes = slices.Compact(codes)
	}
	for _, code := range codes {
		patterns = append(patterns, "%"+code+"%")
	}
	return patterns
}

// takeEarlyMoney decides again on the waiting money that names a new order or customer, or the customer of a new order.
// Pending money needs nothing: its own commit checks for new orders.
func (b *books) takeEarlyMoney(ctx context.Context) error {
	if !b.madeCodes {
		return nil
	}
	isNew := func(o *orderRow) bool { return o != nil && o.before == nil }
	var seen []int64
	var early []*moneyRow
	for _, c := range b.sortedPayers() {
		if slices.ContainsFunc(b.payersOrders[c.Code], isNew) {
			early = append(early, c.inReview...)
		}
	}
	namesNew := func(m memo.Mention) bool {
		return isNew(b.orders[m.Code]) || b.payers[m.Code] != nil && b.payers[m.Code].before == nil
	}
	for _, t := range b.early.found {
		seen = append(seen, t.ID)
		if isNew(b.byReference[t.OrderReference]) || slices.ContainsFunc(b.mentionsOf(t), namesNew) {
			early = append(early, t)
		}
	}
	// What has begun to wait since it was read is left to the drainer.
	b.more = append(b.more, func(batch *pgx.Batch) {
		batch.Queue(matchAgain+isEarlyMoney+` AND t.id <> ALL (coalesce($5::bigint[], '{}'))`, append(b.early.args(), seen)...)
	})
	return b.decide(ctx, early...)
}
