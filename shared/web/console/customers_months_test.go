package console_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const pupils = `Mã HS;Họ tên;SĐT;Số tiền
HS01;Nguyễn Minh An;0901000001;800.000
HS02;Trần Gia Bình;0901000002;800.000
HS03;Lê Bảo Chi;0901000003;600.000
HS04;Phạm Tiến Dũng;0901000004;900.000
HS05;Võ Thu Hà;0901000005;700.000
`

var listedCustomer = regexp.MustCompile(`(?s)<small><bdi>(HS\d+)</bdi>.*?<div class="end">(?:<span class="amount( in)?">([^<]+))?`)

// wantList reads the list of customers from the top. Credit has a plus.
func (s shop) wantList(total string, want ...string) {
	s.t.Helper()
	list := s.get(customers).shows(`<dt>Owed in all</dt><dd class="amount">` + total)
	var got []string
	for _, row := range listedCustomer.FindAllStringSubmatch(list.body, -1) {
		if row[2] != "" {
			row[3] = "+" + row[3]
		}
		got = append(got, row[1]+":"+row[3])
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the list is %q, want %q", got, want)
	}
}

func TestACentrePlaysTwoMonthsThroughTheConsole(t *testing.T) {
	s := newShop(t)
	now := time.Now().In(bank.Vietnam)
	importFor := func(day time.Time) page {
		return s.goOn(s.goOn(s.previewImport(pupils), "period", string(ledger.MonthOf(day))))
	}
	importFor(now.AddDate(0, 0, -now.Day())).counts(5, 0, 0)
	code := map[string]string{}
	for _, row := range s.get(customers + "/export").sheetRows()[1:] {
		code[row[0]] = row[8]
	}
	firstBill := s.get(customers + "/" + code["HS01"]).find(`href="/console/orders/([A-Z0-9]+)\?up`)

	// An pays his bill, Bình pays ahead, Chi pays part in cash, and Dũng pays nothing. Hà's memo has only her phone.
	s.transfer(800_000, firstBill+" hoc phi")
	s.transfer(2_000_000, code["HS02"])
	s.then(s.onPage(customers+"/"+code["HS03"], "cash", "cash", "200k"))
	money := s.transfer(750_000, "me be Ha 0901000005")
	card := s.get(review)
	s.then(s.post(money+"/customer", "here", review, "version", card.field("version"), "customer", card.field("customer")))
	s.wantList("1.300.000đ", "HS04:900.000đ", "HS03:400.000đ", "HS01:", "HS02:+1.200.000đ", "HS05:+50.000đ")

	importFor(now).counts(5, 0, 0)
	importFor(now).counts(0, 0, 5)
	s.wantList("4.250.000đ", "HS04:1.800.000đ", "HS03:1.000.000đ", "HS01:800.000đ", "HS05:650.000đ", "HS02:+400.000đ")

	// An repeats last month's saved transfer, Chi pays what her link asks for, and Dũng pays one month of two.
	s.transfer(800_000, firstBill+" hoc phi")
	link := s.get(s.get(customers + "/" + code["HS03"]).find(`id="pay-link" href="([^"]+)"`))
	var asked int64
	_, err := fmt.Sscan(link.find(`(?s)<small>Amount</small>.*?data-copy="(\d+)"`), &asked)
	must(t, err)
	s.transfer(asked, link.find(`<small>Memo</small><b class="code">([^<]+)`))
	s.transfer(900_000, code["HS04"])
	s.wantList("1.550.000đ", "HS04:900.000đ", "HS05:650.000đ", "HS01:", "HS02:+400.000đ", "HS03:")
	s.get(review).shows("Nothing is waiting")
}
