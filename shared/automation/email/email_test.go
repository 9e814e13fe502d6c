package email_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
)

const (
	payLink  = `{name: link, when: order.created, if: "order.owed > 0", do: [{email: {subject: "Đơn của {{ order.customer.name }}", text: "{{ order.pay_url }}"}}]}`
	receipt  = `{name: receipt, when: order.payment_received, do: [{email: {subject: Receipt, text: "{{ money(payment.amount) }}"}}]}`
	reminder = `{name: remind, when: order.due, before: 24h, if: "order.owed > 0", do: [{email: {subject: Reminder, text: "{{ order.owed }}"}}]}`
)

type shop struct {
	*ruletest.Shop
	mail *standin.Mail
}

func newShop(t *testing.T, settings config.Values, rules ...string) shop {
	s := ruletest.Prepare(t)
	mail := s.AddMail()
	maps.Copy(s.Settings, settings)
	s.Live = s.Start(t)
	s.Put(rules...)
	return shop{s, mail}
}

func (s shop) order(email string) ledger.Order {
	s.Count++
	return s.NewOrder(s.T, fmt.Sprintf(`{"reference":"r%d","amount":500000,"due_at":%q,"customer":{"name":"Lan","email":%q}}`, s.Count, ruletest.InDays(7), email))
}

// expect checks what the server took, each as "recipient subject".
func (s shop) expect(want ...string) {
	s.T.Helper()
	var got []string
	for _, m := range s.mail.Messages() {
		got = append(got, strings.Join(m.To, ",")+" "+m.Subject)
	}
	if !slices.Equal(got, want) {
		s.T.Fatalf("the server took %q, want %q", got, want)
	}
}

func TestABatchGoesOnPastAnAddressThatIsRefusedOrMissing(t *testing.T) {
	s := newShop(t, config.Values{"TINGTING_SHOP_NAME": "Nhà Hoa Sen"}, payLink)
	wrong, _, right := s.order("lan@unknown.example"), s.order(""), s.order("mai@example.com")
	s.Rest()
	runs := s.Expect("", "failed: the mail server refuses this message", "skipped: the customer has no e-mail", "done")
	first := s.mail.Messages()[0]
	if from, _ := first.Header.AddressList("From"); first.Text != right.PayURL || from[0].Name != "Nhà Hoa Sen" {
		t.Errorf("the message is %+v", first)
	}
	s.OK(http.MethodPatch, "/v1/orders/"+wrong.Code, `{"customer":{"email":"lan@example.com"}}`)
	s.OK(http.MethodPost, ruletest.RetryPath(runs[0]), "")
	s.Rest()
	s.expect("mai@example.com Đơn của Lan", "lan@example.com Đơn của Lan")
}

func TestEachAttemptHasTheSameMessageID(t *testing.T) {
	s := newShop(t, nil, payLink)
	s.mail.FailNext(standin.MailMishap{LoseReply: true})
	s.order("lan@example.com")
	s.After(time.Minute)
	s.order("lan@example.com")
	s.After(time.Minute)
	s.Expect("", "done", "done")
	var ids []string
	for _, m := range s.mail.Messages() {
		ids = append(ids, m.Header.Get("Message-Id"))
	}
	if len(ids) != 3 || ids[0] != ids[1] || ids[1] == ids[2] || !strings.HasSuffix(ids[0], "@example.com>") {
		t.Errorf("the ids are %q", ids)
	}
}

func TestARefusedLoginHoldsTheLaneAndAlertsAndWhatWaitedMustStillBeTrue(t *testing.T) {
	s := newShop(t, nil, payLink)
	password := s.mail.SetPassword("changed at the provider")
	s.order("lan@example.com")
	paid := s.order("mai@example.com")
	pgtest.Eventually(t, "the lane is reported", func() bool { return slices.Contains(s.Problems(), "tasks-blocked:email") })
	s.Receive(paid.Code, 500_000)
	s.Rest("email")
	s.Expect("", "waiting: the mail server refuses the login", "waiting: the mail server refuses the login")
	if err := s.Live.Alert(t.Context()); err == nil || !strings.Contains(s.Telegram.Transcript(), "E-mails: the destination refuses everything") {
		t.Errorf("the alert ended with %v, and Telegram got %s", err, s.Telegram.Transcript())
	}
	s.mail.SetPassword(password)
	s.After(time.Hour, "email")
	s.Settle(t)
	s.Expect("", "done", "skipped: the rule's condition (if) is false: the order owes nothing")
	if strings.Contains(s.Log.String(), password[:20]) {
		t.Error("the password is in the log")
	}
}

func TestAtTheDailyLimitTheRestWaitForTheMorning(t *testing.T) {
	s := newShop(t, config.Values{"TINGTING_EMAIL_DAILY_LIMIT": "2"}, payLink)
	for i := range 3 {
		s.order(fmt.Sprint(i, "@example.com"))
	}
	s.Rest()
	s.Expect("", "done", "done", "waiting: today's messages have all been sent")
	if !slices.Contains(s.Problems(), "tasks-blocked:email") {
		t.Errorf("the alerts are %q", s.Problems())
	}
	s.After(25 * time.Hour)
	s.Expect("", "done", "done", "done")
}

func TestUndoStopsAReceiptAndMoneyThatWaitsHoldsAReminder(t *testing.T) {
	s := newShop(t, nil, receipt, reminder)
	undone, doubtful := s.order("lan@example.com"), s.order("mai@example.com")
	s.Receive("khong ma", 123_000)
	s.Receive(undone.Code+" "+doubtful.Code, 77_000)
	s.Rest()
	person := ledger.Actor{Via: "console", Person: "Tú"}
	id := s.PG.Int(t, `SELECT id FROM tingting.transactions WHERE amount = 123000`)
	if _, err := s.Live.Ledger.Assign(t.Context(), person, ledger.Target{ID: id}, undone.Code, 0); err != nil {
		t.Fatal(err)
	}
	s.Rest()
	if _, err := s.Live.Ledger.Undo(t.Context(), person, ledger.Target{ID: id, Version: int(s.PG.Int(t, `SELECT version FROM tingting.transactions WHERE id = $1`, id))}); err != nil {
		t.Fatal(err)
	}
	s.After(6*24*time.Hour + time.Hour)
	s.Expect("rule=remind", "waiting: money that may be for this order waits", "waiting: money that may be for this order waits")
	s.Expect("rule=receipt", "skipped: its money has left")
	s.expect()
}

func TestACallersTextNamesOneRecipientOrNone(t *testing.T) {
	s := newShop(t, nil, `{name: thanks, when: custom.form, do: [{email: {to: "{{ event.data.email }}", subject: "{{ event.data.name }}", text: Thanks}}]}`)
	for _, email := range []string{"lan@example.com, other@example.com", "lan@example.com\r\nBcc: other@example.com", " lan@example.com "} {
		data, _ := json.Marshal(map[string]string{"email": email, "name": "Lan\r\nBcc: other@example.com"})
		s.OK(http.MethodPost, "/v1/events", `{"type":"custom.form","data":`+string(data)+`}`)
	}
	s.Rest()
	s.Expect("", "failed: that is not one e-mail address", "failed: that is not one e-mail address", "done")
	s.expect("lan@example.com Lan Bcc: other@example.com")
}

func TestARuleIsRefusedWithoutOneRecipient(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]string{
		`subject: a, text: b`: "needs an order", `subject: a, text: b, to: "a@example.com, b@example.com"`: "one address", `text: b, to: a@example.com`: "subject: is missing",
	} {
		if _, err := ruletest.Language.ParseYAML([]byte(`{name: a, when: custom.a, do: [{email: {` + fields + `}}]}`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", fields, err)
		}
	}
}

func TestUnderServeAlertsGoByEmail(t *testing.T) {
	s := newShop(t, config.Values{"TINGTING_ALERT_EMAIL": "owner@example.com"}, payLink)
	s.order("lan@unknown.example")
	s.Rest()
	pgtest.Eventually(t, "the owner is written to", func() bool { return s.Live.Alert(t.Context()) == nil && len(s.mail.Messages()) > 0 })
	s.expect("owner@example.com [Tingting] Automation runs that need a person: 1")
}
