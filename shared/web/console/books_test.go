package console_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

func TestAShippersListPaysEveryParcelOnceTheDifferenceIsCalledAFee(t *testing.T) {
	s := newShop(t)
	var codes []string
	pasted := "STT\tMã vận đơn\tNgày\tCOD\n"
	for i := range 25 {
		waybill := fmt.Sprintf("GHN-7%05d", i)
		where := []string{`"reference":%[1]q`, `"reference":"r%[2]d","metadata":{"Mã vận đơn":%[1]q}`, `"reference":"r%[2]d","title":"Áo (%[1]s)"`}[i%3]
		codes = append(codes, s.NewOrder(t, `{"amount":400000,`+fmt.Sprintf(where, waybill, i)+`}`).Code)
		pasted += fmt.Sprintf("%d\t%s\t05/03/2027\t400.000\n", i+1, strings.ToLower(waybill))
	}
	s.NewOrder(t, `{"reference":"1","amount":1000}`) // a row's number is not this order
	s.bill("SPX555555", 1000)
	s.bill("SPX555555", 2000)
	path := s.transfer(9_250_000, "GHN tra COD")

	found := s.press(s.get(path+"/split"), `id="find"`, "q", pasted+"GHN-999999, SPX555555").
		shows("No order has: GHN-999999<", "search for each alone: SPX555555<")
	draft := s.press(s.press(found, "Add all 25").shows("still 750.000đ short"), "It is a fee").shows("Fees: 750.000đ").hides("It is a fee")
	if shares, fees := strings.Count(draft.body, `value="370.000đ"`), strings.Count(draft.body, `value="30.000đ"`); shares != 25 || fees != 25 {
		t.Fatalf("%d shares and %d fees:\n%s", shares, fees, draft.body)
	}
	done := s.do(draft, "Save the split").shows("Orders: 25, with 750.000đ in fees")
	for _, code := range codes {
		s.wantPaid(code, 400_000)
	}
	s.get("/console/orders/"+codes[3]).shows("of which fees", "370.000đ, and a fee of 30.000đ")
	s.do(s.get(path+"/split"), "Save the split").hides(`id="undo"`)
	s.get("/console/transactions?show=in").shows("9.250.000đ</dd>", "750.000đ went in fees")
	s.do(done, "Undo")
	s.wantPaid(codes[3], 0)

	var many []string
	for i := range 2501 {
		many = append(many, fmt.Sprint("VD", i))
	}
	s.press(s.get(path+"/split"), `id="find"`, "q", strings.Join(many, " ")).shows("at most 500 orders")
}

func TestATypedShareTakesItsOwnFee(t *testing.T) {
	s := newShop(t)
	first, _ := s.bill("a", 400_000)
	second, _ := s.bill("b", 100_000)
	draft := s.press(s.press(s.get(s.transfer(455_000, "COD")+"/split"), `id="find"`, "q", first+" "+second), "Add all 2")
	s.press(s.press(draft, "Add up", "share", "370k", "share", "85k"), "It is a fee").inTurn(`value="370k"`, `value="30.000đ"`, `value="85k"`, `value="15.000đ"`)
}

func TestSplitGivesEachOrderItsDepositBeforeAnyGetsMore(t *testing.T) {
	s := newShop(t)
	draft := s.get(s.transfer(1_000_000, "coc hai phong") + "/split")
	var codes []string
	for i := range 2 {
		codes = append(codes, s.NewOrder(t, fmt.Sprintf(`{"reference":"%d","amount":1000000,"deposit":500000}`, i)).Code)
		draft = s.press(s.press(draft, `id="find"`, "q", codes[i]), `value="`+codes[i])
	}
	s.do(draft.shows("500.000đ of deposit due, 1.000.000đ owed in all").hides("It is a fee"), "Save the split")
	s.wantPaid(codes[0], 500_000)
	s.wantPaid(codes[1], 500_000)
}

func TestAssigningTooMuchIsSaidBeforeAndAfter(t *testing.T) {
	s := newShop(t)
	code, _ := s.bill("váy", 100_000)
	path := s.transfer(900_000, "no code")
	offered := s.get(path + "?q=" + code).shows("would be overpaid by 800.000đ")
	offered = s.do(s.do(offered, ">Assign<").shows("is overpaid by 800.000đ"), "Undo")
	s.pressAtOnce(offered, "Only 100.000đ")
	s.wantPaid(code, 100_000)
	s.press(s.get(path+"/split"), "Add up", "share", "150k").shows("would be overpaid by 50.000đ")
}

func TestARefusedMoveSaysToMoveTheRefundFirstAndADebitsRestIsNegative(t *testing.T) {
	s := newShop(t)
	code, _ := s.bill("a", 500_000)
	other, _ := s.bill("b", 500_000)
	paid, debit := s.transfer(500_000, code), s.transfer(-300_000, "hoan tien")
	s.do(s.press(s.press(s.get(debit+"/split"), `id="find"`, "q", code), `value="`+code), "Save the split", "share", "200k")
	for _, path := range []string{review, debit, "/console/transactions", debit + "/split"} {
		s.get(path).shows("−100.000đ")
	}
	s.press(s.get(paid+"?q="+other), `value="`+other).is(http.StatusConflict).shows("Move or ignore the refund first")
	s.press(s.get(paid+"/split"), "Save the split", "share", "100k").is(http.StatusConflict).shows("Move or ignore the refund first")
}

func TestAHoldIsReopenedForItsLateDepositOrHalfOfItIsKept(t *testing.T) {
	s := newShop(t)
	code := s.NewOrder(t, `{"reference":"Sen","amount":2000000,"deposit":600000}`).Code
	path := "/console/orders/" + code
	s.do(s.do(s.get(path), "Cancel order"), "Undo").shows("Undone. Order "+code+" is open", "Undone:</b> The order is not cancelled")
	s.do(s.get(path), "Cancel order")
	s.transfer(600_000, code+" coc muon")
	late := s.get(path).shows("Money for this order", "coc muon", "600.000đ came after it was cancelled")
	reopened := s.do(late, ">Reopen<").shows("600.000đ paid, 1.400.000đ owed", "Deposit paid").hides("Money for this order")
	s.pressAtOnce(s.do(reopened, "Undo").shows("Money for this order"), ">Reopen<")

	s.do(s.do(s.get(path), "Cancel order").shows("holds 600.000đ"), "Book the refund", "refund", "300k")
	s.get("/console").shows("that hold money: 1, with 300.000đ")
	kept := s.do(s.get(path), "Keep the money").shows("the shop keeps 300.000đ", "kept by the shop").hides("still holds")
	s.get("/console").hides("hold money")
	s.do(kept, "Undo").shows("still holds 300.000đ")
}

func TestCashIsBookedForAnEarlierDay(t *testing.T) {
	s := newShop(t)
	_, path := s.bill("vest", 600_000)
	day := time.Now().In(bank.Vietnam).AddDate(0, 0, -3)
	s.press(s.get(path), "Book the cash", "cash_day", "2099-01-01").is(http.StatusBadRequest).shows("not one to come", `value="2099-01-01"`)
	s.do(s.get(path), "Book the cash", "cash_day", day.Format(time.DateOnly)).shows("Counted on " + day.Format("02/01/2006"))
	s.get("/console").shows("Payments: 0")
	s.get("/console/transactions?to=" + day.Format(time.DateOnly)).shows("600.000đ</dd>")
}

var tickedBox = regexp.MustCompile(`name="pick" value="([^"]+)" checked`)

func TestManyAreLabelledAtOnceWithOneUndo(t *testing.T) {
	s := newShop(t)
	code, _ := s.bill("tiệc", 20_000)
	s.transfer(20_000, code)
	s.transfer(25_000, code+" again")
	s.transfer(5_000_000, "the one that matters")
	first := s.transfer(30_000, "ca phe")
	s.transfer(31_000, "tra da")
	s.transfer(32_000, "bac xiu")
	s.NewOrder(t, `{"reference":"Hà","amount":45000,"customer":{"name":"Phạm Thu Hà","phone":"0987654321"}}`)
	s.transfer(45_000, "PHAM THU HA chuyen tien")
	s.transfer(55_000, "0987654321")
	label := func(p page) page {
		var ticked []string
		for _, box := range tickedBox.FindAllStringSubmatch(p.body, -1) {
			ticked = append(ticked, "pick", box[1])
		}
		return s.press(p, ">Sale<", ticked...)
	}
	list := s.follow(s.get(review), "Select many")
	label(list).is(http.StatusBadRequest).shows("Tick 1 to")
	list = s.press(list, "Tick all", "up_to", "100k").shows(">3</b> ticked").inTurn("0987654321", "May be for an order", "PHAM THU HA", "May be for an order")

	s.do(s.get(first), ">Private<")
	list = label(list).is(http.StatusConflict).shows("none was labelled", ">2</b> ticked")
	done := s.then(label(list)).shows("Labelled as sales: 2, 63.000đ", "the one that matters", "again").hides("tra da")
	s.then(label(list)).shows("had that label already")
	s.do(done, "Undo").shows("Undone. Transactions that are as they were: 2", "tra da", "bac xiu")
}

func TestTheCounterHasAQRCodeWithNoAmountAndItsMoneyIsASale(t *testing.T) {
	s := newShopWith(t, config.Values{"TINGTING_COUNTER_SALES_UP_TO": "100k", "TINGTING_OTHER_ACCOUNTS": "ICB:1000:SEVQR"})
	sign := s.follow(s.follow(s.get("/console/more"), "Counter QR code").shows("Money up to 100.000đ"), " 1000<").shows("Keep SEVQR")
	payload, err := vietqr.Request{BIN: "970415", Account: "1000", Memo: "SEVQR"}.Payload()
	must(t, err)
	want, err := vietqr.PNG(payload)
	if must(t, err); s.get(sign.find(`<img class="qr" src="([^"]+)"`)).body != string(want) {
		t.Error("the image is not that of the account alone")
	}
	s.get(s.transfer(35_000, "chuyen tien")).shows("Labelled “Sale”", "automatic")
	s.get(review).shows("Nothing is waiting")
}

func TestListsOfDebtsShowTheDebtsAndAddThemUp(t *testing.T) {
	s := newShop(t)
	today := bank.StartOfDay(time.Now())
	due := func(reference string, at time.Time) string {
		return s.NewOrder(t, fmt.Sprintf(`{"reference":%q,"amount":900000,"due_at":%q}`, reference, at.Format(time.RFC3339))).Code
	}
	s.transfer(200_000, due("late", today.Add(-time.Second)))
	due("due today", today)
	s.get("/console/orders?show=owing").shows(">2</dd>", "1.600.000đ</dd>", `"amount">700.000đ</span>`)
	s.get("/console/orders?show=overdue").shows(">1</dd>", "700.000đ</dd>").hides("due today")
	s.get("/console").shows("Overdue orders: 1, owing 700.000đ")

	placed := today.AddDate(0, 0, -40)
	var wanted []ledger.Wanted
	for i := range 1001 {
		wanted = append(wanted, ledger.Wanted{Reference: fmt.Sprint("old ", i), PlacedAt: placed, Change: ledger.Change{Amount: new(int64(1000))}})
	}
	_, err := s.app.Ledger.Sync(t.Context(), ledger.ByAPI, wanted, ledger.SyncOptions{Origin: ledger.Import})
	must(t, err)
	day := placed.Format(time.DateOnly)
	capped := s.get("/console/orders?show=owing&from="+day+"&to="+day).shows(">999+</dd>", "1.000.000đ+</dd>")
	s.follow(capped, "Add them all up").shows(">1001</dd>", "1.001.000đ</dd>").hides("Add them all up")
}

func TestTheBackArrowAndExportKeepTheListsFilter(t *testing.T) {
	s := newShop(t)
	code, _ := s.bill("vest", 600_000)
	s.transfer(100_000, code)
	up := func(p page) string { return p.find(`class="up" href="([^"]+)"`) }

	const orders, money = "/console/orders?q=vest&show=owing", "/console/transactions?q=vest&show=in"
	order := s.do(s.follow(s.get(orders), "vest</bdi>"), "Book the cash", "cash", "50k")
	if itsOrder := s.follow(s.follow(s.get(money), code+"</bdi>"), "vest</bdi>"); up(s.get(up(itsOrder))) != money {
		t.Errorf("from the transaction's order, the arrow leads to %s", up(itsOrder))
	}
	transaction := s.do(s.press(s.follow(s.get(money), code+"</bdi>"), "Search", "q", "x"), ">Unassign<")
	if up(order) != orders || up(transaction) != money || up(s.get(up(s.follow(transaction, `id="split"`)))) != money {
		t.Errorf("the arrows lead to %s and %s", up(order), up(transaction))
	}
	s.follow(s.get(orders), "Export").shows(`value="owing" selected`, `value="vest"`)
}

func TestAnExportOfOrdersHasTheListsRowsAndSaysWhatWasRefunded(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("vest", 600_000)
	cancelled, cancelledPath := s.bill("váy", 100_000)
	s.transfer(600_000, code)
	s.do(s.get(path), "Book the refund", "refund", "600k")
	s.do(s.get(cancelledPath), "Cancel order")
	export := func(list string, typed ...string) page {
		return s.press(s.follow(s.get(list), "Export"), `value="csv"`, typed...).is(http.StatusOK)
	}
	export("/console/orders?q=vest").shows("pay_url,refunded", ",0,refunded,", ",600000\r\n").hides("pending", cancelled)
	s.follow(s.get("/console/orders?show=cancelled"), "Export").shows(`value="cancelled" selected`)
	export("/console/orders", "show", "cancelled").shows(cancelled).hides(code)
}
