package console

import (
	"cmp"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/ledger"
	"github.com/tingting/tingting/shared/report"
	"github.com/tingting/tingting/shared/token"
)

type todayView struct {
	Today     bar
	Owing     report.Backlog
	Unsettled report.Backlog
	Attention []concern
	OAs       []token.Account
	Chart     chart
	Latest    []ledger.Transaction
}

// concern is a problem and the page on which it is mended.
type concern struct{ Subject, URL string }

func (c *Console) today(v *visit) error {
	status, err := c.Alerts.Status(v.ctx)
	if err != nil {
		return err
	}
	takings, err := c.reports().Days(v.ctx, time.Now(), 30)
	if err != nil {
		return err
	}
	view := todayView{
		Unsettled: status.Money.All(),
		OAs:       status.OAs, Chart: newChart(takings),
	}
	view.Today = view.Chart.Bars[len(takings)-1]
	if len(status.Problems) > 0 {
		if view.Attention, err = c.concerns(v, status); err != nil {
			return err
		}
	}
	open, err := c.reports().OpenOrders(v.ctx)
	if err != nil {
		return err
	}
	view.Owing = open.Owing
	if view.Latest, _, err = c.Ledger.Transactions(v.ctx, ledger.Filter{}, ledger.Page{Limit: 5}); err != nil {
		return err
	}
	return show(v, "today", view)
}

// concerns leaves out what has been acknowledged, and the money to review, which has a figure of its own.
func (c *Console) concerns(v *visit, status alert.Status) (found []concern, err error) {
	alerts, err := c.Alerts.ListFrom(v.ctx, status)
	for _, a := range alerts {
		if a.AcknowledgedAt == nil && a.Key != "review" {
			found = append(found, concern{a.Subject, cmp.Or(mendedAt(a.Key), "/console/alerts")})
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
	Day time.Time
	report.Sums
	Amount, Count int64 // by bank and in cash
	X, Y, Height  int64
}

func newChart(days []report.Day) (c chart) {
	for i, day := range days {
		b := bar{Day: day.Day, Sums: day.Sums, Amount: day.Takings.Amount, Count: day.Takings.Count, X: int64(i) * 10}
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
