package queue

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// OverdueAfter is longer than the gap between sweeps, for which a retry may rightly wait.
const OverdueAfter = 90 * time.Minute

// LaneHealth is the state of the unfinished and failed tasks of one lane.
type LaneHealth struct {
	Lane      string
	Waiting   int64 // not finished, whether due or not
	Scheduled int64 // part of Waiting: its chosen time is still to come
	// Overdue tasks have been due for OverdueAfter, or have been failing for
	// about that long and are still being retried.
	Overdue int64
	Failed  int64 // not cancelled
	// LastFailedAt moves whenever another task fails. It is nil if none has.
	LastFailedAt *time.Time
	LastError    string
	// Blocked is why the destination takes nothing until a person acts, or "".
	Blocked string
	// Paused is why else nothing is sent for now, such as a 429, or "".
	Paused string
	// Code is that of the cause for which it is blocked or paused, or else of LastError.
	Code string
	// Until is when a paused or blocked lane is tried again, or nil if it is open.
	Until *time.Time
}

// holds are the lanes that are closed because of their destination. A problem
// stays on show between the tries that find it still there.
const holds = `
	SELECT kind AS name, problem, code, CASE WHEN shut THEN cause ELSE '' END AS cause, CASE WHEN shut THEN closed_until END AS until
	FROM tingting.task_lanes, LATERAL (SELECT owner IS NULL AND closed_until > now()) AS l (shut)`

// Health reports on each lane that has an unfinished or failed task.
func Health() store.Reading[[]LaneHealth] {
	return store.Rows[LaneHealth](`
		WITH tasks AS (
			SELECT id, lane, run_at, finished_at, retry_count, errors FROM tingting.task_queue WHERE finished_at IS NULL
			UNION ALL
			SELECT id, lane, run_at, finished_at, retry_count, errors FROM tingting.task_queue
			WHERE `+needsAPerson+`)
		SELECT lane,
		       count(*) FILTER (WHERE finished_at IS NULL),
		       count(*) FILTER (WHERE finished_at IS NULL AND run_at > now() AND retry_count = 0),
		       count(*) FILTER (WHERE finished_at IS NULL AND (run_at < now() - $1::interval
		                        OR retry_count >= 10 AND (errors -> 0 ->> 'at')::timestamptz < now() - $1::interval)),
		       count(finished_at), max(finished_at),
		       coalesce((array_agg(errors -> -1 ->> 'message' ORDER BY finished_at DESC NULLS LAST, id DESC)
		                 FILTER (WHERE errors IS NOT NULL))[1], min(h.cause), ''),
		       coalesce(min(h.problem), ''), coalesce(min(h.cause) FILTER (WHERE h.problem = ''), ''),
		       coalesce(nullif(min(h.code) FILTER (WHERE h.problem || h.cause <> ''), ''),
		                (array_agg(errors -> -1 ->> 'code' ORDER BY finished_at DESC NULLS LAST, id DESC) FILTER (WHERE errors IS NOT NULL))[1], ''),
		       min(h.until)
		FROM tasks LEFT JOIN (`+holds+`) h ON h.name = lane AND finished_at IS NULL
		GROUP BY lane ORDER BY lane`, OverdueAfter)
}

// LastFailure reads when the newest of all failed tasks failed, in microseconds. It is zero if none has.
func LastFailure() store.Reading[int64] {
	return store.Row(pgx.RowTo[int64], `
		SELECT coalesce(extract(epoch FROM max(finished_at)) * 1e6, 0)::bigint FROM tingting.task_queue WHERE `+needsAPerson)
}
