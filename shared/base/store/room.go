package store

import (
	"time"

	"github.com/jackc/pgx/v5"
)

// Plan is what a provider allows. A zero limit is none.
type Plan struct {
	Name  string
	Bytes int64
	Awake time.Duration // in a month
}

// Free reports whether the plan has limits, among them one on traffic.
func (p Plan) Free() bool { return p != Plan{} }

// PlanNamed returns the limits of a TINGTING_DATABASE_PLAN.
func PlanNamed(name string) Plan {
	switch name {
	case "neon-free":
		return Plan{Name: "Neon Free", Bytes: 1 << 30, Awake: 400 * time.Hour} // 100 CU-hours at 0.25 CU
	case "supabase-free":
		return Plan{Name: "Supabase Free", Bytes: 500 << 20}
	}
	return Plan{}
}

// Room says whether a database takes writes, and how much of its plan is used.
type Room struct {
	Plan
	Refusal   string        // the server's words, if it is full or read-only
	UsedBytes int64         // only measured if the plan limits it
	UsedAwake time.Duration // this month: an estimate, and only if the plan limits it
	At        time.Time     // on the database's clock
}

// MeasureRoom needs a migrated database.
func MeasureRoom(plan Plan) Reading[Room] {
	scan := func(row pgx.CollectableRow) (Room, error) {
		room := Room{Plan: plan}
		err := row.Scan(&room.Refusal, &room.UsedBytes, &room.UsedAwake, &room.At)
		return room, err
	}
	return Row(scan, `
		SELECT coalesce(tingting.write_refusal(), ''),
		       CASE WHEN $1 THEN pg_database_size(current_database()) ELSE 0 END,
		       CASE WHEN $2 THEN tingting.count_awake_time() ELSE 0 END * interval '1 minute', now()`,
		plan.Bytes > 0, plan.Awake > 0)
}

// PercentFull is zero if the plan does not limit the size.
func (r Room) PercentFull() int64 {
	if r.Bytes == 0 {
		return 0
	}
	return 100 * r.UsedBytes / r.Bytes
}

// NearlyFull leaves a shop weeks to act.
func (r Room) NearlyFull() bool { return r.PercentFull() >= 70 }

// HoursRunningOut reports whether the month, going on as it began, would use nine
// tenths of the plan's hours. It waits until a quarter is used, so that one busy day raises nothing.
func (r Room) HoursRunningOut() bool {
	at := r.At.UTC()
	start := time.Date(at.Year(), at.Month(), 1, 0, 0, 0, 0, time.UTC)
	partGone := at.Sub(start).Hours() / start.AddDate(0, 1, 0).Sub(start).Hours()
	return r.Awake > 0 && r.UsedAwake >= r.Awake/4 && r.UsedAwake.Hours() >= 0.9*r.Awake.Hours()*partGone
}
