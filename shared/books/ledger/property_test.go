package ledger_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

var seeds = flag.Int("seeds", 2, "how many histories each property test plays")

// history is what really happened to a shop, as threads of steps that may interleave in any way.
type history struct {
	*bookstest.Shop
	rng       *rand.Rand
	threads   [][]func()
	paid      map[string]int64 // what each order must end with
	takings   int64            // and the takings
	transfers int
	open      []string // orders with generated codes
}

func (h *history) thread(steps ...func()) { h.threads = append(h.threads, steps) }

// report sends a real transfer by every road of the shop, each up to three times.
func (h *history) report(transfer bank.Transfer, roads int) {
	h.transfers++
	if transfer.Direction == bank.In {
		h.takings += transfer.Amount
	}
	for _, sighting := range []bank.Transfer{byList(transfer), transfer, byCasso(transfer)}[:roads] {
		for range 1 + h.rng.IntN(3) {
			h.thread(func() { h.Record(sighting) })
		}
	}
}

func (h *history) anyOrder() string { return h.open[h.rng.IntN(len(h.open))] }

func (h *history) addStory(n int) {
	amount, roads, ctx := int64(1+h.rng.IntN(3))*1000, 1+h.rng.IntN(3), h.T.Context()
	// A sum for each story: like sums for one order, by different roads, are rightly left to a person.
	amount += int64(n)
	credit := func(amount int64, memo string) bank.Transfer { return credit(n, amount, memo) }
	switch code := h.anyOrder(); h.rng.IntN(6) {
	case 0: // a payment
		h.report(credit(amount, "ck "+code), roads)
		h.paid[code] += amount
	case 1: // two real payments that only their ids tell apart
		first := credit(amount, fmt.Sprint(code, " lan ", n))
		second := first
		second.ID += "b"
		roads = max(roads, 2) // one road alone cannot tell them from one transfer under two ids
		h.report(first, roads)
		h.report(second, roads)
		h.paid[code] += 2 * amount
	case 2: // an order that races its money
		own := fmt.Sprint("DH", n, "X")
		h.report(credit(amount, own), roads)
		for range 2 {
			h.thread(func() { h.NewOrder(ledger.NewOrder{Reference: own, Code: own, Amount: amount}) })
		}
		h.paid[own] = amount
	case 3: // money that an operator moves about, while its repeats still arrive
		transfer := credit(amount, code)
		h.report(transfer, roads)
		steps := []func(){func() { h.Record(byList(transfer)) }}
		var last move
		for range 1 + h.rng.IntN(4) {
			last = h.anyMove(transfer)
			steps = append(steps, last.step)
		}
		h.thread(steps...)
		h.takings -= last.uncounted
		for _, share := range last.shares {
			h.paid[share.OrderCode] += share.Amount
		}
	case 4: // cash and a smaller refund, each sent twice
		entry := func(kind ledger.EntryKind, amount int64) func() {
			return func() {
				_, _, err := h.AddEntry(ctx, ledger.ByAPI, code, ledger.Entry{Kind: kind, Amount: amount, Key: fmt.Sprint(kind, n)})
				h.Check(err)
			}
		}
		for range 2 {
			h.thread(entry(ledger.Cash, amount), entry(ledger.Refund, 300))
		}
		h.paid[code], h.takings = h.paid[code]+amount-300, h.takings+amount
	case 5: // a changed price, and a debit that quotes the order
		h.thread(func() {
			_, err := h.ChangeOrder(ctx, ledger.ByAPI, code, 0, ledger.Change{Amount: new(1e9 + amount)})
			h.Check(err)
		})
		debit := credit(amount, code)
		debit.Direction = bank.Out
		h.report(debit, roads)
	}
	h.thread(h.Drain)
}

// move is a person's act on a transfer, and where that leaves its money whatever came before.
type move struct {
	step      func()
	shares    []ledger.Share
	uncounted int64
}

func (h *history) anyMove(transfer bank.Transfer) (m move) {
	ctx := h.T.Context()
	var act func(ledger.Target)
	switch first := h.rng.IntN(len(h.open)); h.rng.IntN(5) {
	case 0:
		m.uncounted, act = transfer.Amount, func(t ledger.Target) { h.Did(h.Ignore(ctx, lan, t)) }
	case 1:
		act = func(t ledger.Target) { h.Did(h.Unassign(ctx, lan, t)) }
	case 2:
		m.uncounted, act = transfer.Amount, func(t ledger.Target) { h.Did(h.Unassign(ctx, lan, t)); h.Did(h.SetLabel(ctx, lan, t, ledger.Private)) }
	case 3:
		m.shares = []ledger.Share{{OrderCode: h.open[first], Amount: transfer.Amount}}
		act = func(t ledger.Target) { h.Did(h.Assign(ctx, lan, t, h.open[first], 0)) }
	case 4:
		m.shares = []ledger.Share{{OrderCode: h.open[first], Amount: 400}, {OrderCode: h.open[(first+1)%len(h.open)], Amount: 500}}
		act = func(t ledger.Target) { h.Did(h.Split(ctx, lan, t, m.shares)) }
	}
	m.step = func() {
		found, _, err := find.Transactions(ctx, h.Ledger, find.Filter{Search: transfer.Reference}, find.Page{Limit: 10})
		if err != nil || len(found) != 1 {
			h.T.Errorf("%s is %d transactions: %v", transfer.Reference, len(found), err)
			return
		}
		act(tx(found[0].ID))
	}
	return m
}

// play takes a step from a few random threads at once, until all have ended.
func (h *history) play() {
	for len(h.threads) > 0 {
		h.rng.Shuffle(len(h.threads), func(i, j int) { h.threads[i], h.threads[j] = h.threads[j], h.threads[i] })
		width := min(1+h.rng.IntN(4), len(h.threads))
		picked := h.threads[:width:width]
		h.threads = h.threads[width:]
		var running sync.WaitGroup
		for _, thread := range picked {
			running.Go(thread[0])
			if len(thread) > 1 {
				h.thread(thread[1:]...)
			}
		}
		running.Wait()
	}
	h.Drain()
}

func TestAnyOrderOfEventsLeavesEachOrderPaidItsRealMoneyOnce(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := &history{Shop: bookstest.New(t), rng: rand.New(rand.NewPCG(seed, 0)), paid: map[string]int64{}}
			for i := range 3 {
				code := h.NewOrder(ledger.NewOrder{Reference: fmt.Sprint(i), Amount: 1e9}).Code
				h.open, h.paid[code] = append(h.open, code), 0
			}
			for n := range 20 {
				h.addStory(100 + n)
			}
			reader := follow(h.Shop)
			h.play()
			reader.check()

			for code, want := range h.paid {
				if order, err := h.Order(t.Context(), code); err != nil || order.Paid != want {
					t.Errorf("%s has %d paid, want %d (%v); states %q", code, order.Paid, want, err, h.States())
				}
			}
			transfers := h.PG.Int(t, `SELECT count(*) FROM tingting.transactions WHERE entry_key IS NULL`)
			received := h.PG.Int(t, `SELECT count(*) FROM tingting.events WHERE type = 'transaction.received'`)
			if takings := h.Totals().Takings.Amount; transfers != int64(h.transfers) || received != transfers || takings != h.takings {
				t.Errorf("%d transactions and %d events for %d transfers; takings of %d, want %d", transfers, received, h.transfers, takings, h.takings)
			}
			h.Want("allocations", bookstest.Unbalanced(t, h.PG))
		})
	}
}
