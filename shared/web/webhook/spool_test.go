package webhook_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/config"
)

func openShopOnLine(t *testing.T) (*shop, *line.Line) {
	db := pgtest.New(t)
	wire := line.Start(t, db.URL, time.Now)
	return openShop(t, db, func(values config.Values, _ *app.Host) { values["TINGTING_DATABASE_URL"] = wire.URL }), wire
}

func (s *shop) replay(wantStored int) intake.Backlog {
	s.t.Helper()
	replayed, err := s.app.ReplaySpool(s.t.Context())
	if err != nil || replayed.Stored != wantStored {
		s.t.Fatalf("the replay stored %d, want %d: %v", replayed.Stored, wantStored, err)
	}
	return replayed.Left
}

// refuseTransfers makes the database raise an error for each new transaction that meets a condition.
func (s *shop) refuseTransfers(condition, code string) (mend func()) {
	s.Exec(s.t, `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'not this one' USING ERRCODE = '`+code+`'; END $$`)
	s.Exec(s.t, `CREATE TRIGGER refuse BEFORE INSERT ON tingting.transactions FOR EACH ROW WHEN (`+condition+`) EXECUTE FUNCTION refuse()`)
	return func() { s.Exec(s.t, `DROP FUNCTION refuse CASCADE`) }
}

func TestHoweverTheDatabaseFailsEveryRoadIsAcknowledgedAndLaterBookedOnce(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*shop, *line.Line) (mend func()){
		"down":   func(_ *shop, wire *line.Line) func() { wire.Cut(math.MaxInt); return wire.Admit },
		"silent": func(_ *shop, wire *line.Line) func() { wire.Silence(); return func() { wire.Cut(0) } },
		"full":   func(s *shop, _ *line.Line) func() { return s.refuseTransfers("true", "disk_full") },
		"out of connections": func(s *shop, _ *line.Line) func() {
			return s.refuseTransfers("true", "too_many_connections")
		},
		"read-only": func(s *shop, wire *line.Line) func() {
			database := s.Strings(s.t, `SELECT current_database()::text`)[0]
			session, err := s.DB.Acquire(s.t.Context()) // the one that stays writable
			must(s.t, err)
			s.Exec(s.t, `ALTER DATABASE `+database+` SET default_transaction_read_only = on`)
			wire.Cut(0)
			return func() {
				defer session.Release()
				_, err := session.Exec(s.t.Context(), `ALTER DATABASE `+database+` RESET default_transaction_read_only`)
				must(s.t, err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, wire := openShopOnLine(t)
			code := s.order("order", 1000*int64(len(roads)*(len(roads)+1)/2)) // leaves a connection open
			mend := fail(s, wire)
			for i, road := range roads {
				call := road.report(standin.Payment{ID: int64(i + 1), Amount: 1000 * int64(i+1), Memo: "tiền áo\r\n--x " + code})
				s.accept(road.gateway, call)
				s.accept(road.gateway, call)
			}
			if waiting, err := s.app.Spooled(t.Context()); !waiting || err != nil || s.spoolWakes.Load() == 0 {
				t.Fatalf("spooled: %v, %v, with %d wakes", waiting, err, s.spoolWakes.Load())
			}

			mend()
			s.app.DB.Reset()
			s.replay(len(roads))
			s.drain()
			s.has(1, `orders WHERE status = 'paid'`)
			s.has(0, `unreadable_bodies`)
			s.announced(len(roads), code)
			if left := s.spooled(); len(left) > 0 {
				t.Errorf("left in the spool: %v", left)
			}
			s.accept("sepay", bySePay.Webhook(standin.Payment{ID: 99, Amount: 99_000}))
			s.has(int64(len(roads)+1), `transactions`)
		})
	}
}

func TestAnEntryHoldsTheBodyAndNoKeyAndKeepsItsTimeOfArrival(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	mend := s.refuseTransfers("true", "disk_full")
	call := bySePay.MultipartWebhook(standin.Payment{ID: 1, Amount: 1000})
	s.accept("sepay", call)
	s.expect("sepay", (&standin.SePay{APIKey: "wrong"}).Webhook(standin.Payment{ID: 2, Amount: 1000}), 401, "not_authentic")
	names := s.spooled()
	if entry, err := s.spool.Get(t.Context(), names[0]); len(names) != 1 || err != nil || !bytes.Equal(entry, call.Body) {
		t.Errorf("the spool holds %v, and the first is %q, %v", names, entry, err)
	}
	mended := time.Now()
	mend()
	s.replay(1)
	if arrived := s.Int(t, `SELECT count(*) FROM tingting.sightings WHERE received_at < $1`, mended); arrived != 1 {
		t.Error("the report has the time of its replay")
	}
}

func TestItIs503OnlyWhileBothTheDatabaseAndTheSpoolFail(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "a file where the folder should be")
	must(t, os.WriteFile(file, nil, 0o600))
	s := openShop(t, pgtest.New(t), func(_ config.Values, host *app.Host) { host.Store = blob.Folder{Dir: file} })
	call := bySePay.Webhook(standin.Payment{ID: 1, Amount: 1000})
	mend := s.refuseTransfers("true", "disk_full")
	s.expect("sepay", call, 503, "database_unavailable")
	mend()
	s.accept("sepay", call)
	s.has(1, `transactions`)
}

func TestTheTeamIsToldOnceForEachOutageAndHowManyWait(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	var id int64
	for outage, payments := range []int{3, 2} {
		mend := s.refuseTransfers("true", "disk_full")
		for range payments {
			id++
			call := bySePay.Webhook(standin.Payment{ID: id, Amount: id * 1000})
			s.accept("sepay", call)
			s.accept("sepay", call)
		}
		failingReplay := func() {
			if replayed, err := s.app.ReplaySpool(t.Context()); err == nil || !replayed.Away || replayed.Left.Payments != payments {
				t.Errorf("the replay gave %+v, %v", replayed, err)
			}
		}
		s.telegram.FailAlways(standin.Mishap{Status: 502})
		failingReplay()
		s.telegram.Recover()
		var together sync.WaitGroup
		for range 6 {
			together.Go(failingReplay)
		}
		together.Wait()
		failingReplay()
		told := s.telegram.Transcript()
		if strings.Count(told, "Payments waiting") != outage+1 || !strings.Contains(told, fmt.Sprint("to be booked: ", payments)) {
			t.Errorf("the team was told:\n%s", told)
		}
		mend()
		s.replay(payments)
	}
}

func TestABadEntryBlocksNoOtherIsReportedAndIsBookedOnceItCanBe(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	mend := s.refuseTransfers("true", "disk_full")
	for id := range int64(20) {
		s.accept("sepay", bySePay.Webhook(standin.Payment{ID: id + 1, Amount: (id + 1) * 1000}))
	}
	unreadable := bySePay.Ping()
	unreadable.Body = []byte(`{"id":`)
	s.expect("sepay", unreadable, 400, "not valid JSON")
	must(t, s.spool.Put(t.Context(), "spool/20260101T000000.000Z-momo-"+strings.Repeat("0", 32), []byte("of a later version")))
	must(t, s.spool.Put(t.Context(), "spool/Thumbs.db", nil))
	mend()

	mend = s.refuseTransfers("NEW.amount IN (1000, 7000)", "check_violation")
	if left := s.replay(19); left.Waiting != 0 || left.Refused != 3 {
		t.Errorf("left: %+v", left)
	}
	s.replay(0)
	s.has(18, `transactions`)
	s.has(2, `unreadable_bodies WHERE reason LIKE '%not this one%'`)
	s.has(4, `unreadable_bodies`)
	if waiting, err := s.app.Spooled(t.Context()); waiting || err != nil {
		t.Errorf("refused entries hold up the rules: %v, %v", waiting, err)
	}

	mend()
	if left := s.replay(2); left.Refused != 1 {
		t.Errorf("left: %+v", left)
	}
	s.has(20, `transactions`)
}

func TestReplaysAtOnceBookEachEntryOnceInAFewRoundTrips(t *testing.T) {
	t.Parallel()
	s, wire := openShopOnLine(t)
	mend := s.refuseTransfers("true", "disk_full")
	for id := range int64(250) {
		s.accept("sepay", bySePay.Webhook(standin.Payment{ID: id + 1, Amount: (id + 1) * 1000}))
	}
	mend()
	wire.Trips()
	var together sync.WaitGroup
	for range 2 {
		together.Go(func() {
			if _, err := s.app.ReplaySpool(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	together.Wait()
	s.has(250, `transactions`)
	if trips := len(wire.Trips()); trips > 20 || len(s.spooled()) > 0 {
		t.Errorf("%d round trips, and %d entries left", trips, len(s.spooled()))
	}
}

func TestAnEmptySpoolWakesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, pgtest.New(t))
	if next := s.replay(0).NextTry(time.Now()); !next.IsZero() || s.app.DB.Stat().NewConnsCount() > 0 {
		t.Errorf("the next try is at %v, after %d connections", next, s.app.DB.Stat().NewConnsCount())
	}
}

func TestAnEntryIsTriedWithinFiveMinutesForADayAndThenLeftToTheHourlyRun(t *testing.T) {
	t.Parallel()
	arrived := time.Date(2027, 1, 1, 9, 0, 20, 0, time.UTC)
	backlog := intake.Backlog{Waiting: 1, Oldest: arrived.AddDate(0, 0, -7), Newest: arrived}
	now := arrived
	for next := backlog.NextTry(now); !next.IsZero(); now, next = next, backlog.NextTry(next) {
		if wait := next.Sub(now); wait <= 0 || wait > 4*time.Minute {
			t.Fatalf("at %v the next try is in %v", now, wait)
		}
	}
	if tried := now.Sub(arrived); tried < 24*time.Hour || tried > 25*time.Hour {
		t.Errorf("it was tried for %v", tried)
	}
}

func TestABodyIsReadFromTheSpoolAsItIsWithItsHeader(t *testing.T) {
	t.Parallel()
	live, spooling := openShop(t, pgtest.New(t)), openShop(t, pgtest.New(t))
	mend := spooling.refuseTransfers("true", "disk_full")
	changes := []struct {
		report        func(standin.Payment) standin.Webhook
		before, after string
	}{
		{bySePay.Webhook, "\r\n  ", "\n"},
		{bySePay.Webhook, "\uFEFF\n", ""},
		{bySePay.FormWebhook, "\uFEFF", ""},
		{bySePay.MultipartWebhook, "\uFEFF", ""},
		{bySePay.MultipartWebhook, "a preamble\r\n", "\r\nan epilogue"},
	}
	for i, change := range changes {
		call := change.report(standin.Payment{ID: int64(i + 1), Amount: int64(i+1) * 1000, Memo: "áo dài & quần {50%}\n--x"})
		call.Body = []byte(change.before + string(call.Body) + change.after)
		live.accept("sepay", call)
		spooling.accept("sepay", call)
	}
	mend()
	spooling.replay(len(changes))
	const booked = `SELECT concat_ws('|', amount, memo, account, booked_at) FROM tingting.transactions ORDER BY amount`
	if got, want := spooling.Strings(t, booked), live.Strings(t, booked); !slices.Equal(got, want) || len(got) != len(changes) {
		t.Errorf("from the spool: %q\nwith the header: %q", got, want)
	}
}

func TestTheFaultOfAnotherWebhookTurnsNoGatewayAway(t *testing.T) {
	t.Parallel()
	settings, err := config.Read(nil, config.Values{
		"TINGTING_DATABASE_URL": pgtest.New(t).URL, "TINGTING_DATA_DIR": t.TempDir(),
		"TINGTING_SEPAY_API_KEY": "sepay-key", "TINGTING_TELEGRAM_BOT_TOKEN": "not a token",
	})
	must(t, err)
	a, err := app.Open(settings, slog.New(slog.DiscardHandler), app.Host{}, app.WithWebhooks)
	must(t, err)
	defer a.Close()
	s := &shop{t: t, url: serve(t, a.Webhooks()) + "/webhooks/"}
	call := bySePay.Webhook(standin.Payment{ID: 1, Amount: 1000})
	s.expect("telegram", call, 503, "settings_unusable")
	s.accept("sepay", call)
}
