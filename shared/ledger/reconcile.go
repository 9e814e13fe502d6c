package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/plain"
	"github.com/tingting/tingting/shared/store"
)

// overlap is how far before the last complete pass the next one looks, because a
// bank may report a transfer long after booking it. It is widened to whole days.
const overlap = bank.Day

// Reconciled is what one run found at one gateway.
type Reconciled struct {
	Gateway    string
	Listed     int // the shop's transfers in the list
	In, Out    Sum // those of them that the books lacked
	Unreadable int
	Unfinished bool // time ran out; the next run goes on from there
	Err        error
}

// Reconcile records what the gateways saw and the books lack. It may be given a
// deadline, and may run beside another: recording is harmless to repeat. Wake or
// run the drainer afterwards, after an error too.
func (l *Ledger) Reconcile(ctx context.Context) ([]Reconciled, error) {
	return l.eachList(func(list gateway.List, found *Reconciled) error {
		pages, err := l.catchUp(ctx, list, found)
		if err == nil {
			return nil
		}
		if found.Unfinished = ctx.Err() != nil && pages > 0; found.Unfinished {
			return nil
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return err // being stopped says nothing about the gateway
		}
		return errors.Join(err, l.noteFailure(ctx, list, err))
	})
}

// eachList works on all lists at once, so that a slow gateway holds up no other.
func (l *Ledger) eachList(work func(gateway.List, *Reconciled) error) ([]Reconciled, error) {
	results, errs := make([]Reconciled, len(l.options.Lists)), make([]error, len(l.options.Lists))
	var running sync.WaitGroup
	for i, list := range l.options.Lists {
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
func (l *Ledger) catchUp(ctx context.Context, list gateway.List, found *Reconciled) (pages int, err error) {
	for range 2 {
		p, err := store.One[pass](ctx, l.db, `
			INSERT INTO tingting.reconciliations AS r (gateway, pass_began_at) VALUES ($1, now())
			ON CONFLICT (gateway) DO UPDATE SET pass_began_at = CASE WHEN r.next_page > 1 THEN r.pass_began_at ELSE now() END
			RETURNING turned_on_at, coalesce(checked_at, turned_on_at), pass_began_at, next_page, next_page > 1`, list.Gateway())
		if err != nil {
			return pages, err
		}
		for page, more := p.NextPage, true; more; page++ {
			if more, err = l.takePage(ctx, list, p.days(), page, false, found); err != nil {
				return pages, err
			}
			if err := l.advance(ctx, list, p, page, more); err != nil {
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
func (l *Ledger) advance(ctx context.Context, list gateway.List, p pass, page int, more bool) error {
	if more {
		_, err := l.db.Exec(ctx, `
			UPDATE tingting.reconciliations SET next_page = greatest(next_page, $3) WHERE gateway = $1 AND pass_began_at = $2`,
			list.Gateway(), p.BeganAt, page+1)
		return err
	}
	_, err := l.db.Exec(ctx, `
		UPDATE tingting.reconciliations
		SET checked_at = pass_began_at, pass_began_at = NULL, next_page = 1, failures = 0, failing_since = NULL, problem = ''
		WHERE gateway = $1 AND pass_began_at = $2`, list.Gateway(), p.BeganAt)
	return err
}

func (l *Ledger) noteFailure(ctx context.Context, list gateway.List, cause error) error {
	ctx, cancel := lastWord(ctx)
	defer cancel()
	_, err := l.db.Exec(ctx, `
		UPDATE tingting.reconciliations SET failures = failures + 1, failing_since = coalesce(failing_since, now()), problem = $2
		WHERE gateway = $1`, list.Gateway(), plain.Cut(plain.Line(cause.Error()), 500))
	return err
}

// lastWord gives a moment to write down how a run ended, though its time is up.
func lastWord(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
}

// Reconciliation is how the comparison with one gateway is going.
type Reconciliation struct {
	Gateway   string
	CheckedAt *time.Time // when the last complete pass began; nil if there is none yet
	// Failures counts the runs in a row that failed. Problem is the latest cause, and holds no key.
	Failures     int
	FailingSince *time.Time
	Problem      string
}

func (l *Ledger) reconciliations(ctx context.Context) ([]Reconciliation, error) {
	var gateways []string
	for _, list := range l.options.Lists {
		gateways = append(gateways, list.Gateway())
	}
	return store.All[Reconciliation](ctx, l.db, `
		SELECT gateway, checked_at, failures, failing_since, problem FROM tingting.reconciliations
		WHERE gateway = ANY ($1) ORDER BY gateway`, gateways)
}
