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

var update = importer.Choices{Update: true}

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
	if o := s.asks(tuition(2, 6), none, importer.AskUpdate); o.NewPeriod() != "2027-02" || !strings.Contains(o.Questions[0].Text, "a file of 2027-01, and those owe 5.700.000đ") {
		t.Errorf("it suggests %s, and asks: %s", o.NewPeriod(), o.Questions[0].Text)
	}
	february := s.importsWith(tuition(2, 6), importer.Choices{Period: "2027-02"}, 6, 0, 0)
	if got := february.Created[0].Order.Reference; got != "HS0-2027-02" {
		t.Errorf("the reference is %s", got)
	}
	s.imports(tuition(1, 6), 0, 0, 6) // January's are as they were, and the period is forgotten

	s.imports(strings.Replace(tuition(1, 6), "950000", "800000", 3), 0, 3, 3) // half is not most
	untitled := func(month, n int) string { return strings.SplitN(tuition(month, n), "\n", 2)[1] }
	s.imports(strings.ReplaceAll(untitled(1, 5), "10/1", "11/1"), 0, 5, 0) // five are few
	s.asks(strings.ReplaceAll(untitled(1, 6), "10/1", "12/1"), none, importer.AskUpdate)
	s.importsWith(untitled(3, 6), update, 0, 6, 0)

	var exported bytes.Buffer
	s.Check(s.files.Export(&exported, spreadsheet.CSV, s.orders()))
	s.imports(strings.ReplaceAll(exported.String(), "950000", "990000"), 0, 12, 0)
}

func TestAListThatNamesAnotherMonthIsAskedAboutHoweverLittleItChanges(t *testing.T) {
	s := newShop(t)
	const list = "\nMã đơn,Số tiền\na,500000\nb,600000"
	lower := strings.Replace(list, "600000", "400000", 1)
	s.imports(list, 2, 0, 0)
	s.asks("Tháng 1/2027"+lower, none, importer.AskUpdate) // of which month the orders are is not known
	s.asks("Tháng 1/2027"+strings.Replace(list, "600000", "0", 1), none, importer.AskUpdate)
	s.imports("Tháng 1/2027"+list, 0, 0, 2)
	s.imports("Tháng 1/2027\nIn ngày 2 tháng 2 năm 2027"+lower, 0, 1, 1)
	s.imports(lower, 0, 0, 2)

	tabbed := rewritten(t, workbook(t, cellsOf("Tháng 1/2027"+lower)), "xl/workbook.xml", "Sheet1", "T3")
	for file, want := range map[string]string{
		"Học phí tháng 2/2027" + lower: "2027-02", "HP tháng 04" + lower: "-04", tabbed: "-03", strings.Replace(lower, "Số tiền", "Học phí tháng 5", 1): "-05",
	} {
		if got := s.asks(file, none, importer.AskUpdate).NewPeriod(); !strings.HasSuffix(got, want) {
			t.Errorf("it suggests %s, want %s", got, want)
		}
	}
	s.importsWith("Tháng 2/2027"+lower, update, 0, 0, 2)
	s.imports("Tháng 2/2027"+list, 0, 1, 1)

	march := importer.Choices{Period: "2027-03"}
	s.importsWith("Tháng 3/2027"+list, march, 2, 0, 0)
	s.asks("Tháng 4/2027"+list, march, importer.AskUpdate)
}

// rent is a list of n rooms, whose month only its rows give.
func rent(title, due string, n int) string {
	file := "Mã đơn,Nội dung,Tổng tiền,Hạn\n"
	for i := range n {
		file += fmt.Sprintf("NHA%d,%s,3tr,%s\n", i, title, due)
	}
	return file
}

func TestAShortListWhoseRowsMoveToAnotherMonthIsAskedAbout(t *testing.T) {
	s := newShop(t)
	january := rent("Tiền phòng tháng 1", "5/1/2100", 4)
	s.Enter(s.imports(january, 4, 0, 0).Created[0].Order.Code, ledger.Cash, 3_000_000)

	february := rent("Tiền phòng tháng 2", "5/2/2100", 4)
	s.Want("the question", []string{s.asks(february, none, importer.AskUpdate).Questions[0].Text},
		"By their title or due date, the file moves 4 of the 4 orders that exist to 2100-02, and those owe 9.000.000đ. Is it a new month's bills, or a correction of the old ones?")
	for _, file := range []string{
		rent("Tiền phòng tháng 2", "5/1/2100", 4), rent("Tiền phòng tháng 1", "5/2/2100", 4), rent("Tiền phòng T2", "5/3/2100", 1),
		rent("Tiền phòng 02/2100", "", 2), strings.Replace(january, "5/1/", "5/2/", 3),
	} {
		if got := s.asks(file, none, importer.AskUpdate).Questions[0].Period; got != "2100-02" {
			t.Errorf("it suggests %s for\n%s", got, file)
		}
	}
	s.importsWith(february, importer.Choices{Period: "2100-02"}, 4, 0, 0)

	s.imports(strings.Replace(january, "5/1/", "5/2/", 1), 0, 1, 3)
	s.imports(rent("Tiền nhà tháng 01/2100", "9/1/2100", 4), 0, 4, 0)
	s.importsWith(february, update, 0, 4, 0)

	march := importer.Choices{Period: "2100-03"}
	s.importsWith(rent("Tiền phòng tháng 2", "", 1), march, 1, 0, 0)
	s.importsWith(rent("Tiền phòng tháng 3", "5/3/2100", 1), march, 0, 1, 0)
	s.asks(rent("Tiền phòng tháng 4", "5/4/2100", 1), march, importer.AskUpdate)

	var exported bytes.Buffer
	s.Check(s.files.Export(&exported, spreadsheet.CSV, s.orders()))
	s.imports(strings.ReplaceAll(exported.String(), "tháng 2", "tháng 5"), 0, 8, 1)
}

func TestAListIsNotBilledBothWithAPeriodAndWithout(t *testing.T) {
	s := newShop(t)
	february := importer.Choices{Period: "2027-02"}
	s.importsWith(bills(2), february, 2, 0, 0)
	if answers := s.asks(bills(3), none, importer.AskPeriod).Questions[0].Answers; answers[len(answers)-2].Value != "2027-02" {
		t.Errorf("the answers are %v", answers)
	}
	s.importsWith(bills(3), importer.Choices{Again: true}, 3, 0, 0)

	const titled = "Tháng 2/2027\nMã đơn,Số tiền\na,500000"
	s.imports(titled, 1, 0, 0)
	s.asks(titled, february, importer.AskPeriod)
	s.importsWith(titled, importer.Choices{Period: "2027-03"}, 1, 0, 0)
}

func TestABillThatExistsWithoutAPeriodIsNotMadeAgainWithOne(t *testing.T) {
	s := newShop(t)
	list, january := rent("Tiền phòng tháng 1", "5/1/2100", 3), importer.Choices{Period: "2100-01"}
	made := s.imports(list, 3, 0, 0).Created
	s.Enter(made[0].Order.Code, ledger.Cash, 3_000_000)
	s.imports("Mã đơn,Tổng tiền,Trạng thái\nNHA2,3tr,Đã huỷ", 0, 1, 0)
	s.Want("the question", []string{s.asks(list, january, importer.AskPeriod).Questions[0].Text},
		"Rows that are already billed, by the same reference with no period: 2. With the period 2100-01, customers are billed twice.")

	const sumAlone = "Mã đơn,Tổng tiền\nNHA0,3tr"
	s.asks(sumAlone, january, importer.AskPeriod) // the order's title names the month
	for file, period := range map[string]string{
		sumAlone: "2100-02", rent("Tiền phòng tháng 2", "5/2/2100", 3): "2100-02", rent("Tiền điện tháng 1", "5/1/2100", 3): "2100-01",
	} {
		if o := s.importWith(file, importer.Options{Choices: importer.Choices{Period: period}, DryRun: true}); len(o.Created) == 0 {
			t.Errorf("it asks %+v of another bill:\n%s", o.Questions, file)
		}
	}
	s.importsWith(list, importer.Choices{Period: "2100-01", Again: true}, 3, 0, 0)
	s.importsWith(list, january, 0, 0, 3)
}

func TestDebtsDoNotPassToOtherPeopleUnasked(t *testing.T) {
	s := newShop(t)
	class := func(names ...string) string {
		file := "Mã đơn,Họ tên,Số tiền"
		for i, name := range names {
			file += fmt.Sprintf("\n%d,%s,500000", i+1, name)
		}
		return file
	}
	s.imports(class("An", "Bình", "Chi", "Dung", "Hà"), 5, 0, 0)
	s.asks(class("Mai", "Nam", "Oanh"), none, importer.AskUpdate)
	s.asks(class("An", "Bình", "Chi", "Hà", "Dung"), none, importer.AskUpdate)
	s.Want("warnings", described(s.imports(class("Lê An", "Đỗ Bình (6A)", "Vũ Chí", "Yến", "Hà"), 0, 4, 1).Warnings),
		`Row 5, column B (Họ tên): order "4" of "Dung" now names "Yến", with what it owes and has paid.`)
	s.importsWith(class("Mai", "Nam", "Oanh"), update, 0, 3, 0)
}

func TestWhatIsLeftToPayDoesNotTakeAPaymentOffAgain(t *testing.T) {
	s := newShop(t)
	const head = "Mã đơn,Mã thanh toán,Tiền học,Tiền ăn,Đã đóng,Phải nộp\n"
	s.imports(head+"a,DH1,900000,400000,,1300000", 1, 0, 0)
	s.Enter("DH1", ledger.Cash, 500_000)
	s.Want("warnings", described(s.imports(head+"a,DH1,900000,400000,500000,800000", 0, 1, 0).Warnings))
	s.Want("warnings", described(s.imports(head+"a,DH1,900000,400000,600000,700000", 0, 1, 0).Warnings),
		`Row 2, column F (Phải nộp): the file says that 700.000đ is left, but in the books order "a" owes 800.000đ. The books stay as they are.`)
	if owed := s.orders()[0].Owed; owed != 800_000 {
		t.Errorf("it owes %d", owed)
	}
}

func TestAStatusTypedIntoAnExportIsPointedOut(t *testing.T) {
	s := newShop(t)
	s.imports(bills(3), 3, 0, 0)
	var exported bytes.Buffer
	s.Check(s.files.Export(&exported, spreadsheet.CSV, s.orders()))
	edited := strings.Replace(strings.Replace(exported.String(), "pending", "Đã huỷ", 1), "pending", "paid", 1)
	if got := described(s.imports(edited, 0, 0, 3).Warnings); len(got) != 2 || !strings.Contains(got[1], `order "HP-1" still owes 1.500.000đ`) {
		t.Errorf("the warnings are %q", got)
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
	_, err = s.Ledger.DB().Exec(t.Context(), `INSERT INTO tingting.imports SELECT n, '', '', '', '{}', '{}' FROM generate_series(1, 48) n`)
	s.Check(err)
	s.imports("reference,amount\nx,50000", 1, 0, 0)
	if _, err := s.files.OrdersOf(t.Context(), first.ID); fault.Code(err) != "unknown_import" {
		t.Errorf("the 51st import back gives %v", err)
	}
}

func TestANewPeriodDoesNotTakeTheLastOnesPaymentsOrDueDatesUnasked(t *testing.T) {
	s := newShop(t)
	list := func(paid, due string) string {
		return fmt.Sprintf("Mã đơn,Số tiền,Đã nộp,Hạn\na,900000,%s,%s\nb,800000,,%[2]s", paid, due)
	}
	february := importer.Choices{Period: "2100-02"}
	s.importsWith(list("x", "10/1/2100"), importer.Choices{Period: "2100-01"}, 2, 0, 0)
	const remedy = " If that is left from an earlier month, correct the file."
	for file, want := range map[string]string{
		list("x", "10/2/2100"): "The file says that 900.000đ of these new bills is paid already.",
		list("", "10/1/2100"):  "Rows whose due date has passed or is that of the last import: 2, first row 2.",
		list("", "15/1/2026"):  "Rows whose due date has passed or is that of the last import: 2, first row 2.",
	} {
		s.Want("the question", []string{s.asks(file, february, importer.AskLeftovers).Questions[0].Text}, want+remedy)
	}
	s.importsWith(list("", "28/1/2100"), february, 2, 0, 0) // paid in advance
	s.importsWith(list("x", "28/1/2100"), february, 0, 0, 2)
	s.importsWith(list("x", "10/1/2100"), importer.Choices{Period: "2100-01"}, 0, 0, 2)
	s.asks(list("", "28/1/2100"), importer.Choices{Period: "2100-03"}, importer.AskLeftovers) // February's, though January came again
	s.importsWith(list("x", "10/3/2100"), importer.Choices{Period: "2100-03", AsWritten: true}, 2, 0, 0)
}

func TestBillingAgainDoesNotAnswerForTheLastMonthsPayments(t *testing.T) {
	s := newShop(t)
	const list = "Mã đơn,Số tiền,Đã nộp,Hạn\na,900000,x,10/1/2100\nb,800000,,10/1/2100"
	s.importsWith(list, importer.Choices{}, 2, 0, 0)
	february := importer.Choices{Period: "2100-02"}
	s.asks(list, february, importer.AskPeriod)
	february.Again = true
	s.Want("the question", []string{s.asks(list, february, importer.AskLeftovers).Questions[0].Text},
		"The file says that 900.000đ of these new bills is paid already. Rows whose due date has passed or is that of the last import: 2, first row 2. "+
			"If that is left from an earlier month, correct the file.")
	february.AsWritten = true
	s.importsWith(list, february, 2, 0, 0)
}

func TestAListThatCameWithAPeriodOrAsPlansIsAskedAboutItsPaidSums(t *testing.T) {
	const list = "Mã HS,Học phí,Đã nộp\na,900000,x\nb,800000,"
	s := newShop(t)
	s.importsWith(list, importer.Choices{Plan: importer.PlanChoice{Name: "Fee", From: "2100-03"}}, 0, 0, 0)
	s.asks(list, importer.Choices{Period: "2100-02"}, importer.AskLeftovers)

	const bills = "Mã đơn,Học phí,Đã nộp\nc,900000,x\nd,800000,"
	s.importsWith(bills, importer.Choices{Period: "2100-01"}, 2, 0, 0)
	s.asks(bills, importer.Choices{Again: true}, importer.AskLeftovers)
}
