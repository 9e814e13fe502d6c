package backup_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func (s *shop) pass(d time.Duration) {
	s.pg.Exec(s.t, `
		UPDATE tingting.backups SET made_at = made_at - $1::interval, safe_at = safe_at - $1::interval, spent_until = spent_until - $1::interval,
		    tried_at = tried_at - $1::interval, failing_since = failing_since - $1::interval`, d)
}

// hourly looks as the drainer does, and checks whether that makes a backup.
func (s *shop) hourly(makes bool, when string) {
	s.t.Helper()
	made, err := s.Daily(s.t.Context())
	if err != nil || (made.Name != "") != makes {
		s.t.Fatalf("%s: made %q, %v", when, made.Name, err)
	}
}

func (s *shop) state() backup.State {
	s.t.Helper()
	state, err := s.ReadState().From(s.t.Context(), s.DB)
	must(s.t, err)
	return state
}

func TestOneIsMadeOnEachDayWithAChange(t *testing.T) {
	s := newShop(t)
	s.hourly(false, "with no shop data")
	s.sell(1)
	s.hourly(true, "after the first order")
	s.sell(1)
	s.hourly(false, "on the same day")
	s.pass(bank.Day)
	s.hourly(true, "on the next day")

	s.pass(3 * bank.Day)
	s.pg.Exec(t, `INSERT INTO tingting.sweeps (last_at) VALUES (now())`)
	if s.hourly(false, "after idle days"); s.state().Overdue() {
		t.Error("an idle shop lacks nothing")
	}
	s.pg.Exec(t, `UPDATE tingting.orders SET title = 'Áo' WHERE reference = 'r0'`)
	s.hourly(true, "after an edit")

	s.pass(bank.Day)
	_, _, err := saved.File{Store: s.Store, Key: s.Key}.Update(t.Context(), saved.ByCommand,
		func(config.Values) (config.Values, error) {
			return config.Values{"TINGTING_SHOP_NAME": "Tiệm may"}, nil
		})
	must(t, err)
	s.hourly(true, "after a setting was saved")

	s.pass(bank.Day)
	s.Store = blob.Folder{Dir: t.TempDir()}
	s.hourly(true, "in a store that lacks the last one")
}

func TestOfManyAtOnceOneMakesIt(t *testing.T) {
	s := newShop(t)
	s.sell(1)
	var made atomic.Int64
	var drainers sync.WaitGroup
	for range 5 {
		drainers.Go(func() {
			if kept, err := s.Daily(t.Context()); err != nil {
				t.Error(err)
			} else if kept.Name != "" {
				made.Add(1)
			}
		})
	}
	if drainers.Wait(); made.Load() != 1 {
		t.Errorf("%d were made", made.Load())
	}
}

func TestANewKeyGetsABackupThatNeedsNoOther(t *testing.T) {
	s := newShop(t)
	sealToken := func() {
		s.pg.Exec(t, `
			INSERT INTO tingting.zalo_oa_token (oa_id, access_token, refresh_token, access_expires_at, connected_at, updated_at) VALUES ('1', $1, $1, now(), now(), now())
			ON CONFLICT (oa_id) DO UPDATE SET refresh_token = $1`, s.Key.Seal("token"))
	}
	sealToken()
	s.hourly(true, "at first")
	s.Key = seal.NewKey().Replacing(s.Key)
	s.hourly(true, "with a new key")
	s.hourly(false, "an hour later")
	sealToken()
	s.hourly(true, "when the Zalo token has the new key too")
	if all, err := s.List(t.Context()); err != nil || !slices.ContainsFunc(all, func(k backup.Kept) bool { return k.OtherKey && k.SealedWith(s.Key.Old()) }) || s.state().KeyChanged() {
		t.Errorf("%+v, %v", all, err)
	}
}

func TestTheNewestIsTheLatestEvenWithinASecond(t *testing.T) {
	s := newShop(t)
	for range 6 {
		s.sell(1)
		s.Key = seal.NewKey()
		made, err := s.Now(t.Context())
		must(t, err)
		if latest, err := s.Find(t.Context(), backup.Latest); err != nil || latest.Name != made.Name {
			t.Fatalf("made %s, and the latest is %s, %v", made.Name, latest.Name, err)
		}
	}
}

func TestAnEmptyDatabaseDoesNotBecomeTheLatestBackup(t *testing.T) {
	s := newShop(t)
	s.sell(1)
	s.hourly(true, "at first")
	s.pg = pgtest.New(t)
	s.DB = s.pg.DB
	s.hourly(false, "on an empty database")
	if _, err := s.Now(t.Context()); fault.Code(err) != "nothing_to_back_up" {
		t.Error(err)
	}
}

func TestANewDatabaseIsBackedUpOnlyIfRestoredOrMeant(t *testing.T) {
	s := newShop(t)
	s.sell(1)
	s.hourly(true, "at first")
	file := s.file()
	replace := func() {
		s.pg = pgtest.New(t)
		s.DB = s.pg.DB
		s.pg.Exec(t, `UPDATE tingting.migrations SET tstamp = now()`) // a test's database is a copy of an older one
	}
	replace()
	s.restore(file)
	s.hourly(true, "after a restore")

	replace()
	for _, when := range []string{"empty", "with an order"} {
		if _, err := s.Daily(t.Context()); !errors.Is(err, backup.ErrFailed) || !s.state().Failed() || !s.state().Replaced() {
			t.Fatalf("%s: %v, %+v", when, err, s.state())
		}
		s.sell(1)
		s.pass(time.Hour)
	}
	if _, err := s.Now(t.Context()); !errors.Is(err, backup.ErrReplaced) {
		t.Fatal(err)
	}
	_, err := s.Afresh(t.Context())
	must(t, err)
	s.sell(1)
	s.pass(bank.Day)
	s.hourly(true, "once the shop has started afresh")
}

func TestSevenDaysAndTwelveMonthsAreKept(t *testing.T) {
	s := newShop(t)
	name := func(day time.Time) string { return day.Format("tingting-2006-01-02-150405.000") + "-0a0b0c0d.backup" }
	last := time.Date(2021, 3, 20, 0, 7, 0, 0, time.UTC)
	stored := []string{"the-owners-own.txt", name(last.Add(9 * time.Hour))}
	for ago := range 400 {
		if ago < 30 || ago%10 == 0 || last.AddDate(0, 0, -ago).Day() == 1 {
			stored = append(stored, name(last.AddDate(0, 0, -ago)))
		}
	}
	for _, name := range stored {
		must(t, s.Store.Put(t.Context(), "backup/"+name, nil))
	}
	s.pg.Exec(t, `UPDATE tingting.migrations SET tstamp = '2019-01-01'`) // so that they are this database's
	s.sell(1)
	today, err := s.Daily(t.Context())
	must(t, err)

	want := []string{stored[0], stored[1], today.Name} // which is one of the days, and one of the months
	for ago := range 6 {
		want = append(want, name(last.AddDate(0, 0, -ago)))
	}
	for ago := range 11 {
		want = append(want, name(last.AddDate(0, -ago, -19)))
	}
	kept, err := s.Store.List(t.Context(), "backup/")
	for i := range kept {
		kept[i] = strings.TrimPrefix(kept[i], "backup/")
	}
	if slices.Sort(want); err != nil || !slices.Equal(kept, want) {
		t.Errorf("kept %v, %v\nwant %v", kept, err, want)
	}
}

// failing is a store that takes a whole backup, and then fails or panics.
type failing struct {
	blob.Store
	end func() error
}

func (f *failing) Upload(ctx context.Context, name string, write func(io.Writer) error) (int64, error) {
	return f.Store.Upload(ctx, name, func(w io.Writer) error { return errors.Join(write(w), f.end()) })
}

func TestAFailureAndALongSilenceAreAlerts(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"] = "en"
	bucket := &failing{blob.Folder{Dir: r.Dir}, func() error { return errors.New("no room for " + r.Settings["TINGTING_API_KEY"]) }}
	a := r.App(t, app.Host{Store: bucket})
	s := &shop{a.Backups(), t, r.PG}
	alerted := func(want string) {
		t.Helper()
		status, err := a.Alerts.Status(t.Context())
		must(t, err)
		var said string
		for _, p := range status.Problems {
			said += p.Subject + " " + p.Text
		}
		if !strings.Contains(said, want) || want == "" && said != "" {
			t.Fatalf("the alerts say %q, want %q", said, want)
		}
	}
	s.sell(1)
	must(t, a.BackUpIfDue(t.Context()))
	alerted("The backup has failed")
	if problem := s.state().Problem; !strings.Contains(problem, "no room") || strings.Contains(problem, r.Settings["TINGTING_API_KEY"]) {
		t.Errorf("the stored cause is %q", problem)
	}
	bucket.end = func() error { return nil }
	s.hourly(false, "at once, as when Lambda repeats an event")
	s.pass(time.Hour)
	s.hourly(true, "an hour later")
	alerted("")

	s.sell(1)
	s.pass(bank.Day)
	bucket.end = func() error { panic("killed") }
	func() {
		defer func() { _ = recover() }()
		_, _ = s.Daily(t.Context())
	}()
	alerted("")
	s.pass(time.Hour)
	alerted("stopped half way")

	bucket.end = func() error { return nil }
	s.hourly(true, "after that")
	s.pass(49 * time.Hour)
	alerted("not been backed up for over two days")

	r.Settings["TINGTING_DATABASE_PLAN"] = "neon-free"
	a = r.App(t, app.Host{})
	s.pg.Exec(t, `UPDATE tingting.backups SET traffic = 200e6, spent_until = now() + interval '1 day'`)
	if alerted("only every 4 days"); (&shop{a.Backups(), t, r.PG}).state().Overdue() {
		t.Error("a backup that waits for the allowance is not overdue")
	}
	s.pg.Exec(t, `UPDATE tingting.backups SET problem = $1`, backup.ErrReplaced.Error())
	alerted("runs on a new database")
}

func TestAFreePlanWaitsForTheTrafficThatItHasSpent(t *testing.T) {
	s := newShop(t)
	s.Plan = store.PlanNamed("supabase-free")
	s.sell(50)
	s.hourly(true, "at first")
	state := s.state()
	if stored := s.pg.Int(t, `SELECT sum(length(data::text)) FROM tingting.snapshots`); state.Traffic < stored {
		t.Errorf("it counts %d bytes of traffic, and the events alone have %d", state.Traffic, stored)
	}
	if waits := state.SpentUntil.Sub(state.MadeAt); waits != backup.Rest(s.Plan, state.Traffic).Truncate(time.Microsecond) || state.EveryDays() != 1 {
		t.Errorf("after %d bytes it waits %s", state.Traffic, waits)
	}
	s.sell(1)
	s.pass(bank.Day)
	s.pg.Exec(t, `UPDATE tingting.backups SET spent_until = now() + interval '2 days'`)
	s.hourly(false, "before the allowance has room")
	s.Plan = store.PlanNamed("paid")
	s.hourly(true, "once the shop pays")

	for traffic := int64(1e6); traffic <= 1e9; traffic += 7e6 {
		if inAMonth := 1 + int64(31*bank.Day/backup.Rest(store.PlanNamed("neon-free"), traffic)); inAMonth*traffic > 2e9 {
			t.Errorf("%d backups of %d bytes fit into a month", inAMonth, traffic)
		}
	}
}
