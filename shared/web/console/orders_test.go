package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/staff"
)

const create = "Create and get"

func TestOnlyTheSameFormSentTwiceIsARepeat(t *testing.T) {
	s := newShop(t)
	var form page
	for i, reference := range []string{"", "", "HD-7"} {
		form = s.get("/console/orders/new")
		s.pressAtOnce(form, create, "amount", "350k", "deposit", "30%", "title", "Chị Mai", "reference", reference)
		if n := s.PG.Int(t, `SELECT count(*) FROM tingting.orders WHERE amount = 350000 AND deposit = 105000`); n != int64(i+1) {
			t.Fatalf("%d forms made %d orders", i+1, n)
		}
	}
	s.press(form, create, "amount", "350k", "deposit", "30%", "title", "Anh Tú", "reference", "HD-7").shows("Another order has this reference")
	for _, title := range []string{"Anh Tú", "Cô Hạnh"} { // by going back to one form
		s.do(form, create, "amount", "350k", "title", title).shows("is created", title)
	}
}

func TestARefusedOrderKeepsWhatWasTyped(t *testing.T) {
	s := newShop(t)
	form := s.get("/console/orders/new")
	for _, c := range []struct{ field, value, cause string }{
		{"deposit", "1.500.00", "A digit seems to be missing"},
		{"deposit", "1500", "may be meant in thousands"},
		{"deposit", "200k", "cannot be more than the amount"},
		{"title", strings.Repeat("ệ", 201), "longer than 200"},
		{"phone", "0901", "Type one phone number"},
		{"email", "lan at shop", "Type one e-mail address"},
		{"due", "31/02/2027", "Choose a date"},
		{"due_time", "14:30", "Choose a date"},
		{"note_value", "no name", "needs a name of its own"},
	} {
		s.press(form, create, "amount", "100k", "name", "Lan", c.field, c.value).is(http.StatusBadRequest).
			shows(c.cause, `value="100k"`, `value="Lan"`, `value="`+c.value+`"`, `class="folded" open`)
	}
	s.press(form, create, "title", strings.Repeat("x", 2<<20)).is(http.StatusRequestEntityTooLarge).shows("1 MiB")
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.orders`); n != 0 {
		t.Errorf("there are %d orders", n)
	}
}

func TestAnOrderKnowsItsCustomerUntilAnOwnerErasesThem(t *testing.T) {
	s := newShopWith(t, config.Values{"TINGTING_OTHER_ACCOUNTS": "VCB:0011223344"})
	lan := s.hire("Lan", staff.Staff)
	order := lan.do(lan.get("/console/orders/new"), create, "amount", "2tr", "title", "Phòng Sen", "name", "Hoàng Yến", "phone", "+84 90 123 4567",
		"due", "2021-03-05", "account", "0011223344", "note_name", "Khách", "note_value", "2 người lớn")
	order.shows("Phòng Sen", "Hoàng Yến", "tel:0901234567", "09:00 05/03/2021", "Overdue", "Vietcombank 0011223344", "2 người lớn").hides("Erase").inTurn("Order created", "Lan")
	s.follow(s.get("/console").shows("Overdue orders: 1, owing 2.000.000đ"), "Overdue orders").shows("Phòng Sen", "due 09:00 05/03/2021")

	order = lan.do(order, ">Save<", "due", "", "due_time", "", "note_name", "", "note_value", "").
		shows("Changed: due date, other details", "Vietcombank 0011223344").hides("Overdue", "2 người lớn")
	path := order.field("here")
	s.do(s.get(path), "Erase for good").shows("details are erased").hides("Phòng Sen", "Yến", "0901234567")
}

func TestSavingAnOrderAsShownChangesNothing(t *testing.T) {
	s := newShop(t)
	made := s.NewOrder(t, `{"reference":"a","amount":1500,"deposit":500,"due_at":"2099-03-05T10:20:30+07:00","metadata":{"a: b":"two\nlines "}}`)
	s.do(s.get("/console/orders/"+made.Code), ">Save<").shows("nothing changed")
	if order := s.Order(t, made.Code); order.Version != made.Version {
		t.Errorf("the order became %+v", order)
	}
}

func TestCashRefundChangeAndCancelAreEachBookedOnceAndNamed(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("vest", 2_000_000)
	lan := s.hire("Lan", staff.Staff)
	lan.pressAtOnce(lan.get(path), "Book the cash", "cash", "1tr2", "cash_note", "at the counter")
	s.pressAtOnce(s.get(path), "Book the refund", "refund", "200k")
	s.press(s.get(path), "Book the refund", "refund", "5tr").shows("refunded more than it was paid", `value="5tr"`)
	s.pressAtOnce(s.get(path), ">Save<", "amount", "1tr")
	if order := s.Order(t, code); order.Status != ledger.OrderPaid || order.Paid != 1_000_000 || len(order.Transactions) != 2 {
		t.Fatalf("the order is %+v", order)
	}
	s.pressAtOnce(s.get(path), "Cancel order")
	s.get(path).shows("Order " + code + " is cancelled")
	history := s.get(path).hides("is cancelled.").shows("still holds 1.000.000đ").inTurn("History", "Order cancelled", "2.000.000đ → 1.000.000đ",
		"Refunded to the customer", "Owner", "−200.000đ", "Cash taken", "at the counter", "Lan", "+1.200.000đ").body
	if strings.Count(history, "Order cancelled") != 1 || strings.Count(history, "→ 1.000.000đ") != 1 {
		t.Errorf("the history is not of one change and one cancellation:\n%s", history)
	}
	s.follow(s.get("/console"), "hold money: 1, with 1.000.000đ").shows("vest", "Cancelled, holds money")
}

func TestAnOldOrderPageDoesNothingAndShowsWhatHappened(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("vest", 600_000)
	unpaid := s.get(path)
	s.transfer(600_000, code)
	for _, button := range []string{"Book the cash", "Cancel order"} {
		s.press(unpaid, button).is(http.StatusConflict).inTurn("changed while your page was open", "The latest change", "Transfer received", "+600.000đ")
	}
	// A slip in the form must not hide the change, since the next form has the new version.
	s.press(unpaid, "Book the cash", "cash", "6OOk").is(http.StatusConflict).hides("6OOk")
	s.post(path+"/cash", "key", "k", "cash", "600k").is(http.StatusConflict)
	s.wantPaid(code, 600_000)

	lan := s.hire("Lan", staff.Staff)
	mine, hers := s.get(path), lan.get(path)
	lan.do(hers, "Book the refund", "refund", "100k")
	s.press(mine, "Book the refund", "refund", "100k").is(http.StatusConflict).inTurn("The latest change", "Lan")
	s.wantPaid(code, 500_000)
}

func TestChangeAfterAColleagueStartsFromTheirAmount(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("vest", 2_000_000)
	old := s.get(path)
	s.Call(t, http.MethodPatch, "/v1/orders/"+code, `{"amount":2500000}`)
	fresh := s.press(old, ">Save<", "deposit", "50%").is(http.StatusConflict).shows(`name="amount" value="2.500.000đ"`, "2.000.000đ → 2.500.000đ")
	fresh = s.do(fresh, ">Save<", "deposit", "50%").shows("QR image that you sent is out of date", "1.250.000đ")
	s.do(fresh, ">Save<", "amount", "2tr")
	if order := s.Order(t, code); order.Amount != 2_000_000 || order.Deposit != 1_250_000 {
		t.Errorf("the order is %+v", order)
	}
}

func TestReturnedGoodsAreBilledAgainOnlyIfSaidSo(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("vest", 600_000)
	customer := newBrowser(t, s.Order(t, code).PayURL)
	s.transfer(600_000, code)
	refunded := s.do(s.get(path), "Book the refund", "refund", "600k").shows(">Refunded<").hides("Unpaid", "qr.png")
	s.get("/console/orders").shows(">Refunded<").hides("Unpaid")
	customer.get("").shows("600.000đ refunded", "nothing more to pay").hides("qr.png", "paid in full")

	restored := s.do(refunded, "Undo").shows("Undone:</b> This refund does not count").hides("Refund ignored")
	customer.get("").shows("paid in full")
	s.do(restored, "Book the refund", "refund", "200k", "still_owed", "on").shows("Part paid")
	customer.get("").shows("qr.png", `data-copy="200000"`)
}

func TestAHistoryIsInTheOrderOfItsActsWhateverTheBanksDates(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("vest", 900_000)
	late := s.receive(standin.Payment{Amount: 400_000, Memo: "yesterday's", At: time.Now().Add(-24 * time.Hour)})
	s.do(s.get(path), "Book the cash", "cash", "100k")
	s.do(s.get(late+"?q="+code), `value="`+code)
	s.do(s.get(s.transfer(-50_000, "hoan")+"?q="+code), "Book as refund").shows("Booked 50.000đ as a refund of " + code)
	s.do(s.get(late), "Unassign")
	s.get(path).inTurn("History", "Taken off the order", "−400.000đ", "Booked as a refund", "−50.000đ", "Transfer assigned", "+400.000đ", "Cash taken", "Order created")
}

func TestAHistoryHasAPaymentThatWasMatchedBeforeMatchesWereLogged(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("vest", 900_000)
	s.transfer(400_000, code+" an old deposit")
	s.PG.Superuser(t).Exec(t, `SET LOCAL session_replication_role = replica; DELETE FROM tingting.audit_log`)
	s.do(s.get(path), "Book the cash", "cash", "100k").inTurn("History", "Cash taken", "Transfer received", "an old deposit", "+400.000đ")
}

func TestSearchNeedsNoAccents(t *testing.T) {
	s := newShop(t)
	lan := s.NewOrder(t, `{"reference":"Chị Lan, áo dài đỏ","amount":1850000}`).Code
	tu := s.NewOrder(t, `{"reference":"Anh Tú, vest","amount":2400000}`).Code
	s.Pay(t, standin.Payment{ID: 1, Amount: 1_850_000, Memo: lan + " tiền áo dài đỏ"})
	s.Pay(t, standin.Payment{ID: 2, Amount: 100_000, Memo: tu + " coc vest"})
	s.Settle(t)
	for _, list := range []string{"/console/orders?", "/console/transactions?"} {
		for _, search := range []string{"ao dai do", "ÁO DÀI", "a\u0301o da\u0300i", "đỏ áo", strings.ToLower(lan)} {
			s.get(list + "q=" + url.QueryEscape(search)).shows(lan).hides(tu)
		}
		for _, search := range []string{"%", "_", "' OR 1=1 --", "\x00\xffnothing"} {
			s.get(list+"q="+url.QueryEscape(search)).is(http.StatusOK).hides(lan, tu)
		}
		s.get(list+"from=2020-01-01&to=31/01/2020").is(http.StatusOK).hides(lan, tu)
		s.get(list + "from=yesterday").shows("That is not a date")
	}
	s.get("/console/orders?q=1850k").shows(lan).hides(tu)
	s.get("/console/orders?show=owing").shows(tu).hides(lan)
}

func TestPagesOfAListHoldEveryOrderOnce(t *testing.T) {
	s := newShop(t)
	var codes []string
	for i := range 65 {
		codes = append(codes, s.NewOrder(t, fmt.Sprintf(`{"reference":"web %d","amount":100000}`, i)).Code)
	}
	s.NewOrder(t, `{"reference":"other","amount":100000}`)
	p := s.get("/console/orders?q=web")
	all := p.body
	for strings.Contains(p.body, `rel="next"`) {
		p = s.get(p.find(`rel="next" href="([^"]+)"`)).hides(">other<")
		all += p.body
	}
	for _, code := range codes {
		if n := strings.Count(all, `href="/console/orders/`+code); n != 1 {
			t.Errorf("%s is listed %d times", code, n)
		}
	}
}
