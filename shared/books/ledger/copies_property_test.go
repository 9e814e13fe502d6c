package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Three roads report one transfer, each a little differently, while a person settles and unsettles the reports.
func TestOneTransferCountsOnceWhateverIsDoneToItsReports(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s, random := bookstest.New(t), rand.New(rand.NewPCG(seed, 0))
			s.Bill("DH1", 500)
			s.Bill("DH2", 500)
			first := credit(1, 500, []string{"DH1", "no code"}[seed%2])
			reports := []bank.Transfer{
				first,
				reworded(first),
				with(byCasso(first), func(t *bank.Transfer) { t.Memo += " FT" }),
			}
			random.Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })
			var story []string
			arrived := 0
			for range 30 {
				if arrived == 0 || arrived < len(reports) && random.IntN(4) == 0 {
					s.Receive(reports[arrived])
					arrived++
					story = append(story, "a report")
				} else {
					story = append(story, actAtRandom(s, random, 1+random.Int64N(int64(arrived))))
				}
				story = append(story, fmt.Sprintf("%q\n", s.States()))
				if problem := miscounted(s); problem != "" {
					t.Fatalf("%s after\n%s", problem, story)
				}
			}
		})
	}
}

func actAtRandom(s *bookstest.Shop, random *rand.Rand, id int64) (act string) {
	ctx, seen := s.T.Context(), asLeft(s.Did(s.Transaction(s.T.Context(), id)))
	var err error
	switch act = []string{"DH1", "DH2", "sale", "ignore", "ignore", "unassign", "unassign", "undo", "undo"}[random.IntN(9)]; act {
	case "sale":
		_, err = s.SetLabel(ctx, lan, seen, ledger.Sale)
	case "ignore":
		_, err = s.Ignore(ctx, lan, seen)
	case "unassign":
		_, err = s.Unassign(ctx, lan, seen)
	case "undo":
		_, err = s.Undo(ctx, lan, seen)
	default:
		_, err = s.Assign(ctx, lan, seen, act, 0)
	}
	if fault.Code(err) == "" { // a refusal changes nothing
		s.Check(err)
	}
	return fmt.Sprint(act, " ", id)
}

// miscounted allows a report to count beside another only while a person has it on an order or labelled.
func miscounted(s *bookstest.Shop) string {
	count := func(condition string) int64 {
		return s.PG.Int(s.T, `SELECT count(*) FROM tingting.transactions WHERE `+condition)
	}
	counted, placed := s.Totals().In.Count, count(`touched AND (allocated > 0 OR label <> '')`)
	switch {
	case counted == 0 && count(`status <> 'ignored'`) > 0:
		return "the money is in no sum"
	case counted > placed+1:
		return fmt.Sprintf("it counts %d times, and a person has placed %d", counted, placed)
	}
	return ""
}
