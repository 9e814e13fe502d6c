package console

import (
	"html/template"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/token"
)

type todayView struct {
	Checklist template.HTML
	Today     report.Day
	Orders    report.OpenOrders
	Unsettled report.Backlog
	Attention []concern
	OAs       []token.Account
	Chart     chart
	Latest    []ledger.Transaction
	NewOrder  orderForm
}

// concern is a problem and the page on which it is put right.
type concern struct{ Subject, URL string }

const (
	chartDays  = 30
	latestSize = 5
	// reviewAlert is the key of the alert about money to review, which has a figure of its own here.
	reviewAlert = "review"
)

func (c *Console) today(v *visit) error {
	if c.Settings.OnlyZalo() {
		return v.redirect("/console/zalo")
	}
	view := todayView{NewOrder: v.orderForm(ledger.Order{})}
	var days []report.Day
	batch := &pgx.Batch{}
	report.ReadDays(time.Now(), chartDays).In(batch, &days)
	report.ReadOpenOrders().In(batch, &view.Orders)
	checklist := v.checklistIn(batch)
	status, err := c.Alerts.StatusWith(v.ctx, batch)
	if err != nil {
		return err
	}
	if view.Checklist, err = checklist(); err != nil {
		return err
	}
	view.Today, view.Chart, view.Unsettled, view.OAs = days[len(days)-1], newChart(days), status.Money.All(), status.OAs
	if slices.ContainsFunc(status.Problems, func(p alert.Problem) bool { return p.Key != reviewAlert }) {
		if view.Attention, err = c.concerns(v, status); err != nil {
			return err
		}
	}
	if view.Latest, _, err = find.Transactions(v.ctx, c.Ledger, find.Filter{}, find.Page{Limit: latestSize}); err != nil {
		return err
	}
	return show(v, "today", view)
}

// concerns leaves out what has been acknowledged, except a restore: no customer hears from the shop until that is finished.
func (c *Console) concerns(v *visit, status alert.Status) (found []concern, err error) {
	alerts, err := c.Alerts.ListFrom(v.ctx, status)
	for _, a := range alerts {
		if a.AcknowledgedAt == nil && a.Key != reviewAlert || a.Key == alert.RestoreKey {
			page := mendedAt(a.Key)
			if page == "" || !v.mayOpen(page) {
				page = "/console/alerts"
			}
			found = append(found, concern{a.Subject, page})
		}
	}
	return found, err
}

// chart is drawn in a box of 10 units a day by 100.
type chart struct {
	Bars        []bar
	Total, Best int64
}

type bar struct {
	Day          time.Time
	Amount       int64 // the takings
	X, Y, Height int64
}

func newChart(days []report.Day) (c chart) {
	for i, day := range days {
		b := bar{Day: day.Day, Amount: day.Takings.Amount, X: int64(i) * 10}
		c.Bars, c.Total, c.Best = append(c.Bars, b), c.Total+b.Amount, max(c.Best, b.Amount)
	}
	for i := range c.Bars {
		b := &c.Bars[i]
		if b.Height = 1; b.Amount > 0 { // a quiet day must not look like an empty one
			b.Height = max(3, int64(100*float64(b.Amount)/float64(c.Best)))
		}
		b.Y = 100 - b.Height
	}
	return c
}
