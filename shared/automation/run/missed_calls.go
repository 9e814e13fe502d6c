package run

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/books/ledger"
)

// queueMissedCalls gives a hook's call a skipped run of each rule that was off, since its sender will not send it again.
// It comes after the commit's other runs, whose keys it leaves alone.
func queueMissedCalls(commit *pgx.Batch, events []ledger.Event) {
	var ids, types, data []string
	var times []time.Time
	for _, e := range events {
		if rule.IsCustom(e.Type) && e.RunRules {
			ids, types, data, times = append(ids, e.ID), append(types, e.Type), append(data, string(e.Data())), append(times, e.Timestamp)
		}
	}
	if len(ids) == 0 {
		return
	}
	const keyOfRun = `encode(substr(sha256(convert_to(r.name || ' ' || e.id, 'UTF8')), 1, 16), 'hex')::uuid` // as keyOf has it
	commit.Queue(`
		INSERT INTO tingting.runs (key, rule, event_id, event_type, event_at, origin, data, waits, start_at, state, code)
		SELECT `+keyOfRun+`, r.name, e.id, e.type, e.at, 'live', e.data::json, r.delay > '0', e.at, 'skipped', $5
		FROM unnest($1::text[], $2::text[], $3::text[], $4::timestamptz[]) e (id, type, data, at)
		JOIN tingting.rules r ON e.type = ANY (r.events) AND (r.on_since IS NULL OR r.on_since > e.at)
		WHERE EXISTS (SELECT FROM tingting.hook_calls WHERE hook = split_part(e.type, '.', 2))
		ORDER BY e.at ON CONFLICT (key) DO NOTHING`, ids, types, data, times, cameWhileOff.Code)
}

// isMissedCall picks the runs r of the rule $1, with the code $2, that nobody has decided on.
const isMissedCall = `r.rule = $1 AND r.code = $2 AND r.state = 'skipped' AND r.key IS NOT NULL AND NOT r.dismissed`

// missedAtOnce is as many as a page offers. The rest come after those are decided.
const missedAtOnce = 100

// MissedCalls returns the oldest calls that came while a rule was off.
func (r *Runner) MissedCalls(ctx context.Context, name string) ([]Run, error) {
	return r.read(ctx, &pgx.Batch{}, `WHERE `+isMissedCall+` ORDER BY r.id LIMIT $3`, name, cameWhileOff.Code, missedAtOnce)
}

// DecideMissedCalls starts the chosen runs. The others that were shown are not offered again, but can still be retried.
func (r *Runner) DecideMissedCalls(ctx context.Context, by, name string, shown, chosen []int64) error {
	return r.byPerson(ctx, func(_ pgx.Tx, p *present, write *pgx.Batch) error {
		if _, on := p.rules[name]; !on {
			return errRuleOff(name)
		}
		write.Queue(`
			UPDATE tingting.runs r SET state = 'waiting', code = '', asked_by = $4, start_at = now(), look_at = now()
			WHERE `+isMissedCall+` AND id = ANY ($3)`, name, cameWhileOff.Code, chosen, by)
		write.Queue(`UPDATE tingting.runs r SET dismissed = true WHERE `+isMissedCall+` AND id = ANY ($3)`, name, cameWhileOff.Code, shown)
		return nil
	})
}
