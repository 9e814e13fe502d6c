package upgrade_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/sheets"
)

// secondAnswers is testdata/answers15.json.
type secondAnswers struct {
	At      time.Time         // when the dump was made
	Cursor  string            // that a reader of events had reached,
	Later   []string          // and the ids that followed it
	Runs    map[int64]string  // each one's rule and status
	Offered map[string]string // the body of each call that the endpoint failed on, by webhook-id
	Rows    [][]string        // of the sheet. The answer to the last was lost
}

// upgradeSecond opens a shop of the second version in which Zalo, a chat, an endpoint and a sheet were all
// holding work. Each order's reference says what it was waiting for. Its waits are as long as they were then.
func upgradeSecond(t *testing.T) (*ruletest.Shop, secondAnswers) {
	t.Parallel()
	var before secondAnswers
	recorded, err := os.ReadFile("testdata/answers15.json")
	must(t, errors.Join(err, json.Unmarshal(recorded, &before)))
	dump, err := os.ReadFile("testdata/schema15.sql")
	must(t, err)
	pg := pgtest.Empty(t)
	pg.Exec(t, string(dump))
	pg.Exec(t, `UPDATE tingting.restores SET identity = tingting.identity()`) // an upgrade is no restore
	since := fmt.Sprintf("interval '%d s'", int64(time.Since(before.At).Seconds()))
	pg.Superuser(t).Exec(t, strings.ReplaceAll(`
		SET LOCAL session_replication_role = replica;
		UPDATE tingting.orders SET due_at = due_at + SINCE;
		UPDATE tingting.task_queue SET run_at = run_at + SINCE;
		UPDATE tingting.runs SET event_at = event_at + SINCE, start_at = start_at + SINCE WHERE waits;
		UPDATE tingting.runs SET key = md5(rule || ' ' || order_code || '_' || extract(epoch FROM event_at)::bigint) WHERE event_type = 'order.due' AND state = 'waiting'`,
		"SINCE", since))
	_, err = migrations.Apply(t.Context(), pg.DB)
	must(t, err)
	pg.Exec(t, `UPDATE tingting.run_actions SET queued_at = queued_at + `+since) // what has been held for over an hour is left to the sweep

	s := ruletest.PrepareOn(t, pg)
	s.Telegram.Join("42")
	s.Sheets.Edit(ruletest.Spreadsheet, func(f *standin.Spreadsheet) {
		f.Tabs[0].Title = "Payments"
		for _, row := range before.Rows {
			f.Tabs[0].Rows = append(f.Tabs[0].Rows, []json.RawMessage{sheets.TextCell(row[0]), sheets.TextCell(row[1])})
		}
	})
	must(t, os.CopyFS(filepath.Join(s.Dir, "spool"), os.DirFS("testdata/spool")))
	return s, before
}

func TestTheSecondVersionsRunsAndCursorsReadAsTheyDid(t *testing.T) {
	s, before := upgradeSecond(t)
	serve(t, s.Rig)
	now := map[int64]string{}
	for _, one := range s.Runs("") {
		now[one.ID] = one.Rule + " " + string(one.Status)
	}
	before.Runs[36] = "receipt skipped" // the second receipt that a correction had made
	if !maps.Equal(now, before.Runs) {
		t.Errorf("the runs were %v\nand are %v", before.Runs, now)
	}

	var later []string
	for _, e := range rig.Decode[struct{ Events []struct{ ID, Type string } }](t, s.Call(t, http.MethodGet, "/v1/events?limit=1000&after="+before.Cursor, ""), http.StatusOK).Events {
		if e.Type != ledger.OrderPaymentReceived { // of the payment whose rules had not run yet
			later = append(later, e.ID)
		}
	}
	if !slices.Equal(later, before.Later) {
		t.Errorf("after the cursor came %v\nand now come %v", before.Later, later)
	}
}

func TestWhatTheSecondVersionHeldGoesOnce(t *testing.T) {
	s, before := upgradeSecond(t)
	var mu sync.Mutex
	calls := map[string]string{}
	s.Settings["TINGTING_ENDPOINT_CRM_URL"] = lanetest.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		calls[string(body)] += r.Header.Get("Webhook-Id")
	}))
	// No sweep runs, which would prune the fixture as it ages.
	s.Live = serve(t, s.Rig)
	_, err := s.Live.ReplaySpool(t.Context())
	must(t, errors.Join(err, run.ResumeAll(t.Context(), s.Live.DB)))
	s.PG.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now()`)
	ctx, stop := context.WithCancel(t.Context())
	var drainer sync.WaitGroup
	defer drainer.Wait()
	defer stop()
	drainer.Go(func() { s.Live.Drainer.Serve(ctx) })
	messaged := func(want ...string) {
		t.Helper()
		var got []string
		for _, m := range s.Business.Sent() {
			got = append(got, m.Data["name"]+" "+m.Data["amount"])
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("Zalo took %q, want %q", got, want)
		}
	}

	s.After(time.Minute)
	messaged("held 3000", "held reminder 4000", "spooled 7000", "undispatched 6000")
	s.Expect("status=unknown", "unknown")
	if rows := s.Sheets.Rows(ruletest.Spreadsheet, "Payments"); len(rows) != len(before.Rows)+2 {
		t.Errorf("the sheet has %q", rows)
	}
	if told := s.Telegram.Transcript(); strings.Count(told, "Ship held") != 1 || strings.Count(told, "Ship ") != 3 {
		t.Errorf("Telegram got %s", told)
	}
	mu.Lock()
	for id, body := range before.Offered {
		if calls[body] != id || len(calls) != 3 {
			t.Errorf("%s had been offered as %s; the calls are %v", body, id, calls)
		}
	}
	mu.Unlock()

	s.Unassign(1)
	s.Assign(1, s.Order(t, s.PG.Strings(t, `SELECT code FROM tingting.orders WHERE reference = 'done'`)[0]))
	s.After(6*24*time.Hour + time.Hour)
	messaged("held 3000", "held reminder 4000", "spooled 7000", "undispatched 6000", "waits 5000")
	s.After(4 * 24 * time.Hour)
	if cancelled := s.PG.Strings(t, `SELECT reference FROM tingting.orders WHERE status = 'cancelled' ORDER BY 1`); !slices.Equal(cancelled, []string{"held reminder", "waits"}) {
		t.Errorf("cancelled: %q", cancelled)
	}
}
