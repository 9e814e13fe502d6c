package ledger

import (
	"encoding/json"
	"slices"
	"time"
)

// eventRow is a row of tingting.events on its way there.
type eventRow struct {
	Types    []string        `json:"types"`
	Origin   Origin          `json:"origin"`
	RunRules bool            `json:"run_rules"`
	Again    bool            `json:"again"`
	CauseID  int64           `json:"cause_id,omitempty"`
	Data     json.RawMessage `json:"data"`
	// Part numbers the task that will dispatch it.
	Part int `json:"part"`

	// One of these gives Data when the row is written, so that a large import does not hold all of it at once.
	money *moneyRow
	order *orderRow
}

// snapshot is an order as an event stores it, without the fields that are usually empty.
type snapshot struct {
	Order
	Deposit  int64      `json:"deposit,omitzero"`
	Returned int64      `json:"returned,omitzero"`
	DueAt    *time.Time `json:"due_at,omitzero"`
	// These follow from the settings when the event is read.
	QR     string `json:"qr,omitzero"`
	PayURL string `json:"pay_url,omitzero"`
}

func withData(rows []eventRow) []eventRow {
	rows = slices.Clone(rows)
	for i, row := range rows {
		if o := row.order; o != nil {
			rows[i].Data = json.RawMessage(encode(snapshot{Order: o.whole(), Deposit: o.Deposit, Returned: o.Returned, DueAt: o.DueAt}))
		} else {
			rows[i].Data = json.RawMessage(encode(row.money.Transaction))
		}
	}
	return rows
}

// rowsPerDispatch bounds the work of one dispatch task, for an import.
const rowsPerDispatch = 1000

// feed writes a commit's events. A transaction comes just before its order, and in the same task.
type feed struct {
	*books
	rows      []eventRow
	unwritten map[int64]bool // the transactions that have changed and have no row yet
	part      int
}

func (f *feed) add(row eventRow) {
	row.Part = f.part
	f.rows = append(f.rows, row)
}

// originOf is the change's own, unless it only decides on what a backfill found.
func (f *feed) originOf(causes ...*moneyRow) (origin Origin, runRules bool) {
	live := func(t *moneyRow) bool { return !t.Backfilled || t.byPerson || t.before.Status != Pending }
	if f.origin == Live && len(causes) > 0 && !slices.ContainsFunc(causes, live) {
		return Backfill, causes[0].RunRules
	}
	return f.origin, f.origin == Live || f.runRules
}

func (f *feed) addTransaction(t *moneyRow) {
	if !f.unwritten[t.ID] {
		return
	}
	delete(f.unwritten, t.ID)
	row := eventRow{money: t}
	row.Origin, row.RunRules = f.originOf(t)
	if old := t.before; old != nil {
		moved := t.Status != old.Status || t.Reason != old.Reason || !slices.Equal(t.Allocations, old.Allocations)
		row.Again = moved && old.Status != Pending && !t.byPerson
		if old.Status == Pending {
			row.Types = append(row.Types, TransactionReceived)
		}
		if t.Status == Review && moved {
			row.Types = append(row.Types, TransactionNeedsReview)
		}
	}
	row.Types = append(row.Types, TransactionUpdated)
	f.add(row)
}

func (f *feed) addOrder(o *orderRow, changed bool, causes []*moneyRow) {
	f.part = len(f.rows) / rowsPerDispatch
	row := eventRow{order: o}
	row.Origin, row.RunRules = f.originOf(causes...)
	for _, t := range causes {
		f.addTransaction(t)
		if t.ShareOf(o.Code) > 0 {
			row.CauseID = max(row.CauseID, t.ID)
		}
	}
	old := Order{Status: OrderPending, Amount: o.Amount}
	if o.before == nil {
		row.Types = append(row.Types, OrderCreated)
	} else if old = o.before.Order; changed {
		row.Types = append(row.Types, OrderUpdated)
	}
	if o.Status != old.Status {
		row.Types = append(row.Types, "order."+string(o.Status))
	}
	if !o.Cancelled && o.Paid >= o.Amount && old.Paid < old.Amount {
		if row.Again = o.Settled; !o.Settled {
			row.Types = append(row.Types, OrderSettled)
		}
		o.Settled = true
	}
	if o.cameDue {
		row.Types = append(row.Types, OrderDue)
	}
	if last := len(f.rows) - 1; last >= 0 && row.holds(f.rows[last]) {
		row.Types, f.rows = append(f.rows[last].Types, row.Types...), f.rows[:last]
	}
	f.add(row)
}

// holds reports whether an order's row says all that a transaction's row does, as for the usual payment.
func (r eventRow) holds(other eventRow) bool {
	return other.money != nil && other.money.ID == r.CauseID && len(other.money.Allocations) == 1 &&
		r.Origin == other.Origin && r.RunRules == other.RunRules && !r.Again && !other.Again
}
