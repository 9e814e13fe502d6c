//go:build n8n

package n8n_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

const (
	payments = 1000
	callers  = 8
	price    = 250_000
)

// contest is the same job done by Tingting and by a workflow, on one Postgres with stock durability.
type contest struct {
	*rig.Rig
	paid   atomic.Int64 // the order.paid events at the shop's site
	serial int64
}

// TestPaymentsBesideN8n prints a figure. It fails only if the work was not done.
func TestPaymentsBesideN8n(t *testing.T) {
	c := &contest{Rig: rig.New(t, pgtest.Own(t).Database)}
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event struct{ Type string }
		if json.NewDecoder(r.Body).Decode(&event) == nil && event.Type == "order.paid" {
			c.paid.Add(1)
		}
	}))
	defer site.Close()
	c.Settings["TINGTING_FORWARD_URL"] = site.URL
	c.Serve(t)
	workflow := c.startWorkflow(t, site.URL)

	var ours, theirs []time.Duration
	for range 1 + 3 { // the first round warms Node up
		codes := c.newOrders(t)
		ours = append(ours, c.pay(t, c.URL+"/webhooks/sepay", codes))
		theirs = append(theirs, c.pay(t, workflow, codes))
	}
	for _, paid := range []string{"tingting.orders", "shop_orders"} {
		if n := c.PG.Int(t, "SELECT count(*) FROM "+paid+" WHERE paid = $1", price); n != int64(len(ours))*payments {
			t.Fatalf("%s: %d are paid", paid, n)
		}
	}
	t.Logf("%d payments: Tingting %v, n8n %v", payments, ours, theirs)
	rate := func(times []time.Duration) float64 {
		return payments / slices.Sorted(slices.Values(times[1:]))[1].Seconds()
	}
	fmt.Printf("payments_per_s %.0f\npayments_n8n_per_s %.0f\npayments_vs_n8n %.1f\n", rate(ours), rate(theirs), rate(ours)/rate(theirs))
}

// startWorkflow returns the address of its webhook. n8n has its quicker expression engine, and saves no run that succeeds.
func (c *contest) startWorkflow(t *testing.T, site string) string {
	c.PG.Exec(t, `CREATE TABLE shop_orders (code text PRIMARY KEY, paid bigint NOT NULL DEFAULT 0)`)
	c.PG.Exec(t, `CREATE TABLE shop_transfers (id bigint PRIMARY KEY, amount bigint NOT NULL, memo text NOT NULL)`)
	db, err := pgconn.ParseConfig(c.PG.URL)
	if err != nil {
		t.Fatal(err)
	}
	n := newInstance(t)
	n.db = c.PG
	n.env = append(n.env, "N8N_EXPRESSION_ENGINE=legacy", "EXECUTIONS_DATA_SAVE_ON_SUCCESS=none", // the later of two values counts
		fmt.Sprint("DB_POSTGRESDB_PORT=", db.Port), "DB_POSTGRESDB_DATABASE="+db.Database, "DB_POSTGRESDB_USER="+db.User,
		"DB_POSTGRESDB_PASSWORD="+db.Password, "DB_POSTGRESDB_POOL_SIZE=8")
	edits := strings.NewReplacer(
		`"DB_PORT"`, fmt.Sprint(db.Port), "DB_NAME", db.Database, "DB_USER", db.User, "DB_PASSWORD", db.Password,
		"TELEGRAM_URL", c.Settings["TINGTING_TELEGRAM_URL"]+"/bot"+c.Settings["TINGTING_TELEGRAM_BOT_TOKEN"]+"/sendMessage",
		"TEAM_CHAT", standin.TeamChat, "SITE_URL", site,
	)
	n.load(t, "credentials", edits, "testdata/books.json")
	n.load(t, "workflow", edits, "testdata/payment.json")
	n.start(t, "sepay")
	return n.url + "/webhook/sepay"
}

// newOrders makes the same orders on both sides.
func (c *contest) newOrders(t *testing.T) (codes []string) {
	for range payments {
		c.serial++
		codes = append(codes, c.NewOrder(t, fmt.Sprintf(`{"reference":"%d","amount":%d}`, c.serial, price)).Code)
	}
	c.PG.Exec(t, `INSERT INTO shop_orders (code) SELECT unnest($1::text[])`, codes)
	return codes
}

// pay times a webhook for each order until the site has every order.paid.
func (c *contest) pay(t *testing.T, url string, codes []string) time.Duration {
	c.finishNotices(t)
	c.PG.Exec(t, "VACUUM ANALYZE")
	c.paid.Store(0)
	first := c.serial
	c.serial += payments
	start := time.Now()
	var sending sync.WaitGroup
	for caller := range callers {
		sending.Go(func() {
			for i := caller; i < len(codes); i += callers {
				payment := standin.Payment{ID: first + int64(i), Amount: price, Memo: "MBVCB.9000000001." + codes[i] + ".CT tu LE VAN AN", At: time.Now()}
				if answer, err := c.SePay.Deliver(t.Context(), url, payment); err != nil || answer.Status != http.StatusOK {
					t.Errorf("%s: %+v, %v", url, answer, err)
				}
			}
		})
	}
	sending.Wait()
	pgtest.Eventually(t, "the site has every order.paid", func() bool { return c.paid.Load() == payments })
	return time.Since(start)
}

// finishNotices skips the minutes that Tingting waits for Telegram's limit, so that no notice goes in n8n's time.
func (c *contest) finishNotices(t *testing.T) {
	pgtest.Eventually(t, "no task is left", func() bool {
		c.PG.Exec(t, "DELETE FROM tingting.telegram_chats")
		c.PG.Exec(t, "UPDATE tingting.task_lanes SET closed_until = now() WHERE owner IS NULL")
		c.Call(t, http.MethodPost, "/v1/wake", "")
		return c.PG.Int(t, "SELECT count(*) FROM tingting.task_queue WHERE finished_at IS NULL") == 0
	})
}
