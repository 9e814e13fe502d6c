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

type splitView struct {
	splitDraft
	Trimmed    bool // an overpaid order's share has been cut to what it needs
	Search     string
	Candidates []candidate
	More       bool // the search found more than is shown
	// Of a pasted list: the numbers that are no order's, and those that are several orders'.
	Unknown, Ambiguous string
}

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
	view := splitView{splitDraft: splitDraft{Transaction: t}}
	for _, s := range shares {
		amount, fee := s.Share.Amount, s.Share.Fee
		if surplus := s.Spare(); t.Direction == bank.In && surplus > 0 {
			amount, view.Trimmed = max(amount-surplus, 0), true // the shipper took its fee all the same
		}
		view.Rows = append(view.Rows, splitRow{Code: s.Code, Version: s.Version, Order: s.Order, Amount: formatOrBlank(amount), Fee: formatOrBlank(fee)})
	}
	return c.showSplit(v, view)
}

// split answers each button of the form: search, add, fees and save.
func (c *Console) split(v *visit) error {
	t, err := c.pathTransaction(v)
	if err != nil {
		return err
	}
	view := splitView{splitDraft: splitDraft{t, v.postedRows()}, Search: plain.Line(v.posted.Get("q"))}
	if v.posted.Has("save") {
		after, err := c.saveSplit(v, view.splitDraft)
		if err == nil {
			return c.confirmPlace(v, cmp.Or(ownPage(v.query("back")).String(), transactionPath(t.ID)), t, after)
		}
		if fault.Code(err) == "" {
			return err
		}
		v.refuse(explainMove(err, t))
	}
	if t.Version != v.seen("version") {
		return v.again(errSettledMeanwhile, c.splitPage)
	}
	added := strings.Fields(v.posted.Get("add"))
	if view.Rows, err = c.freshRows(v, view.Rows, added); err != nil {
		return err
	}
	if len(added) > 0 {
		view.Search = ""
		view.proposeShares()
	}
	if v.posted.Has("fees") {
		view.proposeFees(v.posted.Get("fees") == "all")
	}
	return c.showSplit(v, view)
}

func (c *Console) saveSplit(v *visit, draft splitDraft) (ledger.Transaction, error) {
	shares, err := draft.shares()
	if err != nil {
		return draft.Transaction, err
	}
	return c.Ledger.Split(v.ctx, v.actor(), ledger.Target{ID: draft.ID, Version: v.seen("version")}, shares)
}

func (v *visit) postedRows() []splitRow {
	var rows []splitRow
	cell := func(name string, i int) string {
		if i >= len(v.posted[name]) {
			return ""
		}
		return plain.Cut(plain.Line(v.posted[name][i]), 60)
	}
	for i := range min(len(v.posted["order"]), ledger.MaxShares+1) {
		rows = append(rows, splitRow{
			Code: cell("order", i), Version: readVersion(cell("order_version", i)),
			Amount: cell("share", i), Fee: cell("fee", i), Proposed: cell("proposed", i),
		})
	}
	return rows
}

// freshRows reads the draft's orders afresh, and adds those with these codes.
func (c *Console) freshRows(v *visit, draft []splitRow, added []string) (rows []splitRow, err error) {
	drafted, codes := map[string]splitRow{}, []string{}
	for _, row := range draft {
		drafted[row.Code], codes = row, append(codes, row.Code)
	}
	orders, err := c.ordersInTurn(v.ctx, append(codes, added[:min(len(added), ledger.MaxShares)]...))
	for _, order := range orders {
		row, known := drafted[order.Code]
		if !known {
			row = splitRow{Code: order.Code, Version: order.Version}
			row.propose(0, 0)
		}
		if row.Version != order.Version {
			v.refuse(errOrderChanged) // said now, as the form gets the new version
		}
		row.Order, row.Version = order, order.Version
		if v.problem != nil && v.problem.Field == "share "+order.Code {
			row.Problem = v.problem
		}
		rows = append(rows, row)
	}
	return rows, err
}

func (c *Console) showSplit(v *visit, view splitView) (err error) {
	if view.Search != "" {
		err = c.searchForSplit(v, &view)
	} else if view.Rest() > 0 {
		view.Candidates, err = c.suggestForRest(v.ctx, view.Transaction, view.Rest())
	}
	if err != nil {
		return err
	}
	view.Candidates = slices.DeleteFunc(view.Candidates, func(order candidate) bool {
		return slices.ContainsFunc(view.Rows, func(row splitRow) bool { return row.Code == order.Code })
	})
	return show(v, "split", view)
}

// searchForSplit takes several numbers for a pasted list, such as a shipper's, and anything else for a search.
func (c *Console) searchForSplit(v *visit, view *splitView) error {
	pasted, err := find.InList(v.ctx, c.Ledger, view.Search)
	switch {
	case fault.Code(err) != "":
		v.refuse(err)
		return nil
	case err != nil:
		return err
	case pasted == nil:
		var next int64
		view.Candidates, next, err = c.searchOrders(v.ctx, view.Search, 0, pageSize)
		view.More = next != 0
		return err
	}
	for _, order := range pasted.Orders {
		view.Candidates = append(view.Candidates, candidate{Order: order})
	}
	view.Unknown, view.Ambiguous = strings.Join(pasted.Unknown, ", "), strings.Join(pasted.Ambiguous, ", ")
	return nil
}

func (c *Console) suggestForRest(ctx context.Context, t ledger.Transaction, rest int64) ([]candidate, error) {
	t.Unallocated = rest
	suggestions, err := find.Suggestions(ctx, c.Ledger, t)
	if err != nil {
		return nil, err
	}
	return c.suggested(suggestions[0]), nil
}
