package ledger

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

// BilledTwiceError refuses a plan that may bill a fee for the second time. PlanChange.Again overrules it.
type BilledTwiceError struct {
	Month Month
	By    string // the other plan's name, or the order's title or reference
}

func (e BilledTwiceError) Error() string { return e.Unwrap().Error() }

func (e BilledTwiceError) Unwrap() error {
	return fault.Conflict("billed_already", `%q bills this customer for %s already: start the plan later or, if it is another fee, give "again": true`, e.By, e.Month)
}

// willBill reports whether the plan has yet to make an order for the month.
func (p planRow) willBill(m Month) bool {
	return p.Name != "" && !p.Paused && p.NextMonth <= m && (p.Until == "" || m <= p.Until) && !slices.Contains(p.Skipped, m)
}

// doubtPlan looks for the same fee in the months that a plan bills and did not before: a list's
// order for that period, any order of the same sum or, for a new plan, another of the same sum.
func (b *books) doubtPlan(ctx context.Context, c *payerRow, old, next planRow) error {
	billed, err := store.ReadJSON[BilledTwiceError](ctx, b.db, `
		SELECT json_build_object('by', coalesce(nullif(title, ''), reference), 'month', month)
		FROM tingting.orders, substring(reference FROM '-(2\d{3}-[01]\d)$') AS period,
		     coalesce(period, to_char(coalesce(due_at, placed_at) AT TIME ZONE 'Asia/Ho_Chi_Minh', 'YYYY-MM')) AS month
		WHERE customer_code = $1 AND NOT cancelled AND month >= $2 AND NOT starts_with(coalesce(request_key, ''), $3)
		  AND (amount = $4 OR period IS NOT NULL AND request_key IS NULL)
		ORDER BY month DESC`, c.Code, string(next.NextMonth), c.billKeyPrefix(next.Plan), next.Amount)
	if err != nil {
		return err
	}
	for _, other := range c.Plans {
		if month := max(other.NextMonth, next.NextMonth); old.Name == "" && other.Name != next.Name && other.Amount == next.Amount && other.willBill(month) {
			billed = append(billed, BilledTwiceError{month, other.Name})
		}
	}
	for _, twice := range billed {
		if next.willBill(twice.Month) && !old.willBill(twice.Month) {
			return twice
		}
	}
	return nil
}
