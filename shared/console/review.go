package console

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/ledger"
	"github.com/tingting/tingting/shared/store"
)

// reviewSize is small, because each transfer costs a search for its likely orders.
const reviewSize = 10

// decision is a transaction, and the orders that it could go to.
type decision struct {
	ledger.Transaction
	Why      string
	Orders   []ledger.Order
	InReview bool
	viewer
}

func (c *Console) newDecision(v *visit, t ledger.Transaction) (d decision, err error) {
	d = decision{Transaction: t, Why: c.Ledger.Explain(t.Reason), viewer: v.viewer()}
	if search := v.orderSearch(10); search.Search != "" {
		d.Orders, _, err = c.Ledger.Orders(v.ctx, search)
	} else if t.Status != ledger.Matched {
		d.Orders, err = c.Ledger.LikelyOrders(v.ctx, t)
	}
	d.Orders = slices.DeleteFunc(d.Orders, func(o ledger.Order) bool { return ledger.Place(o.Code) == t.Place() })
	return d, err
}

func (c *Console) review(v *visit) error {
	var waiting []ledger.Transaction
	// A debit with no order is the usual case, and waits for nobody.
	for _, filter := range []ledger.Filter{
		{Statuses: []ledger.Status{ledger.Review}},
		{Statuses: []ledger.Status{ledger.Unmatched}, Direction: bank.In},
	} {
		filter.Before, filter.Limit = v.before(), reviewSize+1
		found, _, err := c.Ledger.Transactions(v.ctx, filter)
		if err != nil {
			return err
		}
		waiting = append(waiting, found...)
	}
	slices.SortFunc(waiting, func(a, b ledger.Transaction) int { return cmp.Compare(b.ID, a.ID) })
	waiting, next := store.Page(waiting, reviewSize, func(t ledger.Transaction) int64 { return t.ID })

	var decisions []decision
	for _, t := range waiting {
		d, err := c.newDecision(v, t)
		if err != nil {
			return err
		}
		d.InReview = true
		decisions = append(decisions, d)
	}
	return show(v, "review", list(v, decisions, next))
}

type transactionView struct {
	Decision decision
	Acts     []ledger.Act
}

func (c *Console) transactionPage(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	t, err := c.Ledger.Transaction(v.ctx, id)
	if err != nil {
		return err
	}
	var view transactionView
	if view.Decision, err = c.newDecision(v, t); err != nil {
		return err
	}
	if view.Acts, _, err = c.Ledger.Audit(v.ctx, ledger.AuditFilter{TransactionID: id, Limit: longestHistory}); err != nil {
		return err
	}
	return show(v, "transaction", view)
}

// settle moves money only from where the page showed it.
func (c *Console) settle(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	t, err := c.Ledger.Move(v.ctx, ledger.ByConsole, id, ledger.Place(v.posted.Get("from")), ledger.Place(v.posted.Get("to")))
	if err != nil {
		return v.again(err, c.transactionPage)
	}
	its := fmt.Sprint("/console/transactions/", id)
	return v.confirm(v.back(its), confirmation{Act: string(t.Status), Link: link{"review.look_again", its}})
}
