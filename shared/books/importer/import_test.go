package importer_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

type shop struct {
	*bookstest.Shop
	files importer.Importer
}

func newShop(t *testing.T) shop {
	t.Helper()
	t.Parallel()
	s := bookstest.New(t)
	return shop{s, importer.Importer{Books: s.Ledger, Language: i18n.English}}
}

func (s shop) importWith(file string, options importer.Options) importer.Outcome {
	s.T.Helper()
	outcome, err := s.files.Import(s.T.Context(), ledger.ByCommand, s.open(file), options)
	s.Check(err)
	return outcome
}

func (s shop) open(content string) importer.File {
	s.T.Helper()
	file, err := importer.Open("bills.xlsx", strings.NewReader(content), i18n.English)
	s.Check(err)
	return file
}

// imports checks how many orders a good file makes, changes and leaves.
func (s shop) imports(file string, created, changed, unchanged int) importer.Outcome {
	s.T.Helper()
	return s.importsWith(file, importer.Choices{}, created, changed, unchanged)
}

func (s shop) importsWith(file string, choices importer.Choices, created, changed, unchanged int) importer.Outcome {
	s.T.Helper()
	o := s.importWith(file, importer.Options{Choices: choices})
	if !o.Written || len(o.Created) != created || len(o.Changed) != changed || o.Unchanged != unchanged {
		s.T.Fatalf("%d made, %d changed, %d unchanged; want %d, %d, %d\nproblems: %v\nquestions: %v\nchanged: %v",
			len(o.Created), len(o.Changed), o.Unchanged, created, changed, unchanged, o.Problems, o.Questions, o.Changed)
	}
	return o
}

func (s shop) orders() []ledger.Order {
	s.T.Helper()
	orders, err := s.files.Select(s.T.Context(), find.OrderFilter{}, 0)
	s.Check(err)
	return orders
}

func described(problems []importer.Problem) []string {
	var lines []string
	for _, p := range problems {
		lines = append(lines, p.Describe(i18n.English))
	}
	return lines
}

func TestAPreviewSaysWhatTheImportDoesAndWritesNothing(t *testing.T) {
	s := newShop(t)
	file := "Mã đơn,Tổng tiền,Đã trả,Hạn,Lớp,STT\nHP-1,900000,200000,5/3/2100,6A,1\nHP-2,500000,,5/3/2020\nTổng,1400000\n"
	preview := s.importWith(file, importer.Options{DryRun: true})
	if preview.Written || len(preview.Created) != 2 || preview.CreatedAmount() != 1_400_000 || len(s.orders()) != 0 {
		t.Fatalf("the preview is %+v, and left %d orders", preview, len(s.orders()))
	}
	s.Want("notes", preview.Notes,
		"Paid before: 200.000đ. It lowers what is owed, and is in no day's takings.",
		"Orders with a due date still to come: 1. If the shop has reminders on, these get them too.")
	s.Want("what was left out", preview.ReadingNotes,
		"Columns kept with each order: E (Lớp).",
		"Columns left out: F (STT).",
		"Row 4 is no order, and is left out: Tổng · 1400000")
	s.Want("the import's notes", s.imports(file, 2, 0, 0).Notes, preview.Notes...)
}

func TestACorrectedRowChangesOnlyWhatTheFileHasColumnsFor(t *testing.T) {
	s := newShop(t)
	s.imports(clean, 2, 0, 0)
	s.imports(clean, 0, 0, 2)
	s.imports("reference,amount\nHP-1,1500000\n", 0, 0, 1)

	corrected := s.imports(header+"HP-1,Nguyễn An,,1600000,450000,6/3/2027,\n"+bich, 0, 1, 1)
	s.Want("changes", corrected.Changed[0].Changes,
		"amount: 1.500.000đ → 1.600.000đ", "phone: 0901234567 → (blank)", "due: 5 March 2027 → 6 March 2027", "Lớp: 6A → (blank)")
	if orders := s.orders(); orders[0].Version != 2 || orders[0].Amount != 1_600_000 || orders[1].Version != 1 {
		t.Errorf("the orders are %+v", orders)
	}
}

func TestOneBadRowImportsNothingAndEveryProblemIsListed(t *testing.T) {
	s := newShop(t)
	s.Bill("DH1", 50_000)
	const head = "reference,amount,deposit,email,code,title,note\ngood,50000\n"
	bad := []struct{ row, want string }{
		{"a,50000,60000", "Row 3, column C (deposit): the deposit is more than the amount."},
		{"b,lots", `Row 4, column B (amount): "lots" is not a clear sum`},
		{"c,50000,,an.example.com", `Row 5, column D (email): "an.example.com" is not one email address`},
		{"d,50000,,,dh-1", `Row 6, column E (code): "DH1" is already the payment code of another order.`},
		{"e,50000,,,123", `Row 7, column E (code): "123" cannot be a payment code`},
		{"f,50000,,,," + strings.Repeat("x", 201), `Row 8, column F (title): "xxx`},
		{"g,50000,,,,," + strings.Repeat("x", 501), "Row 9: a cell of an extra column is longer"},
	}
	all := head
	for _, b := range bad {
		if o := s.importWith(head+b.row, importer.Options{}); len(o.Problems) != 1 || o.Written {
			t.Errorf("%.20s alone gives %+v", b.row, o)
		}
		all += b.row + "\n"
	}
	got := described(s.importWith(all, importer.Options{}).Problems)
	for i, b := range bad {
		if len(got) != len(bad) || !strings.HasPrefix(got[i], b.want) {
			t.Fatalf("want %q among\n%s", b.want, strings.Join(got, "\n"))
		}
	}
	if orders := s.orders(); len(orders) != 1 {
		t.Errorf("there are %d orders", len(orders))
	}
}

func TestAnOpeningBalanceIsBookedOnceAndLaterDifferencesAreOnlyShown(t *testing.T) {
	s := newShop(t)
	const head = "reference,code,amount,paid,title\n"
	s.imports(head+"a,DH1,900000,200000,March", 1, 0, 0)
	s.imports(head+"a,DH1,900000,200000,March", 0, 0, 1)
	s.Receive(bookstest.At(bookstest.Credit(1, 700_000, "DH1"), time.Now()))
	s.WantOrder("DH1", ledger.OrderPaid, 900_000)

	s.Want("warnings", described(s.imports(head+"a,DH2,950000,0,March", 0, 0, 1).Warnings),
		`Row 2, column C (amount): order "a" is settled, so its amount (900.000đ) and deposit stay. A new bill needs a new reference.`,
		`Row 2, column D (paid): the file says 0đ, but in the books order "a" has paid 900.000đ. The books stay as they are.`,
		`Row 2, column B (code): order "a" keeps its payment code DH1.`)
	s.Want("next month's warnings", described(s.imports(head+"a,,900000,,April", 0, 1, 0).Warnings),
		`Row 2, column A (reference): order "a" owes nothing. If this is the bill of a new period, give it a new reference.`)
	s.WantOrder("DH1", ledger.OrderPaid, 900_000)
}

func TestAStalePreviewDoesNotUndoAColleaguesChange(t *testing.T) {
	s := newShop(t)
	s.imports("reference,code,amount\na,DH1,900000", 1, 0, 0)
	const mine = "reference,amount\na,950000"
	preview := s.importWith(mine, importer.Options{DryRun: true})
	s.imports("reference,amount\na,800000", 0, 1, 0)

	again := s.importWith(mine, importer.Options{Basis: preview.Basis})
	if again.Written || !again.Stale || s.orders()[0].Amount != 800_000 {
		t.Fatalf("got %+v", again)
	}
	s.Enter("DH1", ledger.Cash, 100_000) // money that comes meanwhile is no reason to ask again
	if done := s.importWith(mine, importer.Options{Basis: again.Basis}); !done.Written || s.orders()[0].Amount != 950_000 {
		t.Errorf("got %+v", done)
	}
}

func TestOneFileImportedByTwoPeopleAtOnceMakesEachOrderOnce(t *testing.T) {
	s := newShop(t)
	file := strings.NewReplacer("amount", "amount,paid", "1500000", "1500000,100000").Replace(bills(10))
	var importing sync.WaitGroup
	made := make([]int, 4)
	for i := range made {
		importing.Go(func() {
			outcome, err := s.files.Import(t.Context(), ledger.ByCommand, s.open(file), importer.Options{})
			if made[i] = len(outcome.Created); err != nil {
				t.Error(err)
			}
		})
	}
	importing.Wait()
	slices.Sort(made)
	orders := s.orders()
	if !slices.Equal(made, []int{0, 0, 0, 10}) || len(orders) != 10 || slices.ContainsFunc(orders, func(o ledger.Order) bool { return o.Paid != 100_000 }) {
		t.Errorf("they made %v orders: %+v", made, orders)
	}
}

// Text that a spreadsheet would run, convert or take for something else.
var awkward = []string{
	"", "007", "1.50", "0", "1E5", "3/5", "MAR12", "=1+1", "'007", "+84 a", "a;=b", "Mã đơn", "46451", "TRUE",
	`"áo", quần`, "a_x0041_", "<b>&", "hai\ndòng", " Chị  Mai 👩‍💻 ", "name", "STT", "metadata.x", "Số tiền (USD)", "\u200bx",
	"Tổng học phí", "Tên học sinh", "Trạng thái", "Phải nộp", "Đã nộp", "Đã huỷ", "TT", "500000", "(nghìn đồng)",
	"-", "'-", "1.2E+11", "Tổng", "'Tổng", "Total:", "#N/A", "'=1", "a;'=b", "'", strings.Repeat("1", 150),
}

func TestAnExportImportsAgainUnchanged(t *testing.T) {
	s := newShop(t)
	random := rand.New(rand.NewPCG(14, 5))
	text := func() string { return awkward[random.IntN(len(awkward))] }
	for i := range len(awkward) {
		request := ledger.NewOrder{
			Reference: fmt.Sprint(text(), i), Title: text(), Amount: 1 + random.Int64N(bank.MaxAmount)>>random.IntN(44),
			Customer: ledger.Customer{Name: text(), Phone: []string{"", "0901234567", "+14155550100"}[i%3], Email: []string{"", "-a@example.com"}[i%2]},
			DueAt:    []string{"", "2027-03-05", "2027-03-05 00:00", "2027-03-25 23:59:59", "2999-01-01", "1975-04-30"}[random.IntN(6)],
			Metadata: map[string]string{"k": text(), "more": []string{"-", "#N/A", "1.2E+11", "Tổng"}[i%4], awkward[1+i%(len(awkward)-2)]: text()},
		}
		if i > 0 && i < len(awkward) {
			request.Reference = awkward[i]
		}
		request.Deposit = request.Amount * int64(i%2) / 3
		order := s.NewOrder(request)
		switch i % 5 {
		case 1:
			s.Enter(order.Code, ledger.Cash, 1+random.Int64N(order.Amount))
		case 2:
			_, err := s.CancelOrder(t.Context(), ledger.ByAPI, order.Code, 0)
			s.Check(err)
		}
	}
	orders := s.orders()
	for lang, format := range map[i18n.Language]spreadsheet.Format{i18n.Vietnamese: spreadsheet.XLSX, i18n.English: spreadsheet.CSV} {
		var file bytes.Buffer
		s.Check(importer.Importer{Language: lang}.Export(&file, format, orders))
		s.Want("warnings", described(s.imports(file.String(), 0, 0, len(orders)).Warnings))
	}
}

func TestSelectPagesThroughAllOrdersOldestFirstUpToItsLimit(t *testing.T) {
	s := newShop(t)
	s.imports(bills(2001), 2001, 0, 0)
	if orders := s.orders(); len(orders) != 2001 || orders[0].Reference != "HP-0" || orders[2000].Reference != "HP-2000" {
		t.Errorf("%d orders, from %s", len(orders), orders[0].Reference)
	}
	if _, err := s.files.Select(t.Context(), find.OrderFilter{}, 2000); !errors.Is(err, importer.ErrTooManyOrders) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestTheSampleFileImports(t *testing.T) {
	s := newShop(t)
	var file bytes.Buffer
	s.Check(importer.Importer{}.Sample(&file, spreadsheet.XLSX))
	s.imports(file.String(), 3, 0, 0)
}
