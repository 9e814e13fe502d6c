// Package chaos_test runs real processes on a real Postgres through kills,
// crashes and failing destinations, and then audits the books.
package chaos_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/ledger"
)

var (
	transfers = flag.Int("transfers", 600, "how many transfers the storm delivers, three times each")
	seed      = flag.Uint64("seed", 1, "picks the payments, their order and the faults")
)

const (
	servers = 3
	// A fault strikes after every so many accepted deliveries, so that a slow machine meets as many as a fast one.
	deliveriesPerFault = 75
)

type storm struct {
	*rig.Rig
	t        *testing.T
	postgres *pgtest.Server
	rng      *rand.Rand

	addresses [servers]string
	processes [servers]*rig.Process
	orders    []ledger.Order
	payments  []standin.Payment
	struck    map[string]int
}

func newStorm(t *testing.T, transfers int) *storm {
	postgres := pgtest.Own(t)
	s := &storm{Rig: rig.New(t, postgres.Database), t: t, postgres: postgres, rng: rand.New(rand.NewPCG(*seed, 0)), struck: map[string]int{}}
	s.Settings["TINGTING_REFRESH_EVERY"], s.Settings["TINGTING_REFRESH_SETTLE"] = "1s", "35s"
	for i := range s.addresses {
		s.addresses[i] = fmt.Sprint("127.0.0.1:", pgtest.QuietPort(t))
	}

	// Each order is paid exactly, in one to three transfers. Every amount differs, and so names its notice.
	books := s.App(t, app.Host{}).Ledger
	for len(s.payments) < transfers {
		parts := make([]standin.Payment, min(1+s.rng.IntN(3), transfers-len(s.payments)))
		var amount int64
		for i := range parts {
			id := int64(len(s.payments) + i + 1)
			parts[i] = standin.Payment{ID: id, Amount: 1000*id + s.rng.Int64N(1000)}
			amount += parts[i].Amount
		}
		order, _, err := books.CreateOrder(t.Context(), ledger.NewOrder{Reference: fmt.Sprint(len(s.orders)), Amount: amount})
		if err != nil {
			t.Fatal(err)
		}
		for i := range parts {
			parts[i].Memo = "IBFT " + order.Code + " Ma giao dich"
		}
		s.orders, s.payments = append(s.orders, order), append(s.payments, parts...)
	}
	for _, oa := range []string{"1", "2", "3"} {
		s.MustRun(t, s.Zalo.Mint(oa).Refresh, "zalo", "import", oa)
	}
	return s
}

func (s *storm) start(i int) {
	s.processes[i] = s.Spawn(s.t, s.Command(s.t, "serve", "--listen", s.addresses[i]))
}

// blow delivers every payment three times in shuffled order, as a gateway that
// tries until it is answered 200, and strikes faults meanwhile.
func (s *storm) blow(faults []fault) {
	for i := range s.processes {
		s.start(i)
	}
	deliveries := slices.Repeat(s.payments, 3)
	s.rng.Shuffle(len(deliveries), func(i, j int) { deliveries[i], deliveries[j] = deliveries[j], deliveries[i] })

	ctx, stop := context.WithTimeout(s.t.Context(), 30*time.Minute)
	var next, accepted atomic.Int64
	var gateways sync.WaitGroup
	defer gateways.Wait()
	defer stop()
	due := make(chan struct{}) // unbuffered: deliveries cannot outrun the faults
	for range 8 {
		gateways.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(deliveries)) && s.deliver(ctx, deliveries[i]); i = next.Add(1) - 1 {
				if accepted.Add(1)%deliveriesPerFault == 0 {
					select {
					case due <- struct{}{}:
					case <-ctx.Done():
					}
				}
			}
		})
	}
	delivered := make(chan struct{})
	go func() { gateways.Wait(); close(delivered) }()

	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for strikes := 0; ; {
		select {
		case <-due:
			if len(faults) > 0 {
				if strikes%len(faults) == 0 {
					s.rng.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
				}
				f := faults[strikes%len(faults)]
				f.strike(s)
				s.struck[f.name]++
				strikes++
			}
		case <-tick.C:
			s.tend()
		case <-delivered:
			s.calm()
			return
		}
	}
}

func (s *storm) deliver(ctx context.Context, payment standin.Payment) bool {
	for ctx.Err() == nil {
		answer, err := s.SePay.Deliver(ctx, "http://"+s.addresses[rand.IntN(servers)]+"/webhooks/sepay", payment)
		if err == nil && answer.Accepted() {
			return true
		}
		time.Sleep(20 * time.Millisecond)
	}
	return false
}

// tend is the service manager, which restarts a server that has ended, and a
// fast clock for Telegram's minute, without which 10,000 notices take ten.
func (s *storm) tend() {
	for i, process := range s.processes {
		if process.Ended() {
			s.start(i)
		}
	}
	s.PG.Exec(s.t, `UPDATE tingting.telegram_chats SET sent_at = '{}'`)
}

// calm ends the faults and waits for the queue, for as long as it keeps shrinking.
// It shortens no lease and no backoff: recovery is the product's own.
func (s *storm) calm() {
	s.Telegram.Recover()
	s.Shop.Recover()
	var left int64
	for changed := time.Now(); time.Since(changed) < 7*time.Minute; time.Sleep(100 * time.Millisecond) {
		s.tend()
		now := s.PG.Int(s.t, `SELECT count(*) FROM tingting.task_queue WHERE finished_at IS NULL`)
		if now == 0 {
			return
		}
		if now != left {
			left, changed = now, time.Now()
		}
	}
}

func TestStormLeavesExactBooksAndLosesNothing(t *testing.T) {
	s := newStorm(t, *transfers)
	s.blow(allFaults())
	for _, finding := range s.audit() {
		t.Error(finding)
	}
	zalo := s.Zalo.Counts()
	t.Logf("seed %d: %d transfers for %d orders; faults %v; %d tasks outlived a worker; %d events came again; %d rotations",
		*seed, len(s.payments), len(s.orders), s.struck,
		s.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE attempts > retry_count + 1`), s.Shop.Repeats(), zalo.Rotations)
	if zalo.Rotations < 6 {
		t.Errorf("only %d rotations: the tokens were hardly tested", zalo.Rotations)
	}
}

func TestAuditFailsWithoutTheUniqueKey(t *testing.T) {
	s := newStorm(t, 20)
	recording := s.PG.Strings(t, `SELECT pg_get_functiondef('tingting.recognise'::regproc)`)[0]
	s.PG.Exec(t, `ALTER TABLE tingting.sightings DROP CONSTRAINT sightings_pkey`)
	s.PG.Exec(t, strings.Replace(recording, "RETURN 'repeat';", "NULL;", 1))
	s.blow(nil)
	if findings := strings.Join(s.audit(), "\n"); !strings.Contains(findings, "60 transactions for 20 transfers") || !strings.Contains(findings, "overpaid") {
		t.Errorf("the audit found only: %s", findings)
	}
}
