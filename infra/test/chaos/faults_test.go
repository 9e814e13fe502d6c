package chaos_test

import (
	"net/http"
	"slices"
	"syscall"
	"time"

	"github.com/tingting/tingting/infra/standin"
)

type fault struct {
	name   string
	strike func(*storm)
}

func allFaults() []fault {
	kill := fault{"kill -9", func(s *storm) {
		i := s.rng.IntN(servers)
		s.processes[i].Signal(syscall.SIGKILL)
		s.start(i)
		s.processes[i].Await(s.t, `"listening"`)
	}}
	misbehave := func(name string, mishap standin.Mishap) fault {
		return fault{name, func(s *storm) {
			destination := []*standin.Mishaps{&s.Telegram.Mishaps, &s.Shop.Mishaps}[s.rng.IntN(2)]
			destination.FailNext(slices.Repeat([]standin.Mishap{mishap}, 1+s.rng.IntN(3))...)
		}}
	}
	return []fault{
		kill, kill, kill,
		{"Postgres crash", func(s *storm) {
			s.postgres.Crash(s.t)
			time.Sleep(time.Duration(s.rng.IntN(300)) * time.Millisecond)
			s.postgres.Restart(s.t)
		}},
		// As if every process had been frozen: dead workers' tasks come back at once, and living workers are late.
		{"queue leases run out", func(s *storm) {
			s.PG.Exec(s.t, `
				UPDATE tingting.task_queue SET lease_until = now() WHERE id IN (
					SELECT id FROM tingting.task_queue WHERE finished_at IS NULL AND claim IS NOT NULL AND crashes = 0 FOR UPDATE SKIP LOCKED)`)
			s.PG.Exec(s.t, `
				UPDATE tingting.task_lanes SET closed_until = now() WHERE kind IN (
					SELECT kind FROM tingting.task_lanes WHERE owner IS NOT NULL FOR UPDATE SKIP LOCKED)`)
		}},
		{"recovery", func(s *storm) { s.Telegram.Recover(); s.Shop.Recover() }},
		misbehave("hang", standin.Mishap{Hang: true}),
		misbehave("reset", standin.Mishap{Reset: true}),
		misbehave("429", standin.Mishap{Status: http.StatusTooManyRequests, RetryAfter: 1}),
	}
}
