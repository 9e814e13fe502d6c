// Package pgtest gives each test a migrated database of its own on a real
// Postgres. All test processes of a user share one server, which stops after
// the last of them. Tests log in as a role that is no superuser, as a shop does
// at Neon or Supabase.
package pgtest

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/base/store"
)

// Database is one test's database.
type Database struct {
	DB  *store.DB
	URL string

	superURL string
}

// Superuser returns the same database as a superuser sees it, for what only a test does to it.
func (d *Database) Superuser(t testing.TB) *Database {
	t.Helper()
	return open(t, d.superURL)
}

// New returns a migrated database that is dropped when the test ends.
func New(t testing.TB) *Database {
	t.Helper()
	template, err := migratedTemplate()
	must(t, err)
	return copyOf(t, template)
}

// Empty is New without the migrations.
func Empty(t testing.TB) *Database {
	t.Helper()
	return copyOf(t, "template0")
}

func copyOf(t testing.TB, template string) *Database {
	t.Helper()
	server, err := sharedServer()
	must(t, err)
	name := "test_" + strings.ToLower(rand.Text())
	must(t, execOn(server.URL, "CREATE DATABASE "+name+" OWNER "+role+" TEMPLATE "+template))
	t.Cleanup(func() { must(t, execOn(server.URL, "DROP DATABASE "+name+" WITH (FORCE)")) })
	d := open(t, urlOf(server, name))
	d.superURL = superURLOf(server, name)
	return d
}

func open(t testing.TB, url string) *Database {
	t.Helper()
	db, err := store.Open(url)
	must(t, err)
	t.Cleanup(db.Close)
	return &Database{DB: db, URL: url, superURL: url}
}

// migratedTemplate is named after the migrations' text, so it is built once per schema.
var migratedTemplate = sync.OnceValues(func() (string, error) {
	server, err := sharedServer()
	if err != nil {
		return "", err
	}
	files, err := fs.Glob(migrations.Files, "*")
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	for _, file := range files {
		text, err := migrations.Files.ReadFile(file)
		if err != nil {
			return "", err
		}
		sum.Write(text)
	}
	name := fmt.Sprintf("schema_%x", sum.Sum(nil)[:12])

	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server.URL)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock(hashtext($1))", name); err != nil {
		return "", err
	}
	var built bool
	if err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name).Scan(&built); err != nil || built {
		return name, err
	}
	draft := name + "_draft"
	if err := execOn(server.URL, "DROP DATABASE IF EXISTS "+draft, "CREATE DATABASE "+draft+" OWNER "+role); err != nil {
		return "", err
	}
	db, err := store.Open(urlOf(server, draft))
	if err != nil {
		return "", err
	}
	_, err = migrations.Apply(ctx, db)
	db.Close()
	if err != nil {
		return "", err
	}
	// Tests that count what a query reads start from zero.
	if err := execOn(superURLOf(server, draft), "GRANT EXECUTE ON FUNCTION pg_stat_reset() TO "+role); err != nil {
		return "", err
	}
	return name, execOn(server.URL, "ALTER DATABASE "+draft+" RENAME TO "+name)
})

func execOn(url string, statements ...string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Exec runs a statement that must succeed.
func (d *Database) Exec(t testing.TB, sql string, args ...any) {
	t.Helper()
	_, err := d.DB.Exec(t.Context(), sql, args...)
	must(t, err)
}

// Int returns the one number that a query gives.
func (d *Database) Int(t testing.TB, sql string, args ...any) int64 {
	t.Helper()
	var n int64
	must(t, d.DB.QueryRow(t.Context(), sql, args...).Scan(&n))
	return n
}

// Strings returns the one text column that a query gives.
func (d *Database) Strings(t testing.TB, sql string, args ...any) []string {
	t.Helper()
	rows, err := d.DB.Query(t.Context(), sql, args...)
	must(t, err)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(t, err)
	return values
}

// Eventually waits until done reports true. The deadline only ends a test
// that has failed: it is no measure of speed.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
