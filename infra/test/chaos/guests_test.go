package chaos_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/books/ledger"
)

// guest books by a form, and is sent a pay link by e-mail. One who does not pay is reminded, and her order is cancelled.
type guest struct {
	code   string
	amount int64
	// transfer is nil if she never pays. The gateway's list has it before her form comes; its webhooks come at any time.
	transfer *transfer
	listed   sync.Once
}

const hookKey = "the-storms-own-hook-key"

var guestRules = map[string]string{
	"form": `{"when":"custom.form","do":[{"create_order":{
		"code":"{{ event.data.code }}","amount":"{{ event.data.sum }}","customer":{"email":"{{ lower(event.data.code) }}@guest.example"}}}]}`,
	"link": `{"when":"order.created","if":"order.customer.email != ''","do":[{"email":{"subject":"link {{ order.code }}","text":"{{ order.pay_url }}"}}]}`,
	"remind": `{"when":"order.created","after":"1s","if":"order.customer.email != '' && order.paid == 0","do":[
		{"email":{"subject":"remind {{ order.code }}","text":"{{ order.owed }}"}}]}`,
	"cancel": `{"when":"order.created","after":"2s","if":"order.customer.email != '' && order.status == 'pending'","do":["cancel_order"]}`,
}

func (s *storm) sendForm(ctx context.Context, g *guest) bool {
	if g.transfer != nil {
		g.listed.Do(func() { s.SePay.Book(g.transfer.payment()) })
	}
	for body := fmt.Sprintf(`{"code":%q,"sum":"%dđ"}`, g.code, g.amount); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.anyServer()+"/webhooks/in/form?key="+hookKey, strings.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", g.code)
		if reply, err := outbound.Do(http.DefaultClient, request, 1<<20); err == nil && reply.Status == http.StatusOK {
			return true
		}
	}
	return false
}

func (a *auditor) bookings() {
	mails := map[string]map[string]bool{} // the Message-IDs of each subject
	for _, m := range a.mail.Messages() {
		if mails[m.Subject] == nil {
			mails[m.Subject] = map[string]bool{}
		}
		mails[m.Subject][m.Header.Get("Message-ID")] = true
	}
	if n := a.PG.Int(a.t, `SELECT count(*) FROM tingting.runs WHERE rule = 'form'`); n != int64(len(a.guests)) {
		a.find("%d runs for %d forms", n, len(a.guests))
	}
	for _, g := range a.guests {
		status, reminders := ledger.OrderCancelled, 1
		if g.transfer != nil {
			status, reminders = ledger.OrderPaid, 0
		}
		if got, err := a.observer.Ledger.Order(a.t.Context(), g.code); err != nil || got.Status != status {
			a.find("guest %s should be %s, and is %s, %v", g.code, status, got.Status, err)
		}
		for name, want := range map[string]int{"link": 1, "remind": reminders} {
			if got := len(mails[name+" "+g.code]); got > want || got < want && !a.leftToAPerson(name, g.code) {
				a.find("guest %s had %d e-mails of the rule %s", g.code, got, name)
			}
		}
	}
}
