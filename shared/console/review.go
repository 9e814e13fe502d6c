package console

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/ledger"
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
	d = decision{Transaction: t, Why: automation.Explain(c.Language, t), viewer: v.viewer()}
	if search := v.orderSearch(10); search.Search != "" {
		d.Orders, _, err = c.Ledger.Orders(v.ctx, search)
	} else if t.Status != ledger.Matched {
		var found [][]ledger.Suggestion
		if found, err = c.Ledger.Suggest(v.ctx, t); err != nil {
			return d, err
		}
		for _, s := range found[0] {
			d.Orders = append(d.Orders, s.Order)
		}
	}
	d.Orders = slices.DeleteFunc(d.Orders, func(o ledger.Order) bool { return t.ShareOf(o.Code) > 0 })
	return d, err
}

func (c *Console) review(v *visit) error {
	waiting, next, err := c.Ledger.Transactions(v.ctx, ledger.Filter{Waiting: true}, ledger.Page{Before: v.before(), Limit: reviewSize, ByBooking: true})
	if err != nil {
		return err
	}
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
	version, _ := strconv.Atoi(v.posted.Get("version"))
	var t ledger.Transaction
	if target := (ledger.Target{ID: id, Version: version}); v.posted.Get("to") == "ignored" {
		t, err = c.Ledger.Ignore(v.ctx, ledger.ByConsole, target)
	} else {
		t, err = c.Ledger.Assign(v.ctx, ledger.ByConsole, target, v.posted.Get("to"), 0)
	}
	if err != nil {
		return v.again(err, c.transactionPage)
	}
	its := fmt.Sprint("/console/transactions/", id)
	return v.confirm(v.back(its), confirmation{Act: string(t.Status), Link: link{"review.look_again", its}})
}
