package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Daily is for every hour. It makes a backup if today has none and something has
// changed, or if the key has. Otherwise it returns the zero Kept. Any number may run at once.
func (s Shop) Daily(ctx context.Context) (Kept, error) {
	state, err := s.ReadState().From(ctx, s.DB)
	if err != nil || !state.due() {
		return Kept{}, err
	}
	if err := s.refuseReplaced(ctx, state); err != nil {
		return Kept{}, s.noteFailure(ctx, err)
	}
	digest, err := s.digest(ctx)
	if err != nil {
		return Kept{}, s.noteFailure(ctx, err)
	}
	if digest == "" || digest == state.Digest && !state.KeyChanged() && s.has(ctx, state.Name) {
		_, err := s.DB.Exec(ctx, `UPDATE tingting.backups SET safe_at = now(), failing_since = NULL, problem = ''`)
		return Kept{}, err
	}
	// Until it says what it has spent, a try is charged for all that it could.
	var most int64
	if err := s.DB.QueryRow(ctx, `
		SELECT sum(pg_table_size(oid))::bigint FROM pg_class WHERE relnamespace = 'tingting'::regnamespace AND relkind = 'r'`).Scan(&most); err != nil {
		return Kept{}, err
	}
	claimed, err := s.DB.Exec(ctx, `
		UPDATE tingting.backups SET tried_at = clock_timestamp(), failing_since = coalesce(failing_since, now()), problem = $2, spent_until = $3
		WHERE coalesce(tried_at, '0001-01-01Z') = $1`, state.TriedAt, stopped, s.spend(state, most))
	if err != nil || claimed.RowsAffected() == 0 {
		return Kept{}, err
	}
	made, err := s.makeAndRecord(ctx, state, digest)
	if err != nil {
		return Kept{}, s.noteFailure(ctx, err)
	}
	return made, s.prune(ctx)
}

func (s Shop) has(ctx context.Context, name string) bool {
	_, err := s.Find(ctx, name)
	return err == nil
}

// Now puts a backup in the store, due or not.
func (s Shop) Now(ctx context.Context) (Kept, error) { return s.onRequest(ctx, false) }

// Afresh is Now for a shop that means to start again in a new database.
func (s Shop) Afresh(ctx context.Context) (Kept, error) { return s.onRequest(ctx, true) }

func (s Shop) onRequest(ctx context.Context, afresh bool) (Kept, error) {
	digest, err := s.digest(ctx)
	if err != nil {
		return Kept{}, err
	}
	// A shop that has lost its database must not make the empty one its latest backup.
	if digest == "" && !afresh && s.has(ctx, Latest) {
		return Kept{}, errEmpty
	}
	pending, err := migrations.Pending(ctx, s.DB)
	if err != nil {
		return Kept{}, err
	}
	if pending > 0 { // as before an upgrade; such a schema may have nowhere to note it
		made, _, err := s.upload(ctx)
		return made, err
	}
	state, err := s.ReadState().From(ctx, s.DB)
	if err == nil && !afresh {
		err = s.refuseReplaced(ctx, state)
	}
	if err != nil {
		return Kept{}, err
	}
	made, err := s.makeAndRecord(ctx, state, digest)
	if err != nil {
		return Kept{}, err
	}
	return made, s.prune(ctx)
}

func (s Shop) upload(ctx context.Context) (made Kept, traffic int64, err error) {
	if s.Key.IsZero() {
		return Kept{}, 0, errNoKey
	}
	made.MadeAt = time.Now()
	made.Name = nameOf(made.MadeAt, s.Key)
	made.Bytes, err = s.Store.Upload(ctx, folder+made.Name, func(w io.Writer) (err error) {
		traffic, err = s.Write(ctx, w)
		return err
	})
	return made, traffic, err
}

// makeAndRecord is given what was read before its snapshot, so that a change in between makes the next one due.
func (s Shop) makeAndRecord(ctx context.Context, state State, digest string) (Kept, error) {
	made, traffic, err := s.upload(ctx)
	batch := &pgx.Batch{}
	batch.Queue(`UPDATE tingting.backups SET spent_until = $1`, s.spend(state, traffic))
	if err == nil {
		batch.Queue(`
			UPDATE tingting.backups SET made_at = $1, safe_at = $1, name = $2, key = $3, digest = $4, traffic = $5, failing_since = NULL, problem = ''`,
			state.Now, made.Name, state.KeyNow, digest, traffic)
	}
	ctx, cancel := momentToRecord(ctx)
	defer cancel()
	return made, cmp.Or(err, s.DB.SendBatch(ctx, batch).Close())
}

// ErrFailed wraps a failure that is stored, and so becomes an alert.
var ErrFailed = errors.New("the backup failed")

func (s Shop) noteFailure(ctx context.Context, cause error) error {
	if errors.Is(ctx.Err(), context.Canceled) { // we are stopping, and the next start tries again
		ctx, cancel := momentToRecord(ctx)
		defer cancel()
		_, err := s.DB.Exec(ctx, `UPDATE tingting.backups SET failing_since = NULL, problem = '' WHERE problem = $1`, stopped)
		return errors.Join(cause, err)
	}
	ctx, cancel := momentToRecord(ctx)
	defer cancel()
	if _, err := s.DB.Exec(ctx, `UPDATE tingting.backups SET tried_at = clock_timestamp(), failing_since = coalesce(failing_since, now()), problem = $1`,
		plain.Quote(cause.Error(), 500, s.Secrets...)); err != nil {
		return errors.Join(cause, err)
	}
	return fmt.Errorf("%w: %w", ErrFailed, cause)
}

// RecordTime is how long past its deadline a backup may take to write down how it ended.
const RecordTime = 4 * time.Second

func momentToRecord(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), RecordTime/2)
}

// Free plans allow 5 GB of traffic a month, after which Neon turns the database off.
const (
	allowance = 2e9
	month     = 31 * bank.Day
)

// Rest is how long to wait after spending some traffic, so that no month, with a backup at each of its ends, passes the allowance.
func Rest(plan store.Plan, traffic int64) time.Duration {
	if !plan.Free() {
		return 0
	}
	spent := min(float64(traffic), allowance/2)
	return time.Duration(float64(month) * spent / (allowance - spent))
}

func (s Shop) spend(state State, traffic int64) time.Time {
	return later(state.Now, state.SpentUntil).Add(Rest(s.Plan, traffic))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
