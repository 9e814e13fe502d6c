package bench

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/books/ledger"
)

// monthlyBills times a large centre's first of the month.
func (w stopwatch) monthlyBills(t *testing.T) {
	const n = 5000
	wanted := sample(n, func() ledger.WantedCustomer {
		o := w.newOrder()
		return ledger.WantedCustomer{
			Reference: o.Reference, CustomerChange: ledger.CustomerChange{Name: &o.Customer.Name, Phone: &o.Customer.Phone},
			Plans: map[string]ledger.PlanChange{"fee": {Amount: o.Amount, Title: "Học phí", DueDays: 60}},
		}
	})
	_, err := w.backstage.Ledger.SyncCustomers(t.Context(), ledger.ByAPI, wanted, ledger.SyncOptions{})
	must(t, err)
	w.settle(t)
	w.time(t, "5,000 customers' monthly bills, in process", 1, func() {
		made, err := w.backstage.Ledger.BillPlans(t.Context(), time.Now())
		if must(t, err); made != n {
			t.Errorf("%d bills were made", made)
		}
	})
	w.time(t, "Their events dispatched, in process", 1, func() { w.settle(t) })
	w.time(t, "5,000 customers by what they owe, console", rounds, func() { w.server.visit(t, "GET /console/customers") })
	w.time(t, "Their export, console", 1, func() { w.server.visit(t, "GET /console/customers/export") })
}

// arrears times one customer with 500 open orders.
func (w stopwatch) arrears(t *testing.T) {
	const n = 500
	amount, customer := int64(price), ledger.WantedCustomer{Reference: "arrears"}
	wanted := sample(n, func() ledger.Wanted {
		return ledger.Wanted{Reference: w.newOrder().Reference, Change: ledger.Change{Amount: &amount}, For: &customer}
	})
	results, err := w.backstage.Ledger.Sync(t.Context(), ledger.ByAPI, wanted, ledger.SyncOptions{})
	must(t, err)
	code := results[0].For.Code
	statement, err := w.backstage.Ledger.Customer(t.Context(), code)
	must(t, err)
	link, err := url.Parse(statement.PayURL)
	must(t, err)
	w.settle(t)
	w.awaitSilence(t)
	w.time(t, "A customer with 500 open orders, console", rounds, func() { w.server.visit(t, "GET /console/customers/"+code) })
	w.time(t, "The same, API", rounds, func() { w.server.visit(t, "GET /v1/customers/"+code) })
	w.time(t, "The same, pay link", rounds, func() { w.server.visit(t, "GET "+link.Path) })
	w.record(t, w.transfer(code, n*amount))
	w.time(t, "One transfer pays all 500, in process", 1, func() { must(t, w.backstage.Ledger.MatchPending(t.Context())) })
	if after, err := w.backstage.Ledger.Customer(t.Context(), code); err != nil || after.Owed != 0 {
		t.Errorf("the customer owes %d, %v", after.Owed, err)
	}
	w.settle(t)
}

const burstKey = "THEKEYOFTHEBURSTSFORM"

// hooks times a form that many answer at once.
func (w stopwatch) hooks(t *testing.T) {
	w.server.visit(t, `PUT /v1/rules/burst {"when":"custom.burst","do":[{"create_order":{"amount":"{{ event.data.price }}"}}]}`)
	before := w.db.Int(t, "SELECT max(id) FROM tingting.orders")
	calls := sample(1000, func() *http.Request {
		return w.server.request(t, "POST /webhooks/in/burst", fmt.Sprintf(`{"guest":%d,"price":"1tr5"}`, w.nextID()))
	})
	w.awaitSilence(t)
	w.time(t, "1,000 hooks from 8 callers, until each has its order", 1, func() {
		must(t, spread(8, calls, func(call *http.Request) error {
			call.Header.Set("Authorization", "Bearer "+burstKey)
			_, err := w.server.do(call)
			return err
		}))
		pgtest.Eventually(t, "every order is made", func() bool {
			return w.db.Int(t, "SELECT count(*) FROM tingting.orders WHERE id > $1", before) == int64(len(calls))
		})
	})
	w.settle(t)
}
