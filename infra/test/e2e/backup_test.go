package e2e_test

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/base/store"
)

func TestBackupAndRestoreWorkAsTheManualGivesThem(t *testing.T) {
	t.Parallel()
	scripts := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(readDoc(t, "docs/backup.md"), -1)
	backUp, restore := scripts[0][1], scripts[1][1]
	urls, ca := pgtest.OverTLS(t, 2)
	connect := func(url string) *pgtest.Database {
		db, err := store.OpenWith(store.Options{URL: url, CA: ca})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(db.Close)
		return &pgtest.Database{DB: db, URL: url + "?sslmode=require&pool_max_conns=4"}
	}
	from, to := connect(urls[0]), connect(urls[1])

	s := zaloShop{rig.New(t, from), t}
	caFile, strangerFile := filepath.Join(s.Dir, "ca.crt"), filepath.Join(s.Dir, "stranger.crt")
	stranger, _ := pgtest.NewCertificate(t)
	if err := errors.Join(os.WriteFile(caFile, []byte(ca), 0o600), os.WriteFile(strangerFile, []byte(stranger), 0o600)); err != nil {
		t.Fatal(err)
	}
	s.Settings["TINGTING_DATABASE_CA_FILE"] = caFile
	shell := func(script string, works bool, env ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		cmd.Dir = s.Dir
		cmd.Env = append(slices.Clone(env), "FROM_URL="+from.URL, "TO_URL="+to.URL, "PATH="+filepath.Dir(pgtest.Program(t, "pg_dump"))+":"+os.Getenv("PATH"))
		if out, err := cmd.CombinedOutput(); (err == nil) != works {
			t.Fatalf("%s with %v: %v: %s", script, env, err, out)
		}
	}

	server := s.Serve(t)
	s.say(0, s.Zalo.Mint(zaloOA).Refresh, "zalo import "+zaloOA)
	code := s.NewOrder(t, `{"reference":"kept","amount":300000}`).Code
	pay := func(id int64) {
		s.Pay(t, standin.Payment{ID: id, Amount: 100_000, Memo: code})
		pgtest.Eventually(t, "the payment is matched", func() bool {
			return s.PG.Int(t, `SELECT count(*) FROM tingting.transactions WHERE status = 'pending'`) == 0
		})
		s.Settle(t)
	}
	pay(1)

	// The system's authorities, as for Neon, need a client of version 16.
	if from.Int(t, `SELECT current_setting('server_version_num')::int`) >= 160000 {
		shell(backUp, true, "SSL_CERT_FILE="+caFile)
	}
	shell(backUp, true, "CA_FILE="+caFile)
	good, _ := os.ReadFile(filepath.Join(s.Dir, "tingting.dump"))
	shell(backUp, false, "CA_FILE="+strangerFile)
	if kept, _ := os.ReadFile(filepath.Join(s.Dir, "tingting.dump")); len(good) == 0 || !bytes.Equal(kept, good) {
		t.Fatal("a failed backup replaced the good one")
	}
	pay(2) // lost with the old database
	lostVersion, lostID := s.Order(t, code).Version, from.Int(t, `SELECT max(id) FROM tingting.transactions`)
	type eventPage struct {
		Events []struct{ Type string }
		Next   string
	}
	cursor := rig.Decode[eventPage](t, s.Call(t, http.MethodGet, "/v1/events", ""), http.StatusOK).Next
	server.Signal(syscall.SIGTERM)

	shell(restore, true, "CA_FILE="+caFile)
	shell(restore, false, "CA_FILE="+caFile)
	const rights = `SELECT proname || coalesce(proacl::text, '') FROM pg_proc WHERE pronamespace = 'tingting'::regnamespace ORDER BY 1`
	if !slices.Equal(from.Strings(t, rights), to.Strings(t, rights)) {
		t.Error("the functions' rights changed")
	}

	s.PG, s.Settings["TINGTING_DATABASE_URL"] = to, to.URL
	s.Serve(t)
	s.wantLiveTokenStored()
	if order := s.Order(t, code); order.Paid != 100_000 {
		t.Errorf("restored: %+v", order)
	}
	pay(1) // still a repeat
	pay(3)
	if order := s.Order(t, code); order.Paid != 200_000 || order.Version <= lostVersion {
		t.Errorf("after one more payment: %+v; the shop has seen version %d", order, lostVersion)
	}
	if id := to.Int(t, `SELECT max(id) FROM tingting.transactions`); id <= lostID {
		t.Errorf("the transaction id %d is used again", id)
	}
	pgtest.Eventually(t, "a reader with a cursor from the old database sees the new payment", func() bool {
		page := rig.Decode[eventPage](t, s.Call(t, http.MethodGet, "/v1/events?type=transaction.received&after="+cursor, ""), http.StatusOK)
		return len(page.Events) == 1
	})
}
