package api

import (
	"net/http"

	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func (a *API) transactionRoutes() {
	a.shop("GET /v1/transactions", a.listTransactions)
	a.shop("GET /v1/transactions/{id}", a.getTransaction)
	a.shop("POST /v1/transactions/{id}/assign", a.assignTransaction)
	a.shop("POST /v1/transactions/{id}/unassign", a.plainAct(a.Ledger.Unassign))
	a.shop("POST /v1/transactions/{id}/ignore", a.plainAct(a.Ledger.Ignore))
	a.shop("POST /v1/transactions/{id}/label", a.labelTransaction)
	a.shop("POST /v1/transactions/{id}/pair", a.pairTransaction)
	a.shop("POST /v1/transactions/{id}/undo", a.plainAct(a.Ledger.Undo))
	a.shop("POST /v1/transactions/label", a.labelMany)
	a.shop("GET /v1/audit", a.listActs)
}

func (q *query) transactionFilter() find.Filter {
	filter := find.Filter{
		Direction: bank.Direction(q.word("direction")), Gateway: q.word("gateway"), OrderCode: q.text("order_code"),
		Account: q.text("account"), Label: ledger.Label(q.word("label")), Waiting: q.flag("waiting"), Search: q.text("q"),
		CustomerCode: q.text("customer_code"),
	}
	filter.From, filter.Until = q.days()
	for _, status := range q.words("status") {
		filter.Statuses = append(filter.Statuses, ledger.Status(status))
	}
	return filter
}

func (a *API) listTransactions(w http.ResponseWriter, r *http.Request) error {
	q := readQuery(r)
	filter, page := q.transactionFilter(), find.Page{Before: q.number("cursor"), Limit: q.limit()}
	if err := q.done(); err != nil {
		return err
	}
	found, next, err := find.Transactions(r.Context(), a.Ledger, filter, page)
	if err != nil {
		return err
	}
	var totals *report.Sums
	if !filter.IsZero() && page.Before == 0 {
		totals = &report.Sums{}
		*totals, err = a.Reports.Totals(r.Context(), filter)
	}
	return reply(w, struct {
		Transactions []ledger.Transaction `json:"transactions"`
		Next         *string              `json:"next"`
		Totals       *report.Sums         `json:"totals,omitempty"`
	}{found, cursor(next), totals}, err)
}

func (a *API) getTransaction(w http.ResponseWriter, r *http.Request) error {
	id, err := pathID(r)
	if err != nil {
		return err
	}
	t, err := a.Ledger.Transaction(r.Context(), id)
	if err != nil {
		return err
	}
	type suggestion struct {
		OrderCode string    `json:"order_code"`
		Clue      find.Clue `json:"clue"`
	}
	likely, suggestions := []string{}, []suggestion{}
	if t.Unallocated > 0 && t.Label == "" && t.CustomerCode == "" && t.Status != ledger.Pending && t.Status != ledger.Ignored {
		found, err := find.Suggestions(r.Context(), a.Ledger, t)
		if err != nil {
			return err
		}
		for _, s := range found[0] {
			likely, suggestions = append(likely, s.Code), append(suggestions, suggestion{s.Code, s.Clue})
		}
	}
	return reply(w, struct {
		ledger.Transaction
		LikelyOrders []string     `json:"likely_orders"`
		Suggestions  []suggestion `json:"suggestions"`
	}{t, likely, suggestions}, nil)
}

func (a *API) listActs(w http.ResponseWriter, r *http.Request) error {
	q := readQuery(r)
	filter := ledger.AuditFilter{OrderCode: q.text("order_code"), TransactionID: q.number("transaction_id"), Before: q.number("cursor"), Limit: q.limit()}
	filter.CustomerCode = q.text("customer_code")
	if err := q.done(); err != nil {
		return err
	}
	page, next, err := a.Ledger.Audit(r.Context(), filter)
	return reply(w, struct {
		Acts []ledger.Act `json:"acts"`
		Next *string      `json:"next"`
	}{page, cursor(next)}, err)
}
