package ledger_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestSightingsBecomeTheRightTransactionsInEitherOrder(t *testing.T) {
	t.Parallel()
	type transfers = []bank.Transfer
	shared, empty := reusable(t)
	const duplicate = "review possible_duplicate"
	for name, c := range map[string]struct {
		sightings func(a bank.Transfer) transfers
		want      []string
	}{
		"three roads": {func(a bank.Transfer) transfers { return transfers{a, byList(a), byCasso(a)} }, []string{"matched"}},
		"memo punctuated otherwise": {func(a bank.Transfer) transfers {
			return transfers{a, with(byList(a), func(t *bank.Transfer) { t.Memo = " " + t.Memo + "." })}
		}, []string{"matched"}},
		"two identical real transfers": {func(a bank.Transfer) transfers {
			b := with(a, func(t *bank.Transfer) { t.ID = "2" })
			return transfers{a, byList(b), b, byCasso(a), byList(a), byCasso(b)}
		}, []string{"matched", "matched"}},
		"morning and afternoon, which one road cannot tell apart": {func(a bank.Transfer) transfers {
			b := with(a, func(t *bank.Transfer) { t.ID, t.BookedAt = "2", morning.Add(6*time.Hour) })
			a.Reference, b.Reference = "", ""
			return transfers{byCasso(a), a, byList(b), byList(a), b, byCasso(b)}
		}, []string{"matched", "matched"}},
		"each road saw another real transfer": {func(a bank.Transfer) transfers {
			return transfers{a, byList(credit(2, a.Amount, a.Memo))}
		}, []string{"matched", duplicate}},
		"and then one road saw both": {func(a bank.Transfer) transfers {
			return transfers{a, byList(credit(2, a.Amount, a.Memo)), byList(a)}
		}, []string{"matched", "matched"}},
		"memos differ": {func(a bank.Transfer) transfers {
			return transfers{a, reworded(a)}
		}, []string{"matched", duplicate}},
		"reference missing": {func(a bank.Transfer) transfers {
			return transfers{a, with(byList(a), func(t *bank.Transfer) { t.Reference = "" })}
		}, []string{"matched", duplicate}},
		"clocks in different zones": {func(a bank.Transfer) transfers {
			return transfers{a, with(byList(a), func(t *bank.Transfer) { t.BookedAt = morning.Add(7 * time.Hour) })}
		}, []string{"matched", duplicate}},
		"two gateways that share only the order": {func(a bank.Transfer) transfers {
			return transfers{a, with(byCasso(a), func(t *bank.Transfer) { t.Memo, t.Reference = "QR "+t.Memo, "4711" })}
		}, []string{"matched", duplicate}},
		"known id with another amount": {func(a bank.Transfer) transfers {
			b := with(a, func(t *bank.Transfer) { t.Amount++ })
			return transfers{a, b, b, a}
		}, []string{"matched", "review changed_repeat"}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, reversed := range []bool{false, true} {
				empty()
				s := bookstest.On(t, shared.PG)
				sightings := c.sightings(credit(1, 500, s.NewOrder(ledger.NewOrder{Reference: "1", Amount: 9000}).Code))
				if reversed {
					slices.Reverse(sightings)
				}
				s.Receive(sightings...)
				s.Want("states", s.States(), c.want...)
			}
		})
	}
}

func TestRoadsThatArriveAtOnceMakeOneTransaction(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	code := s.NewOrder(ledger.NewOrder{Reference: "1", Amount: 1500}).Code
	for i := range 15 {
		a := credit(i, 100, code)
		var roads sync.WaitGroup
		for _, sighting := range []bank.Transfer{a, byList(a), byCasso(a), a, byList(a), byCasso(a)} {
			roads.Go(func() { s.Record(sighting) })
		}
		roads.Wait()
	}
	s.Drain()
	s.WantOrder(code, ledger.OrderPaid, 1500)
	if transactions, sightings := len(s.States()), s.PG.Int(t, `SELECT count(*) FROM tingting.sightings`); transactions != 15 || sightings != 45 {
		t.Errorf("%d transactions, %d sightings", transactions, sightings)
	}
}

func TestLaterRoadThatNamesTheOrderSettlesUnmatchedMoney(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	code := s.NewOrder(ledger.NewOrder{Reference: "260305001", Amount: 500}).Code
	first := credit(1, 500, "CSAB12CD34E thanh toan")
	second := first
	second.Gateway, second.Road, second.OrderReference = "payos", "payos.webhook", "260305001"
	s.Receive(first, second)
	s.WantOrder(code, ledger.OrderPaid, 500)
	s.Want("states", s.States(), "matched")
}
