package webhook_test

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/config"
)

const hookKey, bookingHook = "a+key/of+the+hook", "in/booking?key=" + hookKey

func openShopWithHooks(t *testing.T) (*shop, *line.Line) {
	t.Parallel()
	db := pgtest.New(t)
	wire := line.Start(t, db.URL, time.Now)
	return openShop(t, db, func(values config.Values, _ *app.Host) {
		values["TINGTING_DATABASE_URL"], values["TINGTING_HOOK_BOOKING_KEY"], values["TINGTING_HOOK_OTHER_FORM_KEY"] = wire.URL, hookKey, "the other's key"
	}), wire
}

func hookCall(body string, header ...string) standin.Webhook {
	call := standin.Webhook{Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, Body: []byte(body)}
	for i := 0; i < len(header); i += 2 {
		call.Header.Set(header[i], header[i+1])
	}
	return call
}

func TestAHookOpensOnlyToItsOwnKeyAndNoOtherReachesTheDatabase(t *testing.T) {
	s, wire := openShopWithHooks(t)
	call := hookCall(`{"a":1}`)
	s.expect("in/booking", call, 401, "wrong_key")
	s.expect("in/booking?key=", call, 401, "wrong_key")
	s.expect("in/other_form?key="+hookKey, call, 401, "wrong_key")
	s.expect("in/booking", hookCall(`{"a":1}`, "Authorization", "Bearer sepay-key"), 401, "wrong_key")
	s.expect("in/unknown?key="+hookKey, call, 404, "unknown_hook")
	s.expect("in/?key=", call, 404, "unknown_hook")
	s.expect(bookingHook, hookCall(`{"a":`), 400, "malformed_json")
	if len(wire.Trips()) > 0 || len(s.spooled()) > 0 {
		t.Errorf("refused calls made %d round trips, and the spool has %q", len(wire.Trips()), s.spooled())
	}
	s.accept(bookingHook, call)
	s.accept("in/Other-Form/", hookCall(`a=1`, "Authorization", "Bearer the other's key"))
	s.has(1, `events WHERE type = 'custom.booking'`)
	s.has(1, `events WHERE type = 'custom.other_form'`)
}

func TestARepeatHasTheSameIDOrElseTheSameDataWithinTenMinutes(t *testing.T) {
	s, _ := openShopWithHooks(t)
	send := func() {
		var calls sync.WaitGroup
		for i := range 8 {
			calls.Go(func() {
				s.accept(bookingHook, hookCall(`{"a":`+strings.Repeat(" ", i)+`1}`))
				s.accept(bookingHook, hookCall(fmt.Sprintf(`{"attempt":%d}`, i), "Idempotency-Key", "one"))
				s.accept(bookingHook, hookCall(`{"a":1}`, "Webhook-Id", "two"))
			})
		}
		calls.Wait()
	}
	send()
	s.has(3, `events`)
	s.Exec(t, `UPDATE tingting.hook_calls SET received_at = received_at - interval '9 minutes'`)
	send()
	s.has(3, `events`)
	s.Exec(t, `UPDATE tingting.hook_calls SET received_at = received_at - interval '2 minutes'`)
	send()
	s.has(4, `events`)
}

func TestCallsAreSpooledWithoutTheirKeyAndMakeOneEventHoweverLateTheReplay(t *testing.T) {
	s, wire := openShopWithHooks(t)
	known, fresh := hookCall(`name=Lan`), hookCall(`name=Mai&sent_to=`+url.QueryEscape(hookKey))
	s.accept(bookingHook, known)
	wire.Cut(math.MaxInt)
	for _, call := range []standin.Webhook{known, fresh, fresh} {
		s.accept(bookingHook, call)
	}
	// The outage lasts an hour.
	s.Exec(t, `UPDATE tingting.hook_calls SET received_at = received_at - interval '1 hour'`)
	entries := map[string][]byte{}
	for _, name := range s.spooled() {
		entry, err := s.spool.Get(t.Context(), name)
		must(t, err)
		entries[name] = regexp.MustCompile(`"at":"[^"]+"`).ReplaceAll(entry, []byte(`"at":"`+time.Now().Add(-time.Hour).Format(time.RFC3339)+`"`))
		if strings.Contains(string(entry), hookKey) {
			t.Errorf("the spool holds %s", entry)
		}
	}
	wire.Admit()
	for range 2 { // a replay may die before it deletes
		for name, entry := range entries {
			must(t, s.spool.Put(t.Context(), name, entry))
		}
		s.replay(3)
		s.has(2, `events WHERE type = 'custom.booking'`)
	}
}

func TestAFloodOfCallsLeavesConnectionsForAPayment(t *testing.T) {
	s, _ := openShopWithHooks(t)
	slow, err := s.DB.Begin(t.Context())
	must(t, err)
	_, err = slow.Exec(t.Context(), `LOCK tingting.hook_calls`)
	must(t, err)
	var flood sync.WaitGroup
	for i := range 40 {
		flood.Go(func() { s.accept(bookingHook, hookCall(fmt.Sprint("n=", i))) })
	}
	pgtest.Eventually(t, "the calls wait", func() bool { return s.app.DB.Stat().AcquiredConns() >= 2 })
	s.accept("sepay", (&standin.SePay{APIKey: "sepay-key", HMACSecret: "sepay-secret"}).Webhook(standin.Payment{ID: 1, Amount: 50_000, At: time.Now()}))
	s.has(1, `transactions`)
	must(t, slow.Rollback(t.Context()))
	flood.Wait()
}
