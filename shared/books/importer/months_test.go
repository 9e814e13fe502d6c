package importer_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
)

// tuition is a month's list of n pupils, whose codes are the same every month.
func tuition(month, n int) string {
	file := fmt.Sprintf("HỌC PHÍ THÁNG %d/2027\nMã đơn,Học sinh,Học phí,Tiền sách,Phải nộp,Hạn nộp\n", month)
	for i := range n {
		file += fmt.Sprintf("HS%d,Em %d,900000,50000,950000,10/%d\n", i, i, month)
	}
	return file
}

func (s shop) asks(file string, choices importer.Choices, topic importer.Topic) importer.Outcome {
	s.T.Helper()
	before := len(s.orders())
	o := s.importWith(file, importer.Options{Choices: choices})
	if len(o.Questions) != 1 || o.Questions[0].Topic != topic || o.Written || len(s.orders()) != before {
		s.T.Fatalf("want a question on %s, got %+v %v", topic, o.Questions, o.Problems)
	}
	return o
}

func TestAChoiceOfColumnsIsRememberedOnceItIsImported(t *testing.T) {
	s := newShop(t)
	due := choose(importer.Amount, "Phải nộp")
	s.importWith(tuition(1, 2), importer.Options{Choices: due, DryRun: true})
	s.asks(tuition(1, 2), none, importer.AskColumn)
	s.importsWith(tuition(1, 2), due, 2, 0, 0)

	if again := s.imports(tuition(1, 3), 1, 0, 2); !again.Sources[1].Remembered || again.Total() != 2_850_000 {
		t.Errorf("got %+v", again.Sources[1])
	}
	s.asks(strings.Replace(tuition(1, 3), "Tiền sách", "Tiền ăn", 1), none, importer.AskColumn)

	s.importsWith(tuition(1, 3), choose(importer.Name, ""), 0, 3, 0) // its column is now an extra one
	s.importsWith(tuition(1, 3), choose(importer.Amount, "Học phí"), 0, 3, 0)
	if last := s.imports(tuition(1, 4), 1, 0, 3).Created[0].Order; last.Amount != 900_000 || last.Customer.Name != "" {
		t.Errorf("the later choices are not both kept: %+v", last)
	}
}

func TestNextMonthsListDoesNotOverwriteThisMonthsDebts(t *testing.T) {
	s := newShop(t)
	s.importsWith(tuition(1, 6), choose(importer.Amount, "E"), 6, 0, 0)
	if o := s.asks(tuition(2, 6), none, importer.AskUpdate); o.NewPeriod() != "2027-02" || !strings.Contains(o.Questions[0].Text, "6 of the 6 orders that exist, and those owe 5.700.000đ") {
		t.Errorf("it suggests %s, and asks: %s", o.NewPeriod(), o.Questions[0].Text)
	}
	february := s.importsWith(tuition(2, 6), importer.Choices{Period: "2027-02"}, 6, 0, 0)
	if got := february.Created[0].Order.Reference; got != "HS0-2027-02" {
		t.Errorf("the reference is %s", got)
	}
	s.imports(tuition(1, 6), 0, 0, 6) // January's are as they were, and the period is forgotten

	s.imports(strings.Replace(tuition(1, 6), "950000", "800000", 3), 0, 3, 3) // half is not most
	s.imports(tuition(2, 5), 0, 5, 0)                                         // five are few
	s.asks(tuition(3, 6), none, importer.AskUpdate)
	s.importsWith(tuition(3, 6), importer.Choices{Update: true}, 0, 6, 0)

	var exported bytes.Buffer
	s.Check(s.files.Export(&exported, spreadsheet.CSV, s.orders()))
	s.imports(strings.ReplaceAll(exported.String(), "950000", "990000"), 0, 12, 0)
}

func TestAForgottenPeriodIsPointedOut(t *testing.T) {
	s := newShop(t)
	s.importsWith(bills(2), importer.Choices{Period: "2027-02"}, 2, 0, 0)
	if notes := s.importWith(bills(2), importer.Options{DryRun: true}).Notes; len(notes) != 1 || !strings.Contains(notes[0], "for the period 2027-02") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestARowThatIsCancelledOrFreeLeavesNoOpenOrder(t *testing.T) {
	s := newShop(t)
	const head = "Mã đơn,Mã thanh toán,Số tiền,Trạng thái\n"
	s.imports(head+"a,DH1,500000\nb,DH2,500000\nc,DH3,500000\nd,DH4,500000", 4, 0, 0)
	s.Enter("DH3", ledger.Cash, 100_000)
	s.Enter("DH4", ledger.Cash, 100_000)

	const later = head + "a,,500000,Đã hủy\nb,,Miễn phí\nc,,0\nd,,500000,Huỷ\ne,,,Đã hủy\nf,,0"
	s.Want("warnings", described(s.imports(later, 0, 3, 0).Warnings),
		`Row 4, column C (Số tiền): the file says 0đ, but order "c" has paid 100.000đ. It stays as it is.`,
		`Row 5, column D (Trạng thái): order "d" is cancelled as the file says, but has paid 100.000đ. Refund that, or move it to another order.`)
	s.WantOrder("DH1", ledger.OrderCancelled, 0)
	s.WantOrder("DH2", ledger.OrderCancelled, 0)
	s.WantOrder("DH3", ledger.OrderPartial, 100_000)
	s.imports(later, 0, 0, 0)
	s.imports(head+"a,,500000", 0, 0, 1) // an older file reopens nothing
	if orders := s.orders(); len(orders) != 4 || orders[0].Status != ledger.OrderCancelled {
		t.Errorf("the orders are %+v", orders)
	}
}

func TestTooManyExtraColumnsAreLeftOutAndListed(t *testing.T) {
	s := newShop(t)
	wide := func(prefix string) string {
		head, row := "reference,amount,unused", "a,50000,"
		for i := range ledger.MaxMetadata + 2 {
			head, row = fmt.Sprint(head, ",", prefix, i), row+",v"
		}
		return head + "\n" + row
	}
	o := s.imports(wide("k"), 1, 0, 0)
	if len(o.Created[0].Order.Metadata) != ledger.MaxMetadata || o.ReadingNotes[1] != "Columns left out: X (k20), Y (k21)." {
		t.Errorf("the notes are %q", o.ReadingNotes)
	}
	s.imports(wide("other"), 0, 0, 1) // the order is full
}

func TestAnImportsPayLinksCanBeFetchedAgain(t *testing.T) {
	s := newShop(t)
	first := s.imports("reference,amount\nb,50000\na,60000", 2, 0, 0)
	s.importWith(bills(9), importer.Options{DryRun: true})
	s.imports("reference,amount\nb,50000\na,60000", 0, 0, 2)
	s.importsWith(bills(3), importer.Choices{Period: "2027-02"}, 3, 0, 0)

	past, err := s.files.History(t.Context())
	if err != nil || len(past) != 2 || past[0].Period != "2027-02" || past[0].Orders != 3 || past[1].ID != first.ID || past[1].FileName != "bills.xlsx" {
		t.Fatalf("the history is %+v, %v", past, err)
	}
	s.Enter(first.Created[0].Order.Code, ledger.Cash, 20_000)
	if orders, err := s.files.OrdersOf(t.Context(), first.ID); err != nil || len(orders) != 2 || orders[0].Owed != 30_000 || !strings.HasSuffix(orders[1].PayURL, "/pay/"+first.Created[1].Order.Code) {
		t.Errorf("its orders are %+v, %v", orders, err)
	}
	if orders, err := s.files.OrdersOf(t.Context(), importer.Newest); err != nil || len(orders) != 3 {
		t.Errorf("the last import has %+v, %v", orders, err)
	}
	for i := range 49 {
		s.imports(fmt.Sprintf("reference,amount\nx%d,50000", i), 1, 0, 0)
	}
	if _, err := s.files.OrdersOf(t.Context(), first.ID); fault.Code(err) != "unknown_import" {
		t.Errorf("the 51st import back gives %v", err)
	}
}
