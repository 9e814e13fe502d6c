package api

import (
	"net/http"

	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
)

func (a *API) customerRoutes() {
	a.shop("POST /v1/customers", a.createCustomer)
	a.shop("GET /v1/customers", a.listCustomers)
	a.shop("GET /v1/customers/{code}", a.getCustomer)
	a.shop("PATCH /v1/customers/{code}", a.changeCustomer)
	a.shop("POST /v1/customers/{code}/entries", a.addCustomerEntry)
	a.shop("POST /v1/customers/{code}/erase", a.eraseCustomer)
	a.shop("PUT /v1/customers/{code}/plans/{name}", a.putPlan)
	a.shop("DELETE /v1/customers/{code}/plans/{name}", a.deletePlan)
}

func (a *API) createCustomer(w http.ResponseWriter, r *http.Request) error {
	request, err := inbound.Decode[ledger.NewCustomer](w, r)
	if err != nil {
		return err
	}
	customer, created, err := a.Ledger.CreateCustomer(r.Context(), ledger.ByAPI, request)
	return replyCreated(w, customer, created, err)
}

func (a *API) listCustomers(w http.ResponseWriter, r *http.Request) error {
	q := readQuery(r)
	filter := find.CustomerFilter{Search: q.text("q"), Reference: q.text("reference"), Owing: q.flag("owing"), Cursor: q.text("cursor"), Limit: q.limit()}
	if err := q.done(); err != nil {
		return err
	}
	page, err := find.Customers(r.Context(), a.Ledger, filter)
	return reply(w, page, err)
}

func (a *API) getCustomer(w http.ResponseWriter, r *http.Request) error {
	customer, err := a.Ledger.Customer(r.Context(), r.PathValue("code"))
	return reply(w, customer, err)
}

func (a *API) changeCustomer(w http.ResponseWriter, r *http.Request) error {
	change, err := inbound.Decode[struct {
		ledger.CustomerChange
		seen
	}](w, r)
	if err != nil {
		return err
	}
	customer, err := a.Ledger.ChangeCustomer(r.Context(), ledger.ByAPI, r.PathValue("code"), change.Version, change.CustomerChange)
	return reply(w, customer, err)
}

func (a *API) addCustomerEntry(w http.ResponseWriter, r *http.Request) error {
	entry, err := inbound.Decode[ledger.Entry](w, r)
	if err != nil {
		return err
	}
	customer, t, created, err := a.Ledger.AddCustomerEntry(r.Context(), ledger.ByAPI, r.PathValue("code"), entry)
	return replyCreated(w, struct {
		ledger.Statement
		Transaction ledger.Transaction `json:"transaction"`
	}{customer, t}, created, err)
}

func (a *API) putPlan(w http.ResponseWriter, r *http.Request) error {
	plan, err := inbound.Decode[ledger.PlanChange](w, r)
	if err != nil {
		return err
	}
	customer, err := a.Ledger.PutPlan(r.Context(), ledger.ByAPI, r.PathValue("code"), r.PathValue("name"), plan)
	return reply(w, customer, err)
}

func (a *API) deletePlan(w http.ResponseWriter, r *http.Request) error {
	customer, err := a.Ledger.DeletePlan(r.Context(), ledger.ByAPI, r.PathValue("code"), r.PathValue("name"))
	return reply(w, customer, err)
}
