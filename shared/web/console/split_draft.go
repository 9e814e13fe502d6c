package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// splitRow is a line of the form that shares a transaction out.
type splitRow struct {
	Code        string
	Version     int    // of the order, when the person first saw it here
	Amount, Fee string // as typed
	// Proposed is the amount that the page put there. Until a person types another, the page may change its mind.
	Proposed string
	Order    ledger.Order
	Problem  *problem
}

// The sums that cannot be read are refused on saving.
func (r splitRow) amount() int64 { return readOrZero(r.Amount) }
func (r splitRow) fee() int64    { return readOrZero(r.Fee) }

func readOrZero(typed string) int64 {
	amount, _ := bank.ReadOptionalAmount(typed)
	return amount
}

func (r splitRow) isProposed() bool {
	amount, err := bank.ReadOptionalAmount(r.Amount)
	return err == nil && r.Proposed == strconv.FormatInt(amount, 10)
}

func (r *splitRow) propose(amount, fee int64) {
	r.Amount, r.Fee, r.Proposed = formatOrBlank(amount), formatOrBlank(fee), strconv.FormatInt(amount, 10)
}

func formatOrBlank(amount int64) string {
	if amount == 0 {
		return ""
	}
	return bank.Format(amount)
}

// splitDraft lives in its form, and nothing is booked until that is saved.
type splitDraft struct {
	ledger.Transaction
	Rows []splitRow
}

// Rest is what the rows leave of the transaction. It is negative if they go beyond it.
func (d splitDraft) Rest() int64 {
	rest := d.Amount
	for _, row := range d.Rows {
		rest -= row.amount()
	}
	return rest
}

// Excess is how far the rows go beyond the transaction.
func (d splitDraft) Excess() int64 { return max(-d.Rest(), 0) }

// StaysCredit reports whether Rest would still be a customer's credit. One that has grown waits for a person.
func (d splitDraft) StaysCredit() bool {
	return d.CustomerCode != "" && d.Rest() > 0 && d.Rest() <= d.Unallocated
}

// AllFees adds up the rows' fees.
func (d splitDraft) AllFees() (sum int64) {
	for _, row := range d.Rows {
		if row.amount() > 0 {
			sum += row.fee()
		}
	}
	return sum
}

// HasFees reports whether the form has a column of fees.
func (d splitDraft) HasFees() bool {
	return slices.ContainsFunc(d.Rows, func(row splitRow) bool { return row.Fee != "" })
}

// needOf is what an order could take of this transaction: what is due now, and all that it owes. Of a refund, it is what the order holds.
func (d splitDraft) needOf(row splitRow) (now, all int64) {
	order := row.Order.Without(d.Transaction)
	if d.Direction == bank.Out {
		return max(order.Paid, 0), max(order.Paid, 0)
	}
	return order.DueNow(), order.Owed
}

// Overpays is how much more than it owes a row gives its order.
func (d splitDraft) Overpays(row splitRow) int64 {
	_, all := d.needOf(row)
	if d.Direction == bank.Out || row.amount() == 0 {
		return 0
	}
	return max(row.amount()+row.fee()-all, 0)
}

// proposeShares shares out what the typed rows leave. Each order gets what is due now before any gets the rest of what it owes.
func (d splitDraft) proposeShares() {
	var open []*splitRow
	for i := range d.Rows {
		if row := &d.Rows[i]; row.isProposed() {
			row.propose(0, 0)
			open = append(open, row)
		}
	}
	rest := max(d.Rest(), 0)
	fill := func(row *splitRow, need int64) {
		more := min(rest, need-row.amount())
		row.propose(row.amount()+more, 0)
		rest -= more
	}
	for _, row := range open {
		now, _ := d.needOf(*row)
		fill(row, now)
	}
	for _, row := range open {
		_, all := d.needOf(*row)
		fill(row, all)
	}
}

// shares leaves out a row whose amount is blank or zero.
func (d splitDraft) shares() ([]ledger.Share, error) {
	var shares []ledger.Share
	for _, row := range d.Rows {
		amount, err := bank.ReadOptionalAmount(row.Amount)
		fee, feeErr := bank.ReadOptionalAmount(row.Fee)
		if err := cmp.Or(err, feeErr); err != nil {
			return nil, fieldError{err, "share " + row.Code}
		}
		if amount > 0 {
			shares = append(shares, ledger.Share{OrderCode: row.Code, Amount: amount, Fee: fee, OrderVersion: row.Version})
		}
	}
	if len(shares) == 0 {
		return nil, fault.Invalid("no_shares", "no order is given an amount")
	}
	return shares, nil
}
