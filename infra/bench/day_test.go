package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/books/ledger"
)

const ordersADay = 200

// busyShop has every feature on.
type busyShop struct {
	*shop
	woo  *standin.Woo
	zalo *standin.ZaloBusiness
	web  caller // to the backstage

	// Of today's trade.
	paid    ledger.Order
	wooPaid int64
}

const rulesFile = `
- {name: receipt, when: order.settled, do: [{zalo: {template: "412345", data: {code: "{{ order.code }}"}}}]}
- {name: large, when: order.settled, if: order.amount > 1800000, do: [{telegram: {text: "{{ order.code }}"}}]}
- {name: remind, when: order.due, before: 24h, if: order.owed > 0, do: [{telegram: {text: "{{ order.code }}"}}]}
- {name: refused, when: custom.refused, do: [{telegram: {text: ` + refusedText + `}}]}
`

// refusedText makes a send fail.
const refusedText = "REFUSED"

const ownersTelegram = 5001

func (b *bench) newBusyShop(t *testing.T) *busyShop {
	s := &busyShop{}
	s.shop = b.newShop(t, near, func(w *standin.World) {
		s.woo, s.zalo = w.AddWoo(), w.AddZaloBusiness()
		s.zalo.AddTemplate("412345", standin.ZaloParameter{Name: "code", Type: "STRING", MaxLength: 30})
		w.Telegram.RefuseText(refusedText)
		w.Settings["TINGTING_HOOK_BURST_KEY"] = burstKey
		w.Settings["TINGTING_OTHER_ACCOUNTS"], w.Settings["TINGTING_ZALO_DAILY_LIMIT"] = "VCB:0011223344", "5000"
	})
	s.web = s.caller(inProcess{s.backstage.Handler()})
	s.db.Exec(t, `SELECT setval(format('tingting.%I', sequencename), $1) FROM pg_sequences WHERE schemaname = 'tingting'`, firstID)
	s.connectZalo(t)
	s.run(t, rulesFile, "rules", "apply", "-")
	s.run(t, "", "telegram", "setup")
	s.run(t, "", "woo", "setup")
	people, err := s.backstage.Staff.People(t.Context())
	must(t, err)
	_, err = s.backstage.Staff.LinkTelegram(t.Context(), s.backstage.Staff.LinkCode(people[0]), ownersTelegram)
	must(t, err)
	return s
}

// trade is one day, through the product. Some of it is never finished, as in a real shop.
func (s *busyShop) trade(t *testing.T) {
	pay := func(words string, amount int64) {
		payment := s.transfer(words, amount)
		s.record(t, payment)
		s.SePay.Book(payment)
	}
	orders := func(n int, change func(*ledger.NewOrder), then func(ledger.Order)) {
		for range n {
			request := s.newOrder()
			change(&request)
			then(s.create(t, request))
		}
	}
	plain, abandon := func(*ledger.NewOrder) {}, func(ledger.Order) {}
	overdue := func(o *ledger.NewOrder) { o.DueAt = time.Now().AddDate(0, 0, -1).Format(time.RFC3339) }
	withDeposit := func(o *ledger.NewOrder) { o.Deposit = o.Amount / 2 }
	for i := range 4 { // regular customers, whose histories grow by an order a day
		regular := fmt.Sprint("QUEN", i+1)
		s.web.call(t, "POST /v1/customers", fmt.Sprintf(`{"reference":%q,"code":%[1]q,"name":"Trần Thị Quen"}`, regular))
		orders(1, func(o *ledger.NewOrder) { o.CustomerCode = regular }, func(o ledger.Order) { pay(regular, o.Amount) })
	}
	orders(132, plain, func(o ledger.Order) { s.paid = o; pay(o.Code, o.Amount) })
	orders(12, plain, abandon)
	orders(12, overdue, abandon)
	orders(4, withDeposit, func(o ledger.Order) { pay(o.Code, o.Deposit); pay(o.Code, o.Amount-o.Deposit+1) })
	orders(2, withDeposit, func(o ledger.Order) { pay(o.Code, o.Deposit) })
	orders(2, plain, func(o ledger.Order) { pay(o.Code, o.Amount-5000) })
	orders(2, plain, func(o ledger.Order) { pay(o.Code, o.Amount); pay(o.Code, o.Amount) })
	orders(5, plain, func(o ledger.Order) { s.web.call(t, "POST /v1/orders/"+o.Code+"/cancel", "") })
	orders(5, plain, func(o ledger.Order) {
		s.web.call(t, "POST /v1/orders/"+o.Code+"/entries", fmt.Sprintf(`{"kind":"cash","amount":%d,"idempotency_key":"cash"}`, o.Amount))
	})
	for i := range 20 {
		id, order := s.checkOut(t)
		if i >= 2 {
			pay(order.Code, order.Amount)
			s.wooPaid = id
		}
	}
	for range 10 {
		pay("chuyen tien", s.newOrder().Amount)
		pay("tra tien hang", -s.newOrder().Amount)
		s.web.call(t, "POST /v1/tasks", fmt.Sprintf(`{"kind":"telegram.send","payload":{"text":"Giao hàng"},"idempotency_key":%q}`, s.newOrder().Reference))
	}
	for range 2 {
		s.web.call(t, fmt.Sprintf("POST /v1/transactions/%d/ignore", s.money(t, "nham", 50_000)), "")
		s.web.call(t, fmt.Sprintf("POST /v1/transactions/%d/label", s.money(t, "ban le", 70_000)), `{"label":"sale"}`)
		s.web.call(t, fmt.Sprintf("POST /v1/transactions/%d/label", s.money(t, "tien dien", -900_000)), `{"label":"expense"}`)
	}
	must(t, s.backstage.Sweep(t.Context()))
	s.settle(t)
	s.db.expect(t, ordersADay, "tingting.orders")
}

// money books a transfer, and returns its transaction's id.
func (s *shop) money(t *testing.T, words string, amount int64) int64 {
	s.record(t, s.transfer(words, amount))
	must(t, s.backstage.Ledger.MatchPending(t.Context()))
	return s.db.Int(t, "SELECT max(id) FROM tingting.transactions")
}

// checkOut places an order in WooCommerce, and follows the buyer to the pay page.
func (s *busyShop) checkOut(t *testing.T) (id int64, order ledger.Order) {
	id = s.placeInWoo()
	s.web.call(t, "GET "+s.woo.PayLink(id), "")
	found, err := s.backstage.Ledger.OrdersByReference(t.Context(), fmt.Sprint("woo-", id))
	must(t, err)
	return id, found[0]
}

func (s *busyShop) placeInWoo() int64 {
	o := s.newOrder()
	return s.woo.Checkout(standin.WooOrder{ID: s.nextID(), Total: fmt.Sprint(o.Amount), FirstName: o.Customer.Name, Phone: o.Customer.Phone})
}
