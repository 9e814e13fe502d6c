package e2e_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/config"
)

func TestInitThenServeNeedsNothingElseAndKeepsItsDataThroughAKill(t *testing.T) {
	t.Parallel()
	r := rig.New(t, &pgtest.Database{})
	r.Settings = config.Values{"TINGTING_LISTEN": "127.0.0.1:0"}
	r.MustRun(t, "", "init")
	path := filepath.Join(r.Dir, ".env")
	written, err := config.ReadDotenv(path)
	if info, _ := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf(".env: %v, %v", info, err)
	}
	if output, code := r.Run(t, "", "init"); code == 0 || !strings.Contains(output, "exists already") {
		t.Errorf("a second init: %d, %s", code, output)
	}

	order := func(status int) {
		t.Helper()
		if reply := r.CallWith(t, written["TINGTING_API_KEY"], "POST", "/v1/orders", `{"reference":"a","amount":5}`); reply.Status != status {
			t.Fatalf("got %d %s, want %d", reply.Status, reply.Body, status)
		}
	}
	server := r.Serve(t)
	order(http.StatusCreated)
	for _, function := range []string{"refresh", "drain-queue", "alert"} {
		r.MustRun(t, "", "run", function) // joins the running database
	}
	state, err := os.ReadFile(filepath.Join(r.Dir, ".tingting", "postgres", "data", "postmaster.pid"))
	must(t, err)
	var postgres int
	_, err = fmt.Sscan(string(state), &postgres)
	must(t, errors.Join(err, syscall.Kill(postgres, syscall.SIGKILL)))
	server.Await(t, "starting the embedded Postgres again")
	pgtest.Eventually(t, "serve has its database again", func() bool {
		return r.CallWith(t, written["TINGTING_API_KEY"], "GET", "/v1/orders", "").Status == http.StatusOK
	})
	server.Signal(syscall.SIGKILL)
	pgtest.Eventually(t, "Postgres has stopped by itself", func() bool {
		_, err := os.Stat(filepath.Join(r.Dir, ".tingting", "postgres", "data", "postmaster.pid"))
		return os.IsNotExist(err)
	})
	server = r.Serve(t)
	order(http.StatusOK)
	if code := server.Signal(syscall.SIGTERM); code != 0 {
		t.Errorf("exit code %d", code)
	}
}

func TestBadSettingStopsStartUpNamingItAndQuotingNoSecret(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{
		"TINGTING_TELEGRAM_CHAT_ID":   "",
		"TINGTING_TELEGRAM_BOT_TOKEN": "hush hush",
		"TINGTING_ENCRYPTION_KEY":     "hush-hush",
		"TINGTING_FORWARD_SECRET":     "whsec_hush!",
		"TINGTING_BANK":               "Nowhere Bank",
		"TINGTING_DATABASE_URL":       "postgres://shop:hush%zz@127.0.0.1/db",
	} {
		r := rig.New(t, &pgtest.Database{URL: "postgres://127.0.0.1:1/none"})
		r.Settings[name] = value
		if output, code := r.Run(t, "", "serve"); code != 1 || !strings.Contains(output, name) || strings.Contains(output, "hush") {
			t.Errorf("%s: exit %d, %s", name, code, output)
		}
	}
}

func TestCommandOnAnEmptyDatabaseSaysToMigrate(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.Empty(t))
	if output, code := r.Run(t, "", "run", "drain-queue"); code != 1 || !strings.Contains(output, "tingting migrate") {
		t.Errorf("exit %d, %s", code, output)
	}
	r.MustRun(t, "", "migrate")
	r.MustRun(t, "", "run", "drain-queue")
}
