// Package intake takes what gateways report into the books. A real transfer
// becomes one transaction, however often and by however many roads it is told.
package intake

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Recorder stores reports. It takes no lock that the rest of the books take.
type Recorder struct {
	db         *store.DB
	pingNotice func(gateway, key string) []queue.Draft
}

// NewRecorder returns a Recorder. pingNotice, which may be nil, tells the team that a dashboard's test got through.
func NewRecorder(db *store.DB, pingNotice func(gateway, key string) []queue.Draft) *Recorder {
	return &Recorder{db, pingNotice}
}

// Recorded is what came of some reports.
type Recorded struct {
	Made int // transactions; a repeat or a second road makes none
	// Wake says that the drainer has work, whether these reports or an earlier call left it.
	Wake bool

	made []report
}

// arrival is a gateway's batch, and when it reached us. The zero time is now.
type arrival struct {
	Gateway string
	Batch   bank.Batch
	At      time.Time
}

// Record stores a gateway's batch: its transfers, and the parts that could not
// be read. Repeats change nothing. With an error, it returns what was committed before.
func (r *Recorder) Record(ctx context.Context, gateway string, batch bank.Batch) (Recorded, error) {
	record := func(ctx context.Context) (Recorded, error) {
		return r.record(ctx, nil, []arrival{{Gateway: gateway, Batch: batch}})
	}
	if len(batch.Transfers) != 1 { // many may rightly take longer than a ping
		return record(ctx)
	}
	return store.Repeatable(ctx, r.db, record)
}

// reportsPerCommit bounds the locks that one commit holds, and what is lost if time runs out.
const reportsPerCommit = 200

// record makes one round trip for each reportsPerCommit. A commit holds each
// transfer's bytes, its transaction and the task that will match it.
func (r *Recorder) record(ctx context.Context, backfill *BackfillOptions, arrivals []arrival) (recorded Recorded, err error) {
	var reports []report
	last := &pgx.Batch{}
	for _, a := range arrivals {
		for _, t := range a.Batch.Transfers {
			if !t.Ping {
				reports = append(reports, newReport(t, a.At, backfill))
				continue
			}
			evidence.NoteIn(last, evidence.GatewayTest(t.Gateway), a.At)
			if r.pingNotice != nil {
				notices := r.pingNotice(t.Gateway, fmt.Sprint("ping:", t.Road, ":", time.Now().Unix()/60))
				recorded.Wake = recorded.Wake || len(notices) > 0
				if err := queue.AddTo(last, notices...); err != nil {
					return recorded, err
				}
			}
		}
		for _, part := range a.Batch.Unreadable {
			last.Queue(`
				INSERT INTO tingting.unreadable_bodies (gateway, reason, body) VALUES ($1, $2, coalesce($3::bytea, ''))
				ON CONFLICT (digest) DO NOTHING`, a.Gateway, plain.Cut(plain.Line(part.Cause.Error()), 500), part.Raw)
		}
	}
	for part := range slices.Chunk(reports, reportsPerCommit) {
		if err := r.commit(ctx, part, &recorded); err != nil {
			return recorded, err
		}
	}
	if last.Len() == 0 {
		return recorded, nil
	}
	return recorded, r.db.SendBatch(ctx, last).Close()
}

func (r *Recorder) commit(ctx context.Context, reports []report, recorded *Recorded) error {
	encoded, err := json.Marshal(reports)
	if err != nil {
		return err
	}
	var made []bool
	var due bool
	// A repeat may mean that the first call died between its commit and its wake.
	err = r.db.QueryRow(ctx, `SELECT made, true = ANY (made) OR tingting.match_is_due() FROM tingting.record_reports($1::json) made`,
		string(encoded)).Scan(&made, &due)
	if err != nil {
		return fmt.Errorf("record %s %s: %w", reports[0].Road, reports[0].ID, err)
	}
	for i, isNew := range made {
		if isNew {
			recorded.made = append(recorded.made, reports[i])
		}
	}
	recorded.Made, recorded.Wake = len(recorded.made), recorded.Wake || due
	return nil
}

// report is the SQL type tingting.report.
type report struct {
	Gateway        string         `json:"gateway"`
	Road           string         `json:"road"`
	ID             string         `json:"id"`
	Direction      bank.Direction `json:"direction"`
	Amount         int64          `json:"amount"`
	Account        string         `json:"account"`
	VirtualAccount string         `json:"virtual_account"`
	Reference      string         `json:"reference"`
	OrderReference string         `json:"order_reference"`
	Memo           string         `json:"memo"`
	Folded         string         `json:"folded"`
	Fingerprint    int64          `json:"fingerprint"`
	Reason         ledger.Reason  `json:"review_reason,omitempty"`
	BookedAt       time.Time      `json:"booked_at"`
	BookedUntil    time.Time      `json:"booked_until"`
	ReceivedAt     time.Time      `json:"received_at,omitzero"`
	Raw            string         `json:"raw"` // as Postgres writes a bytea
	Backfilled     bool           `json:"quiet"`
	RunRules       bool           `json:"run_rules"`
}

func newReport(t bank.Transfer, receivedAt time.Time, backfill *BackfillOptions) report {
	var reason ledger.Reason
	if t.Simulated {
		reason = ledger.TestTransfer
	}
	return report{
		Gateway: t.Gateway, Road: t.Road, ID: t.ID, Direction: t.Direction, Amount: t.Amount,
		Account: bank.NormalAccount(t.Account), VirtualAccount: t.VirtualAccount, Reference: t.Reference, OrderReference: t.OrderReference,
		Memo: t.Memo, Folded: memo.Fold(t.Memo), Fingerprint: ledger.Fingerprint(t), Reason: reason,
		BookedAt: t.BookedAt, BookedUntil: t.BookedAt.Add(max(t.Precision, time.Second)), ReceivedAt: receivedAt,
		Raw: `\x` + hex.EncodeToString(t.Raw), Backfilled: backfill != nil, RunRules: backfill != nil && backfill.RunRules,
	}
}
