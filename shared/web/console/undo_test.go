package console_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/books/find"
)

var seeds = flag.Uint64("seeds", 1, "how many shops the seeded test plays")

const copiesOfNothing = `
	SELECT count(*) FROM tingting.transactions t JOIN tingting.transactions original ON original.id = t.related_id
	WHERE t.status = 'review' AND t.review_reason = 'possible_duplicate' AND (original.status = 'ignored' OR original.review_reason = 'possible_duplicate')`

// Staff press whatever the pages offer. Every page must still open, and each Undo must give back the books as they were.
func TestAnyButtonLeavesPagesThatOpenAndItsUndoRestoresTheBooks(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, random := newShop(t), rand.New(rand.NewPCG(seed, 0))
			codes, transactions := s.tangledBooks()
			undone := 0
			for range 40 {
				before := s.books(codes)
				path, code := transactions[random.IntN(len(transactions))], codes[random.IntN(len(codes))]
				act, answer := s.pressAny(random, path, code)
				if answer.status == http.StatusConflict {
					continue // such as taking away a payment that has been refunded
				}
				if done := s.then(answer).is(http.StatusOK); strings.Contains(done.body, `id="undo"`) && random.IntN(2) == 0 {
					s.do(done, `id="undo"`).is(http.StatusOK)
					if after := s.books(codes); after != before {
						t.Fatalf("after %s on %s and its Undo, the books are\n%s\nand were\n%s", act, path, after, before)
					}
					undone++
				}
				if lost := s.PG.Int(t, copiesOfNothing); lost > 0 {
					t.Fatalf("after %s on %s, %d transactions are copies of one that is in no sum either", act, path, lost)
				}
				s.get(path).is(http.StatusOK)
				s.get("/console/orders/" + code).is(http.StatusOK)
				s.get(review).is(http.StatusOK)
			}
			if undone < 5 {
				t.Errorf("only %d acts were undone", undone)
			}
		})
	}
}

// tangledBooks makes orders with a possible copy, unmatched money, cash, and both kinds of refund. It returns their codes, and each transaction's path.
func (s shop) tangledBooks() (codes, transactions []string) {
	s.t.Helper()
	returned, returnedPath := s.bill("returned", 600_000)
	billedAgain, billedAgainPath := s.bill("billed again", 500_000)
	open, openPath := s.bill("open", 400_000)
	s.receive(standin.Payment{Amount: 600_000, Memo: returned, Reference: "FT27001234567"})
	s.receive(standin.Payment{Amount: 600_000, Memo: returned, Reference: `ft27001234567\BNK`})
	s.transfer(500_000, billedAgain)
	s.transfer(300_000, "no code")
	s.do(s.get(openPath), "Book the cash", "cash", "100k")
	s.do(s.get(returnedPath), "Book the refund", "refund", "200k")
	s.do(s.get(billedAgainPath), "Book the refund", "refund", "150k", "still_owed", "on")
	s.transfer(-200_000, "hoan tien")
	s.transfer(-150_000, "hoan tien")
	for id := range s.PG.Int(s.t, `SELECT count(*) FROM tingting.transactions`) {
		transactions = append(transactions, fmt.Sprint("/console/transactions/", id+1))
	}
	return []string{returned, billedAgain, open}, transactions
}

// pressAny presses one of the buttons that a transaction's page has, or gives an order part of it, or books an entry.
func (s shop) pressAny(random *rand.Rand, path, code string) (act string, answer page) {
	s.t.Helper()
	shown, order := s.get(path+"?q="+code).is(http.StatusOK), s.get("/console/orders/"+code)
	switch random.IntN(8) {
	case 0:
		return "cash on " + code, s.press(order, "Book the cash", "cash", "100k")
	case 1, 2:
		return "a split to " + code, s.post(path+"/split", "version", shown.field("version"), "order", code, "order_version", order.field("version"), "share", "50k", "save", "1")
	}
	buttons := strings.Join(buttonTag.FindAllString(shown.body, -1), "")
	offered := slices.DeleteFunc(
		[]string{`value="` + code, "/unassign", "/ignore", `name="entry"`, `value="sale"`, `value="expense"`, `value="private"`},
		func(button string) bool { return !strings.Contains(buttons, button) })
	act = offered[random.IntN(len(offered))]
	return act, s.press(shown, act)
}

// books words what the orders hold and owe, and the shop's sums.
func (s shop) books(codes []string) string {
	s.t.Helper()
	totals, err := s.app.Reports.Totals(s.t.Context(), find.Filter{})
	must(s.t, err)
	totals.Count = 0 // an entry that is undone stays, as ignored
	lines := []string{fmt.Sprintf("%+v", totals)}
	for _, code := range codes {
		order := s.Order(s.t, code)
		lines = append(lines, fmt.Sprint(order.Title, ": paid ", order.Paid, ", owed ", order.Owed))
	}
	return strings.Join(lines, "\n")
}
