package embeddedpg_test

import (
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/tingting/embeddedpg"
)

func open(t *testing.T, dir string) *embeddedpg.Server {
	t.Helper()
	server, err := embeddedpg.Open(t.Context(), dir, embeddedpg.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func run(t *testing.T, server *embeddedpg.Server, sql string) int64 {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	tag, err := conn.Exec(t.Context(), sql)
	if err != nil {
		t.Fatal(err)
	}
	return tag.RowsAffected()
}

func TestServerIsSharedUntilItsLastUserLeavesAndKeepsItsData(t *testing.T) {
	t.Parallel()
	private := filepath.Join(t.TempDir(), "my shop")
	if err := os.Mkdir(private, 0o700); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(private, "postgres")

	starter, joiner := open(t, dir), open(t, dir)
	if starter.URL != joiner.URL {
		t.Fatal("the second user got another server")
	}
	if err := starter.Close(); err != nil {
		t.Fatal(err)
	}
	run(t, joiner, "CREATE TABLE kept AS SELECT 1")
	if err := joiner.Close(); err != nil {
		t.Fatal(err)
	}
	if conn, err := pgx.Connect(t.Context(), joiner.URL); err == nil {
		conn.Close(t.Context())
		t.Fatal("the server outlived its last user")
	}

	again := open(t, dir)
	defer again.Close()
	if rows := run(t, again, "SELECT FROM kept"); rows != 1 {
		t.Errorf("%d rows after a restart, want 1", rows)
	}
}

func TestAServerThatIsKeptAliveComesBackAtItsAddressHoweverItEnded(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := open(t, dir)
	defer server.Close()
	defer server.KeepAlive(t.Context(), slog.New(slog.DiscardHandler))()
	postmaster := func() (pid string) {
		state, _ := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
		pid, _, _ = strings.Cut(string(state), "\n")
		return pid
	}
	for _, ending := range []string{`kill "$0"`, `kill -9 $(cut -d' ' -f4 /proc/"$0"/stat) "$0"`} {
		idle, err := pgx.Connect(t.Context(), server.URL)
		before := postmaster()
		if err := errors.Join(err, exec.Command("sh", "-c", ending, before).Run()); err != nil {
			t.Fatal(err)
		}
		pgtest.Eventually(t, "it is back after "+ending, func() bool {
			now := postmaster()
			conn, err := pgx.Connect(t.Context(), server.URL)
			return err == nil && conn.Close(t.Context()) == nil && now != "" && now != before
		})
		idle.Close(t.Context())
	}
}

func TestDataOfAnotherMajorVersionIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	marker := filepath.Join(dir, "data", "PG_VERSION")
	if err := os.Mkdir(filepath.Dir(marker), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(marker, []byte("99\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := embeddedpg.Open(t.Context(), dir, embeddedpg.Options{}); err == nil || !strings.Contains(err.Error(), "needs Postgres 99") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(marker); err != nil {
		t.Error(err)
	}
}
