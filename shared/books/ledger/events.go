package ledger

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// The types of event, besides "order." and a status, and the shop's own.
const (
	OrderCreated            = "order.created"
	OrderUpdated            = "order.updated"
	OrderPaymentReceived    = "order.payment_received"
	OrderSettled            = "order.settled"
	OrderDue                = "order.due"
	CustomerPaymentReceived = "customer.payment_received"
	CustomerDue             = "customer.due"
	TransactionReceived     = "transaction.received"
	TransactionNeedsReview  = "transaction.needs_review"
	TransactionUpdated      = "transaction.updated"
	// CustomPrefix starts the type of each of the shop's own events.
	CustomPrefix = "custom."
)

// EventTypes returns every type but the shop's own.
func EventTypes() []string {
	types := []string{OrderCreated, OrderUpdated, OrderPaymentReceived, OrderSettled, OrderDue, TransactionReceived, TransactionNeedsReview, TransactionUpdated}
	for _, status := range OrderStatuses {
		types = append(types, "order."+string(status))
	}
	return append(types, CustomerPaymentReceived, CustomerDue)
}

// IsEventType reports whether an event can have this type.
func IsEventType(name string) bool {
	return slices.Contains(EventTypes(), name) || strings.HasPrefix(name, CustomPrefix) && name != CustomPrefix
}

// Origin says what brought an event about.
type Origin string

const (
	Live     Origin = "live"
	Backfill Origin = "backfill"
	Import   Origin = "import"
)

// KeepEvents is how long events, and the idempotency keys of the shop's own, are kept.
const KeepEvents = 30 * 24 * time.Hour

// KindDispatch is the task that hands new events to their consumers. Its payload is the ids of their snapshots.
const KindDispatch = "events.dispatch"

// Event is something that happened in the books.
type Event struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Origin    Origin    `json:"origin"`

	// A transaction's event has its first order, and an order's has the money that is new to it. Either may be nil.
	Order       *Order       `json:"-"`
	Transaction *Transaction `json:"-"`
	custom      json.RawMessage
	// Customer is set only for a customer's own event, which has no Order.
	Customer *Payer `json:"-"`
	// Payment is the customer's part of Transaction, and DueOn the day of a customer.due.
	Payment *Payment `json:"-"`
	DueOn   string   `json:"-"`
	// RunRules is true for a live event, and for a backfill or import that asked for it.
	RunRules bool `json:"-"`
	// By made the change. It is zero for a program's new order, and for an event of the shop's own.
	By Actor `json:"-"`
	// Correction is set on a transaction.updated or an order.updated that changes what was known.
	Correction *Correction `json:"-"`
}

// Correction is what the team must hear beyond an event's type.
type Correction struct {
	// Before and Customer are where a transaction was that has been placed anew, by a person or by the matching.
	Before   []Allocation `json:"before,omitempty"`
	Customer string       `json:"customer,omitempty"`
	ByPerson bool         `json:"by_person,omitempty"`
	// PaidAgain says that an order is paid in full for a second time, and so gets no order.settled.
	PaidAgain bool `json:"paid_again,omitempty"`
}

// Payment is the money of an order.payment_received or a customer.payment_received. Its amount is what the customer paid, and so includes a fee.
type Payment struct {
	TransactionID int64 `json:"transaction_id"`
	Amount        int64 `json:"amount"`
}

// MarshalJSON adds data, which few of the events that are read ever need.
func (e Event) MarshalJSON() ([]byte, error) {
	type fields Event
	return json.Marshal(struct {
		fields
		Data json.RawMessage `json:"data"`
	}{fields(e), e.Data()})
}

// Data is the order, the customer or the transaction as it then stood, or the shop's own JSON.
func (e Event) Data() json.RawMessage {
	switch {
	case e.Type == OrderPaymentReceived:
		return json.RawMessage(encode(struct {
			*Order
			Payment Payment `json:"payment"`
		}{e.Order, Payment{e.Transaction.ID, e.Transaction.AllocationOf(e.Order.Code).Pays()}}))
	case e.Customer != nil:
		return json.RawMessage(encode(customerSnapshot{Payer: *e.Customer, Payment: e.Payment, DueOn: e.DueOn}))
	case strings.HasPrefix(e.Type, "order."):
		return json.RawMessage(encode(e.Order))
	case strings.HasPrefix(e.Type, "transaction."):
		return json.RawMessage(encode(e.Transaction))
	}
	return e.custom
}
