package intake

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// overlap is how far before the last complete pass the next one looks, because a
// bank may report a transfer long after booking it. It is widened to whole days.
const overlap = bank.Day

// Reconciler compares the books with the gateways' lists.
type Reconciler struct {
	*Recorder
	books *ledger.Ledger
	lists []gateway.List
}

// NewReconciler returns a Reconciler for these lists.
func NewReconciler(recorder *Recorder, books *ledger.Ledger, lists []gateway.List) *Reconciler {
	return &Reconciler{recorder, books, lists}
}

// Reconciled is what one run found at one gateway.
type Reconciled struct {
	Gateway    string
	Listed     int      // the shop's transfers in the list
	In, Out    bank.Sum // those of them that the books lacked
	Unreadable int
	// OtherAccounts counts the rows that were left out, by account, because it is not in the settings.
	OtherAccounts map[string]int
	Unfinished    bool // time ran out; the next run goes on from there
	Err           error
}

// Reconcile records what the gateways saw and the books lack. It may be given a
// deadline, and may run beside another: recording is harmless to repeat. Wake or
// run the drainer afterwards, after an error too.
func (r *Reconciler) Reconcile(ctx context.Context) ([]Reconciled, error) {
	return r.eachList(func(list gateway.List, found *Reconciled) error {
		pages, err := r.catchUp(ctx, list, found)
		if err == nil {
			return nil
		}
		if found.Unfinished = ctx.Err() != nil && pages > 0; found.Unfinished {
			return nil
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return err // being stopped says nothing about the gateway
		}
		return errors.Join(err, r.noteFailure(ctx, list, err))
	})
}

// eachList works on all lists at once, so that a slow gateway holds up no other.
func (r *Reconciler) eachList(work func(gateway.List, *Reconciled) error) ([]Reconciled, error) {
	results, errs := make([]Reconciled, len(r.lists)), make([]error, len(r.lists))
	var running sync.WaitGroup
	for i, list := range r.lists {
		running.Go(func() {
			results[i].Gateway = list.Gateway()
			if results[i].Err = work(list, &results[i]); results[i].Err != nil {
				errs[i] = fmt.Errorf("reconcile with %s: %w", gateway.Name(list.Gateway()), results[i].Err)
			}
		})
	}
	running.Wait()
	return results, errors.Join(errs...)
}

// pass is one reading of a list from end to end. Its days are fixed when it
// begins, so that its page numbers mean the same to the run that resumes it.
type pass struct {
	TurnedOnAt time.Time
	CheckedAt  time.Time
	BeganAt    time.Time
	NextPage   int
	Resumed    bool
}

func (p pass) days() span {
	from := p.CheckedAt.Add(-overlap)
	if from.Before(p.TurnedOnAt) {
		from = p.TurnedOnAt
	}
	return span{bank.StartOfDay(from), bank.StartOfDay(p.BeganAt).Add(bank.Day)}
}

// catchUp finishes a pass that was cut short, if there is one, and makes a new one.
// A list that is new to a restored database is read from the time of its backup, however late its key comes.
// It drops times that lie in the future: a wrong clock left them, and they would make it wait until then.
func (r *Reconciler) catchUp(ctx context.Context, list gateway.List, found *Reconciled) (pages int, err error) {
	for range 2 {
		p, err := store.One[pass](ctx, r.db, `
			INSERT INTO tingting.reconciliations AS r (gateway, pass_began_at, turned_on_at)
			VALUES ($1, now(), coalesce((SELECT lost_since FROM tingting.last_restore()), now()))
			ON CONFLICT (gateway) DO UPDATE
			SET pass_began_at = CASE WHEN r.next_page > 1 THEN least(r.pass_began_at, now()) ELSE now() END,
			    turned_on_at = least(r.turned_on_at, now()), checked_at = CASE WHEN r.checked_at <= now() THEN r.checked_at END
			RETURNING turned_on_at, coalesce(checked_at, turned_on_at), pass_began_at, next_page, next_page > 1`, list.Gateway())
		if err != nil {
			return pages, err
		}
		for page, more := p.NextPage, true; more; page++ {
			if more, err = r.takePage(ctx, list, p.days(), page, nil, found); err != nil {
				return pages, err
			}
			if err := r.advance(ctx, list, p, page, more, found); err != nil {
				return pages, err
			}
			pages++
		}
		if !p.Resumed {
			break
		}
	}
	return pages, nil
}

// advance notes that a page is in the books. It changes nothing if another run
// has ended or replaced the pass.
func (r *Reconciler) advance(ctx context.Context, list gateway.List, p pass, page int, more bool, found *Reconciled) error {
	if more {
		_, err := r.db.Exec(ctx, `
			UPDATE tingting.reconciliations SET next_page = greatest(next_page, $3) WHERE gateway = $1 AND pass_began_at = $2`,
			list.Gateway(), p.BeganAt, page+1)
		return err
	}
	var leftOut int
	for _, rows := range found.OtherAccounts {
		leftOut += rows
	}
	_, err := r.db.Exec(ctx, `
		UPDATE tingting.reconciliations
		SET checked_at = pass_began_at, pass_began_at = NULL, next_page = 1, failures = 0, failing_since = NULL, problem = '',
		    other_accounts = $3
		WHERE gateway = $1 AND pass_began_at = $2`, list.Gateway(), p.BeganAt, leftOut)
	return err
}

func (r *Reconciler) noteFailure(ctx context.Context, list gateway.List, cause error) error {
	ctx, cancel := momentToRecord(ctx)
	defer cancel()
	_, err := r.db.Exec(ctx, `
		UPDATE tingting.reconciliations SET failures = failures + 1, failing_since = coalesce(failing_since, now()), problem = $2
		WHERE gateway = $1`, list.Gateway(), plain.Cut(plain.Line(cause.Error()), 500))
	return err
}

// momentToRecord gives a moment to write down how a run ended, though its time is up.
func momentToRecord(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
}

// ListState says how far the books are known to hold what one gateway's list has.
type ListState struct {
	ReadAt       time.Time // when the last whole reading began; zero if there was none
	FailingSince *time.Time
}

// Lists reads the state of each list that the shop has.
func (r *Reconciler) Lists() store.Reading[[]ListState] {
	gateways := []string{}
	for _, list := range r.lists {
		gateways = append(gateways, list.Gateway())
	}
	return store.Rows[ListState](`
		SELECT coalesce(checked_at, '0001-01-01Z'), failing_since FROM unnest($1::text[]) AS gateway LEFT JOIN tingting.reconciliations USING (gateway)`, gateways)
}
