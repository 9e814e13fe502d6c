package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/ledger"
)

func (s shop) wantOwed(code string, owed int64) {
	s.t.Helper()
	if order := s.Order(s.t, code); order.Owed != owed {
		s.t.Fatalf("order %s owes %d, want %d", code, order.Owed, owed)
	}
}

// returnedOrder was paid 1.000.000đ, and has refunded 300.000đ for goods.
func (s shop) returnedOrder() (code, path string) {
	code, path = s.bill("áo", 1_000_000)
	s.transfer(1_000_000, code)
	s.do(s.get(path), "Book the refund", "refund", "300k")
	return code, path
}

func TestANewAmountAfterAReturnAsksWhetherTheGoodsAreDeductedAlready(t *testing.T) {
	s := newShop(t)
	code, path := s.returnedOrder()
	s.do(s.get(path).shows("300.000đ of returned goods is deducted by itself"), ">Save<", "title", "áo dài")
	asked := s.press(s.get(path), ">Save<", "amount", "900k").is(http.StatusConflict).shows("Deducted already: 200.000đ owed", "Not deducted yet: 0đ owed")
	s.press(asked, "Deducted already", "amount", "1200k").is(http.StatusConflict).shows("Deducted already: 500.000đ owed")
	s.wantOwed(code, 0)
	s.do(asked, "Deducted already")
	s.wantOwed(code, 200_000)

	// Deducted twice after all, it says so and can be put right.
	twice := s.do(s.press(s.get(path), ">Save<", "amount", "900k"), "Not deducted yet").shows("If the amount was lowered for them already", "the customer owes 200.000đ")
	s.pressAtOnce(twice, "Do not deduct it")
	s.wantOwed(code, 200_000)
	back := s.do(s.get(path).shows("Refund no longer deducted"), "Goods came back").shows("300.000đ refunded, 0đ owed")
	s.do(back, "Undo")
	s.wantOwed(code, 200_000)
}

func TestReopeningSaysWhatAnEarlierRefundLeavesOwed(t *testing.T) {
	s := newShop(t)
	code, path := s.returnedOrder()
	cancelled := s.do(s.get(path), "Cancel order").shows("The order will owe 0đ", "300.000đ that was refunded counts as returned goods")
	s.do(s.do(cancelled, "Do not deduct it").shows("The order will owe 300.000đ"), ">Reopen<")
	s.wantOwed(code, 300_000)
}

func TestASurplusAfterAReturnIsShownListedAndMoved(t *testing.T) {
	s := newShop(t)
	code, path := s.returnedOrder()
	other, _ := s.bill("váy", 100_000)
	s.do(s.get(s.transfer(100_000, code)), `value="`+code).shows("is overpaid by 100.000đ")
	s.get("/console/orders?show=overpaid").shows(code, "is-overpaid").hides(other)
	s.do(s.addToSplit(s.follow(s.get(path).shows("Overpaid by"), "Move the extra 100.000đ"), other), "Save the split")
	s.wantOwed(other, 0)
	s.get(path).shows("Part refunded").hides("Overpaid by")
}

func TestARefundThatIsStillOwedStaysSoWhereverItGoes(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("áo", 500_000)
	s.transfer(500_000, code)
	entry := s.follow(s.do(s.get(path), "Book the refund", "refund", "200k", "still_owed", "on"), "Refunded to the customer")
	ignored := s.do(entry, ">Ignore<").shows("0đ refunded, 0đ owed", "The order will owe 200.000đ").hides(">Restore<")
	s.do(ignored, "Book as refund")
	s.wantOwed(code, 200_000)

	debit := s.transfer(-150_000, "hoan "+code)
	s.get(debit).shows("The order will owe 350.000đ")
	s.do(s.get(path), "Book the cash")
	s.do(s.get(debit).shows("It will count as returned goods"), "To be paid again")
	s.wantOwed(code, 150_000)
	for _, stillOwed := range []bool{false, true} {
		body := fmt.Sprintf(`{"order_code":%q,"still_owed":%t}`, code, stillOwed)
		got := rig.Decode[ledger.Transaction](t, s.Call(t, "POST", strings.Replace(debit, "console", "v1", 1)+"/assign", body), 200)
		if got.StillOwed != stillOwed || got.Allocations[0].Returned+s.Order(t, code).Owed != 150_000 || stillOwed != (got.Allocations[0].Returned == 0) {
			t.Errorf("%s gave %+v", body, got)
		}
	}
}

func TestARefundOfMoneyThatStillWaitsSaysToAssignThatFirst(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("phòng", 600_000)
	s.do(s.get(path), "Cancel order")
	s.transfer(600_000, code)
	s.press(s.get(s.transfer(-300_000, "hoan "+code)), "Book as refund").is(http.StatusConflict).shows("assign that to the order first")
}
