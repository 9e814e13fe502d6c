package console

import (
	"cmp"
	"io"
	"net/url"
	"strconv"

	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

func (c *Console) moneyRoutes() {
	c.route("GET /console", staff.Viewer, c.today)
	c.route("GET /console/{$}", staff.Viewer, c.today)
	c.route("GET /console/review", staff.Viewer, c.review)
	c.route("GET /console/review/many", staff.Staff, c.manyPage)
	c.route("POST /console/review/many", staff.Staff, c.labelMany)
	c.route("GET /console/export", staff.Viewer, c.export)
	c.route("GET /console/transactions", staff.Viewer, c.transactions)
	c.route("GET /console/transactions/{id}", staff.Viewer, c.transactionPage)
	c.route("GET /console/transactions/{id}/split", staff.Staff, c.splitPage)
	c.route("POST /console/transactions/{id}/split", staff.Staff, c.split)
	c.route("POST /console/transactions/{id}/assign", staff.Staff, c.settle(c.assign))
	c.route("POST /console/transactions/{id}/unassign", staff.Staff, c.settle(c.unassign))
	c.route("POST /console/transactions/{id}/ignore", staff.Staff, c.settle(c.ignore))
	c.route("POST /console/transactions/{id}/label", staff.Staff, c.settle(c.label))
	c.route("POST /console/transactions/{id}/pair", staff.Staff, c.settle(c.pair))
	c.route("POST /console/transactions/{id}/undo", staff.Staff, c.settle(c.undo))
	if !c.Settings.OnlyZalo() { // More lists each page that is mounted
		c.route("GET /console/counter", staff.Viewer, c.counterPage)
		c.route("GET /console/counter/qr.png", staff.Viewer, c.counterQR)
	}
}

var transactionFilters = map[string]find.Filter{
	"":          {},
	"in":        {Direction: bank.In},
	"out":       {Direction: bank.Out},
	"cash":      {Gateway: string(ledger.Cash)},
	"unsettled": {Waiting: true},
	"ignored":   {Statuses: []ledger.Status{ledger.Ignored}},
}

// transactionFilter is the one reading of the address for the list, its sums and its export.
func (v *visit) transactionFilter() (filter find.Filter, err error) {
	filter, ok := transactionFilters[v.query("show")]
	if !ok {
		return filter, errNoSuchFilter
	}
	filter.Search, filter.Account, filter.Label = v.query("q"), v.query("account"), ledger.Label(v.query("label"))
	filter.CustomerCode = v.query("customer")
	filter.From, filter.Until, err = v.days()
	return filter, err
}

type transactionsView struct {
	listing[ledger.Transaction]
	Totals    *report.Sums   // nil without a filter, or if there are too many to add up unasked
	AllTotals string         // the address that adds them up then
	Payees    []vietqr.Payee // empty unless there is a choice
	Labels    []ledger.Label
}

// Uncounted is how many of the filtered transactions are in neither sum.
func (t transactionsView) Uncounted() int64 {
	return t.Totals.Count - t.Totals.In.Count - t.Totals.Out.Count
}

func (c *Console) transactions(v *visit) error {
	view := transactionsView{Payees: c.severalPayees(), Labels: []ledger.Label{ledger.Sale, ledger.Expense, ledger.Private}}
	filter, err := v.transactionFilter()
	if err != nil {
		v.refuse(err)
		view.Filtered = true
		return show(v, "transactions", view)
	}
	found, next, err := find.Transactions(v.ctx, c.Ledger, filter, find.Page{Before: v.before(), Limit: pageSize, ByBooking: true})
	if err != nil {
		return err
	}
	view.listing = list(v, found, next, "all", "in", "out", "cash", "unsettled", "ignored")
	if view.Filtered = !filter.IsZero(); view.Filtered && len(found) > 0 {
		if view.Totals, err = c.totals(v, filter); err != nil {
			return err
		}
		if view.Totals == nil {
			view.AllTotals = v.linkWith("totals", "all")
		}
	}
	return show(v, "transactions", view)
}

func (c *Console) totals(v *visit, filter find.Filter) (*report.Sums, error) {
	if !v.wantsAllTotals() {
		return c.Reports.QuickTotals(v.ctx, filter)
	}
	totals, err := c.Reports.Totals(v.ctx, filter)
	return &totals, err
}

// transactionRow is what the template of that name takes.
type transactionRow struct {
	ledger.Transaction
	URL string
}

// Row links a transaction to its page.
func (f frame) Row(t ledger.Transaction) transactionRow {
	return transactionRow{t, f.Down(transactionPath(t.ID))}
}

// RowFromHere is Row on a page that is not the list of transactions.
func (f frame) RowFromHere(t ledger.Transaction) transactionRow {
	return transactionRow{t, transactionPath(t.ID) + "?" + url.Values{"up": {f.Here}}.Encode()}
}

func (c *Console) export(v *visit) error {
	filter, err := v.transactionFilter()
	if err != nil {
		return err
	}
	format := spreadsheet.FormatOf("." + v.query("format"))
	return inbound.Download(v.w, v.r, report.ExportName(filter, format), format.ContentType(), func(file io.Writer) error {
		if format == spreadsheet.XLSX {
			return c.Reports.ExportInWords(v.ctx, file, filter, func(column string) string { return c.word("column.", column) }, c.inWords)
		}
		return c.Reports.Export(v.ctx, file, format, filter)
	})
}

// inWords words an exported row as the pages do.
func (c *Console) inWords(codes report.Codes) report.Codes {
	if codes.Label != "" && ledger.Status(codes.Status) == ledger.Unmatched { // it needs no order
		codes.Status = "labelled"
	}
	return report.Codes{
		Direction: c.word("show.", codes.Direction), Status: c.word("transaction.", codes.Status), Label: c.word("label.", codes.Label),
		Reason:  notice.Explain(c.Language, ledger.Transaction{Reason: ledger.Reason(codes.Reason), Direction: bank.Direction(codes.Direction)}),
		Gateway: gatewayName(c.site.Words, codes.Gateway),
	}
}

// word returns the phrase for a code, or the code if it has none.
func (c *Console) word(prefix, code string) string {
	phrase, _ := c.site.Find(prefix + code)
	return cmp.Or(phrase, code)
}

func transactionPath(id int64) string { return "/console/transactions/" + strconv.FormatInt(id, 10) }
