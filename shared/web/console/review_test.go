package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/staff"
)

const review = "/console/review"

func TestATransferIsSettledInOneTapAndUnsettledInAnother(t *testing.T) {
	s := newShop(t)
	code, _ := s.bill("váy", 650_000)
	s.transfer(650_000, "tien vay cho be")
	s.transfer(-90_000, "electricity")
	waiting := s.get(review).shows("tien vay cho be", "the same amount").hides("electricity")
	for button, confirmed := range map[string]string{
		">Assign<": "Assigned 650.000đ to " + code, ">Ignore<": "Ignored the transaction of 650.000đ",
		">Sale<": "Labelled 650.000đ as a sale", ">Private<": "Labelled 650.000đ as private",
	} {
		done := s.do(waiting, button).shows(confirmed, "Nothing is waiting")
		waiting = s.do(done, "Undo").shows("Undone. 650.000đ is unsettled again", "tien vay cho be").hides(`id="undo"`)
	}
	s.wantPaid(code, 0)
	s.pressAtOnce(waiting, ">Assign<")
	s.wantPaid(code, 650_000)
}

func TestUndoPutsMoneyBackWhereItWasUnlessThatHasChanged(t *testing.T) {
	s := newShop(t)
	first, _ := s.bill("a", 650_000)
	second, _ := s.bill("b", 650_000)
	path := s.transfer(650_000, "no code")
	assign := func(code string) page { return s.do(s.get(path+"?q="+code), `value="`+code) }

	s.do(s.get(path), ">Private<")
	s.do(assign(first), "Undo").shows("It is labelled “Private”")
	s.do(s.get(path), ">Ignore<")
	s.do(s.do(assign(first), "Undo"), "Restore").shows("unsettled again")

	assign(first)
	s.do(assign(second), "Undo")
	s.wantPaid(first, 650_000)
	moved := assign(second)
	s.transfer(650_000, first)
	s.press(moved, "Undo").is(http.StatusConflict).shows("The order changed")
	s.wantPaid(first, 650_000)
	s.wantPaid(second, 650_000)
}

func TestAnOldReviewPageMovesNoMoney(t *testing.T) {
	s := newShop(t)
	code, _ := s.bill("váy", 650_000)
	s.transfer(650_000, "the first")
	onlyFirst := s.get(review)
	s.transfer(650_000, "the second")
	lan := s.hire("Lan", staff.Staff)
	both := s.get(review)
	lan.do(lan.get(review), ">Assign<")

	s.press(both, ">Ignore<").is(http.StatusConflict).shows("settled while your page was open", "the second", code, "Lan")
	refused := s.press(onlyFirst, ">Assign<").is(http.StatusConflict).shows("The order changed", "the first")
	s.wantPaid(code, 650_000)
	s.press(refused, ">Sale<").leadsTo(review)
}

func TestSettlingKeepsOnesPlaceAndAClearedPageLeadsToTheFirst(t *testing.T) {
	s := newShop(t)
	for i := range 12 {
		s.Pay(t, standin.Payment{ID: int64(i + 1), Amount: int64(i+1) * 10_000, Memo: fmt.Sprint("card ", i, ".")})
		s.bill("Lớp đàn", 777_000)
	}
	s.Settle(t)
	second := s.follow(s.get(review), `rel="next"`)
	found := s.press(s.follow(second, "Find an order"), "Search", "q", "lop dan")
	last := s.follow(found, "More orders match").hides("More orders match")
	if n := strings.Count(found.body+last.body, ">Assign<"); n != 12 {
		t.Errorf("the search offers %d of 12 orders", n)
	}
	second = s.then(s.press(last, ">Assign<")).shows("Assigned", `data-here="`+second.field("here"))
	s.then(s.do(second, ">Ignore<")).shows("Ignored the transaction", "card 11.").hides("Nothing is waiting")
}

func TestOneTransferIsSplitAcrossOrdersAndItsRestWaits(t *testing.T) {
	s := newShop(t)
	an, _ := s.bill("An", 400_000)
	binh, _ := s.bill("Bình", 350_000)
	chi, _ := s.bill("Chi", 300_000)
	s.transfer(1_000_000, "hoc phi ba chau")
	draft := s.press(s.follow(s.get(review), ">Split<"), `id="find"`, "q", an+" "+binh)
	draft = s.press(draft, "Add all 2").shows(`value="400.000đ"`, `value="350.000đ"`, "250.000đ</b>")
	s.press(draft, "Save the split", "share", "900k").is(http.StatusBadRequest).shows("more than the transaction", `value="900k"`)
	s.press(draft, "Save the split", "share", "35o").shows(`value="35o"`, "That is not an amount")
	s.press(draft, "Save the split", "share", "", "share", "0").shows("at least one order")

	s.Call(t, http.MethodPatch, "/v1/orders/"+an, `{"title":"An, lớp 5"}`)
	draft = s.press(draft, "Save the split").is(http.StatusConflict).shows("The order changed", "An, lớp 5")
	s.wantPaid(an, 0)
	waiting := s.do(draft, "Save the split").shows("The other 250.000đ waits", "Left over from a transaction of 1.000.000đ").hides(">Ignore<")
	s.pressAtOnce(s.press(s.follow(waiting, "Find an order"), "Search", "q", chi), ">Assign<")
	for code, paid := range map[string]int64{an: 400_000, binh: 350_000, chi: 250_000} {
		s.wantPaid(code, paid)
	}
	s.press(draft, "Add up").is(http.StatusConflict).shows("settled while your page was open", chi)
}

func TestUndoPutsBackTheLabelOfASplitsRest(t *testing.T) {
	s := newShop(t)
	code, _ := s.bill("An", 400_000)
	other, _ := s.bill("Bình", 100_000)
	path := s.transfer(500_000, "hoc phi")
	s.do(s.press(s.press(s.follow(s.get(review), ">Split<"), `id="find"`, "q", code), `value="`+code), "Save the split")

	s.do(s.do(s.get(review), ">Sale<").shows("Nothing is waiting"), "Undo").shows("The other 100.000đ waits", "Left over from")
	s.get(path).inTurn("Label removed", "Labelled “")
	s.do(s.get(review), ">Sale<")
	s.do(s.do(s.get(path), ">Private<"), "Undo").shows("Labelled 100.000đ as a sale")
	for _, button := range []string{">Ignore<", ">Unassign<", `value="` + other} {
		s.do(s.do(s.get(path+"?q="+other), button), "Undo").shows("Labelled 100.000đ as a sale")
		s.wantPaid(code, 400_000)
		s.wantPaid(other, 0)
	}

	stale := s.do(s.get(path), ">Private<")
	s.do(s.get(path), ">Ignore<")
	s.press(stale, "Undo").is(http.StatusConflict)
	s.wantPaid(code, 0)
}

func TestOnlyAnExcessIsMoved(t *testing.T) {
	s := newShop(t)
	first, path := s.bill("tháng 1", 400_000)
	second, _ := s.bill("tháng 2", 100_000)
	s.transfer(500_000, first)
	draft := s.follow(s.get(path), "Move the extra 100.000đ").shows(`value="400.000đ"`, "the same amount")
	done := s.do(s.press(draft, `value="`+second), "Save the split").shows("Split 500.000đ across", `data-here="`+path)
	s.wantPaid(first, 400_000)
	s.wantPaid(second, 100_000)
	s.do(done, "Undo")
	s.wantPaid(first, 500_000)
}

func TestADoubtfulTransferIsShownBesideTheOneThatItConcerns(t *testing.T) {
	s := newShop(t)
	code, _ := s.bill("vest", 600_000)
	original := s.receive(standin.Payment{Amount: 600_000, Memo: code + " lan dau", Reference: "FT27001234567"})
	s.receive(standin.Payment{Amount: 600_000, Memo: code + " lan dau", Reference: `ft27001234567\BNK`})
	s.do(s.get(review).inTurn("This one", `href="`+original, "It resembles", "FT27001234567").hides(">Sale<"), "A copy: ignore")

	s.transfer(550_000, code+" thang sau")
	s.get(review).inTurn("This one", "thang sau", `href="`+original, "The order was paid by", "lan dau")
}

func TestARefundEnteredByHandIsPairedWithItsDebit(t *testing.T) {
	s := newShop(t)
	code, path := s.bill("vest", 600_000)
	s.transfer(600_000, code)
	s.do(s.get(path), "Book the refund", "refund", "200k")
	atBank := s.transfer(-200_000, "hoan tien "+code)
	countsOnce := func() {
		t.Helper()
		s.wantPaid(code, 400_000)
		s.get("/console/transactions?show=out").shows("200.000đ</dd>")
	}
	paired := s.do(s.get(review).shows("Entered by hand"), "pair them").shows("Booked 200.000đ as a refund", "Nothing is waiting")
	countsOnce()
	undone := s.do(paired, "Undo").shows("unsettled again", "Entered by hand")
	countsOnce()

	s.do(undone, "pair them")
	unpaired := s.do(s.get(atBank).shows("Entered by hand"), ">Unpair<").shows("pair them")
	countsOnce()
	s.do(unpaired, "Undo").shows(">Unpair<")
	countsOnce()
}
