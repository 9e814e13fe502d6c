package console

import (
	"html/template"
	"slices"
	"strconv"
	"time"

	"github.com/tingting/tingting/shared/ledger"
	"github.com/tingting/tingting/shared/paypage"
)

// longestHistory keeps a page within what Lambda can answer with.
const longestHistory = 200

type orderView struct {
	paypage.Bill
	PayURL    string
	History   []moment
	Shortened bool
	Sections  []template.HTML
}

// moment is a line of an order's history: money, or an operator's act.
type moment struct {
	At    time.Time
	Money *ledger.Transaction
	Act   *ledger.Act
}

func (c *Console) orderPage(v *visit) error {
	order, err := c.Ledger.Order(v.ctx, v.r.PathValue("code"))
	if err != nil {
		return err
	}
	acts, older, err := c.Ledger.Audit(v.ctx, ledger.AuditFilter{OrderCode: order.Code, Limit: longestHistory})
	if err != nil {
		return err
	}
	view := orderView{Bill: paypage.NewBill(c.Ledger, c.PayLinks, order)}
	if view.Sections, err = c.drawOrderSections(v, order); err != nil {
		return err
	}
	view.PayURL = v.origin() + view.Path
	for _, act := range acts {
		if act.Act != "match" && act.Act != string(ledger.Cash) && act.Act != string(ledger.Refund) { // those are money
			view.History = append(view.History, moment{At: act.At, Act: &act})
		}
	}
	for _, t := range slices.Backward(order.Transactions) {
		view.History = append(view.History, moment{At: t.BookedAt, Money: &t})
	}
	slices.SortStableFunc(view.History, func(a, b moment) int { return b.At.Compare(a.At) })
	view.Shortened = older != 0 || len(view.History) > longestHistory
	view.History = view.History[:min(len(view.History), longestHistory)]
	return show(v, "order", view)
}

// amendment is an act on an order. It returns the name of its confirmation.
type amendment func(v *visit, code string) (done string, err error)

func (c *Console) amend(act amendment) route {
	return func(v *visit) error {
		code := v.r.PathValue("code")
		done, err := act(v, code)
		if err != nil {
			return v.again(err, c.orderPage)
		}
		return v.done("/console/orders/"+code, done)
	}
}

func (c *Console) entry(kind ledger.EntryKind) amendment {
	field := string(kind)
	return func(v *visit, code string) (string, error) {
		amount, err := v.amount(field)
		if err != nil {
			return "", err
		}
		entry := ledger.Entry{Kind: kind, Amount: amount, Note: v.posted.Get(field + "_note"), Key: v.posted.Get("key")}
		_, created, err := c.Ledger.AddEntry(v.ctx, ledger.ByConsole, code, entry)
		if err == nil && !created {
			return "entry_repeated", nil
		}
		return field, blame(blame(err, "refund_exceeds_paid", field), "invalid_note", field+"_note")
	}
}

func (c *Console) changeOrder(v *visit, code string) (string, error) {
	amount, deposit, err := v.amounts()
	if err != nil {
		return "", err
	}
	// A field that was left as shown must not undo a colleague's change to it.
	var change ledger.Change
	if strconv.FormatInt(amount, 10) != v.posted.Get("shown_amount") {
		change.Amount = &amount
	}
	if strconv.FormatInt(deposit, 10) != v.posted.Get("shown_deposit") {
		change.Deposit = &deposit
	}
	_, err = c.Ledger.ChangeOrder(v.ctx, ledger.ByConsole, code, 0, change)
	return "changed", blame(blame(err, "invalid_deposit", "deposit"), "nothing_to_change", "amount")
}

func (c *Console) cancelOrder(v *visit, code string) (string, error) {
	_, err := c.Ledger.CancelOrder(v.ctx, ledger.ByConsole, code, 0)
	return "cancelled", err
}
