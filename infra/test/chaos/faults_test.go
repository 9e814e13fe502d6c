package chaos_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/seal"
)

type fault struct {
	name   string
	strike func(*storm)
}

// plan returns n faults: the common ones in shuffled rounds, two long outages, a restore and a change of keys.
func (s *storm) plan(n int) (faults []fault) {
	for len(faults) < n {
		round := commonFaults()
		s.rng.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		faults = append(faults, round...)
	}
	// The restore is early, because the receipts that wait at that moment are left to a person.
	faults[n/8], faults[n/4], faults[n/2], faults[2*n/3] = restore, longOutage, keyChange, longOutage
	return faults[:n]
}

var longOutage = fault{"long outage", func(s *storm) {
	s.postgres.Crash(s.t)
	time.Sleep(*outage / 2)
	s.kill()
	time.Sleep(*outage / 2)
	s.mostSpooled = max(s.mostSpooled, s.spooled())
	s.postgres.Restart(s.t)
}}

// restore loses nothing but the database, so that the books can still be exact.
var restore = fault{"backup and restore", func(s *storm) {
	for _, process := range s.processes {
		process.Signal(syscall.SIGTERM)
	}
	s.MustRun(s.t, "", "backup", "-o", "storm.backup")
	s.PG.Exec(s.t, `DROP SCHEMA tingting CASCADE`)
	s.MustRun(s.t, "", "restore", "storm.backup")
	for i := range s.processes {
		s.start(i)
	}
	s.MustRun(s.t, "", "rules", "resume")
}}

var keyChange = fault{"change of keys", func(s *storm) {
	for name, value := range map[string]string{"ENCRYPTION_KEY": seal.NewKey().Base64(), "API_KEY": rand.Text()} {
		s.Settings["TINGTING_OLD_"+name], s.Settings["TINGTING_"+name] = s.Settings["TINGTING_"+name], value
	}
	s.restartAll()
}}

func (s *storm) kill() {
	i := s.rng.IntN(servers)
	s.processes[i].Signal(syscall.SIGKILL)
	s.start(i)
}

// restartAll goes one server at a time, so that old and new settings overlap as in a deployment.
func (s *storm) restartAll() {
	for i, process := range s.processes {
		process.Signal(syscall.SIGTERM)
		s.start(i)
	}
}

func (s *storm) destinations() []*standin.Mishaps {
	return []*standin.Mishaps{&s.Telegram.Mishaps, &s.Shop.Mishaps, &s.zalo.Mishaps, &s.sheets.Mishaps}
}

func commonFaults() []fault {
	kill := fault{"kill -9", (*storm).kill}
	misbehave := func(name string, mishap standin.Mishap) fault {
		return fault{name, func(s *storm) {
			destinations := s.destinations()
			destinations[s.rng.IntN(len(destinations))].FailNext(slices.Repeat([]standin.Mishap{mishap}, 1+s.rng.IntN(3))...)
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
		{"lost replies", func(s *storm) {
			s.zalo.LoseReplies(1)
			s.sheets.LoseReplies(1)
			s.mail.FailNext(standin.MailMishap{LoseReply: true})
		}},
		{"edits", func(s *storm) {
			edition := fmt.Sprint("Edition ", s.rng.Uint32())
			s.putRule("sheet", strings.Replace(shopRules["sheet"], `"}}}]`, `","Note":"`+edition+`"}}}]`, 1))
			s.putRule("remind", strings.Replace(guestRules["remind"], `"text":"`, `"text":"`+edition+" ", 1))
			s.MustRun(s.t, "", "settings", "set", "SHOP_NAME", edition)
		}},
		{"recovery", func(s *storm) {
			for _, destination := range s.destinations() {
				destination.Recover()
			}
		}},
		misbehave("hang", standin.Mishap{Hang: true}),
		misbehave("reset", standin.Mishap{Reset: true}),
		misbehave("429", standin.Mishap{Status: http.StatusTooManyRequests, RetryAfter: 1}),
	}
}
