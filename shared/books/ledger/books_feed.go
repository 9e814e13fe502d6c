package ledger

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// snapshotRow is a row of tingting.snapshots, with the rows of tingting.events that share it.
type snapshotRow struct {
	ID    int64  `json:"id,omitempty"`
	Holds string `json:"holds"`
	Actor
	At     time.Time       `json:"at,omitzero"`
	Data   json.RawMessage `json:"data"`
	Events []eventRow      `json:"events"`

	// One of these gives Data when the row is written, so that a large import does not hold all of it at once.
	money    *moneyRow
	order    *orderRow
	customer *customerSnapshot
}

// What a snapshot holds.
const (
	holdsOrder       = "order"
	holdsTransaction = "transaction"
	holdsCustomer    = "customer"
	holdsCustom      = "custom"
)

type eventRow struct {
	Number        int         `json:"number,omitempty"`
	Position      int64       `json:"position,omitempty"`
	Type          string      `json:"type"`
	Origin        Origin      `json:"origin"`
	RunRules      bool        `json:"run_rules"`
	TransactionID int64       `json:"transaction_id,omitempty"`
	Correction    *Correction `json:"correction,omitempty"`
	// OnceFor is the reference of an order to which the event happens only once. It is
	// stored as LastingID, which a restored database gives the same event again.
	OnceFor   string `json:"once_for,omitempty"`
	LastingID string `json:"lasting_id,omitempty"`
}

// orderSnapshot is an order without the fields that are usually empty.
type orderSnapshot struct {
	Order
	Deposit  int64      `json:"deposit,omitzero"`
	Returned int64      `json:"returned,omitzero"`
	Kept     int64      `json:"kept,omitzero"`
	DueAt    *time.Time `json:"due_at,omitzero"`
	// These follow from its transactions and the settings when the event is read.
	Refunded int64  `json:"refunded,omitzero"`
	Fees     int64  `json:"fees,omitzero"`
	QR       string `json:"qr,omitzero"`
	PayURL   string `json:"pay_url,omitzero"`
}

func (row snapshotRow) withData() snapshotRow {
	switch o := row.order; {
	case o != nil:
		row.Data = json.RawMessage(encode(orderSnapshot{Order: o.whole(), Deposit: o.Deposit, Returned: o.Returned, Kept: o.Kept, DueAt: o.DueAt}))
	case row.customer != nil:
		row.Data = json.RawMessage(encode(row.customer))
	default:
		row.Data = json.RawMessage(encode(row.money.Transaction))
	}
	return row
}

// snapshotsPerDispatch bounds the work of one dispatch task, for an import.
const snapshotsPerDispatch = 1000

// newEvent has the change's own origin, unless the change only decides on what a backfill found.
func (b *books) newEvent(causes ...*moneyRow) eventRow {
	live := func(t *moneyRow) bool { return !t.Backfilled || t.byPerson || t.before.Status != Pending }
	if b.origin == Live && len(causes) > 0 && !slices.ContainsFunc(causes, live) {
		return eventRow{Origin: Backfill, RunRules: causes[0].RunRules}
	}
	return eventRow{Origin: b.origin, RunRules: b.origin == Live || b.runRules}
}

func (e eventRow) as(eventType string) eventRow {
	e.Type = eventType
	return e
}

func (b *books) transactionEvents(t *moneyRow) (events []eventRow) {
	event := b.newEvent(t)
	event.TransactionID = t.ID
	updated := event.as(TransactionUpdated)
	if old := t.before; old != nil {
		moved := t.Status != old.Status || t.Reason != old.Reason || t.CustomerCode != old.CustomerCode || !slices.Equal(t.Allocations, old.Allocations)
		// Credit that pays an order, or that comes back from one, corrects nothing.
		settled := !t.byPerson && !t.overtaken && old.Status == Matched && t.CustomerCode != ""
		if old.Status == Pending {
			events = append(events, event.as(TransactionReceived))
		} else if moved && !settled || t.Label != old.Label {
			updated.Correction = &Correction{Before: old.Allocations, Customer: old.CustomerCode, ByPerson: t.byPerson}
		}
		if t.Status == Review && moved {
			events = append(events, event.as(TransactionNeedsReview))
		}
	}
	return append(events, updated)
}

// orderSnapshot begins with the events of the transactions whose first order this is.
func (b *books) orderSnapshot(o *orderRow, changed bool, causes []*moneyRow) snapshotRow {
	row := snapshotRow{Holds: holdsOrder, Actor: b.actor, order: o}
	event := b.newEvent(causes...)
	var payments []eventRow
	for _, t := range causes {
		if t.OrderCode != nil && *t.OrderCode == o.Code {
			row.Events = append(row.Events, b.transactionEvents(t)...)
		}
		if !o.isNew(t) {
			continue
		}
		event.TransactionID = max(event.TransactionID, t.ID)
		if t.Direction == bank.In && t.Gateway != string(Opening) {
			payment := b.newEvent(t).as(OrderPaymentReceived)
			payment.TransactionID = t.ID
			payments = append(payments, payment)
		}
	}

	old := Order{Status: OrderPending, Amount: o.Amount}
	if o.before != nil {
		old = o.before.Order
	}
	paidUp := o.isPaidInFull() && !old.isPaidInFull()
	if o.before == nil {
		row.Events = append(row.Events, event.as(OrderCreated))
	} else if changed {
		updated := event.as(OrderUpdated)
		if paidUp && o.Settled {
			updated.Correction = &Correction{PaidAgain: true}
		}
		row.Events = append(row.Events, updated)
	}
	row.Events = append(row.Events, payments...)
	if o.Status != old.Status {
		row.Events = append(row.Events, event.as("order."+string(o.Status)))
	}
	if paidUp && !o.Settled {
		settled := event.as(OrderSettled)
		settled.OnceFor = o.Reference
		row.Events, o.Settled = append(row.Events, settled), true
	}
	if o.cameDue {
		row.Events = append(row.Events, event.as(OrderDue))
	}
	return row
}
