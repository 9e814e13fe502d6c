package alert

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

// Alert is a problem that is still there, and what has been done about it.
type Alert struct {
	ID             int64
	Round          int64 // rises with each piece of news
	Key            string
	Subject, Text  string
	RaisedAt       time.Time
	SentAt         *time.Time // nil until a channel has taken it
	AcknowledgedAt *time.Time
}

// List returns the open alerts, oldest first. It looks afresh, as a run does, so
// that it shows what is wrong now rather than at the last run; it sends nothing.
func (w *Watcher) List(ctx context.Context) ([]Alert, error) {
	status, err := w.Status(ctx)
	if err != nil {
		return nil, err
	}
	return w.ListFrom(ctx, status)
}

// ListFrom is List for a caller that has just read the Status.
func (w *Watcher) ListFrom(ctx context.Context, status Status) ([]Alert, error) {
	if len(status.Problems) == 0 && !status.alertsOpen {
		return nil, nil
	}
	if err := w.raise(ctx, status); err != nil {
		return nil, fmt.Errorf("raise alerts: %w", err)
	}
	open, err := w.resolveTheRest(ctx, status)
	if err != nil {
		return nil, fmt.Errorf("resolve alerts: %w", err)
	}
	return open, nil
}

// Acknowledge stops an alert from repeating until there is news, and marks the
// dead letters that it reported as handled. It stays open until its cause is gone.
func (w *Watcher) Acknowledge(ctx context.Context, id int64) error {
	return w.acknowledge(ctx, id, nil)
}

// AcknowledgeSeen is Acknowledge for a page that may be old. It refuses an alert
// that has had news since this round.
func (w *Watcher) AcknowledgeSeen(ctx context.Context, id, round int64) error {
	return w.acknowledge(ctx, id, &round)
}

func (w *Watcher) acknowledge(ctx context.Context, id int64, round *int64) error {
	var seen bool
	var deadLetter *int64
	err := w.opts.DB.QueryRow(ctx, `
		UPDATE tingting.alerts
		SET acknowledged_at = coalesce(acknowledged_at, CASE WHEN round = coalesce($2, round) THEN now() END)
		WHERE id = $1
		RETURNING round = coalesce($2, round), dead_letter_id`, id, round).Scan(&seen, &deadLetter)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return fault.NotFound("unknown_alert", "there is no alert %d", id)
	case err != nil:
		return fmt.Errorf("acknowledge alert %d: %w", id, err)
	case !seen:
		return fault.Conflict("alert_changed", "alert %d has had news since it was shown", id)
	case deadLetter == nil:
		return nil
	}
	return w.opts.Tokens.MarkHandled(ctx, *deadLetter)
}

// problemRow is a Problem on its way to the table.
type problemRow struct {
	Key        string `json:"key"`
	Episode    string `json:"episode"`
	Mark       int64  `json:"mark"`
	Count      int64  `json:"count"`
	Subject    string `json:"subject"`
	Body       string `json:"body"`
	DeadLetter int64  `json:"dead_letter_id,omitempty"`
}

// raise opens or renews the alert of each problem. Like resolveTheRest it locks
// rows in the order of their keys, so that two runs cannot deadlock.
func (w *Watcher) raise(ctx context.Context, status Status) error {
	if len(status.Problems) == 0 {
		return nil
	}
	var rows []problemRow
	for _, p := range status.Problems {
		rows = append(rows, problemRow{p.Key, p.episode, p.mark, p.count, p.Subject, p.Text, p.deadLetter})
	}
	const news = `(a.resolved_at IS NOT NULL OR a.episode <> excluded.episode OR a.mark < excluded.mark OR a.count < excluded.count)`
	// A known key offers its own id, or every run would use up one, and the
	// numbers that people type would grow long.
	_, err := w.opts.DB.Exec(ctx, `
		INSERT INTO tingting.alerts AS a (id, key, episode, mark, count, subject, body, dead_letter_id, seen_at, raised_at)
		OVERRIDING SYSTEM VALUE
		SELECT coalesce((SELECT id FROM tingting.alerts WHERE key = p.key), nextval('tingting.alerts_id_seq')),
		       key, episode, mark, count, subject, body, dead_letter_id, $2::timestamptz, $2::timestamptz
		FROM (SELECT DISTINCT ON (key) * FROM jsonb_populate_recordset(NULL::tingting.alerts, $1::jsonb) ORDER BY key) p
		ON CONFLICT (key) DO UPDATE
		SET subject = excluded.subject, body = excluded.body, dead_letter_id = excluded.dead_letter_id,
		    episode = excluded.episode, mark = excluded.mark, count = excluded.count,
		    seen_at = excluded.seen_at, resolved_at = NULL,
		    round           = CASE WHEN `+news+` THEN a.round + 1 ELSE a.round END,
		    raised_at       = CASE WHEN `+news+` THEN excluded.raised_at ELSE a.raised_at END,
		    claimed_until   = CASE WHEN NOT `+news+` THEN a.claimed_until END,
		    sent_at         = CASE WHEN NOT `+news+` THEN a.sent_at END,
		    acknowledged_at = CASE WHEN NOT `+news+` THEN a.acknowledged_at END
		WHERE a.seen_at < excluded.seen_at`, rows, status.At)
	return err
}

// resolveTheRest closes the alerts whose problem has gone, and returns those that stay open.
func (w *Watcher) resolveTheRest(ctx context.Context, status Status) ([]Alert, error) {
	keys := []string{}
	for _, p := range status.Problems {
		keys = append(keys, p.Key)
	}
	return store.All[Alert](ctx, w.opts.DB, `
		WITH resolved AS (
			UPDATE tingting.alerts SET resolved_at = now(), seen_at = $2
			WHERE id IN (SELECT id FROM tingting.alerts WHERE resolved_at IS NULL AND key <> ALL ($1) AND seen_at < $2 ORDER BY key FOR UPDATE)
			RETURNING id)
		SELECT id, round, key, subject, body, raised_at, sent_at, acknowledged_at
		FROM tingting.alerts WHERE resolved_at IS NULL AND id NOT IN (SELECT id FROM resolved)
		ORDER BY raised_at, id`, keys, status.At)
}
