package alert_test

import (
	"testing"
	"time"
)

func TestOneTelegramOutageIsOneAlert(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.Exec(t, `
		INSERT INTO tingting.task_queue (kind, lane, payload, run_at)
		SELECT 'telegram.notice', lane, '{}', now() - interval '2 hours' FROM unnest('{telegram.send,telegram:-1001,telegram:-1002}'::text[]) lane`)
	s.expect("Telegram messages: 3 delayed")
	s.Exec(t, `INSERT INTO tingting.task_lanes (kind, problem) SELECT lane, 'Telegram answered 401' FROM tingting.task_queue`)
	s.pass(6 * time.Hour)
	s.expect("Telegram messages: the destination refuses everything", "Waiting: 3")

	// A chat with a trouble of its own is named.
	s.Exec(t, `UPDATE tingting.task_lanes SET problem = 'bot was kicked' WHERE kind = 'telegram:-1002'`)
	s.expect("(-1002)", "Waiting: 1", "bot was kicked")
}
