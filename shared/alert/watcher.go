// Package alert tells a person what needs one. Each alert says what happened and
// what to do, goes out once, and repeats every six hours until its cause is gone
// or it is acknowledged. It is sent directly, since the queue or Zalo may be what
// is broken, and counts as sent only when a channel has taken it.
package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/token"
)

const (
	// repeatAfter is a little under six hours, so that hourly runs do not slip to seven.
	repeatAfter = 6*time.Hour - 10*time.Minute
	claimLife   = 2 * time.Minute
	lookTimeout = 20 * time.Second // a database that hangs must leave time to say so
	sendTimeout = 20 * time.Second
)

// Channel is a way to reach a person. The text does not repeat the subject.
type Channel interface {
	Send(ctx context.Context, subject, text string) error
}

// Options is what a Watcher works with.
type Options struct {
	DB       *store.DB
	Tokens   *token.Keeper
	Gateways []gateway.Gateway // whose reconciliation is watched
	Checks   []Check
	Channels []Channel // with none, alerts are logged by every run
	// LastResort is offered an alert that no channel has taken. It may be nil.
	LastResort Channel
	Language   string   // "vi", the default, or "en"
	PublicURL  string   // for links to the console; empty if there is none
	Secrets    []string // masked in every alert
	Log        *slog.Logger
}

// Watcher finds, sends and lists alerts. Any number may run at once.
type Watcher struct{ opts Options }

// New returns a Watcher. It does no I/O.
func New(opts Options) *Watcher {
	opts.Log = cmp.Or(opts.Log, slog.Default())
	return &Watcher{opts}
}

// RetriedWithin is how long after a change of settings the drainer has tried each paused destination again.
const RetriedWithin = time.Minute

// Run looks at everything and sends the alerts that are new or due again. It
// returns how many a channel took. Having something to report is no error; being
// unable to look or to send is.
// After a change of settings, the alerts of paused destinations wait until those
// have been tried again: the change may be what mends them.
func (w *Watcher) Run(ctx context.Context, changed time.Time) (sent int, err error) {
	look, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	open, err := w.List(look)
	if err != nil {
		if errors.Is(ctx.Err(), context.Canceled) {
			return 0, err // we are stopping; the database is not to blame
		}
		// There is nowhere to remember this one, so every run says it.
		p := w.databaseProblem(err)
		taken, sendErr := w.send(ctx, p.Subject, p.Text)
		if taken {
			sent++
		}
		return sent, errors.Join(err, sendErr)
	}

	if !slices.ContainsFunc(open, func(a Alert) bool { return a.AcknowledgedAt == nil }) {
		return 0, nil
	}
	return w.sendDue(ctx, time.Since(changed) < RetriedWithin)
}

func (w *Watcher) sendDue(ctx context.Context, lanesWait bool) (sent int, err error) {
	var errs []error
	for after := int64(0); ; {
		c, err := w.claim(ctx, after, lanesWait)
		if errors.Is(err, pgx.ErrNoRows) {
			return sent, errors.Join(errs...)
		}
		if err != nil {
			return sent, errors.Join(append(errs, fmt.Errorf("claim an alert: %w", err))...)
		}
		after = c.ID
		taken, err := w.send(ctx, c.Subject, c.Text+"\n\n"+w.footer(c.ID))
		if taken {
			sent++
		}
		errs = append(errs, err, w.release(ctx, c, taken))
	}
}

type claim struct {
	ID, Round     int64
	Subject, Text string
}

// claim takes the next alert that is due, for long enough to send it.
func (w *Watcher) claim(ctx context.Context, after int64, lanesWait bool) (claim, error) {
	return store.One[claim](ctx, w.opts.DB, `
		UPDATE tingting.alerts SET claimed_until = now() + $2::interval
		WHERE id = (
			SELECT id FROM tingting.alerts
			WHERE id > $1 AND resolved_at IS NULL AND acknowledged_at IS NULL
			  AND (sent_at IS NULL OR sent_at <= now() - $3::interval)
			  AND (claimed_until IS NULL OR claimed_until <= now())
			  AND NOT ($4 AND key ~ '^tasks-(blocked|overdue):')
			ORDER BY id LIMIT 1
			FOR UPDATE)
		RETURNING id, round, subject, body`, after, claimLife, repeatAfter, lanesWait)
}

// release ends a claim. News that came during the send is a new round, and stays unsent.
func (w *Watcher) release(ctx context.Context, c claim, taken bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_, err := w.opts.DB.Exec(ctx, `
		UPDATE tingting.alerts SET claimed_until = NULL, sent_at = CASE WHEN $3 THEN now() ELSE sent_at END
		WHERE id = $1 AND round = $2`, c.ID, c.Round, taken)
	if err != nil {
		return fmt.Errorf("record alert %d: %w", c.ID, err)
	}
	return nil
}

// send logs an alert, and reports whether anything has taken it.
func (w *Watcher) send(ctx context.Context, subject, text string) (taken bool, err error) {
	w.opts.Log.WarnContext(ctx, "alert", "subject", subject, "text", text, "channels", len(w.opts.Channels))
	errs := offer(ctx, sendTimeout, subject, text, w.opts.Channels...)
	if w.opts.LastResort != nil && !slices.Contains(errs, nil) {
		errs = append(errs, offer(ctx, sendTimeout/2, subject, text, w.opts.LastResort)...)
	}
	if err := errors.Join(errs...); err != nil {
		return slices.Contains(errs, nil), fmt.Errorf("send the alert %q: %s", subject, plain.Mask(err.Error(), w.opts.Secrets...))
	}
	return len(errs) > 0, nil
}

// offer sends to all channels at once, so that a slow one costs no other its turn. It returns the result of each.
func offer(ctx context.Context, within time.Duration, subject, text string, channels ...Channel) []error {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	errs := make([]error, len(channels))
	var wg sync.WaitGroup
	for i, channel := range channels {
		wg.Go(func() { errs[i] = channel.Send(ctx, subject, text) })
	}
	wg.Wait()
	return errs
}
