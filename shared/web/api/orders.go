package api

import (
	"context"
	"net/http"

	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
)

func (a *API) orderRoutes() {
	a.shop("POST /v1/orders", a.createOrder)
	a.shop("GET /v1/orders", a.listOrders)
	a.shop("GET /v1/orders/{code}", a.getOrder)
	a.shop("PATCH /v1/orders/{code}", a.changeOrder)
	a.shop("POST /v1/orders/{code}/cancel", a.orderAct(a.Ledger.CancelOrder))
	a.shop("POST /v1/orders/{code}/reopen", a.orderAct(a.Ledger.ReopenOrder))
	a.shop("POST /v1/orders/{code}/keep", a.orderAct(a.Ledger.KeepMoney))
	a.shop("POST /v1/orders/{code}/undo", a.orderAct(a.Ledger.UndoOnOrder))
	a.shop("POST /v1/orders/{code}/entries", a.addEntry)
	a.shop("POST /v1/orders/{code}/erase", a.eraseCustomer)
}

func (a *API) createOrder(w http.ResponseWriter, r *http.Request) error {
	request, err := inbound.Decode[ledger.NewOrder](w, r)
	if err != nil {
		return err
	}
	order, created, err := a.Ledger.CreateOrder(r.Context(), ledger.Actor{}, request)
	return replyCreated(w, order, created, err)
}

func (a *API) listOrders(w http.ResponseWriter, r *http.Request) error {
	q := readQuery(r)
	filter := find.OrderFilter{
		Reference: q.text("reference"), Search: q.text("q"), UpdatedAfter: q.moment("updated_after"), Overdue: q.flag("overdue"),
		CustomerCode: q.text("customer_code"), Before: q.number("cursor"), Limit: q.limit(),
	}
	for _, status := range q.words("status") {
		filter.Statuses = append(filter.Statuses, ledger.OrderStatus(status))
	}
	if err := q.done(); err != nil {
		return err
	}
	page, next, err := find.Orders(r.Context(), a.Ledger, filter)
	return reply(w, struct {
		Orders []ledger.Order `json:"orders"`
		Next   *string        `json:"next"`
	}{page, cursor(next)}, err)
}

func (a *API) getOrder(w http.ResponseWriter, r *http.Request) error {
	order, err := a.Ledger.Order(r.Context(), r.PathValue("code"))
	return reply(w, order, err)
}

func (a *API) changeOrder(w http.ResponseWriter, r *http.Request) error {
	change, err := inbound.Decode[struct {
		ledger.Change
		seen
	}](w, r)
	if err != nil {
		return err
	}
	order, err := a.Ledger.ChangeOrder(r.Context(), ledger.ByAPI, r.PathValue("code"), change.Version, change.Change)
	return reply(w, order, err)
}

// orderAct is the route of an act that needs no body.
func (a *API) orderAct(act func(ctx context.Context, by ledger.Actor, code string, version int) (ledger.Order, error)) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := inbound.DecodeOptional[seen](w, r)
		if err != nil {
			return err
		}
		order, err := act(r.Context(), ledger.ByAPI, r.PathValue("code"), body.Version)
		return reply(w, order, err)
	}
}

func (a *API) addEntry(w http.ResponseWriter, r *http.Request) error {
	entry, err := inbound.Decode[ledger.Entry](w, r)
	if err != nil {
		return err
	}
	order, created, err := a.Ledger.AddEntry(r.Context(), ledger.ByAPI, r.PathValue("code"), entry)
	return replyCreated(w, order, created, err)
}

func (a *API) eraseCustomer(w http.ResponseWriter, r *http.Request) error {
	if err := inbound.NoFields(w, r); err != nil {
		return err
	}
	codes, err := a.Ledger.EraseCustomer(r.Context(), ledger.ByAPI, r.PathValue("code"))
	return reply(w, struct {
		OrderCodes []string `json:"order_codes"`
	}{codes}, err)
}
