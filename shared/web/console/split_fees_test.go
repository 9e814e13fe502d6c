package console_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/spreadsheet"
)

// parcels makes orders of 300.000đ.
func (s shop) parcels(n int) (codes []string) {
	for i := range n {
		code, _ := s.bill(fmt.Sprint("parcel ", i), 300_000)
		codes = append(codes, code)
	}
	return codes
}

// addToSplit searches for the orders, and adds them to the draft.
func (s shop) addToSplit(draft page, codes ...string) page {
	s.t.Helper()
	return s.press(s.press(draft, `id="find"`, "q", strings.Join(codes, " ")), `name="add"`)
}

// wantShares checks each order's share of its only transaction.
func (s shop) wantShares(amount, fee int64, codes ...string) {
	s.t.Helper()
	for _, code := range codes {
		if order := s.Order(s.t, code); order.Paid != amount+fee || order.Fees != fee {
			s.t.Errorf("%s has %d, of which %d is a fee; want %d and a fee of %d", order.Title, order.Paid, order.Fees, amount, fee)
		}
	}
}

func TestMovingAParcelsExtraLeavesTheShippersFeeAlone(t *testing.T) {
	s := newShop(t)
	codes := s.parcels(2)
	s.do(s.press(s.addToSplit(s.get(s.transfer(540_000, "COD")+"/split"), codes...), "It is a fee"), "Save the split")
	for i, extra := range []int64{50_000, 10_000} { // more than the fee, and less
		other, _ := s.bill("next", extra)
		lowered := s.do(s.get("/console/orders/"+codes[i]), ">Save<", "amount", fmt.Sprint(300_000-extra))
		s.do(s.addToSplit(s.follow(lowered, "Move the extra"), other), "Save the split").shows("60.000đ in fees")
		s.wantShares(270_000-extra, 30_000, codes[i])
		s.wantShares(extra, 0, other)
	}
}

func TestAParcelThatOwesNothingIsAskedAboutBeforeItsMoneyPassesForASmallerFee(t *testing.T) {
	s := newShop(t)
	for _, count := range []int{15, 3} { // its money is less than all the fees, and more
		codes := s.parcels(count)
		s.do(s.get("/console/orders/"+codes[1]), "Cancel order")
		draft := s.addToSplit(s.get(s.transfer(int64(count)*278_000, "COD")+"/split"), codes...).shows("being cancelled or paid: " + codes[1] + ".")
		s.do(s.press(draft, "Count them").hides("Count them", "It is a fee"), "Save the split").shows(codes[1] + " is cancelled")
		s.wantShares(278_000, 22_000, codes...)
	}
}

func TestAForgottenParcelBearsItsPartOfTheFee(t *testing.T) {
	s := newShop(t)
	for count, feesFirst := range map[int]bool{15: true, 4: false} {
		codes := s.parcels(count)
		path := s.transfer(int64(count)*278_000, "COD") + "/split"
		draft := s.addToSplit(s.get(path), codes[1:]...)
		if feesFirst {
			draft = s.press(draft, "It is a fee")
		}
		s.do(draft, "Save the split")
		s.do(s.press(s.addToSplit(s.get(path), codes[0]), "It is a fee"), "Save the split")
		s.wantShares(278_000, 22_000, codes...)
	}
}

func TestFeesThatWereTypedStayAndNoFeeIsOfferedWithoutAShare(t *testing.T) {
	s := newShop(t)
	codes := s.parcels(3)
	path := s.transfer(540_000, "COD") + "/split"
	s.do(s.addToSplit(s.get(path), codes[0]), "Save the split", "share", "260k", "fee", "40k")
	s.do(s.press(s.addToSplit(s.get(path), codes[1]), "It is a fee"), "Save the split")
	s.wantShares(260_000, 40_000, codes[0])
	s.wantShares(280_000, 20_000, codes[1])

	typed := s.press(s.get(path), "Add up", "share", "270k", "fee", "30k", "share", "270k", "fee", "30k")
	s.addToSplit(typed, codes[2]).hides("It is a fee")
}

func TestALargePayoutIsExportedForOneOrderAndItsUndoIsToldInFull(t *testing.T) {
	s := newShop(t)
	codes := s.parcels(23)
	saved := s.do(s.addToSplit(s.get(s.transfer(23*300_000, "COD")+"/split"), codes...), "Save the split")
	var file strings.Builder
	must(t, s.app.Reports.Export(t.Context(), &file, spreadsheet.CSV, find.Filter{OrderCode: strings.ToLower(codes[22])}))
	if last := s.Order(t, codes[22]); !strings.Contains(file.String(), ",300000,,matched,,"+last.Code+",") || !strings.Contains(file.String(), last.Reference) {
		t.Errorf("the export of %s is\n%s", last.Code, &file)
	}
	s.do(saved, "Undo")
	s.Settle(t)
	if told := s.Telegram.Messages(); !strings.HasSuffix(told[len(told)-1].Text, "… and 3 more") {
		t.Errorf("the team was told: %s", told[len(told)-1].Text)
	}
}
