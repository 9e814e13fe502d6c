package intake_test

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/service/sepay"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// reconciler is a ledger whose account both SePay and Casso watch.
type reconciler struct {
	*pgtest.Database
	*intake.Reconciler
	books    *bookstest.Shop
	gateways []gateway.Gateway
	t        *testing.T
	sepay    *standin.SePay
	casso    *standin.Casso
	// inSePaysPlace, if set, answers instead of SePay when it returns true.
	inSePaysPlace atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newReconciler(t *testing.T) *reconciler {
	r := &reconciler{Database: pgtest.New(t), t: t, sepay: &standin.SePay{APIToken: "token"}, casso: &standin.Casso{APIKey: "key"}}
	atCasso := httptest.NewServer(r.casso)
	atSePay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if other := r.inSePaysPlace.Load(); other == nil || !(*other)(w, request) {
			r.sepay.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(atCasso.Close)
	t.Cleanup(atSePay.Close)
	settings := &config.Settings{SepayURL: atSePay.URL, SepayAPIToken: "token", CassoURL: atCasso.URL, CassoAPIKey: "key"}
	r.books, r.gateways = bookstest.On(t, r.Database), gateway.All(settings)
	r.Reconciler = intake.NewReconciler(r.books.Recorder, r.books.Ledger, gateway.Lists(settings))
	return r
}

// turnedOn makes it as if reconciliation had begun, and last succeeded, so many days ago.
func (r *reconciler) turnedOn(began, checked int) {
	r.Exec(r.t, `INSERT INTO tingting.reconciliations (gateway, turned_on_at, checked_at) SELECT unnest('{sepay,casso}'::text[]), $1, $2`,
		daysAgo(began), daysAgo(checked))
}

func daysAgo(n int) time.Time { return time.Now().AddDate(0, 0, -n) }

func (r *reconciler) sweep() []intake.Reconciled {
	found, err := r.Reconcile(r.t.Context())
	if err != nil {
		r.t.Error(err)
	}
	return found
}

func (r *reconciler) webhook(p standin.Payment) {
	batch, err := sepay.Webhook{}.Parse(nil, r.sepay.Webhook(p).Body)
	if err == nil {
		_, err = r.Record(r.t.Context(), "sepay", batch)
	}
	if err != nil {
		r.t.Error(err)
	}
}

func (r *reconciler) wantMemos(want ...string) {
	r.t.Helper()
	if got := r.Strings(r.t, `SELECT memo FROM tingting.transactions ORDER BY memo`); !slices.Equal(got, want) {
		r.t.Errorf("the books hold %q, want %q", got, want)
	}
}

func (r *reconciler) health() []report.Reconciliation {
	health, err := report.ReadHealth(r.gateways).From(r.t.Context(), r.DB)
	if err != nil {
		r.t.Fatal(err)
	}
	return health.Reconciliations
}

func TestReconciliationStartsTodayAndTakesOnlyTheShopsAccount(t *testing.T) {
	t.Parallel()
	r := newReconciler(t)
	r.sweep()
	r.sepay.Book(
		standin.Payment{ID: 1, Amount: 1000, Memo: "missed", At: time.Now()},
		standin.Payment{ID: 2, Amount: -2000, Memo: "fee", At: time.Now()},
		standin.Payment{ID: 3, Amount: 3000, Memo: "before it was turned on", At: daysAgo(2)},
		standin.Payment{ID: 4, Amount: 4000, Memo: "another shop's", Account: "999", At: time.Now()},
		standin.Payment{ID: 5, Memo: "another shop's, unreadable", Account: "999", At: time.Now()},
		standin.Payment{ID: 6, Memo: "unreadable", At: time.Now()})
	want := intake.Reconciled{Gateway: "sepay", Listed: 2, In: bank.Sum{Count: 1, Amount: 1000}, Out: bank.Sum{Count: 1, Amount: 2000}, Unreadable: 1,
		OtherAccounts: map[string]int{"999": 2}}
	if got := r.sweep()[0]; !reflect.DeepEqual(got, want) || r.health()[1].OtherAccounts != 2 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	r.sweep()
	r.wantMemos("fee", "missed")
	if notices, kept := r.books.Told(), r.Int(t, `SELECT count(*) FROM tingting.unreadable_bodies`); len(notices) != 1 || kept != 1 {
		t.Errorf("%d kept unread, and the notices %q; want one of each", kept, notices)
	}
}

func TestReconciliationGoesOnFromItsLastSuccessWithOverlap(t *testing.T) {
	t.Parallel()
	r := newReconciler(t)
	r.turnedOn(30, 10)
	r.casso.Book(
		standin.Payment{ID: 1, Amount: 1000, Memo: "long checked", At: daysAgo(13)},
		standin.Payment{ID: 2, Amount: 1000, Memo: "reported late", At: daysAgo(11)},
		standin.Payment{ID: 3, Amount: 1000, Memo: "in the outage", At: daysAgo(9)})
	r.casso.Throttle(1)
	r.sweep()
	r.wantMemos("in the outage", "reported late")
	if got := r.sweep()[1].Listed; got != 0 {
		t.Errorf("the next pass read %d old transfers again", got)
	}
}

func TestListsAndWebhooksPairInAnyOrderAndTwinsStayTwo(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"webhook first", "list first", "at once"} {
		r := newReconciler(t)
		r.turnedOn(3, 1)
		twins := []standin.Payment{{ID: 1, Amount: 1000, Memo: "twin", Reference: "FT1"}, {ID: 2, Amount: 1000, Memo: "twin", Reference: "FT1"}}
		r.sepay.Book(twins...)
		r.casso.Book(twins...)
		steps := []func(){func() { r.webhook(twins[0]) }, func() { r.sweep() }, func() { r.sweep() }, func() { r.webhook(twins[1]) }}
		if order == "list first" {
			steps[0], steps[1] = steps[1], steps[0]
		}
		var running sync.WaitGroup
		for _, step := range steps {
			if running.Go(step); order != "at once" {
				running.Wait()
			}
		}
		running.Wait()
		r.wantMemos("twin", "twin")
		if notices, reviews := r.books.Told(), r.Int(t, `SELECT count(*) FROM tingting.transactions WHERE status = 'review'`); len(notices) != 2 || reviews != 0 {
			t.Errorf("%s: %d in review, and the notices %q", order, reviews, notices)
		}
	}
}

func TestAPassThatIsCutShortResumesAtItsPage(t *testing.T) {
	t.Parallel()
	r := newReconciler(t)
	r.turnedOn(9, 5)
	for i := range int64(250) {
		r.sepay.Book(standin.Payment{ID: i + 1, Amount: 1000 + i, At: daysAgo(4)})
	}
	ctx, timeIsUp := context.WithCancel(t.Context())
	r.inSePaysPlace.Store(new(func(_ http.ResponseWriter, request *http.Request) bool {
		if request.FormValue("page") != "3" {
			return false
		}
		timeIsUp()
		<-request.Context().Done()
		return true
	}))
	if found, _ := r.Reconcile(ctx); !found[0].Unfinished || found[0].Listed != 200 || found[0].Err != nil {
		t.Fatalf("got %+v, want two pages and no error", found[0])
	}

	r.inSePaysPlace.Store(nil)
	r.sepay.Book(standin.Payment{ID: 999, Amount: 1000, At: time.Now()})
	if found := r.sweep()[0]; found.In.Count != 51 || found.Listed > 52 {
		t.Errorf("got %+v, want only the last page and what is new", found)
	}
}

func TestAFailingGatewayIsReportedUntilItRecoversAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := newReconciler(t)
	r.turnedOn(9, 5)
	r.sepay.Book(standin.Payment{ID: 1, Amount: 1000, Memo: "by SePay", At: daysAgo(4)})
	r.casso.Book(standin.Payment{ID: 2, Amount: 2000, Memo: "by Casso", At: daysAgo(4)})
	r.inSePaysPlace.Store(new(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusUnauthorized)
		return true
	}))
	for range 2 {
		if _, err := r.Reconcile(t.Context()); err == nil || !strings.Contains(err.Error(), "SePay answered HTTP 401") {
			t.Errorf("got %v", err)
		}
	}
	r.wantMemos("by Casso")
	if got := r.health(); got[0].Failures != 0 || got[1].Failures != 2 || got[1].FailingSince == nil || !strings.Contains(got[1].Problem, "API key") {
		t.Errorf("got %+v, want Casso well and SePay failing", got)
	}
	if health, err := report.ReadHealth(nil).From(t.Context(), r.DB); err != nil || len(health.Reconciliations) != 0 {
		t.Errorf("with reconciliation turned off: %+v, %v", health.Reconciliations, err)
	}

	r.inSePaysPlace.Store(nil)
	r.sweep()
	r.wantMemos("by Casso", "by SePay")
	if got := r.health()[1]; got.Failures != 0 || got.Problem != "" || got.CheckedAt.Before(daysAgo(1)) {
		t.Errorf("after recovery: %+v", got)
	}
}

func TestABackfillMatchesItsMoneyAndGivesOneNotice(t *testing.T) {
	t.Parallel()
	r := newReconciler(t)
	from := time.Date(2026, time.March, 1, 0, 0, 0, 0, bank.Vietnam)
	old, err := r.books.Sync(t.Context(), ledger.ByAPI, []ledger.Wanted{{Reference: "old", PlacedAt: from, Change: ledger.Change{Amount: new(int64(1000))}}}, ledger.SyncOptions{})
	if err != nil {
		t.Fatal(err)
	}
	order := old[0].Order
	until := from.AddDate(0, 0, 5)
	payments := []standin.Payment{
		{ID: 1, Amount: 1000, Memo: order.Code, At: from},
		{ID: 2, Amount: 2000, Memo: "last", At: until.Add(-time.Second)},
		{ID: 3, Amount: 4000, Memo: "too early", At: from.Add(-time.Second)},
		{ID: 4, Amount: 8000, Memo: "too late", At: until},
	}
	r.sepay.Book(payments...)
	r.casso.Book(payments...)
	for range 2 {
		done, err := r.Backfill(t.Context(), intake.BackfillOptions{From: from, Until: until})
		r.books.Check(cmp.Or(err, queue.Add(t.Context(), r.DB, r.books.Notices.Backfill(done)...)))
	}
	r.books.Want("notices", r.books.Told(), "🔎 Reconciliation from 01/03/2026 to 05/03/2026 added to the books\nMoney in: 3.000đ (2)\nMoney out: 0đ (0)\n"+
		"Orders now paid in full (1): "+order.Code+"\nhttps://shop.example/console/review")
	r.books.WantOrder(order.Code, ledger.OrderPaid, 1000)
	r.books.Want("origins", r.Strings(t, `SELECT DISTINCT origin || ' ' || run_rules FROM tingting.events WHERE type <> 'order.created'`), "backfill false")
}

func TestAFirstRunUnderAWrongClockDoesNotTurnReconciliationOff(t *testing.T) {
	t.Parallel()
	r := newReconciler(t)
	r.turnedOn(-365, -365)
	r.sepay.Book(standin.Payment{ID: 1, Amount: 1000, Memo: "missed", At: time.Now()})
	r.sweep()
	r.wantMemos("missed")
}

func TestRoadsThatAgreeOnlyOnAmountAndMomentAreLeftToAPerson(t *testing.T) {
	t.Parallel()
	r := newReconciler(t)
	r.turnedOn(3, 1)
	at := daysAgo(1).Truncate(time.Minute).Add(7 * time.Second)
	const none = "0" // how SePay writes a missing reference
	r.webhook(standin.Payment{ID: 1, Amount: 1000, Memo: "LE VAN AN chuyen tien", Reference: none, At: at})
	r.sepay.Book(
		standin.Payment{ID: 1, Amount: 1000, Memo: "LE VAN AN", At: at},
		standin.Payment{ID: 2, Amount: 1000, Memo: "a minute later", Reference: none, At: at.Add(time.Minute)})
	r.sweep()
	r.books.Told()
	got := r.Strings(t, `SELECT memo FROM tingting.transactions WHERE review_reason = 'possible_duplicate'`)
	if !slices.Equal(got, []string{"LE VAN AN"}) {
		t.Errorf("in review as duplicates: %q", got)
	}
}
