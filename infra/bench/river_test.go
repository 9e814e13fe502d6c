package bench

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/queue"
)

// Ours holds as many tasks at once as River has workers.
const workers, batch = 4, 500

// job is River's task, which does nothing.
type job struct {
	Body string `json:"body"`
}

func (job) Kind() string { return "noop" }

// riverPool has eight connections, like ours, and pgx's prepared statements, which ours does without.
func (d database) riverPool(t *testing.T, url string) *riverpgxv5.Driver {
	config, err := pgxpool.ParseConfig(url + "&pool_max_conns=8")
	must(t, err)
	if secure := config.ConnConfig.TLSConfig; secure != nil {
		secure.RootCAs = x509.NewCertPool()
		secure.RootCAs.AppendCertsFromPEM([]byte(d.server.ca))
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	must(t, err)
	t.Cleanup(pool.Close)
	return riverpgxv5.New(pool)
}

func (d database) installRiver(t *testing.T) {
	migrator, err := rivermigrate.New(d.riverPool(t, d.URL), &rivermigrate.Config{Logger: quiet})
	must(t, err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)
	must(t, err)
}

// riverClient has the settings of `river bench`.
func (d database) riverClient(t *testing.T, url string) *river.Client[pgx.Tx] {
	noop := river.NewWorkers()
	river.AddWorker(noop, river.WorkFunc(func(context.Context, *river.Job[job]) error { return nil }))
	client, err := river.NewClient(d.riverPool(t, url), &river.Config{
		FetchCooldown: 2 * time.Millisecond, FetchPollInterval: 20 * time.Millisecond, Logger: quiet, Workers: noop,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers * batch}},
	})
	must(t, err)
	return client
}

func (b *bench) drain(t *testing.T) {
	const n = 100_000
	d := b.newDatabase(t)
	d.installRiver(t)
	// Both tables are emptied, so that no vacuum of one runs in the other's time.
	load := func(insert string) {
		d.Exec(t, "TRUNCATE river_job, tingting.task_queue, tingting.task_lanes")
		d.Exec(t, insert+" FROM generate_series(1, $1::int) n", n)
		d.tidy(t)
	}
	var ours, theirs []time.Duration
	for range rounds {
		load("INSERT INTO tingting.task_queue (kind, payload) SELECT 'noop', jsonb_build_object('body', n::text)")
		ours = append(ours, d.drainOurs(t))
		d.expect(t, 0, "tingting.task_queue WHERE status <> 'completed'")

		load("INSERT INTO river_job (kind, args, max_attempts) SELECT 'noop', jsonb_build_object('body', n::text), 25")
		theirs = append(theirs, d.drainRiver(t, n))
		d.expect(t, n, "river_job WHERE state = 'completed'")
	}
	report(t, "drain_vs_river", median(t, "River", theirs).Seconds()/median(t, "Tingting", ours).Seconds())
}

func (d database) drainOurs(t *testing.T) time.Duration {
	drainer := queue.NewDrainer(d.DB, quiet, queue.Options{}, queue.Handler{
		Kind: "noop", Batch: batch, Workers: workers,
		Work: func(_ context.Context, tasks []queue.Task) []queue.Outcome {
			return slices.Repeat([]queue.Outcome{queue.Done()}, len(tasks))
		},
	})
	return timed(func() {
		_, err := drainer.Drain(t.Context())
		must(t, err)
	})
}

// drainRiver leaves River's start and stop out of its time.
func (d database) drainRiver(t *testing.T, n int) time.Duration {
	client := d.riverClient(t, d.URL)
	completions, unsubscribe := client.SubscribeConfig(&river.SubscribeConfig{ChanSize: n, Kinds: []river.EventKind{river.EventKindJobCompleted}})
	defer unsubscribe()
	must(t, client.Start(t.Context()))
	defer func() { must(t, client.Stop(t.Context())) }()
	return timed(func() {
		for range n {
			<-completions
		}
	})
}

// ingest gives each side several warm instances, so that one idle second serves several samples.
func (b *bench) ingest(t *testing.T) {
	const instances, idleSeconds, warmUps = 4, 10, 10
	s := b.newShop(t, near)
	s.db.installRiver(t)
	for _, variable := range s.awsEnv(t) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	handlers := sample(instances, func() caller { return s.handlerWithoutWake(t) })
	clients := sample(instances, func() *river.Client[pgx.Tx] { return s.db.riverClient(t, s.line.URL) })

	var ours, theirs []time.Duration
	var ourTrips, theirTrips []int
	each := func() {
		for i := range instances {
			webhook := s.SePay.Webhook(s.transfer("chuyen tien", 250_000))
			ours = append(ours, timed(func() { must(t, handlers[i].deliver("sepay", webhook)) }))
			ourTrips = append(ourTrips, len(s.line.Trips()))
			theirs = append(theirs, timed(func() {
				_, err := clients[i].Insert(t.Context(), job{string(webhook.Body)}, &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}})
				must(t, err)
			}))
			theirTrips = append(theirTrips, len(s.line.Trips()))
		}
	}
	for range warmUps {
		each()
	}
	ours, theirs, ourTrips, theirTrips = nil, nil, nil, nil
	for range idleSeconds {
		rest()
		each()
	}
	s.db.expect(t, instances*(warmUps+idleSeconds), "tingting.transactions")
	s.db.expect(t, instances*(warmUps+idleSeconds), "river_job")
	trips := func(name string, counts []int) string {
		return fmt.Sprintf("%s, in %d round trips", name, percentile(counts, 50))
	}
	report(t, "ingest_vs_river", median(t, trips("River", theirTrips), theirs).Seconds()/median(t, trips("Tingting", ourTrips), ours).Seconds())
}

// handlerWithoutWake is the webhook function's handler in this process. Its routes
// have a host with no drainer to wake, as River's insert calls no Lambda either.
func (s *shop) handlerWithoutWake(t *testing.T) caller {
	return s.caller(apiGateway((&cloud.Function{Log: s.Log}).HTTP(app.WithWebhooks, func(onAWS *app.App) http.Handler {
		a, err := app.Open(onAWS.Settings, onAWS.Log, app.Host{}, app.WithWebhooks)
		must(t, err)
		t.Cleanup(a.Close)
		return a.Webhooks()
	})))
}
