package bench

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// subjects fills the {names} in one step of a walk. Most are made afresh, so no step depends on another.
type subjects struct {
	*busyShop
	t    *testing.T
	made map[string]string
}

var subjectName = regexp.MustCompile(`\{[a-z_]+\}`)

func (s *busyShop) fill(t *testing.T, text string) string {
	u := subjects{s, t, map[string]string{}}
	filled := subjectName.ReplaceAllStringFunc(text, func(name string) string { return u.get(strings.Trim(name, "{}")) })
	if s.db.hasWork(t) {
		s.settle(t)
	}
	return filled
}

func (u subjects) get(name string) string {
	if u.made[name] == "" {
		u.made[name] = u.make(name)
	}
	return u.made[name]
}

const price = 300_000

func (u subjects) make(name string) string {
	t := u.t
	switch name {
	case "order", "other_order":
		request := u.newOrder()
		request.Amount = price
		return u.create(t, request).Code
	case "due_order":
		request := u.newOrder()
		request.DueAt = time.Now().AddDate(0, 0, 3).Format(time.DateOnly)
		return u.create(t, request).Code
	case "money":
		return fmt.Sprint(u.money(t, "chuyen tien", price))
	case "payment":
		return fmt.Sprint(u.money(t, u.get("order"), price))
	case "ignored_payment":
		u.web.call(t, "POST /v1/transactions/"+u.get("payment")+"/ignore", "{}")
		return u.get("payment")
	case "refund":
		u.get("payment")
		u.web.call(t, "POST /v1/orders/"+u.get("order")+"/entries", fmt.Sprintf(`{"kind":"refund","amount":%d,"idempotency_key":"refund"}`, price))
		return u.newest("transactions")
	case "debit":
		u.get("refund")
		return fmt.Sprint(u.money(t, "hoan tien", -price))
	case "debit_version": // it is decided once more if another refund of its sum has the same second
		u.get("debit")
		u.settle(t)
		return fmt.Sprint(u.db.Int(t, "SELECT version FROM tingting.transactions WHERE id = $1", u.get("debit")))
	case "settled_order":
		u.get("payment")
		return u.get("order")
	case "cancelled_order":
		u.web.call(t, "POST /v1/orders/"+u.get("settled_order")+"/cancel", "")
		return u.get("order")
	case "customer":
		return decode[ledger.Payer](t, u.web.call(t, "POST /v1/customers", fmt.Sprintf(`{"reference":%q,"name":"Lê Văn An"}`, u.get("key")))).Code
	case "customer_in_credit":
		u.money(t, u.get("customer"), price)
		return u.get("customer")
	case "task":
		return u.task(`"Sau"`, time.Now().Add(48*time.Hour))
	case "failed_task":
		return u.task(`"`+refusedText+`"`, time.Now())
	case "failed_run":
		u.web.call(t, "POST /v1/events", `{"type":"custom.refused","data":{}}`)
		u.settle(t)
		return u.newest("runs")
	case "rule":
		name := "rule-" + u.get("key")
		u.web.call(t, "PUT /v1/rules/"+name, `{"when":"order.cancelled","if":"order.amount < 0","do":[{"telegram":{"text":"x"}}]}`)
		return name
	case "person":
		person, err := u.backstage.Staff.Add(t.Context(), "Lan "+u.get("key"), staff.Staff)
		must(t, err)
		return fmt.Sprint(person.ID)
	case "alert":
		u.get("failed_task")
		must(t, u.backstage.Alert(t.Context()))
		return u.newest("alerts")
	case "alert_round":
		return fmt.Sprint(u.db.Int(t, "SELECT round FROM tingting.alerts WHERE id = $1", u.get("alert")))
	case "key":
		return fmt.Sprint(u.nextID())
	}
	return u.known(name)
}

// known is what today's trade has left.
func (u subjects) known(name string) string {
	t := u.t
	switch name {
	case "paid":
		return u.paid.Code
	case "phone":
		return u.paid.Customer.Phone
	case "reference":
		return u.paid.Reference
	case "pay_page":
		return strings.TrimPrefix(u.paid.PayURL, u.web.url)
	case "regulars_link":
		return strings.TrimPrefix(decode[ledger.Payer](t, u.web.call(t, "GET /v1/customers/QUEN1", "")).PayURL, u.web.url)
	case "woo_link":
		return u.woo.PayLink(u.wooPaid)
	case "bank_reference":
		return u.db.Strings(t, "SELECT reference FROM tingting.transactions WHERE order_id = (SELECT id FROM tingting.orders WHERE code = $1)", u.paid.Code)[0]
	case "event":
		return u.db.Strings(t, "SELECT format('evt_%s_%s_%s', to_hex((extract(epoch FROM at) * 1e6)::bigint), id, number)"+
			" FROM tingting.events JOIN tingting.snapshots ON id = snapshot_id WHERE type = 'order.paid' ORDER BY id DESC LIMIT 1")[0]
	case "no_later": // a cursor before every row: a page after the first has no totals
		return fmt.Sprint(2 * firstID)
	case "old_id": // a cursor of two months ago
		return fmt.Sprint(firstID - 60*idsADay + 100)
	case "oa":
		return oaID
	case "today", "last_week", "last_month", "last_year":
		ago := map[string]int{"last_week": 7, "last_month": 30, "last_year": 365}[name]
		return time.Now().In(bank.Vietnam).AddDate(0, 0, -ago).Format(time.DateOnly)
	case "an_hour_ago":
		return url.QueryEscape(time.Now().Add(-time.Hour).Format(time.RFC3339))
	}
	t.Fatalf("there is no subject {%s}", name)
	return ""
}

func (u subjects) newest(table string) string {
	return fmt.Sprint(u.db.Int(u.t, "SELECT max(id) FROM tingting."+table))
}

func (u subjects) task(text string, at time.Time) string {
	reply := u.web.call(u.t, "POST /v1/tasks", fmt.Sprintf(`{"kind":"telegram.send","payload":{"text":%s},"run_at":%q}`, text, at.Format(time.RFC3339)))
	u.settle(u.t)
	return fmt.Sprint(decode[struct{ ID int64 }](u.t, reply).ID)
}

// rarities are things that have happened once, today, so that a filter finds few rows in a long history.
func (s *busyShop) rarities(t *testing.T) {
	request := s.newOrder()
	request.Customer.Name, request.DueAt = "Âu Dương Quỳnh", time.Now().AddDate(0, 0, 3).Format(time.DateOnly)
	s.create(t, request)
	holding := s.create(t, s.newOrder())
	s.money(t, holding.Code, holding.Amount)
	s.web.call(t, "POST /v1/orders/"+holding.Code+"/cancel", "")
	_, err := s.backstage.Ledger.SetLabel(t.Context(), ledger.ByAPI, ledger.Target{ID: s.money(t, "me gui", 2_000_000)}, ledger.Private)
	must(t, err)
	elsewhere := s.transfer("tai khoan khac", 90_000)
	elsewhere.Account = "0011223344"
	must(t, s.web.deliver("casso", s.Casso.WebhookV2(elsewhere)))
	s.fill(t, "{refund} {failed_run} {failed_task}")
}
