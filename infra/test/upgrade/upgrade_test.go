// Package upgrade_test opens what the released version stored, and runs that
// version against today's schema, as happens during a deployment.
package upgrade_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/books/ledger"
)

// call is a request that the released binary answered.
type call struct {
	Method, Path, Body string
	Reply              json.RawMessage
}

// answers is testdata/answers.json.
type answers struct {
	Reads, Repeats, Webhooks []call
	Export                   string
	Offered                  map[string]string // the body of each event that the shop refused, by webhook-id
	Tokens                   map[string]string // each OA's newest access token; that of 43 is in escrow
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// upgraded returns the released shop after its migrations, with nothing running.
func upgraded(t *testing.T) (*rig.Rig, answers) {
	pg := pgtest.Empty(t)
	dump, err := os.ReadFile("testdata/schema6.sql")
	must(t, err)
	pg.Exec(t, string(dump))
	// The fixture ages, and must not be pruned or expire for that.
	pg.Exec(t, `UPDATE tingting.task_queue SET finished_at = now() WHERE finished_at IS NOT NULL`)
	pg.Exec(t, `UPDATE tingting.zalo_oa_token SET updated_at = now(), access_expires_at = now() + interval '1 day'`)
	_, err = migrations.Apply(t.Context(), pg.DB)
	must(t, err)

	r := rig.New(t, pg)
	r.Settings["TINGTING_ENCRYPTION_KEY"] = base64.StdEncoding.EncodeToString([]byte("test key of the upgrade fixture!"))
	r.Settings["TINGTING_PUBLIC_URL"] = "https://shop.example"
	must(t, os.CopyFS(filepath.Join(r.Dir, "escrow"), os.DirFS("testdata/escrow")))
	var before answers
	recorded, err := os.ReadFile("testdata/answers.json")
	must(t, errors.Join(err, json.Unmarshal(recorded, &before)))
	return r, before
}

// serve answers requests with today's code, and works no task.
func serve(t *testing.T, r *rig.Rig) *app.App {
	a := r.App(t, app.Host{})
	server := httptest.NewServer(a.Handler())
	t.Cleanup(server.Close)
	r.URL = server.URL
	return a
}

// lacks returns the first place where now lacks a value of before. It may have more fields.
func lacks(before, now any, place string) string {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range before {
			if lack := lacks(value, fields[name], place+"."+name); lack != "" {
				return lack
			}
		}
		return ""
	case []any:
		if items, _ := now.([]any); len(items) == len(before) {
			for i := range before {
				if lack := lacks(before[i], items[i], fmt.Sprint(place, ".", i)); lack != "" {
					return lack
				}
			}
			return ""
		}
	default:
		if before == now {
			return ""
		}
	}
	return fmt.Sprintf("%s was %v, and is %v", place, before, now)
}

func wantSameReplies(t *testing.T, r *rig.Rig, reads []call) {
	t.Helper()
	for _, read := range reads {
		var before any
		must(t, json.Unmarshal(read.Reply, &before))
		if lack := lacks(before, rig.Decode[any](t, r.Call(t, read.Method, read.Path, ""), http.StatusOK), read.Path); lack != "" {
			t.Error(lack)
		}
	}
}

func TestEveryReplyKeepsItsValuesAndOldRepeatsAreStillRepeats(t *testing.T) {
	t.Parallel()
	r, before := upgraded(t)
	serve(t, r)
	wantSameReplies(t, r, before.Reads)

	for _, repeat := range before.Repeats {
		if reply := r.Call(t, repeat.Method, repeat.Path, repeat.Body); reply.Status != http.StatusOK {
			t.Errorf("%s %s: %d %s", repeat.Path, repeat.Body, reply.Status, reply.Body)
		}
	}
	keys := http.Header{"Authorization": {"Apikey " + r.SePay.APIKey}, "Secure-Token": {r.Casso.SecureToken}}
	for _, hook := range before.Webhooks {
		if answer, err := (standin.Webhook{Header: keys, Body: []byte(hook.Body)}).Deliver(t.Context(), r.URL+hook.Path); err != nil || !answer.Accepted() {
			t.Errorf("%s: %+v, %v", hook.Body, answer, err)
		}
	}
	wantSameReplies(t, r, before.Reads)
	if events, unbalanced := r.PG.Int(t, `SELECT count(*) FROM tingting.events`), bookstest.Unbalanced(t, r.PG); events != 0 || len(unbalanced) != 0 {
		t.Errorf("%d events; %q", events, unbalanced)
	}

	exported := strings.Split(string(r.Call(t, http.MethodGet, "/v1/export", "").Body), "\r\n")
	for i, row := range strings.Split(strings.TrimSpace(before.Export), "\r\n") {
		// Money that is not matched yet is no longer added up.
		if !strings.HasPrefix(exported[i], row+",") && !strings.Contains(row, ",pending,") {
			t.Errorf("the export had %s\n       and has %s", row, exported[i])
		}
	}
	for _, read := range before.Reads {
		var order ledger.Order
		must(t, json.Unmarshal(read.Reply, &order))
		if path, ok := strings.CutPrefix(order.PayURL, "https://shop.example"); ok && r.Call(t, http.MethodGet, path, "").Status != http.StatusOK {
			t.Errorf("%s does not open", path)
		}
	}
}

func TestBothJobsGoOnFromWhereTheReleasedShopStopped(t *testing.T) {
	t.Parallel()
	r, before := upgraded(t)
	// This Zalo never issued the fixture's tokens, so it must not be asked about them.
	r.Settings["TINGTING_ZALO_OAUTH_URL"], r.Settings["TINGTING_ZALO_API_URL"] = "http://127.0.0.1:9", "http://127.0.0.1:9"
	a := serve(t, r)
	r.Pay(t, standin.Payment{ID: 100, Amount: 600_000, Memo: "DH1", At: time.Now()})
	// Paid before the upgrade and partly refunded: paying it up again ships nothing.
	refunded := r.PG.Strings(t, `SELECT code FROM tingting.orders WHERE reference = 'cash and refunds'`)[0]
	r.Pay(t, standin.Payment{ID: 101, Amount: 130_000, Memo: refunded, At: time.Now()})
	pgtest.Eventually(t, "the queue is empty", func() bool {
		_, err := a.Drainer.Drain(t.Context())
		must(t, err)
		return r.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE finished_at IS NULL`) == 0
	})

	var settled []string
	for _, event := range r.Shop.Events() {
		if body, waited := before.Offered[event.ID]; waited && strings.HasSuffix(body, `"data":`+string(event.Data)+`}`) {
			delete(before.Offered, event.ID)
		}
		if event.Type == ledger.OrderSettled {
			var order ledger.Order
			must(t, json.Unmarshal(event.Data, &order))
			settled = append(settled, order.Reference)
		}
	}
	if slices.Sort(settled); len(before.Offered) > 0 || !slices.Equal(settled, []string{"deposited", "paid at the last moment"}) {
		t.Errorf("settled: %q; never delivered under their ids: %q", settled, before.Offered)
	}
	for _, amount := range []string{"+80.000đ", "+90.000đ", "+600.000đ"} {
		if n := strings.Count(r.Telegram.Transcript(), amount); n != 1 {
			t.Errorf("%s was announced %d times", amount, n)
		}
	}

	_ = a.Refresh(t.Context()) // once the fixture is old, it also tries to rotate, and cannot
	r.PG.Exec(t, `UPDATE tingting.zalo_oa_token SET access_expires_at = now() + interval '1 day'`)
	for oa, want := range before.Tokens {
		if access, err := a.Tokens.Read(t.Context(), oa); err != nil || access.Token != want {
			t.Errorf("OA %s: %v", oa, err)
		}
	}
}
