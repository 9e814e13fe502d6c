package backup

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	// stopped is the problem of a try that has not ended.
	stopped = "it was stopped half way, for want of time or memory"
	// longestTry is more than a drainer lives.
	longestTry = 10 * time.Minute
	// retryAfter is a little under the hour between two looks.
	retryAfter = 50 * time.Minute
	tooLong    = 2 * bank.Day
)

// State is the row of tingting.backups, whose columns the migration explains. A time that is null is zero.
type State struct {
	MadeAt                time.Time
	Name, Key, Digest     string
	Traffic               int64
	SafeAt, SpentUntil    time.Time
	TriedAt, FailingSince time.Time
	Problem               string

	Now time.Time
	// KeyNow is what Key would be for a backup made now. It changes once more when the Zalo tokens in it need no other key.
	KeyNow string

	plan store.Plan
}

// ReadState needs no store.
func (s Shop) ReadState() store.Reading[State] {
	var prefix string
	if !s.Key.IsZero() {
		prefix = s.Key.Prefix()
	}
	scan := func(row pgx.CollectableRow) (State, error) {
		state, err := pgx.RowToStructByPos[State](row)
		if state.plan = s.Plan; !s.Plan.Free() { // the shop may have begun to pay
			state.SpentUntil = time.Time{}
		}
		return state, err
	}
	return store.Row(scan, `
		SELECT coalesce(made_at, '0001-01-01Z'), name, key, digest, traffic, safe_at, spent_until,
		       coalesce(tried_at, '0001-01-01Z'), coalesce(failing_since, '0001-01-01Z'), problem, now(),
		       $1::text || CASE WHEN EXISTS (SELECT FROM tingting.zalo_oa_token WHERE NOT starts_with(refresh_token, $1)) THEN ' and another' ELSE '' END
		FROM tingting.backups`, prefix)
}

// KeyChanged reports whether the last backup is still to be followed by one that needs only the present key.
func (s State) KeyChanged() bool { return !s.MadeAt.IsZero() && s.Key != s.KeyNow }

// due says whether to look for changes. A new key's backup borrows from the allowance, but its retries do not.
func (s State) due() bool {
	affordable := !s.Now.Before(s.SpentUntil)
	if s.Problem != "" {
		return affordable && s.Now.Sub(s.TriedAt) > retryAfter
	}
	return s.KeyChanged() || affordable && s.MadeAt.Before(bank.StartOfDay(s.Now))
}

// Failed is true if the last try did, and false while a first try may still be at work.
func (s State) Failed() bool {
	return s.Problem != "" && (s.Problem != stopped || s.Now.Sub(s.FailingSince) > longestTry)
}

// Overdue reports whether nothing has looked after the backups for two days.
func (s State) Overdue() bool { return s.Now.Sub(later(s.SafeAt, s.SpentUntil)) > tooLong }

// EveryDays is 1, or more if a free plan's traffic allows no backup a day.
func (s State) EveryDays() int {
	return max(1, int((Rest(s.plan, s.Traffic)+bank.Day-1)/bank.Day))
}
