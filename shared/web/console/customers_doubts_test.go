package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestARefundOnAnOrderAsksWhetherItIsTheCustomersCredit(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("An", "")
	order := s.charge(an, "January", "500k", "")
	s.transfer(800_000, an)
	s.get(order).shows("has "+bank.Format(300_000)+" of credit", page+"?open=refund")
	s.get(page + "?open=refund").shows(`id="refund" open`)
	s.onPage(order, "refund", "refund", "300k").is(http.StatusConflict).shows("Not booked", `name="for_goods"`)
	s.then(s.onPage(order, "refund", "refund", "100k", "for_goods", "on"))
	s.wantBalance(an, 0, 300_000)
	s.then(s.onPage(order, "refund", "refund", "300k", "still_owed", "on"))
	s.wantBalance(an, 0, 0)
}

func TestAPlanAsksBeforeItBillsAMonthThatHasItsBill(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("An", "")
	now := time.Now().In(bank.Vietnam)
	this, last, next := ledger.MonthOf(now), ledger.MonthOf(now.AddDate(0, 0, -now.Day())), ledger.MonthOf(now.AddDate(0, 0, 32-now.Day()))
	_, _, err := s.app.Ledger.CreateOrder(t.Context(), ledger.Actor{}, ledger.NewOrder{Reference: "HS1-" + string(this), Amount: 750_000, CustomerCode: an})
	must(t, err)
	form := func(name string, from ledger.Month, fields ...string) []string {
		return append([]string{"terms", "", "plan_name", name, "plan_amount", "800k", "plan_day", "1", "plan_from", string(from)}, fields...)
	}
	s.post(page+"/plan", form("Fee", this)...).shows("For "+now.Format("01/2006"), "HS1-", `name="again"`)
	s.post(page+"/plan", form("Fee", last, "confirm", string(last))...).shows("billed twice", `name="confirm" value="`+string(last))
	s.then(s.post(page+"/plan", form("Fee", next)...)).shows("is saved")
	s.post(page+"/plan", form("Tuition", next)...).shows("has “Fee” already")
	s.wantBalance(an, 750_000, 0)
	s.then(s.post(page+"/plan", form("Meals", this, "again", "on")...)).shows("has its bill")
	s.wantBalance(an, 1_550_000, 0)
}

func TestACustomersPageShowsWhatACancelledOrderHoldsForThem(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("An", "")
	binh, _ := s.customer("Bình", "")
	order := s.charge(an, "January", "500k", "")
	s.then(s.onPage(s.transfer(1_200_000, an), "customer", "customer", binh, "only_rest", "1"))
	s.then(s.onPage(order, "cancel"))
	s.get(page).shows("holds " + bank.Format(500_000))
	s.charge(an, "February", "500k", "")
	s.get(page).hides("too much")
	s.wantBalance(an, 0, 0)
}

func TestAnErasureNamesTheOtherCustomersThatItTakes(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("An", "0901234567")
	binh, _ := s.customer("Bình", "0901234567")
	s.customer("Chi", "0907654321")
	s.get(s.charge(an, "January", "500k", "")).shows("erased too", "Bình").hides("0907654321")
	s.get(page).shows("erased too", "Bình").hides("0907654321")
	s.then(s.onPage(page, "erase")).shows("paused (1): " + binh).hides("Bình")
}

func TestTheLinkOfAShopsOwnCodeInvitesNoPayingAhead(t *testing.T) {
	s := newShop(t)
	s.then(s.post(customers+"/new", "key", "k", "name", "An", "own_code", "HS017"))
	link := newBrowser(t, s.get(customers+"/HS017").find(`readonly value="([^"]+)"`))
	link.get("").shows("Nothing is owed", "/state").hides("pay ahead", "qr.png")
	order := s.charge("HS017", "January", "300k", "")
	link.get("").shows(`data-copy="300000"`, "qr.png")
	s.transfer(300_000, "HS017")
	s.get(order).hides("Paid from the customer's credit")
	s.wantBalance("HS017", 0, 0)
}

func TestAMistypedPlanLeadsToTheBillThatKeepsItsPrice(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("An", "")
	this := string(ledger.MonthOf(time.Now()))
	save := func(terms, amount string) []string {
		return []string{"terms", terms, "plan_name", "Fee", "plan_amount", amount, "plan_day", "1", "plan_from", this}
	}
	s.then(s.post(page+"/plan", save("", "15tr")...)).shows("is for 15.000.000đ", "Correct or cancel this bill")
	s.then(s.post(page+"/plan", save("15000000 1 0 "+this+"  false ", "1tr5")...)).shows("stays at 15.000.000đ", "Correct or cancel this bill")
	s.wantBalance(an, 15_000_000, 0)
}
