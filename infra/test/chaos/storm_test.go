// Package chaos_test runs real processes on a real Postgres through kills,
// outages, a restore, edits, a change of keys and failing destinations, and then audits the books.
package chaos_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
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
)

var (
	deliveries = flag.Int("deliveries", 1800, "how many webhooks the storm delivers; each transfer comes three times")
	outage     = flag.Duration("outage", 2*time.Second, "how long each of Postgres's long outages lasts")
	seed       = flag.Uint64("seed", 1, "picks the payments, their order and the faults")
)

const servers = 3

type storm struct {
	*rig.Rig
	t        *testing.T
	postgres *pgtest.Server
	zalo     *standin.ZaloBusiness
	sheets   *standin.Sheets
	mail     *standin.Mail
	rng      *rand.Rand

	addresses [servers]string
	processes [servers]*rig.Process
	apiKey    string        // the first, which staff keep after the change of keys
	desks     chan struct{} // the staff who are at work
	observer  *app.App
	orders    []*order
	transfers []*transfer
	families  []*family
	guests    []*guest
	reader    reader

	struck      map[string]int
	mostSpooled int
}

func newStorm(t *testing.T, deliveries int) *storm {
	postgres := pgtest.Own(t)
	s := &storm{
		Rig: rig.New(t, postgres.Database), t: t, postgres: postgres, rng: rand.New(rand.NewPCG(*seed, 0)), struck: map[string]int{},
		desks: make(chan struct{}, 4), reader: reader{mirror: map[string]subject{}, received: map[int64]int{}},
	}
	s.zalo, s.sheets, s.apiKey = s.AddZaloBusiness(), s.AddSheets(), s.Settings["TINGTING_API_KEY"]
	s.zalo.AddTemplate(template, standin.ZaloParameter{Name: "code", Type: "STRING", MaxLength: 30})
	s.sheets.Create(spreadsheet, "Orders")
	s.Settings["TINGTING_REFRESH_EVERY"], s.Settings["TINGTING_REFRESH_SETTLE"] = "1s", "35s"
	s.Settings["TINGTING_ZALO_DAILY_LIMIT"] = "100000" // a backlog of receipts would pass the default within one tick
	s.mail, s.Settings["TINGTING_EMAIL_DAILY_LIMIT"], s.Settings["TINGTING_HOOK_FORM_KEY"] = s.AddMail(), "100000", hookKey
	s.Settings["TINGTING_RULE_HOURLY_LIMIT"] = "100000"
	delete(s.Settings, "TINGTING_SHOP_NAME") // a fault saves it
	s.observer = s.App(t, app.Host{})
	s.invent((deliveries + 2) / 3)
	s.createOrders()
	s.enrol()
	for _, oa := range accounts {
		s.connectZalo(oa)
	}
	for i := range s.addresses {
		s.addresses[i] = fmt.Sprint("127.0.0.1:", pgtest.QuietPort(t))
		s.start(i)
	}
	s.turnRulesOn()
	return s
}

func (s *storm) start(i int) {
	s.processes[i] = s.Spawn(s.t, s.Command(s.t, "serve", "--listen", s.addresses[i]))
	s.processes[i].Await(s.t, `"listening"`)
}

// blow delivers every transfer and form three times in shuffled order, as a gateway that
// tries until it is answered 200. The faults strike at even steps of the
// deliveries, so that a slow machine meets as many as a fast one.
func (s *storm) blow(faults []fault) {
	var calls []func(context.Context) bool
	for _, t := range s.transfers {
		calls = append(calls, func(ctx context.Context) bool { return s.deliver(ctx, t.payment()) })
	}
	for _, g := range s.guests {
		calls = append(calls, func(ctx context.Context) bool { return s.sendForm(ctx, g) })
	}
	calls = slices.Repeat(calls, 3)
	s.rng.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
	step := int64(len(calls)/(len(faults)+1) + 1)

	ctx, stop := context.WithCancel(s.t.Context())
	var next, accepted atomic.Int64
	var gateways, office sync.WaitGroup
	defer office.Wait()
	defer gateways.Wait()
	defer stop()
	due := make(chan struct{}) // unbuffered: deliveries cannot outrun the faults
	for range 8 {
		gateways.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(calls)) && calls[i](ctx); i = next.Add(1) - 1 {
				if accepted.Add(1)%step == 0 {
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
	office.Go(func() {
		for !closed(delivered) {
			s.catchUp(ctx)
			time.Sleep(100 * time.Millisecond)
		}
	})

	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-due:
			if len(faults) > 0 {
				faults[0].strike(s)
				s.struck[faults[0].name]++
				if faults = faults[1:]; len(faults)%10 == 0 {
					s.t.Logf("%s: %d delivered, %d tasks wait", time.Now().Format(time.TimeOnly), accepted.Load(), s.waiting())
				}
			}
		case <-tick.C:
			s.tend()
		case <-delivered:
			office.Wait()
			s.calm()
			return
		}
	}
}

func closed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (s *storm) deliver(ctx context.Context, payment standin.Payment) bool {
	for ctx.Err() == nil {
		answer, err := s.SePay.Deliver(ctx, s.anyServer()+"/webhooks/sepay", payment)
		if err == nil && answer.Accepted() {
			return true
		}
		time.Sleep(20 * time.Millisecond)
	}
	return false
}

// tend is the service manager, which restarts a server that has ended; the
// owner, who consents again when a kill has lost Zalo's reply; and a fast clock
// for Telegram's minute and Zalo's day, without which the messages would take weeks.
func (s *storm) tend() {
	for i, process := range s.processes {
		if process.Ended() {
			s.start(i)
		}
	}
	for _, oa := range s.PG.Strings(s.t, `SELECT oa_id FROM tingting.zalo_oa_token WHERE state = 'lost'`) {
		s.connectZalo(oa)
		s.struck["(a new consent)"]++
	}
	s.PG.Exec(s.t, `UPDATE tingting.telegram_chats SET sent_at = '{}'`)
	s.PG.Exec(s.t, `UPDATE tingting.run_actions SET attempted_at = attempted_at - interval '1 day' WHERE attempted_at > now() - interval '1 day' AND status = 'done'`)
}

func (s *storm) waiting() int64 {
	return s.PG.Int(s.t, `SELECT count(*) FROM tingting.task_queue WHERE finished_at IS NULL`)
}

func (s *storm) spooled() int {
	backlog, err := s.observer.Spool.Backlog(s.t.Context())
	if err != nil {
		s.t.Fatal(err)
	}
	return backlog.Waiting
}

// calm ends the faults and waits for the spool, the queue and the staff, for as
// long as they make progress. It shortens no lease and no backoff: recovery is the product's own.
func (s *storm) calm() {
	for _, destination := range s.destinations() {
		destination.Recover()
	}
	var left int64
	for changed := time.Now(); time.Since(changed) < 7*time.Minute; time.Sleep(200 * time.Millisecond) {
		s.tend()
		before, events := int64(s.spooled())+s.waiting(), s.reader.events
		s.catchUp(s.t.Context())
		if before == 0 && s.reader.events == events {
			return
		}
		if before != left {
			left, changed = before, time.Now()
		}
	}
}

func TestStormLeavesExactBooksAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := newStorm(t, *deliveries)
	s.blow(s.plan(min(max(*deliveries/75, 24), 200)))
	s.awaitRotations()
	for _, finding := range s.audit() {
		t.Error(finding)
	}
	s.dropOldKeys()
	zalo := s.Zalo.Counts()
	t.Logf("seed %d: %d transfers for %d orders; faults %v; at most %d webhooks in the spool; %d events read, %d came to the shop again; "+
		"%d Zalo messages, %d rotations, %d families, %d guests, %d e-mails", *seed, len(s.transfers), len(s.orders), s.struck, s.mostSpooled, s.reader.events, s.Shop.Repeats(),
		len(s.zalo.Sent()), zalo.Rotations, len(s.families), len(s.guests), len(s.mail.Messages()))
	if s.mostSpooled == 0 || len(s.zalo.Sent()) < len(s.orders)/ordersPerCustomer/5 {
		t.Error("the spool or the receipts were hardly tested")
	}
}

// awaitRotations shows that every chain goes on. A kill in the middle of a rotation
// stops one for its lease and its settling, which is longer than the short storm.
func (s *storm) awaitRotations() {
	for _, oa := range accounts {
		before := s.Zalo.Live(oa)
		pgtest.Eventually(s.t, "the token of OA "+oa+" is rotated", func() bool {
			s.tend()
			return s.Zalo.Live(oa) != before
		})
	}
	s.calm()
}

// dropOldKeys shows that every Zalo token opens with the new key alone.
func (s *storm) dropOldKeys() {
	delete(s.Settings, "TINGTING_OLD_ENCRYPTION_KEY")
	s.restartAll()
	s.URL = s.anyServer()
	for _, oa := range accounts {
		pgtest.Eventually(s.t, "the token of OA "+oa+" is served", func() bool {
			s.tend()
			return s.CallWith(s.t, s.Settings["TINGTING_ZALO_READ_KEY"], http.MethodGet, "/v1/zalo/"+oa+"/token", "").Status == http.StatusOK
		})
	}
}

func TestAuditFailsWithoutTheUniqueKey(t *testing.T) {
	t.Parallel()
	s := newStorm(t, 60)
	recording := s.PG.Strings(t, `SELECT pg_get_functiondef('tingting.record_sighting'::regproc)`)[0]
	s.PG.Exec(t, `ALTER TABLE tingting.sightings DROP CONSTRAINT sightings_pkey`)
	s.PG.Exec(t, strings.Replace(recording, "RETURN false;", "NULL;", 1))
	s.blow(nil)
	if findings := strings.Join(s.audit(), "\n"); !strings.Contains(findings, "transactions for 20 transfers") || !strings.Contains(findings, "has been paid") {
		t.Errorf("the audit found only: %s", findings)
	}
}
