package lambda_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/clock"
)

// newAccountLimit is how many functions a new AWS account may run at once.
const newAccountLimit = 10

// crowd is Lambda in a new account: an invoke takes one of ten slots, or is throttled.
type crowd struct {
	t     *testing.T
	route func(method, path string) string

	mu         sync.Mutex
	idle       map[string][]*emulator
	busy, peak int
}

// newCrowd warms its instances first, since this machine starts them far more slowly than Lambda.
func newCrowd(s *stack, instances map[string]int) *crowd {
	c := &crowd{t: s.t, route: s.template.route, idle: map[string][]*emulator{}}
	for name, n := range instances {
		for range n {
			instance := startEmulator(s.t, s.template.functions()[name], s.awsURL)
			_, err := instance.invoke(`{"rawPath":"/"}`)
			must(s.t, err)
			c.idle[name] = append(c.idle[name], instance)
		}
	}
	return c
}

func (c *crowd) invoke(function, event string) (result []byte, throttled bool) {
	c.mu.Lock()
	idle := c.idle[function]
	if c.busy == newAccountLimit || len(idle) == 0 {
		c.mu.Unlock()
		return nil, true
	}
	instance := idle[len(idle)-1]
	c.idle[function], c.busy, c.peak = idle[:len(idle)-1], c.busy+1, max(c.peak, c.busy+1)
	c.mu.Unlock()

	result, _ = instance.invoke(event) // a drain fails while the database is away

	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle[function], c.busy = append(c.idle[function], instance), c.busy-1
	return result, false
}

func (c *crowd) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	event, err := eventOf(r)
	if err != nil {
		return // the caller has left
	}
	result, throttled := c.invoke(c.route(r.Method, r.URL.Path), string(event))
	reply := events.APIGatewayV2HTTPResponse{StatusCode: http.StatusServiceUnavailable}
	if !throttled && json.Unmarshal(result, &reply) != nil {
		c.t.Errorf("%s: %s", r.URL.Path, result)
	}
	w.WriteHeader(reply.StatusCode)
}

func TestADozenPayPagesAndASilentDatabaseLoseNoPaymentInANewAccount(t *testing.T) {
	t.Parallel()
	const pages, payments = 12, 6
	s := newStack(t, pgtest.New(t))
	s.aws.objects = objects{}
	s.start()
	order := s.NewOrder(t, `{"reference":"open on a dozen phones","amount":900000}`)
	s.runWakes()
	account := newCrowd(s, map[string]int{"api": newAccountLimit, "webhook": 3, "drain-queue": 4})
	address := serve(t, account)
	s.line.Silence()

	ctx, stop := context.WithCancel(t.Context())
	var pollsAndDrains, gateway sync.WaitGroup
	// Each page asks every three seconds, whether or not its last question was answered.
	pollsAndDrains.Go(func() {
		for clock.Sleep(ctx, 3*time.Second/pages) == nil {
			pollsAndDrains.Go(func() {
				if reply, err := http.Get(address + strings.TrimPrefix(order.PayURL, s.URL) + "/state"); err == nil {
					reply.Body.Close()
				}
			})
			for _, function := range s.takeWakes() {
				pollsAndDrains.Go(func() { account.invoke(function, "{}") })
			}
		}
	})
	// A real gateway tries again after a minute, if at all. This one gives a busy test machine three more seconds.
	var repeats atomic.Int64
	for id := range int64(payments) {
		time.Sleep(1500 * time.Millisecond)
		gateway.Go(func() {
			for range 4 {
				answer, err := s.SePay.Deliver(ctx, address+"/webhooks/sepay", standin.Payment{ID: id + 1, Amount: amountOf(int(id)), Memo: order.Code})
				if err == nil && answer.Status == http.StatusOK {
					return
				}
				repeats.Add(1)
				time.Sleep(time.Second)
			}
		})
	}
	gateway.Wait()
	stop()
	s.line.Cut(0)
	pollsAndDrains.Wait()
	t.Logf("at most %d slots were taken, and %d webhooks were turned away", account.peak, repeats.Load())

	pgtest.Eventually(t, "the spool is empty", func() bool { return s.run("drain-queue", "{}") == nil && len(s.inBucket("spool/")) == 0 })
	if booked := s.PG.Int(t, `SELECT count(*) FROM tingting.transactions`); booked != payments {
		t.Errorf("%d of %d payments are booked", booked, payments)
	}
}
