package bench

import (
	"testing"
	"time"
)

// claim times the statement with which a drainer claims, on a queue with a long past and a large backlog.
func (b *bench) claim(t *testing.T) {
	d := b.newDatabase(t)
	d.unguarded(t, `
		INSERT INTO tingting.task_queue (kind, lane, payload, status, finished_at)
		SELECT 'noop', 'noop', jsonb_build_object('n', n), 'completed', now() FROM generate_series(1, 1000000) n`)
	d.Exec(t, `INSERT INTO tingting.task_queue (kind, payload) SELECT 'noop', jsonb_build_object('n', n) FROM generate_series(1, 100000) n`)
	d.tidy(t)
	claimOne := func() time.Duration {
		var id int64
		var payload string
		took := timed(func() {
			must(t, d.DB.QueryRow(t.Context(), `SELECT id, payload FROM tingting.claim_tasks($1, $1, $2, $3, $4)`, "noop", 1, 7, time.Minute).Scan(&id, &payload))
		})
		d.Exec(t, `SELECT tingting.complete_all_tasks($1, $2)`, []int64{id}, 7)
		return took
	}
	p99s := sample(rounds, func() time.Duration { return percentile(sample(2000, claimOne), 99) })
	report(t, "claim_p99_ms", milliseconds(median(t, "the 99th percentile", p99s)))
}
