package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func suggested(s *bookstest.Shop, id int64) (codes []string) {
	found, err := find.Suggestions(s.T.Context(), s.Ledger, s.Did(s.Transaction(s.T.Context(), id)))
	if s.Check(err); err != nil {
		return nil
	}
	for _, suggestion := range found[0] {
		codes = append(codes, suggestion.Code+" "+string(suggestion.Clue))
	}
	return codes
}

func TestLastMonthsMemoGoesToReviewBesideItsPayment(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	mai := ledger.Customer{Name: "Trần Thị Mai", Phone: "090 000 0001"}
	last := s.NewOrder(ledger.NewOrder{Reference: "january", Amount: 500, Customer: mai}).Code
	s.Receive(credit(1, 500, last))
	this := s.NewOrder(ledger.NewOrder{Reference: "february", Amount: 500, Customer: mai}).Code
	for i := range 5 {
		s.Bill(fmt.Sprint("HS", i), 500)
	}
	s.Receive(at(credit(2, 500, last), time.Now()))
	s.WantOrder(last, ledger.OrderPaid, 500)
	if second := s.Did(s.Transaction(t.Context(), 2)); second.Reason != ledger.AlreadyPaid || second.RelatedID != 1 {
		t.Errorf("got %+v", second)
	}
	s.Want("suggestions", suggested(s, 2), this+" same_customer", last+" code")
}

func TestOneTransferPaysSeveralOrdersOnlyForTheirExactSum(t *testing.T) {
	t.Parallel()
	for amount, want := range map[int64]string{1500: "matched 900 600", 900: "matched 300 600", 1400: "review several_orders 0 0", 600: "review several_orders 0 0"} {
		s := bookstest.New(t)
		s.NewOrder(ledger.NewOrder{Reference: "1", Code: "DH1", Amount: 900, Deposit: 300})
		s.Bill("DH2", 600)
		s.Receive(credit(1, amount, "hoc phi DH1 va DH2"))
		s.Want(fmt.Sprint(amount), []string{strings.Join(append(s.States(), s.PG.Strings(t, `SELECT paid::text FROM tingting.orders ORDER BY id`)...), " ")}, want)
	}
}

func TestTwoReadingsOfOneCodeAreNeverBothPaid(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Bill("DH20", 400)
	s.Bill("DH2057", 600)
	s.Receive(credit(1, 1000, "DH20 57"))
	s.Want("states", s.States(), "review several_orders")
}

func TestMoneyWithAnOddDateGoesToReview(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Bill("DH1", 500)
	s.Receive(at(credit(1, 500, "DH1"), time.Now().AddDate(0, 0, -300)), at(credit(2, 500, "DH1"), time.Date(2999, 1, 1, 1, 1, 1, 0, bank.Vietnam)),
		at(credit(3, 700, "DH2"), time.Now().AddDate(0, 0, -4)))
	s.Bill("DH2", 700)
	s.Want("states", s.States(), "review odd_date", "review odd_date", "review odd_date")
}

func TestWhoCallsFirstDoesNotChooseBetweenTheMemoAndTheGateway(t *testing.T) {
	t.Parallel()
	bySePay := credit(1, 500, "DH1")
	reports := []bank.Transfer{bySePay, with(bySePay, func(t *bank.Transfer) { t.Gateway, t.Road, t.OrderReference = "payos", "payos.webhook", "DH2" })}
	for _, notices := range []int{2, 1} {
		s := bookstest.New(t)
		s.Bill("DH1", 500)
		s.Bill("DH2", 500)
		s.Receive(reports...)
		s.Want("states", s.States(), "review several_orders")
		s.WantOrder("DH1", ledger.OrderPending, 0)
		if told := s.Told(); len(told) != notices || !strings.Contains(told[notices-1], "needs review") {
			t.Errorf("notices: %q", told)
		}
		slices.Reverse(reports)
	}
}

func TestABalanceThatComesBeforeItsDepositIsMatchedAfterIt(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.NewOrder(ledger.NewOrder{Reference: "1", Code: "DH1", Amount: 900, Deposit: 600})
	s.Receive(credit(1, 300, "DH1"), credit(2, 600, "DH1"))
	s.WantOrder("DH1", ledger.OrderPaid, 900)
}

func TestEarlyMoneyIsAnnouncedWhenItsOrderTakesIt(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Receive(credit(1, 500, "DH13"))
	s.Bill("DH13", 500)
	if told := s.Told(); len(told) != 2 || !strings.HasPrefix(told[1], "✅ +500đ · order DH13\nPaid in full\n") {
		t.Errorf("notices: %q", told)
	}
}

func TestEarlyMoneyIsNotTakenIfAnOlderOrderOneSlipAwayOwesIt(t *testing.T) {
	t.Parallel()
	for owed, want := range map[int64]string{500: "review several_orders", 600: "matched"} {
		s := bookstest.New(t)
		s.Bill("DH12", owed)
		s.Receive(credit(1, 500, "DH13"))
		s.Bill("DH13", 500)
		s.Want("states", s.States(), want)
		if owed == 500 {
			s.Want("suggestions", suggested(s, 1), "DH13 code", "DH12 code")
		}
	}
}

func TestALaterReportLeavesAloneWhatAPersonHasSeenOnTheOrder(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Bill("DH1", 500)
	s.Receive(credit(1, 500, "DH1"))
	_, err := s.ChangeOrder(t.Context(), lan, "DH1", 0, ledger.Change{Amount: new(int64(800))})
	s.Check(err)
	s.Receive(byList(credit(1, 500, "DH1")), credit(2, 300, "DH1"))
	_, err = s.CancelOrder(t.Context(), lan, "DH1", 0)
	s.Check(err)
	s.Receive(byList(credit(2, 300, "DH1")))
	s.WantOrder("DH1", ledger.OrderCancelled, 800)
}

func TestAnOrderMadeLaterDoesNotUnsettleMatchedMoney(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Bill("DH12", 500)
	first := credit(1, 500, "DH12 5 ao")
	s.Receive(first)
	s.Bill("DH125", 500)
	s.Receive(byList(first))
	s.WantOrder("DH12", ledger.OrderPaid, 500)
}

func TestARealAccountIsSharedOnceAReportShowsItWhicheverComesFirst(t *testing.T) {
	t.Parallel()
	for _, shownFirst := range []bool{true, false} {
		s := bookstest.New(t, "BIDV:96247SHOPMAI")
		s.Bill("DH1", 200)
		generated := s.NewOrder(ledger.NewOrder{Reference: "2", Amount: 300}).Code
		through := func(t bank.Transfer, virtual string) bank.Transfer {
			t.Account, t.VirtualAccount = "8800000001", virtual
			return t
		}
		simulated := through(with(credit(9, 1, "x"), func(t *bank.Transfer) { t.Simulated = true }), "96247SHOPMAI")
		simulated.Account = "999"
		showing := through(credit(1, 100, "chuyen tien"), "96247shopmai")
		others := []bank.Transfer{
			through(credit(2, 200, "DH1"), ""), through(credit(3, 300, generated), "96247SHOP2"), through(debit(4, 40, "phi"), ""),
			simulated, with(credit(5, 5, generated), func(t *bank.Transfer) { t.Account = "999" }),
		}
		if shownFirst {
			s.Receive(showing)
		}
		s.Receive(append(others, showing)...)
		s.WantOrder("DH1", ledger.OrderPending, 0)
		s.WantOrder(generated, ledger.OrderPaid, 300)
		if totals := s.Totals(); totals.Takings.Amount != 400 || totals.Out.Amount != 40 {
			t.Errorf("%+v; states %q", totals, s.States())
		}
	}
}

func TestSuggestionsUseEveryClueAndNotACommonAmount(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	var bills []ledger.Wanted
	for i := range 300 {
		name, number := fmt.Sprint("Nguyễn Văn ", string(rune('A'+i%26)), string(rune('a'+i/26))), fmt.Sprintf("0900%06d", i)
		bills = append(bills, ledger.Wanted{Reference: fmt.Sprint("web-", 1000+i), Code: fmt.Sprint("HS", i), Change: ledger.Change{
			Amount: new(int64(500)), Customer: ledger.CustomerChange{Name: &name, Phone: &number},
		}})
	}
	_, err := s.Sync(t.Context(), lan, bills, ledger.SyncOptions{})
	s.Check(err)
	s.Bill("RARE1", 777)
	for i, c := range []struct {
		memo   string
		amount int64
		want   []string
	}{
		{"ck web-1042", 500, []string{"HS42 reference"}},
		{"thanh toan don #1043", 400, []string{"HS43 reference"}},
		{"hoc phi 0900000044", 500, []string{"HS44 phone"}},
		{"NGUYEN VAN CB chuyen tien", 500, []string{"HS28 name"}},
		{"chuyen tien", 500, nil},
		{"chuyen tien", 777, []string{"RARE1 amount"}},
	} {
		s.Receive(credit(i+1, c.amount, c.memo))
		s.Want(c.memo, suggested(s, int64(i+1)), c.want...)
	}
}
