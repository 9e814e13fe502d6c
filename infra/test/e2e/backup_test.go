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
	"strings"
	"syscall"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/base/store"
)

func TestPgDumpAndPgRestoreWorkAsTheManualGivesThem(t *testing.T) {
	t.Parallel()
	script := regexp.MustCompile("```sh\n(.*\n)(.*\n)(.*\n)```").FindStringSubmatch(readDoc(t, "docs/integrator/backup.md"))
	backUp, restore := script[1]+script[2], script[1]+script[3]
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

func TestAServerBacksItselfUpAndIsRestoredFromItsFolder(t *testing.T) {
	t.Parallel()
	s := zaloShop{rig.New(t, pgtest.Empty(t)), t}
	delete(s.Settings, "TINGTING_DATABASE_URL")
	delete(s.Settings, "TINGTING_SEPAY_API_TOKEN")
	delete(s.Settings, "TINGTING_CASSO_SECURE_TOKEN")
	delete(s.Settings, "TINGTING_CASSO_HMAC_SECRET")
	delete(s.Settings, "TINGTING_CASSO_API_KEY")
	s.say(0, "", "backup list", "no backup yet")
	server := s.Serve(t)
	s.say(0, "", "settings set CASSO_SECURE_TOKEN a-key-that-only-the-backup-has")
	s.say(0, "", "settings set SHOP_NAME Mai")
	code := s.NewOrder(t, `{"reference":"kept","amount":300000}`).Code
	s.say(0, "", "settings set SHOP_NAME Lan") // a save runs the hourly jobs again
	server.Await(t, `"backed up"`)
	s.say(1, "", "restore latest", "chưa khôi phục gì", "already holds shop data")
	server.Signal(syscall.SIGTERM)

	must(t, errors.Join(os.RemoveAll(filepath.Join(s.Dir, "postgres")), os.RemoveAll(filepath.Join(s.Dir, "settings"))))
	// A shop that has run on its empty database has neither shop data nor a later backup.
	server = s.Serve(t)
	s.say(0, "", "run drain-queue")
	s.say(1, "", "backup", "no shop data")
	s.say(1, "", "restore yesterday", "no such backup")
	s.say(0, "", "restore latest", "Số đơn: 1.", "TINGTING_SHOP_NAME", "Thêm › Sao lưu",
		"Tiền qua SePay sau bản sao lưu CHƯA có trong sổ", "Tiền qua Casso sau bản sao lưu CHƯA")
	if order := s.Order(t, code); order.Amount != 300_000 {
		t.Errorf("restored: %+v", order)
	}
	pgtest.Eventually(t, "the team is told", func() bool { return strings.Contains(s.Telegram.Transcript(), "vừa được khôi phục") })
	s.say(0, "", "rules resume", "go on")

	server.Signal(syscall.SIGTERM)
	s.say(0, "", "rules resume", "Nothing is held") // a restart is no restore
	s.say(0, "", "restore --already-done")
	s.say(0, "", "rules resume", "go on")
}

func TestBackupAndRestoreWorkBehindPgBouncerWhilePaymentsGoOn(t *testing.T) {
	t.Parallel()
	s := zaloShop{rig.New(t, pgtest.New(t)), t}
	behindPgBouncer(t, s.Rig)
	s.Start(t)
	code := s.NewOrder(t, `{"reference":"pooled","amount":9000000}`).Code
	backingUp := s.Spawn(t, s.Command(t, "backup", "-o", "shop.backup"))
	for id := int64(1); !backingUp.Ended(); id++ {
		s.Pay(t, standin.Payment{ID: id, Amount: 1000 + id, Memo: code})
	}
	backingUp.Await(t, "Backed up")
	s.say(0, "", "backup")

	s.PG = pgtest.Empty(t)
	behindPgBouncer(t, s.Rig)
	whole, err := os.ReadFile(filepath.Join(s.Dir, "shop.backup"))
	must(t, errors.Join(err, os.WriteFile(filepath.Join(s.Dir, "cut.backup"), whole[:len(whole)-1], 0o600)))
	s.say(1, "", "restore cut.backup", "chưa khôi phục gì", "cut short")
	s.say(0, "", "restore shop.backup", "Số đơn: 1.", "bản sao lưu MỚI HƠN: tingting-")
	if gap := s.PG.Int(t, `SELECT (SELECT paid FROM tingting.orders) - (SELECT coalesce(sum(amount), 0) FROM tingting.allocations)::bigint`); gap != 0 {
		t.Errorf("the order and its allocations are from different moments, %d apart", gap)
	}
}
