package e2e_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
)

const zaloOA = "4462152339089565647"

// zaloShop has one OA, whose pair is due.
type zaloShop struct {
	*rig.Rig
	t *testing.T
}

func newZaloShop(t *testing.T, pg *pgtest.Database) zaloShop {
	t.Helper()
	s := zaloShop{rig.New(t, pg), t}
	s.Settings["TINGTING_LANGUAGE"] = "en"
	s.Zalo.AddOA(zaloOA, "Tiệm bánh")
	s.say(0, s.Zalo.Mint(zaloOA).Refresh+"\n", "zalo import "+zaloOA, "(Tiệm bánh) is connected")
	pg.Exec(t, `UPDATE tingting.zalo_oa_token SET updated_at = now() - interval '6 hours'`)
	t.Cleanup(s.wantNoLeakOrReuse)
	return s
}

// say runs a command, and checks its exit code and that it printed the phrases.
func (s zaloShop) say(wantCode int, stdin, command string, phrases ...string) string {
	s.t.Helper()
	output, code := s.Run(s.t, stdin, strings.Fields(command)...)
	if code != wantCode {
		s.t.Fatalf("tingting %s exited with %d, want %d: %s", command, code, wantCode, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			s.t.Errorf("tingting %s did not print %q: %s", command, phrase, output)
		}
	}
	if !strings.HasPrefix(command, "zalo export") {
		_, _ = s.Log.Write([]byte(output))
	}
	return output
}

func (s zaloShop) wantNoLeakOrReuse() {
	var tables string
	if err := s.PG.DB.QueryRow(context.Background(), `SELECT schema_to_xml('tingting', true, false, '')::text`).Scan(&tables); err != nil || !strings.Contains(tables, zaloOA) {
		s.t.Errorf("read the tables: %v", err)
	}
	everything := tables + s.Log.String() + s.Telegram.Transcript()
	for _, secret := range append(s.Zalo.Issued(), s.Settings["TINGTING_ZALO_APP_SECRET"], s.Settings["TINGTING_ENCRYPTION_KEY"]) {
		if strings.Contains(everything, secret) {
			s.t.Errorf("%s is in a table, a log or an alert", secret)
		}
	}
	if reuses := s.Zalo.Counts().Reuses; reuses != 0 {
		s.t.Errorf("Zalo saw %d spent tokens", reuses)
	}
}

func (s zaloShop) wantLiveTokenStored() {
	s.t.Helper()
	access, err := s.App(s.t, app.Host{}).Tokens.Read(s.t.Context(), zaloOA)
	if err != nil || access.Token != s.Zalo.Live(zaloOA).Access {
		s.t.Fatalf("readers do not get Zalo's live token: %v", err)
	}
}

// refreshUntilZaloHasRotated starts a refresher, and returns when Zalo has made
// the new pair. Zalo's reply leaves when the returned function is called.
func (s zaloShop) refreshUntilZaloHasRotated() (refresher *rig.Process, reply func()) {
	s.t.Helper()
	released := make(chan struct{})
	reply = sync.OnceFunc(func() { close(released) })
	s.t.Cleanup(reply)
	before := s.Zalo.Counts().Rotations
	s.Zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		held := httptest.NewRecorder()
		zalo.ServeHTTP(held, r)
		if r.URL.Path == standin.ZaloTokenPath {
			<-released
		}
		_, _ = w.Write(held.Body.Bytes())
	})
	command := s.Command(s.t, "run", "refresh")
	command.Env = append(command.Env, "PGAPPNAME=refresher")
	refresher = s.Spawn(s.t, command)
	pgtest.Eventually(s.t, "Zalo rotates", func() bool { return s.Zalo.Counts().Rotations > before })
	return refresher, reply
}

func TestTwentyRefresherProcessesMakeOneRotation(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	// The probe comes just before the lease: holding the probes lines the processes up.
	var arrived sync.WaitGroup
	arrived.Add(20)
	s.Zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		if r.URL.Path == standin.ZaloGetOAPath {
			arrived.Done()
			awaitOrLeave(r.Context(), arrived.Wait)
		}
		zalo.ServeHTTP(w, r)
	})
	var refreshers []*rig.Process
	for range 20 {
		refreshers = append(refreshers, s.Spawn(t, s.Command(t, "run", "refresh")))
	}
	for _, refresher := range refreshers {
		if code := refresher.Signal(0); code != 0 {
			t.Errorf("exit code %d: %s", code, refresher.Output)
		}
	}
	if counts := s.Zalo.Counts(); counts.Refreshes != 2 || counts.Rotations != 2 { // the import's and one more
		t.Errorf("Zalo saw %+v", counts)
	}
	s.wantLiveTokenStored()
}

func awaitOrLeave(ctx context.Context, wait func()) {
	ctx, done := context.WithCancel(ctx)
	go func() {
		defer done()
		wait()
	}()
	<-ctx.Done()
}

func TestRefresherKilledBetweenZalosReplyAndTheCommitEndsInAnAlert(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	refresher, reply := s.refreshUntilZaloHasRotated()

	// With the row locked and no escrow to be had, the pair can only be in memory.
	escrow := filepath.Join(s.Dir, "escrow")
	if err := os.WriteFile(escrow, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	lock, err := s.PG.DB.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Rollback(t.Context()) //nolint:errcheck // it is committed unless the test fails
	if _, err := lock.Exec(t.Context(), `SELECT FROM tingting.zalo_oa_token FOR UPDATE`); err != nil {
		t.Fatal(err)
	}
	reply()
	const itsConnections = ` FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'refresher'`
	pgtest.Eventually(t, "the commit waits for the row", func() bool {
		return s.PG.Int(t, `SELECT count(*)`+itsConnections+` AND wait_event_type = 'Lock'`) > 0
	})
	refresher.Signal(syscall.SIGKILL)
	pgtest.Eventually(t, "its statement is gone", func() bool {
		return s.PG.Int(t, `SELECT count(pg_terminate_backend(pid))`+itsConnections) == 0
	})
	if err := errors.Join(lock.Commit(t.Context()), os.Remove(escrow)); err != nil {
		t.Fatal(err)
	}

	s.PG.Exec(t, `UPDATE tingting.zalo_oa_token SET lock_until = now() - interval '1 hour'`)
	s.say(1, "", "run refresh", "is lost")
	s.say(0, "", "run refresh")
	s.say(0, "", "run alert")
	if told := s.Telegram.Transcript(); len(s.Telegram.Messages()) != 1 || !strings.Contains(told, zaloOA) || !strings.Contains(told, "tingting zalo connect") {
		t.Fatalf("Telegram got: %s", told)
	}

	// The owner does what the alert says.
	s.Start(t)
	printed := strings.Fields(s.say(0, "", "zalo connect"))
	callback := s.Zalo.Consent(printed[len(printed)-1], zaloOA)
	if page := s.Call(t, http.MethodGet, strings.TrimPrefix(callback, s.URL), ""); page.Status != http.StatusOK {
		t.Fatalf("the callback gave %d: %s", page.Status, page.Body)
	}
	s.wantLiveTokenStored()
	s.say(0, "", "alerts", "No open alerts")
}

func TestPostgresStoppedBetweenZalosReplyAndTheCommitCostsNothing(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	s := newZaloShop(t, server.Database)
	refresher, reply := s.refreshUntilZaloHasRotated()
	server.Crash(t)
	reply()
	if code := refresher.Signal(0); code != 1 || !strings.Contains(refresher.Output.String(), "safe in escrow") {
		t.Fatalf("exit code %d: %s", code, refresher.Output)
	}
	if told := s.Telegram.Transcript(); !strings.Contains(told, "cannot use its database") {
		t.Errorf("Telegram got: %s", told)
	}

	server.Restart(t)
	s.say(0, "", "run refresh")
	s.wantLiveTokenStored()
	left, err := os.ReadDir(filepath.Join(s.Dir, "escrow"))
	if err != nil || len(left) != 0 || s.Zalo.Counts().Refreshes != 2 {
		t.Errorf("escrow: %v, %v; Zalo saw %+v", left, err, s.Zalo.Counts())
	}
}

func TestRefresherToldToStopStoresThePairFirst(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	refresher, reply := s.refreshUntilZaloHasRotated()
	time.AfterFunc(200*time.Millisecond, reply) // whichever comes first, the pair must be kept
	refresher.Signal(syscall.SIGTERM)
	s.wantLiveTokenStored()
}
