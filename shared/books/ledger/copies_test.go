package ledger_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestTheSameMoneyTwiceCountsOnceInEitherOrder(t *testing.T) {
	t.Parallel()
	type change = func(*bank.Transfer)
	reference := func(text string) change { return func(t *bank.Transfer) { t.Reference = text } }
	memo := func(text string) change { return func(t *bank.Transfer) { t.Memo = text } }
	later := func(d time.Duration) change { return func(t *bank.Transfer) { t.BookedAt = t.BookedAt.Add(d) } }
	list := func(t *bank.Transfer) { *t = byList(*t) }
	casso := func(t *bank.Transfer) { *t = byCasso(*t) }
	again := func(t *bank.Transfer) { t.ID = "2" }
	shared, empty := reusable(t)
	// first and second each change a transfer of 500 that names no order.
	for name, c := range map[string]struct {
		first, second      []change
		transactions, real int64
	}{
		"a reference in other case, with a suffix": {nil, []change{list, reference(`ft 1\BNK`)}, 1, 1},
		"Casso's own reference":                    {nil, []change{casso, reference("4711")}, 2, 1},
		"the same reference two days earlier":      {nil, []change{casso, later(-2 * bank.Day), memo("other words")}, 2, 1},
		"the same reference eight days earlier":    {nil, []change{casso, later(-8 * bank.Day)}, 2, 2},
		"one road, one reference, two ids":         {nil, []change{again, later(time.Hour)}, 2, 1},
		"one road, no reference, two ids":          {[]change{reference("")}, []change{again, reference("")}, 2, 2},
		"a counter on one day":                     {[]change{reference("4711")}, []change{again, reference("4711"), later(time.Hour)}, 2, 1},
		"a counter on another day":                 {[]change{reference("4711")}, []change{again, reference("4711"), later(-bank.Day)}, 2, 2},
		"one reference on another account":         {nil, []change{again, func(t *bank.Transfer) { t.Account = "222" }}, 2, 2},
		"another road at the same second":          {nil, []change{list, reference("4711"), memo("other words")}, 2, 1},
		"another road a second later":              {nil, []change{list, reference("4711"), memo("other words"), later(time.Second)}, 2, 2},
		"one order within a day":                   {[]change{memo("DH1")}, []change{list, reference("9"), memo("ck DH1"), later(5 * time.Hour)}, 2, 1},
		"a batch's reference on two orders":        {[]change{memo("DH1")}, []change{again, memo("DH2")}, 2, 2},
		"two orders at the same second":            {[]change{memo("DH1")}, []change{list, reference("9"), memo("DH2")}, 2, 2},
		"only one report names the order":          {[]change{memo("DH1")}, []change{list, memo("chuyen tien")}, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			reports := []bank.Transfer{credit(1, 500, "chuyen tien"), credit(1, 500, "chuyen tien")}
			for i, changes := range [][]change{c.first, c.second} {
				for _, change := range changes {
					change(&reports[i])
				}
			}
			var paid []string
			for range 2 {
				empty()
				s := bookstest.On(t, shared.PG, "MB:"+standin.ShopAccount, "VCB:222")
				s.Bill("DH1", 500)
				s.Bill("DH2", 500)
				s.Receive(reports...)
				if got := s.Totals(); got.Count != c.transactions || got.Takings.Amount != 500*c.real {
					t.Errorf("%+v; states %q", got, s.States())
				}
				paid = append(paid, fmt.Sprint(s.PG.Strings(t, `SELECT paid::text FROM tingting.orders ORDER BY id`)))
				slices.Reverse(reports)
			}
			if paid[0] != paid[1] {
				t.Errorf("the orders were paid %s, and in the other order %s", paid[0], paid[1])
			}
		})
	}
}

// reworded is the transfer as SePay's list gives it with another memo, which makes it a possible copy.
func reworded(transfer bank.Transfer) bank.Transfer {
	return with(byList(transfer), func(t *bank.Transfer) { t.Memo = "CT DEN " + t.Memo })
}

func TestIgnoringTheOriginalLetsItsCopyCount(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 500)
	first := credit(1, 500, "DH1")
	s.Receive(first, reworded(first))
	if repeat := s.Did(s.Transaction(ctx, 2)); repeat.RelatedID != 1 {
		t.Errorf("the copy is %+v", repeat)
	}
	once := func(states ...string) {
		t.Helper()
		s.Drain()
		s.Want("states", s.States(), states...)
		s.WantOrder("DH1", ledger.OrderPaid, 500)
		if in := s.Totals().Takings.Amount; in != 500 {
			t.Errorf("takings are %d", in)
		}
	}
	s.Did(s.Ignore(ctx, lan, tx(1)))
	once("ignored", "matched")
	s.Did(s.Unassign(ctx, lan, tx(1)))
	once("review possible_duplicate", "matched")
	s.Want("events", s.Feed(), "transaction.received", "order.paid v2", "order.settled v2", "transaction.received", "transaction.needs_review",
		"transaction.needs_review")
}

func TestACopyThatReturnsToReviewCountsIfItsOriginalNoLongerDoes(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	first := credit(1, 500, "no code")
	s.Receive(first, reworded(first))
	s.Did(s.Ignore(ctx, lan, tx(2)))
	s.Did(s.Ignore(ctx, lan, tx(1)))
	for _, id := range []int64{2, 1} {
		s.Did(s.Unassign(ctx, lan, tx(id)))
		if takings := s.Totals().Takings.Amount; takings != 500 {
			t.Errorf("with transaction %d restored, takings are %d: %v", id, takings, s.States())
		}
	}
}

func TestASlipThatWasTakenBackDoesNotHideACopy(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 500)
	s.Bill("DH2", 500)
	first := credit(1, 500, "chuyen tien")
	s.Receive(first)
	s.Did(s.Assign(ctx, lan, tx(1), "DH2", 0))
	s.Did(s.Unassign(ctx, lan, tx(1)))

	s.Receive(with(byList(first), func(t *bank.Transfer) { t.Memo = "chuyen tien DH1" }))
	s.Want("states", s.States(), "unmatched", "review possible_duplicate")
	if takings := s.Totals().Takings.Amount; takings != 500 {
		t.Errorf("takings are %d", takings)
	}
}

func TestACopyThatAPersonAssignsIsRealAndLeavesTheOriginalAlone(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Bill("DH1", 500)
	s.Bill("DH2", 500)
	first := credit(1, 500, "DH1")
	s.Receive(first, with(first, func(t *bank.Transfer) { t.ID = "2" }))
	s.Did(s.Assign(t.Context(), lan, tx(2), "DH2", 0))
	s.Receive(byCasso(first))
	s.Want("states", s.States(), "matched", "matched")
}
