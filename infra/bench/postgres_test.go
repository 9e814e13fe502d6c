package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/tingting/embeddedpg"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/base/store"
)

// bench is what the measurements share: a Postgres with stock settings, SCRAM and TLS.
type bench struct {
	admin     *pgtest.Database
	ca, dir   string
	databases atomic.Int64
}

func startPostgres(t *testing.T) *bench {
	dir, err := os.MkdirTemp("", "tingting-bench-") // t.TempDir is closed to the server's account
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	ca, key := pgtest.NewCertificate(t)
	pair := filepath.Join(dir, "server.pem")
	must(t, os.WriteFile(pair, []byte(ca+key), 0o600))
	if os.Geteuid() == 0 {
		const nobody = 65534 // as whom embeddedpg then runs the server
		must(t, os.Chown(pair, nobody, nobody))
	}
	server, err := embeddedpg.Open(t.Context(), dir, embeddedpg.Options{
		Binaries: strings.TrimSuffix(pgtest.Program(t, "postgres"), "postgres"),
		Settings: []string{"ssl=on", "ssl_cert_file=" + pair, "ssl_key_file=" + pair},
	})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	b := &bench{admin: connect(t, server.URL), ca: ca, dir: dir}
	say(t, "%s", b.admin.Strings(t, "SELECT version()")[0])
	return b
}

func connect(t *testing.T, url string) *pgtest.Database {
	db, err := store.Open(url)
	must(t, err)
	t.Cleanup(db.Close)
	return &pgtest.Database{DB: db, URL: url}
}

// database is the benchmark's own way in, which passes no proxy.
type database struct {
	*pgtest.Database
	server *bench
	name   string
}

// newDatabase returns a migrated database that is dropped when t ends.
func (b *bench) newDatabase(t *testing.T) database {
	name := fmt.Sprint("shop_", b.databases.Add(1))
	b.admin.Exec(t, "CREATE DATABASE "+name)
	t.Cleanup(func() {
		_, err := b.admin.DB.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
		must(t, err)
	})
	if *explain != "" {
		for _, setting := range []string{
			"session_preload_libraries = auto_explain", "auto_explain.log_min_duration = 0",
			"auto_explain.log_analyze = on", "auto_explain.log_buffers = on", "auto_explain.log_parameter_max_length = 60",
		} {
			b.admin.Exec(t, "ALTER DATABASE "+name+" SET "+setting)
		}
	}
	d := database{connect(t, strings.Replace(b.admin.URL, "/postgres?", "/"+name+"?", 1)), b, name}
	_, err := migrations.Apply(t.Context(), d.DB)
	must(t, err)
	return d
}

// explained runs work, and prints what Postgres did meanwhile if -explain names it.
func (d database) explained(t *testing.T, name string, work func()) {
	wanted, err := regexp.MatchString(*explain, name)
	must(t, err)
	if *explain == "" || !wanted {
		work()
		return
	}
	log := filepath.Join(d.server.dir, "postgres.log")
	must(t, os.Truncate(log, 0))
	work()
	plans, err := os.ReadFile(log)
	must(t, err)
	say(t, "-- %s\n%s", name, plans)
}

// tidy leaves nothing to vacuum or write during what is timed next.
func (d database) tidy(t *testing.T) {
	d.Exec(t, "VACUUM ANALYZE")
	d.Exec(t, "CHECKPOINT")
}

// expect checks that the work which was measured was done.
func (d database) expect(t *testing.T, want int, rows string) {
	t.Helper()
	if got := d.Int(t, "SELECT count(*) FROM "+rows); got != int64(want) {
		t.Fatalf("%s: %d rows, want %d", rows, got, want)
	}
}

// unguarded runs statements with no trigger, as the product lets nobody rewrite its past.
func (d database) unguarded(t *testing.T, statements ...string) {
	t.Helper()
	tx, err := d.DB.Pool.Begin(t.Context())
	must(t, err)
	for _, statement := range append([]string{"SET LOCAL session_replication_role = replica"}, statements...) {
		if _, err := tx.Exec(t.Context(), statement); err != nil {
			t.Fatalf("%s: %v", statement, errors.Join(err, tx.Rollback(t.Context())))
		}
	}
	must(t, tx.Commit(t.Context()))
}

// passTelegramsMinute saves the wait between notices that Telegram's limit of 20 a minute asks for.
func (d database) passTelegramsMinute(t *testing.T) {
	d.Exec(t, "DELETE FROM tingting.telegram_chats")
	d.Exec(t, "UPDATE tingting.task_lanes SET closed_until = now() WHERE owner IS NULL AND closed_until > now()")
}

// skipSheetsPacing saves the seconds for which rows wait for others.
func (d database) skipSheetsPacing(t *testing.T) {
	d.Exec(t, "UPDATE tingting.task_queue SET created_at = now() - interval '2 minutes' WHERE kind = 'action.sheet' AND status = 'pending' AND created_at > now() - interval '1 minute'")
	d.Exec(t, "UPDATE tingting.task_lanes SET closed_until = now() WHERE kind LIKE 'sheet:%' AND owner IS NULL AND closed_until > now()")
}

const dueTasks = "tingting.task_queue WHERE finished_at IS NULL AND run_at < now() + interval '10 minutes'"

func (d database) awaitNoWork(t *testing.T) {
	pgtest.Eventually(t, "no task is due", func() bool { return !d.hasWork(t) })
}

func (d database) hasWork(t *testing.T) bool {
	return d.Int(t, "SELECT count(*) FROM (SELECT FROM "+dueTasks+" LIMIT 1) first") > 0
}
