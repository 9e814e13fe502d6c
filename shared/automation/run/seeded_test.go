package run_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

var seeds = flag.Uint64("seeds", 2, "how many shops the seeded test plays")

const (
	seededReceipt = `{name: receipt, when: order.payment_received, do: [{zalo: {template: 412346,
		data: {name: "{{ order.code }} {{ payment.transaction_id }} v%d", amount: "{{ payment.amount }}"}}}]}`
	seededReminder = `{name: remind, when: order.due, before: %dh, if: "order.owed > 0", do: [{zalo: {template: 412345,
		data: {name: "{{ order.code }}", amount: "{{ order.owed }}"}}}]}`
	seededCancel = `{name: cancel, when: order.created, after: %dh, if: "order.status == 'pending'", do: [cancel_order]}`
)

// play is a shop under random acts, and what its customers have really done.
type play struct {
	*ruletest.Shop
	*rand.Rand
	orders []ledger.Order
	// meant is the order that each transfer was for, by its bank reference.
	meant     map[string]string
	receipts  map[string]int // by order and transaction
	cancelled map[string]bool
	seen      int // of Zalo's messages
	reminders int
	log       []string
}

func TestNobodyWhoHasPaidIsRemindedOrCancelledAndEachPaymentHasOneReceipt(t *testing.T) {
	var reminders, cancellations, receipts atomic.Int64
	t.Cleanup(func() {
		if t.Logf("%d reminders, %d cancellations, %d receipts", reminders.Load(), cancellations.Load(), receipts.Load()); min(reminders.Load(), cancellations.Load(), receipts.Load()) == 0 {
			t.Error("one of them never happened")
		}
	})
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := &play{Shop: ruletest.Prepare(t), Rand: rand.New(rand.NewPCG(seed, 20)), meant: map[string]string{}, receipts: map[string]int{}, cancelled: map[string]bool{}}
			for _, setting := range []string{"TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID", "TELEGRAM_ALERT_CHAT_ID", "CASSO_API_KEY"} {
				delete(p.Settings, "TINGTING_"+setting) // their pace would only make the test wait
			}
			p.Live = p.Start(t)
			p.Put(fmt.Sprintf(seededReceipt, 0), fmt.Sprintf(seededReminder, 24), fmt.Sprintf(seededCancel, 72))
			steps := []func(){p.order, p.order, p.order, p.pay, p.pay, p.pay, p.act, p.act, p.act, p.changePhone, p.editRule, p.zaloOutage, p.wait, p.wait}
			p.order()
			for range 45 {
				steps[p.IntN(len(steps))]()
				p.check()
				p.After(time.Minute) // so that nothing starts by itself in the middle of a step
				p.check()
			}
			p.finish()
			reminders.Add(int64(p.reminders))
			cancellations.Add(int64(len(p.cancelled)))
			receipts.Add(int64(len(p.receipts)))
		})
	}
}

func (p *play) note(format string, args ...any) { p.log = append(p.log, fmt.Sprintf(format, args...)) }

func (p *play) fail(format string, args ...any) {
	p.T.Fatalf("%s, after:\n%s", fmt.Sprintf(format, args...), strings.Join(p.log, "\n"))
}

// anOrder is one of the newest, as it is now.
func (p *play) anOrder() ledger.Order {
	return p.Order(p.T, p.orders[len(p.orders)-1-p.IntN(min(len(p.orders), 3))].Code)
}

func (p *play) phone() string {
	p.Count++
	return fmt.Sprintf("09%08d", p.Count*7919)
}

func (p *play) order() {
	n := len(p.orders)
	p.orders = append(p.orders, p.NewOrder(p.T, fmt.Sprintf(`{"reference":"r%d","amount":%d,"due_at":%q,"customer":{"name":"Lan","phone":%q}}`,
		n, 1_000_000+n*14_000, ruletest.InDays(2), p.phone())))
	p.note("order %s", p.orders[n].Code)
}

func (p *play) pay() {
	order := p.anOrder()
	memo := []string{order.Code, slip(order.Code), "LAN " + order.Customer.Phone}[p.IntN(3)]
	amount := order.Amount
	if memo == order.Code && p.IntN(3) == 0 {
		amount /= 2
	}
	payment := p.Payment(memo, amount)
	payment.Reference = fmt.Sprint("FT", payment.ID)
	p.meant[payment.Reference] = order.Code
	road := []string{"webhook", "list", "spool", "list while stopped"}[p.IntN(4)]
	p.note("%s pays %d for %s with %q, by %s", payment.Reference, amount, order.Code, memo, road)
	switch road {
	case "webhook":
		p.Pay(p.T, payment)
	case "list":
		p.SePay.Book(payment)
		p.After(time.Hour)
	case "spool":
		p.WhileSpooled(payment, func() { p.wait(); p.check() })
	default:
		p.Restart(func() {
			p.SePay.Book(payment)
			p.Pass(p.someHours())
		})
	}
}

func (p *play) someHours() time.Duration {
	d := time.Duration(1+p.IntN(30)) * time.Hour
	p.note("%v pass", d)
	return d
}

func (p *play) wait() { p.After(p.someHours()) }

func (p *play) transactions() []ledger.Transaction {
	return rig.Decode[struct{ Transactions []ledger.Transaction }](p.T, p.Call(p.T, http.MethodGet, "/v1/transactions?limit=1000", ""), http.StatusOK).Transactions
}

func (p *play) act() {
	all := p.transactions()
	if len(all) == 0 {
		return
	}
	t, books, ctx := all[p.IntN(min(len(all), 3))], p.Live.Ledger, p.T.Context()
	target := ledger.Target{ID: t.ID}
	act := []string{"assign", "assign", "assign to another", "ignore", "unassign"}[p.IntN(5)]
	p.note("%s %s", act, t.Reference)
	var err error
	switch act {
	case "assign":
		t, err = books.Assign(ctx, ruletest.Owner, target, p.meant[t.Reference], 0)
	case "assign to another":
		t, err = books.Assign(ctx, ruletest.Owner, target, p.anOrder().Code, 0)
	case "ignore":
		t, err = books.Ignore(ctx, ruletest.Owner, target)
	default:
		t, err = books.Unassign(ctx, ruletest.Owner, target)
	}
	if p.Rest(); err == nil && p.IntN(2) == 0 {
		p.note("undo")
		_, err = books.Undo(ctx, ruletest.Owner, ledger.Target{ID: t.ID, Version: t.Version})
	}
	if err != nil && fault.Code(err) == "" {
		p.fail("%v", err)
	}
}

func (p *play) changePhone() {
	code := p.anOrder().Code
	p.note("a new phone for %s", code)
	p.OK(http.MethodPatch, "/v1/orders/"+code, `{"customer":{"name":"Lan","phone":"`+p.phone()+`"}}`)
}

func (p *play) editRule() {
	edited := []string{fmt.Sprintf(seededReminder, 1+p.IntN(40)), fmt.Sprintf(seededCancel, 20+p.IntN(60))}[p.IntN(2)]
	p.note("the rule %.50s", edited)
	if p.IntN(2) == 0 {
		p.note("which was off for a moment")
		p.Put(ruletest.Off(edited))
	}
	p.Put(edited, fmt.Sprintf(seededReceipt, len(p.log)))
	for _, name := range []string{"remind", "cancel"} {
		if _, err := p.Rules().CoverOpenOrders(p.T.Context(), "Chủ", name); err != nil {
			p.fail("%v", err)
		}
	}
}

func (p *play) zaloOutage() {
	p.note("Zalo has no funds")
	p.Business.FailAlways(standin.ZaloError(-115))
	for range 3 {
		[]func(){p.pay, p.act, p.changePhone, p.wait}[p.IntN(4)]()
		p.check()
	}
	p.After(time.Hour)
	p.check()
	p.note("Zalo is back")
	p.Business.Recover()
	p.SendNow()
}

// check holds what has just been sent or cancelled against the books and the bank.
func (p *play) check() {
	p.Rest()
	sent := p.Business.Sent()
	for _, m := range sent[p.seen:] {
		words := strings.Fields(m.Data["name"])
		order := p.Order(p.T, words[0])
		if m.Phone != phone.International(order.Customer.Phone) {
			p.fail("a message of %s went to %s", order.Code, m.Phone)
		}
		if m.Template == "412345" {
			p.reminders++
			p.checkUnpaid(order, "reminded")
			// Its cancellation may have followed in the same step.
			if owed := order.Amount - order.Paid; m.Data["amount"] != fmt.Sprint(owed) || p.cancelled[order.Code] {
				p.fail("%s owes %d, and was reminded of %s", order.Code, owed, m.Data["amount"])
			}
			continue
		}
		payment := words[0] + " " + words[1]
		// An earlier transfer that is found in the same step may have taken its place since.
		shares := p.PG.Strings(p.T, `
			SELECT (sum(a.amount) OVER (ORDER BY a.id))::text FROM tingting.allocations a JOIN tingting.orders o ON o.id = order_id
			WHERE code = $1 AND transaction_id = $2`, order.Code, words[1])
		if p.receipts[payment]++; p.receipts[payment] > 1 || m.Data["amount"] == "0" || !slices.Contains(shares, m.Data["amount"]) {
			p.fail("receipt %d of %s says %s, and its shares have been %v", p.receipts[payment], payment, m.Data["amount"], shares)
		}
	}
	p.seen = len(sent)
	for _, code := range p.PG.Strings(p.T, `SELECT code FROM tingting.orders WHERE status = 'cancelled'`) {
		if !p.cancelled[code] {
			p.cancelled[code] = true
			order := p.Order(p.T, code)
			if p.checkUnpaid(order, "cancelled"); order.Paid > 0 {
				p.fail("%s was cancelled with money on it", code)
			}
		}
	}
}

// checkUnpaid fails if a transfer for the order is not in the books yet, or waits for a person and points to it.
func (p *play) checkUnpaid(order ledger.Order, was string) {
	settled := map[string]bool{}
	for _, t := range p.transactions() {
		formerPhone := strings.HasPrefix(t.Memo, "LAN") && !strings.HasSuffix(t.Memo, order.Customer.Phone)
		settled[t.Reference] = t.Status == ledger.Matched || t.Status == ledger.Ignored || formerPhone
	}
	for reference, code := range p.meant {
		if code == order.Code && !settled[reference] {
			p.fail("%s was %s although %s is for it", code, was, reference)
		}
	}
}

// finish checks that no receipt was lost.
func (p *play) finish() {
	limited := slices.ContainsFunc(p.Runs("rule=receipt"), func(r run.Run) bool { return r.Code == "recipient_limit" })
	// A transfer that takes the place of one which it may be a copy of shares that one's receipt.
	copies := p.PG.Strings(p.T, `SELECT transaction_id::text FROM tingting.allocations WHERE stands_for IS NOT NULL`)
	for _, t := range p.transactions() {
		for _, share := range t.Allocations {
			if payment := fmt.Sprint(share.OrderCode, " ", t.ID); p.receipts[payment] == 0 && !limited && !slices.Contains(copies, fmt.Sprint(t.ID)) {
				p.fail("%s has no receipt", payment)
			}
		}
	}
}
