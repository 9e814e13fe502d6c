package run

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
)

// reserve commits that the open attempts may be about to arrive, with what they say,
// and ends those that are past a limit. At the daily limit, receipts go before the others.
func (s sender) reserve(ctx context.Context, attempts []*attempt) error {
	type reservation struct {
		TaskID    int64       `json:"task_id"`
		Rule      string      `json:"rule"`
		Recipient string      `json:"recipient,omitempty"`
		Sent      rule.Action `json:"sent"`
		Share     int64       `json:"share,omitempty"`
	}
	var asked []reservation
	open := map[int64]*attempt{}
	for _, a := range attempts {
		if !a.Ended() && a.stored.AttemptedAt == nil {
			asked, open[a.Task.ID] = append(asked, reservation{a.Task.ID, a.Rule, a.Recipient, a.Action, a.share}), a
		}
	}
	if len(asked) == 0 {
		return nil
	}
	traits, hourly := s.kind.Traits(), 0
	if traits.MayLoop {
		hourly = s.HourlyLimit
	}
	type answer struct {
		TaskID int64
		Limit  string
	}
	var answers []answer
	batch := &pgx.Batch{}
	// The lanes of one kind share its limits.
	batch.Queue(`SELECT pg_advisory_xact_lock(hashtext('tingting.reserve ' || $1)), set_config('jit', 'off', true)`, s.kind.Name())
	store.Rows[answer](reserveActions, asked, s.kind.Name(), traits.DailyLimit, traits.DailyLimitEach, hourly).In(batch, &answers)
	if err := s.DB.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	for _, one := range answers {
		switch a := open[one.TaskID]; one.Limit {
		case "":
			a.reserved = true
		case "recipient":
			a.endAs(Skipped, recipientFull)
		case "hour":
			a.endAs(Waiting, hourlyLimit)
		case "day":
			a.End(queue.Blocked(DailyLimit.With(fmt.Errorf("%d a day", traits.DailyLimit))).NotBefore(action.UntilMorning(time.Now())))
		}
	}
	for _, a := range open {
		if !a.reserved {
			a.End(queue.Outcome{}) // another worker has it, or it has been dropped
		}
	}
	return nil
}

const reserveActions = `
	WITH asked AS (
		SELECT asked.*, a.is_receipt
		FROM ROWS FROM (json_to_recordset($1::json) AS (task_id bigint, rule text, recipient text, sent json, share bigint)) WITH ORDINALITY AS asked,
		     LATERAL (SELECT is_receipt FROM tingting.run_actions WHERE task_id = asked.task_id AND attempted_at IS NULL LIMIT 1) a
	), today AS MATERIALIZED (
		SELECT recipient FROM tingting.run_actions WHERE kind = $2 AND attempted_at >= date_trunc('day', now(), 'Asia/Ho_Chi_Minh')
	), each_today AS MATERIALIZED (
		SELECT recipient, count(*) FROM today WHERE recipient IN (SELECT recipient FROM asked) GROUP BY recipient
	), this_hour AS MATERIALIZED (
		SELECT r.rule, count(*) FROM tingting.run_actions a, LATERAL (SELECT rule FROM tingting.runs WHERE id = a.run_id LIMIT 1) r, tingting.rules
		WHERE a.kind = $2 AND attempted_at > now() - interval '1 hour' AND name = r.rule AND attempted_at > resumed_at GROUP BY r.rule
	), receipts AS MATERIALIZED (
		SELECT count(*) FROM tingting.run_actions WHERE is_receipt AND status = 'waiting' AND kind = $2 AND attempted_at IS NULL
	), judged AS (
		SELECT *, CASE
			WHEN $4::int > 0 AND coalesce((SELECT count FROM each_today WHERE recipient = asked.recipient), 0)
			                     + row_number() OVER (PARTITION BY recipient ORDER BY ordinality) > $4 THEN 'recipient'
			WHEN $3::int > 0 AND (SELECT count(*) FROM today) + ordinality + CASE WHEN is_receipt THEN 0 ELSE (SELECT count FROM receipts) END > $3 THEN 'day'
			WHEN $5::int > 0 AND coalesce((SELECT count FROM this_hour WHERE rule = asked.rule), 0)
			                     + row_number() OVER (PARTITION BY rule ORDER BY ordinality) > $5 THEN 'hour'
			ELSE '' END AS passed
		FROM asked
	), reserved AS (
		UPDATE tingting.run_actions a SET attempted_at = clock_timestamp(), recipient = judged.recipient, sent = judged.sent, share_told = judged.share
		FROM judged WHERE a.task_id = judged.task_id AND a.task_id = ANY (ARRAY(SELECT task_id FROM judged WHERE passed = '')) RETURNING a.task_id
	), held AS (
		UPDATE tingting.rules SET held_at = now() WHERE name IN (SELECT rule FROM judged WHERE passed = 'hour') AND held_at IS NULL
	)
	SELECT task_id, passed FROM judged WHERE passed <> '' UNION ALL SELECT task_id, '' FROM reserved`
