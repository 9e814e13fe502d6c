package zalo

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/queue"
)

// state is what is known of a message. A row of zalo_sends starts as unknown.
type state string

const (
	unknown state = "unknown"
	sent    state = "sent"
	refused state = "refused" // it has no row
)

const perPhone = 5

// recall ends the messages that may have been sent already, by an earlier
// attempt or by the database that this one was restored from.
func (s *Sender) recall(ctx context.Context, open []*Pending) error {
	batch := &pgx.Batch{}
	batch.Queue(`SELECT tingting.notice_restore()`)
	for _, p := range open {
		batch.Queue(`
			INSERT INTO tingting.zalo_sends (id, answer)
			SELECT $1, 'it dates from before the database was restored' FROM tingting.restores WHERE noticed_at > $2
			ON CONFLICT DO NOTHING`, p.ID, p.Since)
		batch.Queue(`SELECT state, answer FROM tingting.zalo_sends WHERE id = $1`, p.ID).Query(func(rows pgx.Rows) error {
			var known state
			var answer string
			_, err := pgx.ForEachRow(rows, []any{&known, &answer}, func() error {
				if known == sent {
					p.End(queue.Done().Saying(answer))
				} else {
					p.End(unknownOutcome(answer))
				}
				return nil
			})
			return err
		})
	}
	return s.DB.SendBatch(ctx, batch).Close()
}

// reserve commits a row for each message that is within the day's limits, and ends the others.
func (s *Sender) reserve(ctx context.Context, open []*Pending) error {
	batch := &pgx.Batch{}
	// The lanes of different OAs share the limits.
	batch.Queue(`SELECT pg_advisory_xact_lock(hashtext('tingting.zalo_sends'))`)
	for _, p := range open {
		batch.Queue(`
			WITH today AS (
				SELECT count(*) AS to_all, count(*) FILTER (WHERE phone = $2) AS to_phone FROM tingting.zalo_sends
				WHERE created_at >= date_trunc('day', now(), 'Asia/Ho_Chi_Minh') AND data IS NOT NULL),
			reserved AS (
				INSERT INTO tingting.zalo_sends (id, phone, data, answer)
				SELECT $1, $2, $3, 'the sender stopped before Zalo answered' FROM today WHERE to_all < $4 AND to_phone < $5
				ON CONFLICT DO NOTHING RETURNING id)
			SELECT EXISTS (SELECT FROM reserved), to_all, to_phone FROM today`,
			p.ID, p.Phone, p.Data, s.DailyLimit, perPhone,
		).QueryRow(func(row pgx.Row) error {
			var reserved bool
			var toAll, toPhone int
			if err := row.Scan(&reserved, &toAll, &toPhone); err != nil || reserved {
				return err
			}
			switch {
			case toPhone >= perPhone:
				p.End(s.OverPhoneLimit)
			case toAll >= s.DailyLimit:
				p.End(queue.Blocked(fmt.Errorf("today's %d Zalo messages have been sent; the rest wait until tomorrow, or until TINGTING_ZALO_DAILY_LIMIT is raised", s.DailyLimit)))
			default:
				p.End(unknownOutcome("another worker has started to send it"))
			}
			return nil
		})
	}
	return s.DB.SendBatch(ctx, batch).Close()
}

// settle records what Zalo answered, even when the batch's time is over.
func (s *Sender) settle(ctx context.Context, attempts []attempt) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	batch := &pgx.Batch{}
	for _, a := range attempts {
		if a.state() == refused {
			batch.Queue(`DELETE FROM tingting.zalo_sends WHERE id = $1`, a.id)
		} else {
			batch.Queue(`UPDATE tingting.zalo_sends SET state = $2, answer = $3 WHERE id = $1`, a.id, a.state(), a.answer)
		}
	}
	return s.DB.SendBatch(ctx, batch).Close()
}
