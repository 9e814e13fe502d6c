package chaos_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/books/ledger"
)

const (
	spreadsheet = "1AbCdEfGhIjKlMnOpQrStUvWxYz"
	template    = "412345"
	// One order in so many has a customer, who gets a Zalo message and a row in the sheet.
	ordersPerCustomer = 8
	// Of so many sales, one each is a transfer to split, a transfer to move, a family, and two guests.
	salesPerRound = 25
)

var accounts = []string{"1", "2", "3"}

var shopRules = map[string]string{
	"thanks": `{"when":"order.settled","if":"order.customer.phone != ''","do":[
		{"zalo":{"oa":"1","template":"` + template + `","data":{"code":"{{ order.code }}"}}}]}`,
	"sheet": `{"when":["order.partial","order.paid"],"if":"order.customer.phone != ''","do":[
		{"sheet":{"spreadsheet":"` + spreadsheet + `","tab":"Orders","key":"Code","row":{"Code":"{{ order.code }}","Paid":"{{ order.paid }}"}}}]}`,
}

// order is what the books must say of an order in the end.
type order struct {
	code, phone  string
	amount, paid int64
}

// transfer is what the bank did. Every amount differs, and so names its transfer.
type transfer struct {
	standin.Payment
	names *order   // the order in its memo, if any
	pays  []*order // the orders on which staff must put it, if any
	dated sync.Once
}

// payment dates a transfer when it is first told of. One from before a restore gets no receipt, since the lost books may have sent it.
func (t *transfer) payment() standin.Payment {
	t.dated.Do(func() { t.At = time.Now() })
	return t.Payment
}

// invent makes up the sales: orders paid exactly in one to three transfers, one
// transfer for two orders, and a transfer whose memo names the wrong order.
func (s *storm) invent(transfers int) {
	newTransfer := func() *transfer {
		id := int64(len(s.transfers) + 1)
		t := &transfer{Payment: standin.Payment{ID: id, Amount: 1000*id + s.rng.Int64N(1000)}}
		s.transfers = append(s.transfers, t)
		return t
	}
	newOrder := func(amount int64) *order {
		o := &order{amount: amount, paid: amount}
		if len(s.orders)%ordersPerCustomer == 0 {
			o.phone = fmt.Sprintf("09%08d", len(s.orders))
		}
		s.orders = append(s.orders, o)
		return o
	}
	for sale := 1; len(s.transfers) < transfers; sale++ {
		switch sale % salesPerRound {
		case 1:
			t := newTransfer()
			t.pays = []*order{newOrder(t.Amount - 400), newOrder(400)}
		case 2:
			t := newTransfer()
			t.names, t.pays = newOrder(2*t.Amount), []*order{newOrder(t.Amount)}
			t.names.paid, t.names.phone = 0, ""
		case 3:
			f := &family{transfers: []*transfer{newTransfer(), newTransfer()}}
			f.fee = f.transfers[0].Amount * int64(5+s.rng.IntN(4)) / 10 // some end owing, and some in credit
			s.families = append(s.families, f)
		case 4:
			t := newTransfer()
			t.Memo = fmt.Sprintf("KH%07d", t.ID)
			s.guests = append(s.guests, &guest{code: t.Memo, amount: t.Amount, transfer: t}, &guest{code: fmt.Sprintf("XQ%07d", t.ID), amount: 777})
		default:
			o := newOrder(0)
			for range min(1+s.rng.IntN(3), transfers-len(s.transfers)) {
				t := newTransfer()
				t.names, o.amount, o.paid = o, o.amount+t.Amount, o.paid+t.Amount
			}
		}
	}
}

func (s *storm) createOrders() {
	books, made := s.App(s.t, app.Host{}).Ledger, 0
	for orders := range slices.Chunk(s.orders, 2000) {
		var wanted []ledger.Wanted
		for _, o := range orders {
			made++
			change := ledger.Change{Amount: &o.amount, Customer: ledger.CustomerChange{Phone: &o.phone}}
			wanted = append(wanted, ledger.Wanted{Reference: fmt.Sprint("web-", made), Change: change})
		}
		results, err := books.Sync(s.t.Context(), ledger.ByAPI, wanted, ledger.SyncOptions{})
		if err != nil {
			s.t.Fatal(err)
		}
		for i, result := range results {
			orders[i].code = result.Order.Code
		}
	}
	for _, t := range s.transfers {
		if t.Memo = cmp.Or(t.Memo, "IBFT tra tien hai don"); t.names != nil {
			t.Memo = "IBFT " + t.names.code + " Ma giao dich"
		}
	}
}

func (s *storm) connectZalo(oa string) {
	s.MustRun(s.t, s.Zalo.Mint(oa).Refresh, "zalo", "import", oa)
}

func (s *storm) turnRulesOn() {
	for _, rules := range []map[string]string{shopRules, guestRules} {
		for name, rule := range rules {
			s.putRule(name, rule)
		}
	}
}

func (s *storm) putRule(name, rule string) {
	if reply := s.call(s.t.Context(), http.MethodPut, "/v1/rules/"+name, rule); reply.Status/100 != 2 {
		s.t.Fatalf("the rule %s: %s", name, reply.Body)
	}
}
