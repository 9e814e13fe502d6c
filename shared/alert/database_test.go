package alert_test

import (
	"testing"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/base/store"
)

func TestADatabaseThatCannotGrowIsReportedUntilItCan(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.opts.Checks = []alert.Check{alert.DatabaseRoom(store.Plan{})}
	s.expect()
	s.Exec(t, `
		CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
		AS $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file'; END $$;
		CREATE TRIGGER no_room BEFORE INSERT ON tingting.write_probe EXECUTE FUNCTION no_room()`)
	s.expect("full or read-only", "could not extend file")
	s.expect()
	s.Exec(t, `DROP FUNCTION no_room CASCADE`)
	if open, err := s.watcher().List(t.Context()); err != nil || len(open) != 0 {
		t.Errorf("still open: %v, %v", open, err)
	}
}

func TestAPlansSizeIsWarnedOfEarlyAndAgainAsItFills(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	size := s.Int(t, `SELECT pg_database_size(current_database())`)
	fillTo := func(percent int64) {
		s.opts.Checks = []alert.Check{alert.DatabaseRoom(store.Plan{Name: "Tiny", Bytes: size * 100 / percent})}
	}
	fillTo(62)
	s.expect()
	fillTo(72)
	s.expect("% full", "Tiny", "TINGTING_DATABASE_PLAN")
	fillTo(74)
	s.expect()
	fillTo(82)
	s.expect("% full")
}

func TestAPlansHoursAreWarnedOfBeforeTheyEnd(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.opts.Checks = []alert.Check{alert.DatabaseRoom(store.PlanNamed("neon-free"))}
	s.expect()
	s.Exec(t, `UPDATE tingting.awake_time SET minutes = 365 * 60`)
	s.expect("may run out of free hours", "of the 400 hours")
}
