package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func export(s *bookstest.Shop, filter find.Filter) string {
	var file strings.Builder
	s.Check(s.Reports.Export(s.T.Context(), &file, spreadsheet.CSV, filter))
	return file.String()
}

func TestAnExportIsTheDaysAskedForInOrderAsExcelReadsThem(t *testing.T) {
	t.Parallel()
	s, day := bookstest.New(t), bank.StartOfDay(bookstest.Morning)
	s.NewOrder(ledger.NewOrder{Reference: "0042", Code: "DH12", Amount: 1_000_000})
	s.Bill("DH13", 500_000)
	s.Receive(
		bookstest.At(bookstest.With(debit(1, 11000, "=phí"), func(t *bank.Transfer) { t.Reference = "0017" }), day.Add(bank.Day-time.Second)),
		bookstest.ByCasso(credit(2, 1_500_000, "Đặt cọc, \"DH12\"\r\nDH13")),
		bookstest.At(credit(3, 5000, "ignored"), day.Add(time.Hour)),
		bookstest.At(credit(4, 1, ""), day.Add(-time.Second)),
		bookstest.At(credit(5, 1, ""), day.Add(bank.Day)))
	s.Did(s.Ignore(t.Context(), ledger.ByAPI, ledger.Target{ID: 3}))

	want := strings.NewReplacer("\n", "\r\n", "DAY", day.Format(time.DateOnly)).Replace("\uFEFF" +
		`id,booked_at,direction,amount,money_in,money_out,status,review_reason,order_code,order_reference,gateway,account,bank_reference,memo,takings,label,allocations,virtual_account,fees,customer_code,credit
2,DAY,in,1500000,1500000,,matched,,DH12,"=""0042""",casso,"=""0000111122""",FT2,"Đặt cọc, ""DH12"" DH13",1500000,,"DH12: 1000000, DH13: 500000",,,,
3,DAY 01:00:00,in,5000,,,ignored,,,,sepay,"=""0000111122""",FT3,ignored,,,,,,,
1,DAY 23:59:59,out,11000,,11000,unmatched,,,,sepay,"=""0000111122""","=""0017""",'=phí,,,,,,,
`)
	if got := export(s, find.Filter{From: day, Until: day.Add(bank.Day)}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
