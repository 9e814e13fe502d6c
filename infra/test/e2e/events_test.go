package e2e_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestTheShopIsSentTheDefaultEventsAndThoseItAsksFor(t *testing.T) {
	byDefault := []string{"order.overpaid", "order.settled", "transaction.received"}
	for asked, more := range map[string][]string{
		"":                        nil,
		"order.created, custom.*": {"custom.shipped", "order.created"},
		"*":                       {"custom.shipped", "order.created", "order.payment_received", "order.updated", "transaction.updated"},
	} {
		t.Run(asked, func(t *testing.T) {
			t.Parallel()
			s := rig.New(t, pgtest.New(t))
			s.Settings["TINGTING_FORWARD_EVENTS"] = asked
			s.Start(t)
			s.Pay(t, standin.Payment{ID: 1, Amount: 500_000, Memo: s.NewOrder(t, `{"reference":"a","amount":499000}`).Code})
			rig.Decode[ledger.Event](t, s.Call(t, http.MethodPost, "/v1/events", `{"type":"custom.shipped"}`), http.StatusCreated)
			s.Settle(t)

			stored := rig.Decode[struct{ Events []ledger.Event }](t, s.Call(t, http.MethodGet, "/v1/events", ""), http.StatusOK).Events
			var types []string
			for _, sent := range s.Shop.Events() {
				types = append(types, sent.Type)
				if !slices.ContainsFunc(stored, func(e ledger.Event) bool { return e.ID == sent.ID && e.Type == sent.Type }) {
					t.Errorf("the feed lacks %s, a %s", sent.ID, sent.Type)
				}
			}
			if slices.Sort(types); !slices.Equal(types, slices.Sorted(slices.Values(append(more, byDefault...)))) {
				t.Errorf("the shop got %q", types)
			}

			s.Call(t, http.MethodPost, "/v1/events/"+s.Shop.Events(ledger.OrderSettled)[0].ID+"/resend", "")
			s.Settle(t)
			if again := s.Shop.Repeats(); again != 1 || len(s.Telegram.Messages()) != 1 {
				t.Errorf("after a resend, %d events came again, and Telegram has %q", again, s.Telegram.Transcript())
			}
		})
	}
}
