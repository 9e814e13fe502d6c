package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// messyReports are what several roads might say of a few transfers: with other
// memos, references and times, missing, doubled, and for orders that cannot take them all.
func messyReports(rng *rand.Rand, codes []string) (reports []bank.Transfer) {
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	for id := range 7 {
		memo := pick(codes[0], codes[0], codes[1], codes[2], codes[1]+" va "+codes[2], "chuyen tien")
		transfer := at(credit(id, []int64{300, 300, 600, 900}[rng.IntN(4)], memo), morning.Add(time.Duration(rng.IntN(3)*rng.IntN(9))*time.Hour))
		if rng.IntN(6) == 0 {
			transfer.Direction = bank.Out
		}
		byPayOS := with(transfer, func(t *bank.Transfer) { t.Gateway, t.Road, t.OrderReference = "payos", "payos.webhook", pick("0", "1") })
		again := with(transfer, func(t *bank.Transfer) { t.ID, t.BookedAt = t.ID+" again", t.BookedAt.Add(time.Minute) })
		for road, report := range []bank.Transfer{transfer, byList(transfer), byCasso(transfer), byPayOS, again} {
			if rng.IntN(road+2) > 1 {
				continue
			}
			switch rng.IntN(7) {
			case 0:
				report.Reference = fmt.Sprint(road, id)
			case 1:
				report.Reference = strings.ToLower(report.Reference) + `\BNK`
			case 2:
				report.Memo = pick("CT DEN "+memo, "IBFT")
			}
			reports = append(reports, report)
		}
	}
	return reports
}

func TestTheSameReportsGiveTheSameSumsInAnyOrder(t *testing.T) {
	t.Parallel()
	generated := memo.NewCode()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			rng, codes := rand.New(rand.NewPCG(seed, 1)), []string{generated, "DH1", "DH2"}
			reports := messyReports(rng, codes)
			var first []string
			s, empty := reusable(t)
			for round := range 3 {
				empty()
				for i, code := range codes {
					_, err := s.Sync(t.Context(), lan, []ledger.Wanted{{
						Reference: fmt.Sprint(i), Code: code, PlacedAt: morning.Add(-bank.Day),
						Change: ledger.Change{Amount: new([]int64{900, 900, 300}[i]), Deposit: new([]int64{0, 600, 0}[i])},
					}}, ledger.SyncOptions{})
					s.Check(err)
				}
				s.PG.Exec(t, `UPDATE tingting.orders SET generated = true WHERE code = $1`, generated)
				rng.Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })
				for batch := range slices.Chunk(reports, []int{1, 3, len(reports) + 1}[round]) {
					s.Record(batch...)
					s.Check(s.MatchPending(t.Context()))
					if round == 0 {
						s.Drain()
					}
				}
				s.Drain()
				days, err := report.ReadDays(time.Now(), 3).From(t.Context(), s.PG.DB)
				s.Check(err)
				sums := s.PG.Strings(t, `SELECT reference || ' ' || paid FROM tingting.orders ORDER BY id`)
				for _, day := range days {
					sums = append(sums, fmt.Sprint(day.In, day.Out))
				}
				if round == 0 {
					first = sums
				}
				s.Want(fmt.Sprint("the sums of round ", round), sums, first...)
				s.Want("allocations", bookstest.Unbalanced(t, s.PG))
				if t.Failed() {
					t.Log("\n" + strings.Join(s.PG.Strings(t, `
						SELECT concat_ws(' | ', id, direction, amount, booked_at, reference, memo, order_reference, status, review_reason, related_id,
						                 (SELECT string_agg(road, ',' ORDER BY road) FROM tingting.sightings WHERE transaction_id = t.id))
						FROM tingting.transactions t ORDER BY amount, booked_at, reference`), "\n"))
				}
			}
		})
	}
}
