package console

import (
	"io"

	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/ledger"
	"github.com/tingting/tingting/shared/report"
	"github.com/tingting/tingting/shared/spreadsheet"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web"
)

func (c *Console) moneyRoutes() {
	c.route("GET /console", staff.Viewer, c.today)
	c.route("GET /console/{$}", staff.Viewer, c.today)
	c.route("GET /console/transactions", staff.Viewer, c.transactions)
	c.route("GET /console/transactions/{id}", staff.Viewer, c.transactionPage)
	c.route("POST /console/transactions/{id}", staff.Staff, c.settle)
	c.route("GET /console/review", staff.Viewer, c.review)
	c.route("GET /console/export", staff.Viewer, c.export)
}

var transactionFilters = map[string]ledger.Filter{
	"":          {},
	"in":        {Direction: bank.In},
	"out":       {Direction: bank.Out},
	"cash":      {Gateway: string(ledger.Cash)},
	"unsettled": {Statuses: []ledger.Status{ledger.Pending, ledger.Unmatched, ledger.Review}},
	"ignored":   {Statuses: []ledger.Status{ledger.Ignored}},
}

func (c *Console) transactions(v *visit) (err error) {
	filter, ok := transactionFilters[v.query("show")]
	if !ok {
		return errNoSuchFilter
	}
	filter.Search = v.query("q")
	if filter.From, filter.Until, err = v.days(); err != nil {
		v.refuse(err)
		return show(v, "transactions", list[ledger.Transaction](v, nil, 0))
	}
	found, next, err := c.Ledger.Transactions(v.ctx, filter, ledger.Page{Before: v.before(), Limit: pageSize, ByBooking: true})
	if err != nil {
		return err
	}
	return show(v, "transactions", list(v, found, next, "all", "in", "out", "cash", "unsettled", "ignored"))
}

func (c *Console) export(v *visit) error {
	from, until, err := v.days()
	if err != nil {
		return err
	}
	filter := ledger.Filter{From: from, Until: until}
	return web.Download(v.w, v.r, report.ExportName(filter, spreadsheet.CSV), spreadsheet.CSV.ContentType(), func(file io.Writer) error {
		return c.reports().Export(v.ctx, file, spreadsheet.CSV, filter)
	})
}

func (c *Console) reports() *report.Reports { return report.New(c.DB, c.Ledger) }
