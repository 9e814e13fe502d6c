package console_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const customers = "/console/customers"

// customer adds one, and returns their code and the path of their page.
func (s shop) customer(name, phone string) (code, page string) {
	s.t.Helper()
	page = s.post(customers+"/new", "key", rand.Text(), "name", name, "phone", phone).leadsTo(customers + "/")
	return path.Base(page), page
}

// charge makes an order for a customer, and returns the path of its page.
func (s shop) charge(code, title, amount, due string) string {
	s.t.Helper()
	return s.post("/console/orders/new?customer="+code, "key", rand.Text(), "title", title, "amount", amount, "due", due).leadsTo("/console/orders/")
}

// onPage sends one of a page's forms, as it is drawn now.
func (s shop) onPage(at, act string, fields ...string) page {
	s.t.Helper()
	return s.post(at+"/"+act, append([]string{"here", at, "key", rand.Text(), "version", s.get(at).field("version")}, fields...)...)
}

// undoOn taps the Undo of a page's confirmation.
func (s shop) undoOn(p page) page {
	s.t.Helper()
	form := p
	form.body = p.find(`(?s)class="notice confirmation(.*?)id="undo"`)
	return s.then(s.post(form.find(`action="([^"]+)"`), "here", form.field("here"), "version", form.field("version")))
}

func (s shop) wantBalance(code string, owed, credit int64) {
	s.t.Helper()
	customer, err := s.app.Ledger.Customer(s.t.Context(), code)
	must(s.t, err)
	if customer.Owed != owed || customer.Credit != credit {
		s.t.Fatalf("%s owes %d and has %d of credit, want %d and %d", customer.Name, customer.Owed, customer.Credit, owed, credit)
	}
}

func TestCustomersAreListedByWhatTheyOweWithTheTotalAndAnExport(t *testing.T) {
	s := newShop(t)
	s.get("/console/more").shows(`href="` + customers + `"`)
	s.get("/console/orders/new").hides("one of your customers")
	s.get(customers).shows("Add a customer").hides("Export")

	an, _ := s.customer("Nguyễn Văn An", "0901234567")
	binh, _ := s.customer("=Bình <b>", "")
	s.charge(an, "Maths", "300k", "")
	s.charge(binh, "Rent", "2tr", "")
	for i := range 30 {
		s.customer(fmt.Sprint("Pupil ", i), "")
	}
	list := s.get(customers).shows(bank.Format(2_300_000), ">32<").hides("Pupil 29")
	if strings.Index(list.body, binh) > strings.Index(list.body, an) || strings.Contains(list.body, "Bình <b>") {
		t.Errorf("the largest debt is not first, or a name is not text:\n%s", list.body)
	}
	s.get(list.find(`rel="next" href="([^"]+)"`)).shows("Pupil 29").hides(an)
	s.get(customers+"?show=debtors").shows(an, binh).hides("Pupil")
	s.get(customers + "?q=van+an").shows(an).hides(binh)
	s.get("/console/orders/new?q=0901234567").shows("/console/orders/new?customer=" + an).hides(binh)
	theirs := s.get("/console/orders?customer=" + an).shows("Maths").hides("Rent")
	if rows := s.get(theirs.find(`href="(/console/orders/export[^"]+)"`)).sheetRows(); len(rows) != 2 {
		t.Errorf("the export of one customer's orders is %q", rows)
	}

	rows := s.hire("Mai", staff.Viewer).get(customers + "/export?show=debtors").sheetRows()
	if len(rows) != 3 || rows[1][1] != "=Bình <b>" || rows[2][2] != "0901234567" || strings.ReplaceAll(rows[2][4], ",", "") != "300000" || rows[2][9] != s.URL+s.app.PayLinks.Path(an) {
		t.Errorf("the export is %q", rows)
	}
}

func TestACustomerIsAddedOnceChangedAndErased(t *testing.T) {
	s := newShop(t)
	s.taps(customers+"/new", "key", "k", "name", "An", "phone", "0901234567", "customer_reference", "HS017", "own_code", "hs017")
	for want, fields := range map[string][]string{
		"Another customer has this reference": {"customer_reference", "HS017"}, "Another order or customer has this code": {"own_code", "HS017"},
		"cannot be used in a memo": {"own_code", "!"}, "Type one phone number": {"phone", "12"}, "Type the customer's name": {"name", " "},
	} {
		s.post(customers+"/new", append([]string{"key", "k", "name", "Bình"}, fields...)...).shows(want, `aria-invalid="true"`)
	}
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.customers`); n != 1 {
		t.Fatalf("there are %d customers", n)
	}
	page := customers + "/HS017"
	code, order := s.bill("Books", 90_000)
	s.then(s.onPage(page, "join", "join_order", code)).shows("is now this customer's", "Books")
	_, other := s.customer("Chi", "")
	s.onPage(other, "join", "join_order", code).shows("another customer's")

	s.post(page+"/change", "version", "1", "name", "Stale").is(http.StatusConflict).shows("has changed since").hides("Stale")
	s.then(s.onPage(page, "change", "name", "Văn An", "phone", "0901234567")).shows("details are changed")
	s.get(order).shows(`href="`+page+`"`, "Văn An")
	s.then(s.onPage(page, "erase")).shows("are erased", bank.Format(90_000)).hides("Văn An", "0901234567")
	s.then(s.onPage(order, "change", "amount", "90k", "customer_code", "")).hides(page)
	s.wantBalance("HS017", 0, 0)
}

func TestCashPaysACustomersBillsAndItsRestIsCreditThatCanBeRefundedOrMoved(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("An", "")
	binh, _ := s.customer("Bình", "")
	s.charge(an, "January", "300k", "")
	s.charge(an, "February", "400k", "")
	s.undoOn(s.then(s.onPage(page, "cash", "cash", "500k")).shows("They still owe "+bank.Format(200_000))).shows("Undone", "February")
	s.wantBalance(an, 700_000, 0)

	s.taps(page+"/cash", "key", "once", "version", s.get(page).field("version"), "cash", "1tr")
	s.wantBalance(an, 0, 300_000)
	s.get("/console/transactions").shows("Credit: " + bank.Format(300_000)).hides("Left over")
	s.get(review).shows("Nothing is waiting")
	s.get("/console/export?format=csv&customer=" + an).shows("," + an + ",300000\r\n")
	s.onPage(page, "refund", "refund", "400k").shows("more than their credit")
	s.undoOn(s.then(s.onPage(page, "refund", "refund", "100k")).shows("Credit refunded", "They have "+bank.Format(200_000)))
	s.get(s.charge(an, "March", "50k", "")).shows("Paid from the customer's credit", "has paid it")

	cash := s.get(page).find(`href="(/console/transactions/\d+)\?back`)
	s.get(cash + "/split").shows("stays the customer's credit")
	s.get(cash+"?q=binh").shows(`href="`+page, "Became the customer's credit", `name="only_rest"`, `name="customer" value="`+binh)
	moved := s.then(s.onPage(cash, "customer", "customer", binh, "only_rest", "1")).shows("Assigned to Bình")
	s.wantBalance(an, 0, 0)
	s.wantBalance(binh, 0, 250_000)
	s.undoOn(moved).shows("is the customer's credit").hides("waits in To review")
	s.wantBalance(an, 0, 250_000)

	s.then(s.onPage(page, "refund", "refund", "100k"))
	s.follow(s.get(page).hides("Move the 250.000đ"), "Share up to 150.000đ").shows("stays the customer's credit")
}

func TestReviewOffersTheCustomerWhosePhoneIsInAMemo(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("Nguyễn Văn An", "0901234567")
	s.charge(an, "January", "300k", "")
	s.charge(an, "February", "400k", "")
	money := s.transfer(900_000, "hoc phi 0901234567")
	card := s.get(review).shows(`name="customer" value="`+an, "owes "+bank.Format(700_000)).hides(`name="order"`)
	assigned := s.then(s.post(money+"/customer", "here", review, "version", card.field("version"), "customer", an))
	assigned.shows("Assigned to Nguyễn Văn An. They have "+bank.Format(200_000), "Nothing is waiting")
	s.get(page).shows(money)
	s.undoOn(assigned).shows(money)
	s.wantBalance(an, 700_000, 0)
}

func TestAPlanAsksBeforeItBillsThePastAndNeverReplacesAnother(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("An", "")
	now := time.Now().In(bank.Vietnam)
	lastMonth := string(ledger.MonthOf(now.AddDate(0, 0, -now.Day())))
	form := func(fields ...string) []string {
		return append([]string{"terms", "", "plan_name", "Học phí", "plan_amount", "800k", "plan_day", "1", "plan_from", lastMonth}, fields...)
	}
	s.post(page+"/plan", form()...).shows(lastMonth[5:]+"/"+lastMonth[:4]+" is past", `name="confirm" value="`+lastMonth)
	s.post(page+"/plan", form("confirm", "2020-01")...).shows("is past")
	for field, want := range map[string]string{"plan_day": "from 1 to 31", "plan_due_days": "0 to 365", "plan_from": "Choose a month", "plan_until": "not before the first"} {
		s.post(page+"/plan", form(field, "x")...).is(http.StatusBadRequest).shows(want, `aria-invalid="true"`)
	}
	s.wantBalance(an, 0, 0)
	s.taps(page+"/plan", form("confirm", lastMonth)...)
	s.wantBalance(an, 1_600_000, 0)
	s.post(page+"/plan", form("plan_name", "hoc phi", "plan_amount", "500k")...).shows("has a plan of this name")

	plan := s.get(page).find(`href="([^"]+/plan\?name=[^"]+)"`)
	terms := s.get(plan).field("terms")
	s.then(s.post(plan, form("terms", terms, "plan_amount", "900k", "paused", "on")...)).shows("Paused", bank.Format(900_000))
	s.post(plan, form("terms", terms, "plan_amount", "700k")...).is(http.StatusConflict).shows("changed or deleted elsewhere", `name="paused" checked`)
	s.then(s.post(page+"/plan/delete", "plan_name", "Học phí")).shows("is deleted").hides("Paused")
	s.wantBalance(an, 1_600_000, 0)
}

func TestACustomersLinkAsksForAllTheirBillsAndThenForNoAmount(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("Nguyễn Văn An", "0901234567")
	s.then(s.onPage(page, "change", "name", "Nguyễn Văn An", "phone", "0901234567", "email", "an@example.com"))
	s.charge(an, "January", "300k", "2099-01-10")
	s.charge(an, "February", "400k", "2099-02-10")
	link := newBrowser(t, s.get(page).find(`readonly value="([^"]+)"`))
	link.get("").shows("January", "Due 10/01/2099", bank.Format(400_000), `data-copy="700000"`).hides("0901234567", "example.com", "Văn An", "/console")
	if got := scan(t, link.get("/qr.png")); !strings.Contains(got, "5406700000") || !strings.Contains(got, an) {
		t.Errorf("the image holds %s", got)
	}
	before := link.get("/state").is(http.StatusOK).body
	s.transfer(750_000, an)
	if link.get("/state").body == before {
		t.Error("an open page would not learn of the money")
	}
	link.get("").shows("Nothing is owed", bank.Format(50_000)+" of credit").hides("January", ">Amount<")
	if got := scan(t, link.get("/qr.png")); !strings.Contains(got, "53037045802VN") {
		t.Errorf("the image holds an amount: %s", got)
	}
	newBrowser(t, link.site[:len(link.site)-1]).get("").is(http.StatusNotFound)
}
