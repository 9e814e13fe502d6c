// Package intake takes what gateways report into the books. A real transfer
// becomes one transaction, however often and by however many roads it is told.
package intake

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/ledger"
)

// Recorder stores reports.
type Recorder struct{ books *ledger.Ledger }

// NewRecorder returns a Recorder for these books.
func NewRecorder(books *ledger.Ledger) *Recorder { return &Recorder{books} }

// Recorded is what came of some reports.
type Recorded struct {
	Made int // transactions; a repeat or a second road makes none
	// Wake says that the drainer has work, whether these reports or an earlier call left it.
	Wake bool
}

// Record stores a gateway's batch: its transfers, and the parts that could not
// be read. Repeats change nothing. With an error, it returns what was committed before.
func (r *Recorder) Record(ctx context.Context, gateway string, batch bank.Batch) (recorded Recorded, err error) {
	recorded.Made, err = r.books.Record(ctx, batch.Transfers...)
	recorded.Wake = recorded.Made > 0 || slices.ContainsFunc(batch.Transfers, func(t bank.Transfer) bool { return t.Ping })
	if err != nil {
		return recorded, err
	}
	for _, part := range batch.Unreadable {
		if err := r.books.KeepUnreadable(ctx, gateway, part.Raw, part.Cause); err != nil {
			return recorded, err
		}
	}
	if !recorded.Wake && len(batch.Transfers) > 0 {
		recorded.Wake, err = r.books.MatchingIsDue(ctx)
	}
	return recorded, err
}
