package console

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// splitRow is a line of the form that shares a transaction out.
type splitRow struct {
	Code    string
	Version int    // of the order, when the person first saw it here
	Amount  string // as typed
	Order   ledger.Order
	Problem *problem
}

// splitView is a draft. It lives in its form, and nothing is booked until that is saved.
type splitView struct {
	ledger.Transaction
	Rows       []splitRow
	Rest       int64
	Trimmed    bool // an overpaid order's share has been cut to what it needs
	Search     string
	Candidates []candidate
	More       bool // the search found more than is shown
}

// Excess is how far the rows go beyond the transaction.
func (s splitView) Excess() int64 { return max(-s.Rest, 0) }

// Found is the codes of every candidate, for the button that adds them all.
func (s splitView) Found() string {
	var codes []string
	for _, order := range s.Candidates {
		codes = append(codes, order.Code)
	}
	return strings.Join(codes, " ")
}

// splitPage starts from where the money is, less what any order has too much.
func (c *Console) splitPage(v *visit) error {
	t, err := c.pathTransaction(v)
	if err != nil {
		return err
	}
	shares, err := c.sharesOf(v.ctx, t)
	if err != nil {
		return err
	}
	view := splitView{Transaction: t}
	for _, s := range shares {
		if t.Direction == bank.In && s.Surplus() > 0 {
			s.Share, view.Trimmed = max(s.Share-s.Surplus(), 0), true
		}
		view.Rows = append(view.Rows, newRow(s.Order, s.Share))
	}
	return c.showSplit(v, view)
}

func newRow(order ledger.Order, amount int64) splitRow {
	row := splitRow{Code: order.Code, Version: order.Version, Order: order}
	if amount > 0 {
		row.Amount = bank.Format(amount)
	}
	return row
}

// split answers each button of the form: search, add and save.
func (c *Console) split(v *visit) error {
	t, err := c.pathTransaction(v)
	if err != nil {
		return err
	}
	view := splitView{Transaction: t, Rows: v.postedRows(), Search: plain.Line(v.posted.Get("q"))}
	if v.posted.Has("save") {
		after, err := c.saveSplit(v, t, view.Rows)
		if err == nil {
			return c.confirmPlace(v, cmp.Or(ownPage(v.query("back")).String(), transactionPath(t.ID)), t, after)
		}
		if fault.Code(err) == "" {
			return err
		}
		v.refuse(err)
	}
	if t.Version != v.seen("version") {
		return v.again(errSettledMeanwhile, c.splitPage)
	}
	if err := c.fillRows(v, &view, strings.Fields(v.posted.Get("add"))); err != nil {
		return err
	}
	return c.showSplit(v, view)
}

func (c *Console) saveSplit(v *visit, t ledger.Transaction, rows []splitRow) (ledger.Transaction, error) {
	shares, err := readShares(rows)
	if err != nil {
		return t, err
	}
	if len(shares) == 0 {
		return t, fault.Invalid("no_shares", "no order is given an amount")
	}
	return c.Ledger.Split(v.ctx, v.actor(), ledger.Target{ID: t.ID, Version: v.seen("version")}, shares)
}

func (v *visit) postedRows() []splitRow {
	var rows []splitRow
	codes, versions, amounts := v.posted["order"], v.posted["order_version"], v.posted["share"]
	for i := range min(len(codes), len(versions), len(amounts), ledger.MaxShares+1) {
		rows = append(rows, splitRow{Code: plain.Line(codes[i]), Version: readVersion(versions[i]), Amount: plain.Cut(plain.Line(amounts[i]), 60)})
	}
	return rows
}

// readShares leaves out a row whose amount is blank or zero.
func readShares(rows []splitRow) ([]ledger.Share, error) {
	var shares []ledger.Share
	for _, row := range rows {
		amount, err := bank.ReadOptionalAmount(row.Amount)
		if err != nil {
			return nil, fieldError{err, "share " + row.Code}
		}
		if amount > 0 {
			shares = append(shares, ledger.Share{OrderCode: row.Code, Amount: amount, OrderVersion: row.Version})
		}
	}
	return shares, nil
}

// fillRows reads the draft's orders afresh, and adds those with these codes, each with what it needs of the rest.
func (c *Console) fillRows(v *visit, view *splitView, added []string) error {
	drafted, codes := map[string]splitRow{}, []string{}
	for _, row := range view.Rows {
		drafted[row.Code], codes = row, append(codes, row.Code)
	}
	orders, err := c.ordersInTurn(v.ctx, append(codes, added[:min(len(added), pageSize)]...))
	if err != nil {
		return err
	}
	rest := restAfter(view.Amount, view.Rows)
	view.Rows = nil
	for _, order := range orders {
		row, known := drafted[order.Code]
		if !known {
			amount := max(min(rest, view.needOf(order)), 0)
			row, rest = newRow(order, amount), rest-amount
		}
		if row.Version != order.Version {
			v.refuse(errOrderChanged) // said now, as the form gets the new version
		}
		row.Order, row.Version = order, order.Version
		if v.problem != nil && v.problem.Field == "share "+order.Code {
			row.Problem = v.problem
		}
		view.Rows = append(view.Rows, row)
	}
	if len(added) > 0 {
		view.Search = ""
	}
	return nil
}

// needOf is what an order could take: what it owes or, of a refund, what it holds.
func (s splitView) needOf(order ledger.Order) int64 {
	if s.Direction == bank.Out {
		return order.Paid
	}
	return order.Owed
}

func restAfter(amount int64, rows []splitRow) int64 {
	for _, row := range rows {
		share, _ := bank.ReadOptionalAmount(row.Amount) // one that cannot be read is refused on saving
		amount -= share
	}
	return amount
}

func (c *Console) showSplit(v *visit, view splitView) (err error) {
	view.Rest = restAfter(view.Amount, view.Rows)
	if view.Search != "" {
		var next int64
		view.Candidates, next, err = c.searchOrders(v.ctx, view.Search, 0, pageSize)
		view.More = next != 0
	} else if view.Rest > 0 {
		view.Candidates, err = c.suggestForRest(v.ctx, view.Transaction, view.Rest)
	}
	if err != nil {
		return err
	}
	view.Candidates = slices.DeleteFunc(view.Candidates, func(order candidate) bool {
		return slices.ContainsFunc(view.Rows, func(row splitRow) bool { return row.Code == order.Code })
	})
	return show(v, "split", view)
}

func (c *Console) suggestForRest(ctx context.Context, t ledger.Transaction, rest int64) ([]candidate, error) {
	t.Unallocated = rest
	suggestions, err := find.Suggestions(ctx, c.Ledger, t)
	if err != nil {
		return nil, err
	}
	return c.suggested(suggestions[0]), nil
}
