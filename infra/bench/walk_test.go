package bench

import (
	_ "embed"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

//go:embed walk.txt
var walkText string

// walk goes through all that the product does, and counts the buffers of each step.
type walk struct {
	*busyShop
	readings []reading
	covered  []string // steps, as they were taken
}

func (s *busyShop) walk(t *testing.T) walk {
	s.line.Delay(0)
	defer s.line.Delay(near)
	s.rarities(t)
	// Autovacuum's buffers would be counted with a step's.
	s.db.unguarded(t, s.db.Strings(t, `
		SELECT format('ALTER TABLE %s SET (autovacuum_enabled = off, toast.autovacuum_enabled = off)', relid::regclass) FROM pg_stat_user_tables`)...)
	s.db.Exec(t, "VACUUM ANALYZE")
	w, v := walk{busyShop: s}, s.web.logIn(t)
	w.jobs(t)
	w.imports(t, v)
	for line := range strings.Lines(walkText) {
		step := strings.TrimSpace(line)
		if skipped, ok := strings.CutPrefix(step, "skip "); ok {
			w.covered = append(w.covered, skipped)
		} else if step != "" && step[0] != '#' {
			step, aside := strings.CutPrefix(step, "aside ")
			step, whole := strings.CutPrefix(step, "whole ")
			filled := s.fill(t, step)
			w.count(t, step, func() { s.take(t, v, filled) })
			w.readings[len(w.readings)-1].aside, w.covered = aside || whole, append(w.covered, filled)
		}
	}
	return w
}

// jobs walks the webhooks, the drain after each kind of money, and the sweep.
func (w *walk) jobs(t *testing.T) {
	drain := func() {
		_, err := w.backstage.Drainer.Drain(t.Context())
		must(t, err)
	}
	arrives := func(what string, webhook func()) {
		w.db.passTelegramsMinute(t)
		w.count(t, "the webhook of "+what, webhook)
		w.count(t, "the drain after "+what, drain)
	}
	for _, money := range []struct {
		what, memo string
		amount     int64
	}{
		{"a payment", "{order}", price}, {"a second payment", "{settled_order}", price}, {"a payment of two orders", "{order} {other_order}", 2 * price},
		{"money with no code", "chuyen tien", price}, {"money with a common name", "Nguyen Van An 0901234567", 123_000}, {"a debit", "tra tien hang", -price},
	} {
		payment := w.transfer(w.fill(t, money.memo), money.amount)
		arrives(money.what, func() { must(t, w.web.pay(payment)) })
	}
	copied := w.transfer(w.fill(t, "{order}"), price)
	copied.At = copied.At.Add(30 * time.Minute) // SePay's next transfer of this sum would look like a copy if it had the same second
	arrives("a payment by Casso", func() { must(t, w.web.deliver("casso", w.Casso.WebhookV2(copied))) })
	arrives("the same by payOS", func() { must(t, w.web.deliver("payos", w.PayOS.Webhook(1, copied))) })
	w.woo.TakeDue()
	w.placeInWoo()
	arrives("a WooCommerce order", func() { must(t, w.web.deliver("woocommerce", w.woo.TakeDue()[0].Webhook)) })

	w.db.passTelegramsMinute(t)
	w.fill(t, "{money}")
	messages := w.Telegram.Messages()
	w.count(t, "a tap in Telegram", func() { w.web.tellBot(t, w.tapOn(t, messages[len(messages)-1])) })
	w.settle(t)
	w.count(t, "the sweep", func() { must(t, w.backstage.Sweep(t.Context())) })
	w.count(t, "the morning's summary", func() { must(t, w.backstage.Summarise(t.Context(), bank.StartOfDay(time.Now()).Add(32*time.Hour))) })
	w.settle(t)
}

func (w *walk) tapOn(t *testing.T, notice standin.TelegramMessage) standin.TelegramUpdate {
	for _, button := range slices.Concat(notice.Keyboard...) {
		if button.Data != "" {
			return w.Telegram.Tapped(ownersTelegram, notice, button.Data)
		}
	}
	t.Fatalf("the notice has no button: %s", notice.Text)
	return nil
}

func (w *walk) imports(t *testing.T, v visitor) {
	file, page := w.ordersFile(t, 30, spreadsheet.CSV), []byte(nil)
	for _, path := range []string{"/console/orders/import", "/console/orders/import/confirm"} {
		w.count(t, "POST "+path, func() { page = v.upload(t, path, hiddenFields(page), file) })
		w.covered, file = append(w.covered, "POST "+path), nil
	}
	must(t, os.WriteFile(filepath.Join(w.Dir, "orders.csv"), w.ordersFile(t, 30, spreadsheet.CSV), 0o600))
	for _, step := range []string{"tingting orders import orders.csv", "GET /console/orders/export?import=last"} {
		w.count(t, step, func() { w.take(t, v, step) })
		w.covered = append(w.covered, step)
	}
}

func (w *walk) count(t *testing.T, step string, work func()) {
	before := w.buffers(t)
	w.db.explained(t, step, work)
	read := w.buffers(t)
	for name := range read {
		read[name] -= before[name]
	}
	w.readings = append(w.readings, reading{step: step, buffers: read})
}

// buffers ends every connection first, as that is when Postgres is sure to publish its counts.
func (w *walk) buffers(t *testing.T) map[string]int64 {
	w.backstage.DB.Reset()
	w.db.DB.Reset()
	pgtest.Eventually(t, "every connection has ended", func() bool {
		time.Sleep(2 * time.Millisecond)
		return w.db.server.admin.Int(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = $1 AND backend_type = 'client backend'", w.db.name) == 0
	})
	rows, err := w.db.DB.Query(t.Context(), `
		SELECT relname::text, pg_stat_get_blocks_fetched(oid) FROM pg_class WHERE relnamespace = 'tingting'::regnamespace AND relkind IN ('r', 'i')`)
	must(t, err)
	read := map[string]int64{}
	var name string
	var n int64
	_, err = pgx.ForEachRow(rows, []any{&name, &n}, func() error { read[name] = n; return nil })
	must(t, err)
	return read
}

var commandInHelp = regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)\b`)

func (w *walk) expectComplete(t *testing.T) {
	mux, unwalked := http.NewServeMux(), map[string]bool{}
	for _, pattern := range slices.Concat(w.backstage.Routes.Patterns(), w.backstage.Console.Patterns()) {
		mux.Handle(pattern, http.NotFoundHandler())
		unwalked[pattern] = true
	}
	for _, command := range commandInHelp.FindAllStringSubmatch(w.run(t, "", "--help"), -1) {
		unwalked["tingting "+command[1]] = true
	}
	for _, step := range w.covered {
		words := strings.Fields(step)
		if strings.HasPrefix(words[1], "/") && words[0] != "telegram" {
			_, pattern := mux.Handler(httptest.NewRequest(words[0], words[1], nil))
			delete(unwalked, pattern)
		}
		maps.DeleteFunc(unwalked, func(command string, _ bool) bool { return strings.HasPrefix(step+" ", command+" ") })
	}
	if len(unwalked) > 0 {
		t.Errorf("walk.txt has no step for %q", slices.Sorted(maps.Keys(unwalked)))
	}
}
