package store_test

import (
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/store"
)

func TestHoursRunOutOnlyAtAPaceThatWouldUseThem(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		day, hours int
		want       bool
	}{
		{2, 24, false},  // one busy day
		{6, 120, true},  // never asleep
		{30, 60, false}, // idle
		{16, 150, false},
		{16, 200, true},
	} {
		room := store.Room{Plan: store.PlanNamed("neon-free"), UsedAwake: time.Duration(c.hours) * time.Hour, At: time.Date(2027, 4, c.day, 0, 0, 0, 0, time.UTC)}
		if room.HoursRunningOut() != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestMeasuringSamplesOnceAnHourLeavesNoRowAndDoesNotWaitForABackup(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	measure := func() time.Duration {
		t.Helper()
		room, err := store.MeasureRoom(store.PlanNamed("neon-free")).From(t.Context(), pg.DB)
		if err != nil || room.Refusal != "" || room.UsedBytes == 0 {
			t.Fatalf("%+v, %v", room, err)
		}
		return room.UsedAwake
	}
	first := measure()
	pg.Exec(t, `UPDATE tingting.awake_time SET last_hour = now() + interval '1 hour'`) // in case the hour turns now
	if again := measure(); first == 0 || again != first || pg.Int(t, `SELECT count(*) FROM tingting.write_probe`) != 0 {
		t.Errorf("%s, then %s", first, again)
	}

	backup, err := pg.DB.Begin(t.Context())
	must(t, err)
	defer backup.Rollback(t.Context()) //nolint:errcheck // it only holds a lock
	_, err = backup.Exec(t.Context(), `LOCK TABLE tingting.write_probe IN ACCESS SHARE MODE`)
	must(t, err)
	pg.Exec(t, `UPDATE tingting.awake_time SET last_hour = now() - interval '2 hours'`)
	if later := measure(); later <= first {
		t.Errorf("%s an hour after %s", later, first)
	}
}
