package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const oaID = "2000000000000000002"

func (s *sandbox) newOA() standin.ZaloPair {
	s.Zalo.AddOA(oaID, "Sandbox shop")
	return s.Zalo.Mint(oaID)
}

// play tells one story, of which every printed result is read back from the product or a stand-in.
func (s *sandbox) play(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if err := s.applyRules(ctx); err != nil {
		return err
	}
	order, err := s.playPayment(ctx)
	if err != nil {
		return err
	}
	if err := s.playRules(ctx, order); err != nil {
		return err
	}
	if err := s.playRotation(ctx); err != nil {
		return err
	}
	s.suggestPages(order)
	s.suggest(order)
	s.Telegram.OnMessage(func(m standin.TelegramMessage) { s.say("\nTelegram (stand-in):\n%s", quote(m.Text)) })
	return nil
}

func (s *sandbox) playPayment(ctx context.Context) (ledger.Order, error) {
	apiKey, id := s.app.Settings.APIKey, s.lastID.Add(1)
	order, err := call[ledger.Order](ctx, s, http.MethodPost, "/v1/orders", apiKey,
		fmt.Sprintf(`{"reference":"demo-%d","title":"Phòng Hoa Sen","amount":1500000,"deposit":500000,"due_at":%q,"customer":{"name":"Nguyễn Thị Lan","phone":"09%08d"}}`,
			id, time.Now().In(bank.Vietnam).AddDate(0, 0, 7).Format(time.DateOnly), id%100_000_000))
	if err != nil {
		return order, err
	}
	s.say("1. A homestay makes order %s for a stay next week: %s, with a deposit of %s.", order.Code, bank.Format(order.Amount), bank.Format(order.Deposit))

	payment := standin.Payment{ID: id, Amount: order.Deposit, Memo: "MBVCB.9900000001." + strings.ToLower(order.Code) + ".CT tu 1000000001", At: time.Now()}
	s.SePay.Book(payment)
	var statuses []int
	for range 3 {
		answer, err := s.SePay.Deliver(ctx, s.app.Settings.PublicURL+"/webhooks/sepay", payment)
		if err != nil {
			return order, err
		}
		statuses = append(statuses, answer.Status)
	}
	s.say("2. The customer pays the deposit, and SePay reports it %d times. We answer %v.", len(statuses), statuses)

	if err := await(ctx, "notice", func() bool { return strings.Contains(s.Telegram.Transcript(), order.Code) }); err != nil {
		return order, err
	}
	if order, err = call[ledger.Order](ctx, s, http.MethodGet, "/v1/orders/"+order.Code, apiKey, ""); err != nil {
		return order, err
	}
	s.say("3. The books hold %d transaction. The order is %q, with %s paid.", len(order.Transactions), order.Status, bank.Format(order.Paid))
	transcript := s.Telegram.Transcript()
	s.say("4. Telegram got %d notice of it:\n%s", strings.Count(transcript, order.Code), quote(transcript))
	return order, nil
}

func (s *sandbox) playRotation(ctx context.Context) error {
	read := func() (token.Access, error) {
		return call[token.Access](ctx, s, http.MethodGet, "/v1/zalo/"+oaID+"/token", s.app.Settings.ZaloReadKey, "")
	}
	before, err := read()
	if err != nil {
		return err
	}
	// A refresher for which the pair is due now, and not in six hours.
	impatient := *s.app.Settings
	impatient.RefreshEvery = config.Duration(time.Microsecond)
	refresher, err := app.New(&impatient, s.app.Log, app.Host{})
	if err != nil {
		return err
	}
	defer refresher.Close()
	if err := refresher.Refresh(ctx); err != nil {
		return err
	}
	after, err := read()
	if err != nil {
		return err
	}
	s.say("8. The Zalo token is rotated: readers go from generation %d to %d. Zalo saw %d refresh tokens twice.",
		before.Generation, after.Generation, s.Zalo.Counts().Reuses)
	return nil
}

func (s *sandbox) suggest(order ledger.Order) {
	settings := s.app.Settings
	rest := s.SePay.Webhook(standin.Payment{ID: s.lastID.Add(1), Amount: order.Owed, Memo: order.Code, At: time.Now()})
	s.say(`
Try next. Pay the rest, as often as you like; it is booked once:
  curl %[1]s/webhooks/sepay -H 'Authorization: Apikey %[2]s' -H 'Content-Type: application/json' -d '%[3]s'
Read the order:
  curl %[1]s/v1/orders/%[4]s -H 'Authorization: Bearer %[5]s'
Make another:
  curl %[1]s/v1/orders -H 'Authorization: Bearer %[5]s' -H 'Content-Type: application/json' -d '{"reference":"my-first","amount":250000}'
Send a booking form; a rule makes its order, and another e-mails the pay link:
  curl '%[1]s/webhooks/in/booking?key=%[8]s' -d name=Mai -d email=mai@example.com -d price=1tr5
Read the Zalo token, as n8n would:
  curl %[1]s/v1/zalo/%[6]s/token -H 'Authorization: Bearer %[7]s'

Serving on %[1]s. Ctrl-C stops everything.`,
		settings.PublicURL, settings.SepayAPIKey, strings.TrimSpace(string(rest.Body)), order.Code, settings.APIKey, oaID, settings.ZaloReadKey, s.Settings[hookKey])
}

func call[T any](ctx context.Context, s *sandbox, method, path, key, body string) (value T, err error) {
	request, err := http.NewRequestWithContext(ctx, method, s.app.Settings.PublicURL+path, strings.NewReader(body))
	if err != nil {
		return value, err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	reply, err := outbound.Do(http.DefaultClient, request, 1<<20)
	if err != nil {
		return value, err
	}
	if reply.Status >= http.StatusMultipleChoices {
		return value, fmt.Errorf("%s %s: HTTP %d %s", method, path, reply.Status, reply.Body)
	}
	return value, json.Unmarshal(reply.Body, &value)
}

func await(ctx context.Context, what string, came func() bool) error {
	for !came() {
		if err := clock.Sleep(ctx, 10*time.Millisecond); err != nil {
			return fmt.Errorf("no %s came: %w", what, err)
		}
	}
	return nil
}

func quote(text string) string {
	return "   │ " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n   │ ")
}
