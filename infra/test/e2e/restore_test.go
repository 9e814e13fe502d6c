package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/infra/tingting/embeddedpg"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/automation/sheet"
	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// accident is a shop that is backed up, trades on, loses its database and is restored.
type accident struct {
	*ruletest.Shop
	super    *pgtest.Database
	woo      *standin.Woo
	receiver *standin.Shop

	byTransfer, byCash, reminded, later, abandoned, lost ledger.Order
	wooPaid, wooUnpaid                                   int64
	backedUpAt                                           time.Time
	links                                                []string         // invitations
	highest                                              map[string]int64 // of the numbers that the lost database gave out
	rows                                                 map[string]int   // of each tab
	messages                                             int
}

// kindOfRestore takes a backup of a shop that is stopped, and returns how to put it back.
type kindOfRestore func(*accident) (restore func())

func (a *accident) use(pg *pgtest.Database, super *pgtest.Database) {
	a.PG, a.super, a.Settings["TINGTING_DATABASE_URL"] = pg, super, pg.URL
}

func (a *accident) program(name string, args ...string) {
	a.T.Helper()
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		a.T.Fatalf("%s: %v: %s", name, err, out)
	}
}

func TestAfterOurOwnRestoreNobodyIsHarmed(t *testing.T) {
	prepareAccident(t).happen(func(a *accident) func() {
		a.MustRun(t, "", "backup", "-o", "shop.backup")
		return func() {
			to := pgtest.Empty(t)
			a.MustRun(t, "", "restore", "shop.backup", "--into", to.URL)
			a.use(to, to.Superuser(t))
		}
	})
}

func TestAfterPgRestoreNobodyIsHarmed(t *testing.T) {
	prepareAccident(t).happen(func(a *accident) func() {
		dump := filepath.Join(a.Dir, "tingting.dump")
		a.program(pgtest.Program(t, "pg_dump"), "--schema=tingting", "--no-owner", "--format=custom", "--file="+dump, a.PG.URL)
		return func() {
			to := pgtest.Empty(t)
			a.program(pgtest.Program(t, "pg_restore"), "--no-owner", "--single-transaction", "--dbname="+to.URL, dump)
			a.use(to, to.Superuser(t))
		}
	})
}

func TestAfterACopiedFolderNobodyIsHarmed(t *testing.T) {
	a, folder, copied := prepareAccident(t), t.TempDir(), t.TempDir()
	var stop func()
	start := func() {
		server, err := embeddedpg.Open(t.Context(), folder, embeddedpg.Options{Settings: []string{"fsync=off"}})
		must(t, err)
		db, err := store.Open(server.URL)
		must(t, err)
		pg := &pgtest.Database{DB: db, URL: server.URL}
		a.use(pg, pg)
		stop = func() { db.Close(); must(t, server.Close()) }
	}
	start()
	defer func() { stop() }()
	_, err := migrations.Apply(t.Context(), a.PG.DB)
	must(t, err)
	_, err = a.App(t, app.Host{}).Tokens.Import(t.Context(), ruletest.OA, a.Zalo.Mint(ruletest.OA).Refresh)
	must(t, err)
	a.happen(func(a *accident) func() {
		stop()
		a.program("cp", "-a", folder+"/data", copied)
		start()
		return func() {
			stop()
			a.program("cp", "-a", copied+"/data", folder) // over the files that are there, which keep their inodes
			start()
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func prepareAccident(t *testing.T) *accident {
	a := &accident{Shop: ruletest.Prepare(t), highest: map[string]int64{}, rows: map[string]int{}}
	a.super, a.woo = a.PG.Superuser(t), a.AddWoo()
	const secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"
	a.receiver = standin.NewShop(secret)
	server := httptest.NewServer(a.receiver)
	t.Cleanup(server.Close)
	for _, name := range []string{"TINGTING_FORWARD", "TINGTING_ENDPOINT_SHIP"} {
		a.Settings[name+"_URL"], a.Settings[name+"_SECRET"] = server.URL, secret
	}
	return a
}

// running runs the shop for one step.
func (a *accident) running(name string, step func(*testing.T)) {
	whole := a.T
	defer func() { a.T = whole }()
	if !whole.Run(name, func(t *testing.T) {
		a.T = t
		a.Live = a.Start(t)
		defer a.hurry()()
		step(t)
		a.Rest()
	}) {
		whole.FailNow()
	}
}

// The stand-in has no quota, and the pauses for Google's would be most of these tests' time.
func init() { sheet.WithinQuota = sheet.Pace{} }

// hurry spares the test the pauses that keep Telegram's limit.
func (a *accident) hurry() (stop func()) {
	a.Telegram.Limit(1000)
	ctx, cancel := context.WithCancel(a.T.Context())
	var hurrying sync.WaitGroup
	hurrying.Go(func() {
		for clock.Sleep(ctx, 100*time.Millisecond) == nil {
			// One that fails costs only time.
			_, _ = a.PG.DB.Exec(ctx, `DELETE FROM tingting.telegram_chats`)
			_, _ = a.PG.DB.Exec(ctx, `UPDATE tingting.task_lanes SET closed_until = now() WHERE owner IS NULL AND closed_until > now()`)
			a.Live.WakeDrainer(ctx)
		}
	})
	return func() { cancel(); hurrying.Wait() }
}

const untilReminders = 6*bank.Day + time.Hour

func (a *accident) happen(backUp kindOfRestore) {
	a.running("before the backup", a.open)
	a.backedUpAt = time.Now()
	restore := backUp(a)
	a.running("after the backup", a.trade)
	restore()
	ruletest.Pass(a.T, a.super, untilReminders)
	a.running("after the restore", func(t *testing.T) {
		a.nobodyIsLetIn(t)
		a.whatOthersKnowComesBack(t)
		a.noNumberIsUsedAgain(t)
		a.theTeamIsTold(t)
		a.customersWaitForTheOwner(t)
	})
}

func (a *accident) pass(d time.Duration) {
	a.Rest()
	ruletest.Pass(a.T, a.super, d)
	a.Live.WakeDrainer(a.T.Context())
	a.Rest()
}

func (a *accident) transfer(memo string, amount int64) {
	payment := a.Payment(memo, amount)
	a.SePay.Book(payment)
	a.Pay(a.T, payment)
}

func (a *accident) cash(order ledger.Order) {
	a.OK(http.MethodPost, "/v1/orders/"+order.Code+"/entries", `{"kind":"cash","amount":1500000,"idempotency_key":"till"}`)
}

func (a *accident) invite(name string, role staff.Role) string {
	person, err := a.Live.Staff.Add(a.T.Context(), name, role)
	must(a.T, err)
	return a.Live.Staff.Invitation(person)
}

func (a *accident) open(t *testing.T) {
	a.Put(ruletest.Receipt, ruletest.Reminder, ruletest.Payments, `{name: ship, when: order.settled, do: [{http: {endpoint: ship}}]}`,
		`{name: cancel, when: order.created, after: 48h, if: "order.status == 'pending' && order.reference in ['r1', 'r2', 'r5']", do: [cancel_order]}`)
	for name, tab := range map[string]string{"payments-sheet": "Money", "orders-sheet": "Orders"} {
		a.TurnOnRecipe(name, map[string]string{"spreadsheet": ruletest.Spreadsheet, "tab": tab})
	}
	a.byTransfer, a.byCash, a.reminded, a.later, a.abandoned = a.Book(), a.Book(), a.Book(), a.Book(), a.Book()
	a.MoveDue(a.later, ruletest.InDays(9))
	a.MoveDue(a.abandoned, ruletest.InDays(30))
	a.transfer("ban le", 70_000)
	must(t, a.Live.Sweep(t.Context()))
	_, err := a.Live.Staff.Accept(t.Context(), a.invite("Lan", staff.Staff), "her login")
	must(t, err)
	a.links = append(a.links, a.invite("Tú", staff.Staff))
}

const lostOrder = `{"reference":"lost","amount":200000,"customer":{"name":"Mai","phone":"0911111111"}}`

func (a *accident) wooOrder(id int64) ledger.Order {
	a.T.Helper()
	found, err := a.Live.Ledger.OrdersByReference(a.T.Context(), fmt.Sprint("woo-", id))
	if err != nil || len(found) != 1 {
		a.T.Fatalf("WooCommerce's order %d is %v here, %v", id, found, err)
	}
	return found[0]
}

var numbers = map[string]string{
	"transactions": "max(id)", "orders": "max(version)", "people": "max(id)", "runs": "max(id)", "audit_log": "max(id)", "events": "max(position)",
}

func (a *accident) trade(t *testing.T) {
	if slices.Contains(a.Problems(), "restore") {
		t.Fatal("making a backup was taken for a restore")
	}
	a.lost = a.NewOrder(t, lostOrder)
	a.wooPaid, a.wooUnpaid = a.woo.Checkout(standin.WooOrder{ID: 1}), a.woo.Checkout(standin.WooOrder{ID: 2})
	must(t, a.Live.Sweep(t.Context()))
	a.Live.WakeDrainer(t.Context())
	a.Rest()
	a.transfer(a.byTransfer.Code, 1_500_000)
	a.transfer(a.lost.Code, 200_000)
	a.transfer(a.wooOrder(a.wooPaid).Code, 350_000)
	a.transfer("ban le", 70_000) // two more like the one in the backup
	a.transfer("ban le", 70_000)
	a.cash(a.byCash)
	a.links = append(a.links, a.invite("Viewer", staff.Viewer))
	_, err := a.Live.Staff.Accept(t.Context(), a.links[1], "the viewer's login")
	must(t, err)
	a.pass(untilReminders)

	a.ExpectZalo("1500000", "1500000", "1500000", "200000") // three receipts and a reminder
	a.messages = len(a.Business.Sent())
	for table, number := range numbers {
		a.highest[table] = a.PG.Int(t, `SELECT `+number+` FROM tingting.`+table)
	}
	for _, tab := range []string{"Money", "Orders", "Payments"} {
		a.rows[tab] = len(a.Sheets.Rows(ruletest.Spreadsheet, tab))
	}
	if settled := len(a.receiver.Events("order.settled")); settled != 2*4 || a.rows["Money"] != 1+7 || a.woo.Order(a.wooPaid).Status != "processing" {
		t.Fatalf("%d order.settled, the rows %v, and WooCommerce has %+v", settled, a.rows, a.woo.Order(a.wooPaid))
	}
}

func (a *accident) nobodyIsLetIn(t *testing.T) {
	owner := a.invite("Hoa", staff.Owner)
	for _, link := range a.links {
		if person, err := a.Live.Staff.Accept(t.Context(), link, "again"); err == nil {
			t.Errorf("a link from before the restore logs in as %+v", person)
		}
	}
	if _, err := a.Live.Staff.Use(t.Context(), "her login"); err == nil {
		t.Error("a login outlives the restore")
	}
	_, err := a.Live.Staff.Accept(t.Context(), owner, "the owner's login")
	must(t, err)
}

func (a *accident) whatOthersKnowComesBack(t *testing.T) {
	pgtest.Eventually(t, "the transfers are found again", func() bool { return a.PG.Int(t, `SELECT count(*) FROM tingting.transactions`) == 6 })
	a.Rest()
	if a.Order(t, a.byCash.Code).Status != ledger.OrderPending {
		t.Error("the order whose cash is forgotten has been cancelled")
	}
	again := a.NewOrder(t, lostOrder)
	a.cash(a.byCash)
	a.Rest()
	for _, order := range []ledger.Order{again, a.Order(t, a.byTransfer.Code), a.wooOrder(a.wooPaid)} {
		if order.Status != ledger.OrderPaid {
			t.Errorf("%s is %s", order.Reference, order.Status)
		}
	}
	if again.Code != a.lost.Code || a.wooOrder(a.wooUnpaid).Status != ledger.OrderPending {
		t.Errorf("the order that was %s is %s, so its QR code and pay link are dead", a.lost.Code, again.Code)
	}
	for tab, had := range a.rows {
		want := had
		if tab == "Payments" { // it has no row for cash
			want = 1 + 6
		}
		if rows := a.Sheets.Rows(ruletest.Spreadsheet, tab); len(rows) != want {
			t.Errorf("%s had %d rows, and has %q", tab, had, rows)
		}
	}
	var keys []string
	for _, row := range a.Sheets.Rows(ruletest.Spreadsheet, "Money")[1:] {
		keys = append(keys, row[0])
	}
	if slices.Sort(keys); !slices.Equal(keys, a.PG.Strings(t, `SELECT id::text COLLATE "C" FROM tingting.transactions ORDER BY 1`)) {
		t.Errorf("the rows have the ids %v", keys)
	}
	if settled := len(a.receiver.Events("order.settled")); settled != 2*4 || a.receiver.Repeats() < 2*4 {
		t.Errorf("a receiver that drops repeats has %d order.settled, and dropped %d", settled, a.receiver.Repeats())
	}
}

func (a *accident) noNumberIsUsedAgain(t *testing.T) {
	for table, least := range map[string]string{
		"transactions": "min(id) FROM tingting.transactions WHERE id > 1",
		"orders":       "min(version) FROM tingting.orders WHERE paid > 0",
		"people":       "max(id) FROM tingting.people",
		"runs":         "min(id) FROM tingting.runs WHERE rule = 'ship'",
		"audit_log":    "min(id) FROM tingting.audit_log WHERE order_id IS NOT NULL AND transaction_id IS NOT NULL",
		"events":       "min(position) FROM tingting.events WHERE type = 'order.settled'",
	} {
		if got := a.PG.Int(t, `SELECT `+least); got <= a.highest[table] {
			t.Errorf("%s has %d, and the lost database had reached %d", table, got, a.highest[table])
		}
	}
}

func (a *accident) theTeamIsTold(t *testing.T) {
	pgtest.Eventually(t, "the alert is sent", func() bool { return strings.Contains(a.Telegram.Transcript(), a.URL+"/console/backups") })
	if told := a.Telegram.Transcript(); strings.Count(told, "data has been restored") != 1 || !strings.Contains(told, "may lack what was done from") {
		t.Errorf("the team was told:\n%s", told)
	}
	var since time.Time
	must(t, a.PG.DB.QueryRow(t.Context(), `SELECT whole_until FROM tingting.restores`).Scan(&since))
	// Our own restore has stored the time before this test turned the clock.
	if gap := a.backedUpAt.Sub(since).Abs(); gap > time.Minute && (gap-untilReminders).Abs() > time.Minute {
		t.Errorf("the books are said to be whole until %s, and were backed up at %s", since, a.backedUpAt)
	}
}

func (a *accident) customersWaitForTheOwner(t *testing.T) {
	const unknown, held = "unknown: it may have gone before", "waiting: the database has been restored"
	a.Expect("rule=remind&order_code="+a.reminded.Code, unknown)
	a.Expect("rule=receipt&order_code="+a.byTransfer.Code, unknown)
	a.Expect("rule=receipt&order_code="+a.lost.Code, unknown)

	a.pass(2 * bank.Day)
	a.transfer(a.reminded.Code, 600_000)
	a.pass(time.Minute)
	must(t, a.Live.Sweep(t.Context()))
	a.pass(0)
	a.Expect("rule=remind&order_code="+a.later.Code, held)
	a.Expect("rule=receipt&order_code="+a.reminded.Code, held)
	a.Expect("rule=cancel&order_code="+a.abandoned.Code, held)
	if sent := len(a.Business.Sent()); sent != a.messages || a.PG.Int(t, `SELECT count(*) FROM tingting.orders WHERE cancelled`) > 0 {
		t.Fatalf("%d more messages went, or an order was cancelled", sent-a.messages)
	}

	a.MustRun(t, "", "rules", "resume")
	a.pass(0)
	pgtest.Eventually(t, "what was held has gone", func() bool {
		return a.PG.Int(t, `SELECT count(*) FROM tingting.run_actions WHERE status = 'waiting'`) == 0
	})
	// One reminder and one receipt. The cash that was entered again gets no second receipt.
	if sent := len(a.Business.Sent()); sent != a.messages+2 || slices.Contains(a.Problems(), "restore") {
		t.Errorf("%d more messages went, and the alerts are %v", sent-a.messages, a.Problems())
	}
	if cancelled := a.PG.Strings(t, `SELECT code FROM tingting.orders WHERE cancelled`); !slices.Equal(cancelled, []string{a.abandoned.Code}) {
		t.Errorf("%v are cancelled", cancelled)
	}
}
