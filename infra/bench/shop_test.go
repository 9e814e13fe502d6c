package bench

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
)

var quiet = slog.New(slog.DiscardHandler)

// shop has notices and forwarding on, and no rule. Its Settings reach the
// database through the line, over TLS.
type shop struct {
	*rig.Rig
	db   database
	line *line.Line
	// backstage sets the scene. It goes around the line, so nothing that it does is counted.
	backstage *app.App

	random *rand.Rand
	serial int64
	dueIn  time.Duration // of a new order; zero for none
}

func (b *bench) newShop(t *testing.T, distance time.Duration, additions ...func(*standin.World)) *shop {
	db := b.newDatabase(t)
	s := &shop{Rig: rig.New(t, db.Database), db: db, random: rand.New(rand.NewPCG(1, 2))}
	public := httptest.NewUnstartedServer(nil) // for doctor, which calls the public address
	t.Cleanup(public.Close)
	s.Settings["TINGTING_PUBLIC_URL"] = "http://" + public.Listener.Addr().String()
	for _, add := range additions {
		add(s.World)
	}
	s.backstage = s.open(t)
	public.Config.Handler = s.backstage.Handler()
	public.Start()
	s.line = line.Start(t, strings.Replace(db.URL, "sslmode=disable", "sslmode=verify-full", 1), time.Now)
	s.line.Delay(distance)
	s.Settings["TINGTING_DATABASE_URL"], s.Settings["TINGTING_DATABASE_CA"] = s.line.URL, b.ca
	return s
}

// open builds the product in this process, and starts nothing.
func (s *shop) open(t *testing.T) *app.App {
	settings, err := config.From(s.Settings)
	must(t, err)
	a, err := app.New(settings, quiet, app.Host{})
	must(t, err)
	t.Cleanup(a.Close)
	return a
}

const oaID = "4200000000000000042"

func (s *shop) connectZalo(t *testing.T) {
	s.run(t, s.Zalo.Mint(oaID).Refresh, "zalo", "import", oaID)
}

// settle works every task that is due, backstage.
func (s *shop) settle(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var draining sync.WaitGroup
	defer draining.Wait()
	defer stop()
	draining.Go(func() { s.backstage.Drainer.Serve(ctx) })
	pgtest.Eventually(t, "no task is due", func() bool {
		s.db.passTelegramsMinute(t)
		s.db.skipSheetsPacing(t)
		s.backstage.Drainer.Wake()
		return !s.db.hasWork(t)
	})
}

// tag is in every reference, phone number and bank's id, so that a history can tell its copies of them apart.
const tag = 7707

func (s *shop) nextID() int64 {
	s.serial++
	return tag*1_000_000 + s.serial
}

func pick[T any](s *shop, from ...T) T { return from[s.random.IntN(len(from))] }

// newOrder has what a shop's site sends: a title, a customer and a common price.
func (s *shop) newOrder() ledger.NewOrder {
	s.serial++
	var due string
	if s.dueIn != 0 {
		due = time.Now().Add(s.dueIn).Format(time.RFC3339)
	}
	return ledger.NewOrder{
		DueAt:     due,
		Reference: fmt.Sprintf("DH%d%05d", tag, s.serial),
		Amount:    int64(10+s.random.IntN(190)) * 10_000,
		Title:     pick(s, "Áo dài lụa", "Bánh kem dâu", "Giày da nam", "Bó hoa cưới", "Cà phê rang xay") + pick(s, ", cỡ M", ", loại lớn", ", giao sáng", ""),
		Customer: ledger.Customer{
			Name: pick(s, "Nguyễn", "Trần", "Lê", "Phạm", "Hoàng", "Vũ", "Đặng", "Bùi") + pick(s, " Thị ", " Văn ", " Minh ", " Ngọc ") +
				pick(s, "An", "Bình", "Châu", "Dũng", "Hà", "Hương", "Khoa", "Lan", "Nam", "Phúc", "Quân", "Trang"),
			Phone: fmt.Sprintf("09%d%04d", tag, s.serial%10_000),
		},
	}
}

func (s *shop) create(t *testing.T, request ledger.NewOrder) ledger.Order {
	order, _, err := s.backstage.Ledger.CreateOrder(t.Context(), ledger.Actor{}, request)
	must(t, err)
	return order
}

// transfer has a memo as long as banks make them.
func (s *shop) transfer(words string, amount int64) standin.Payment {
	id := s.nextID()
	return standin.Payment{
		ID: id, Amount: amount, At: time.Now(), Reference: fmt.Sprint("FT2700", id),
		Memo: fmt.Sprintf("MBVCB.%d.%06d.%s.CT tu 1000000001 LE VAN AN toi %s SHOP MAI", id, s.random.IntN(1e6), words, standin.ShopAccount),
	}
}

// unpaid creates n orders and returns a payment in full for each. It leaves no task behind.
func (s *shop) unpaid(t *testing.T, n int) []standin.Payment {
	wanted := sample(n, func() ledger.Wanted {
		o := s.newOrder()
		customer := ledger.CustomerChange{Name: &o.Customer.Name, Phone: &o.Customer.Phone}
		return ledger.Wanted{Reference: o.Reference, Change: ledger.Change{Amount: &o.Amount, Title: &o.Title, Customer: customer, DueAt: ledger.DueOn(o.DueAt)}}
	})
	made, err := s.backstage.Ledger.Sync(t.Context(), ledger.ByAPI, wanted, ledger.SyncOptions{})
	must(t, err)
	s.settle(t)
	payments := make([]standin.Payment, n)
	for i, m := range made {
		payments[i] = s.transfer(m.Order.Code, m.Order.Amount)
	}
	return payments
}

// record takes webhooks backstage, and leaves their money to a drainer.
func (s *shop) record(t *testing.T, payments ...standin.Payment) {
	webhooks := s.caller(inProcess{s.backstage.Webhooks()})
	for _, payment := range payments {
		must(t, webhooks.pay(payment))
	}
}

// whenPaid gives the moment at which the shop's site has n more order.paid events.
func (s *shop) whenPaid(n int) <-chan time.Time {
	moment := make(chan time.Time, 1)
	var mu sync.Mutex
	s.Shop.OnEvent(func(e standin.ShopEvent) {
		mu.Lock()
		defer mu.Unlock()
		if e.Type != "order.paid" {
			return
		}
		if n--; n == 0 {
			moment <- e.ReceivedAt
		}
	})
	return moment
}

// expectPaid checks that n orders are paid, and that the shop's site has heard of each.
func (s *shop) expectPaid(t *testing.T, n int) {
	t.Helper()
	s.db.expect(t, n, "tingting.orders WHERE status = 'paid'")
	if got := len(s.Shop.Events("order.paid")); got != n {
		t.Fatalf("the shop has %d order.paid events, want %d", got, n)
	}
}
