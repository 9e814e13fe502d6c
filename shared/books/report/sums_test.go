package report_test

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

var credit, debit = bookstest.Credit, bookstest.Debit

// everyKind books one transaction of each kind that the sums tell apart, yesterday. Its amounts are powers of two.
func everyKind(t *testing.T) *bookstest.Shop {
	s, ctx := bookstest.New(t), t.Context()
	target := func(id int64) ledger.Target { return ledger.Target{ID: id} }
	s.Bill("DH1", 4096)
	s.Receive(
		credit(1, 4096, "DH1"),
		credit(2, 2, "no order"),
		bookstest.ByList(credit(2, 2, "a copy of it")),
		bookstest.With(credit(4, 8, "foreign"), func(t *bank.Transfer) { t.Account = "999" }),
		bookstest.With(credit(5, 16, "simulated"), func(t *bank.Transfer) { t.Simulated = true }),
		credit(6, 32, "ignored"), credit(7, 64, "private"), credit(8, 128, "counter"),
		debit(9, 256, "refund"), debit(10, 512, "fee"), credit(11, 1024, "DH1"))
	s.Did(s.Ignore(ctx, ledger.ByAPI, target(6)))
	s.Did(s.SetLabel(ctx, ledger.ByAPI, target(7), ledger.Private))
	s.Did(s.SetLabel(ctx, ledger.ByAPI, target(8), ledger.Sale))
	s.Did(s.Assign(ctx, ledger.ByAPI, target(9), "DH1", 0))
	return s
}

func sum(count, amount int64) bank.Sum { return bank.Sum{Count: count, Amount: amount} }

func TestEverySumAgreesWhereverItIsShown(t *testing.T) {
	t.Parallel()
	s, ctx := everyKind(t), t.Context()
	want := report.Sums{Count: 11, In: sum(5, 4096+2+64+128+1024), Takings: sum(4, 4096+2+128+1024), Out: sum(2, 256+512), Refunds: sum(1, 256)}
	days, err := report.ReadDays(time.Now(), 2).From(ctx, s.PG.DB)
	s.Check(err)
	morning, err := s.Reports.Morning(ctx, time.Now())
	s.Check(err)
	if totals := s.Totals(); totals != want || days[0].Sums != want || morning.Yesterday.Sums != want || days[1].Count != 0 {
		t.Errorf("want %+v\n list %+v\n days %+v\n morning %+v", want, totals, days, morning.Yesterday)
	}
	if health, err := report.ReadHealth(nil).From(ctx, s.PG.DB); err != nil || health.Review.Sum != sum(4, 1024) || health.Unmatched.Sum != sum(1, 2) {
		t.Errorf("waiting: %+v, %v", health.Awaiting, err)
	}

	for _, filter := range []find.Filter{{}, {Direction: bank.Out}, {Waiting: true}, {Label: ledger.Private}, {Account: "999"}, {Search: "dh1"}, {Gateway: "sepay"}} {
		totals, err := s.Reports.Totals(ctx, filter)
		s.Check(err)
		listed, _, err := find.Transactions(ctx, s.Ledger, filter, find.Page{Limit: 100, ByBooking: true})
		s.Check(err)
		rows, err := csv.NewReader(strings.NewReader(export(s, filter))).ReadAll()
		s.Check(err)
		if n := int(totals.Count); n == 0 || len(listed) != n || len(rows) != n+1 ||
			added(rows, "money_in") != totals.In.Amount || added(rows, "money_out") != totals.Out.Amount || added(rows, "takings") != totals.Takings.Amount {
			t.Errorf("%+v: %d listed, %+v, and the export %q", filter, len(listed), totals, rows)
		}
	}
}

func TestTheMorningSummarySaysTheSameSums(t *testing.T) {
	t.Parallel()
	s := everyKind(t)
	s.PG.Exec(t, `UPDATE tingting.transactions SET created_at = booked_at`)
	before := len(s.Told())
	for _, now := range []time.Time{time.Now().AddDate(0, 0, -2), time.Now(), time.Now()} {
		morning, err := s.Reports.Morning(t.Context(), now)
		s.Check(cmp.Or(err, queue.Add(t.Context(), s.PG.DB, s.Notices.Summary(morning)...)))
	}
	s.Want("summary", s.Told()[before:], "📊 Summary of "+bookstest.Morning.Format("02/01/2006")+`
Money in: 5.314đ (5)
· of which takings: 5.250đ (4)
Money out: 768đ (2)
· of which refunds: 256đ (1)
To review: 1.026đ (5)
https://shop.example/console/review`)
}

func TestAFilterAddsUpOnlyThePartThatItIsAbout(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 5000)
	s.Receive(credit(1, 1000, "a"), credit(2, 2000, "b"))
	s.Enter("DH1", ledger.Cash, 500)
	for id, amount := range map[int64]int64{1: 400, 2: 300, 3: 200} {
		s.Did(s.Split(ctx, ledger.ByAPI, ledger.Target{ID: id}, []ledger.Share{{OrderCode: "DH1", Amount: amount}}))
	}
	_, err := s.LabelMany(ctx, ledger.ByAPI, []ledger.Target{{ID: 1}, {ID: 3}}, ledger.Private)
	s.Check(err)
	for _, c := range []struct {
		filter            find.Filter
		in, takings, cash int64
	}{
		{find.Filter{}, 3500, 2600, 200},
		{find.Filter{Label: ledger.Private}, 900, 0, 0},
		{find.Filter{Waiting: true}, 1700, 1700, 0},
		{find.Filter{OrderCode: "DH1"}, 900, 900, 200},
	} {
		got, err := s.Reports.Totals(ctx, c.filter)
		rows, csvErr := csv.NewReader(strings.NewReader(export(s, c.filter))).ReadAll()
		s.Check(cmp.Or(err, csvErr))
		if got.In.Amount != c.in || got.Takings.Amount != c.takings || got.Cash.Amount != c.cash || added(rows, "money_in") != c.in {
			t.Errorf("%+v: %+v, and the export %q", c.filter, got, rows)
		}
	}
}

func added(rows [][]string, column string) (total int64) {
	for _, row := range rows[1:] {
		amount, _ := strconv.ParseInt(row[slices.Index(rows[0], column)], 10, 64) // a blank is nothing
		total += amount
	}
	return total
}

func TestASumThatStoppedEarlySaysSo(t *testing.T) {
	t.Parallel()
	for want, a := range map[string]report.Awaiting{
		"1200 12đ":  {Review: report.Backlog{Sum: sum(600, 6)}, Unmatched: report.Backlog{Sum: sum(600, 6)}},
		"999+ 12đ+": {Review: report.Backlog{Sum: sum(1, 6)}, Unmatched: report.Backlog{Sum: sum(1000, 6)}},
	} {
		if got := a.All().Number() + " " + a.All().Total(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheMorningSummaryHasTheFeesApartFromMoneyIn(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 400)
	s.Receive(credit(1, 370, "COD"))
	s.Did(s.Split(ctx, ledger.ByAPI, ledger.Target{ID: 1}, []ledger.Share{{OrderCode: "DH1", Amount: 370, Fee: 30}}))
	morning, err := s.Reports.Morning(ctx, time.Now())
	s.Check(cmp.Or(err, queue.Add(ctx, s.PG.DB, s.Notices.Summary(morning)...)))
	if told := s.Told(); !strings.HasSuffix(told[len(told)-1], "Money in: 370đ (1)\nMoney out: 0đ (0)\nFees deducted: 30đ (1)") {
		t.Errorf("told %q", told)
	}
}
