// Package restored says whether the database has been put back to an earlier
// state. The database notices that itself, however it was done, before it gives
// out a number or lets anybody in: see start_after_restore in the migrations.
package restored

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// Notice goes first in a pipeline that must not run on a restore that is still unnoticed.
const Notice = `SELECT tingting.notice_restore()`

// KindRecover is the task that follows each restore. It has no payload.
const KindRecover = "restore.recover"

// Last is the last restore. Its times are zero if there was none.
type Last struct {
	// The books may lack what happened between these.
	WholeUntil, NoticedAt time.Time
	// Held is true until the owner resumes messages to customers and cancellations, at ResumedAt.
	Held      bool
	ResumedAt time.Time
	// LeastID is below every id that was given since, and above every earlier one.
	LeastID int64
}

// Read notices a restore, and reads the last.
func Read() store.Reading[Last] {
	return store.Row(pgx.RowToStructByPos[Last], `
		SELECT coalesce(whole_until, noticed_at, '0001-01-01Z'), coalesce(noticed_at, '0001-01-01Z'),
		       held, coalesce(resumed_at, noticed_at, '0001-01-01Z'), least_id FROM tingting.last_restore()`)
}

// lateNews is how long another system's order may take to reach us: a lost webhook waits for the hourly poll.
const lateNews = 2 * time.Hour

// MayHaveLost reports whether only the database that was lost can have known of what happened at a moment.
func (l Last) MayHaveLost(moment time.Time) bool {
	return moment.After(l.WholeUntil.Add(-lateNews)) && moment.Before(l.NoticedAt)
}

// WhileHeld reports whether a moment lies between the restore and the owner's resuming: the time in which people redo what was lost.
func (l Last) WhileHeld(moment time.Time) bool {
	return !moment.Before(l.NoticedAt) && (l.Held || moment.Before(l.ResumedAt))
}

// stragglers is how long after resuming people still come upon things that were lost.
const stragglers = 7 * 24 * time.Hour

// MayBeRedone reports whether what was done at a moment may be something that the lost database had too.
func (l Last) MayBeRedone(moment time.Time) bool {
	return !moment.Before(l.NoticedAt) && (l.Held || moment.Before(l.ResumedAt.Add(stragglers)))
}
