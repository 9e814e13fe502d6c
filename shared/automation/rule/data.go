package rule

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Data is what a rule reads. Its names are those of the API's JSON.
type Data struct {
	Event       Event
	Order       *Order       // nil if the event has none
	Transaction *Transaction // nil if the event has none
	Customer    *Payer       // nil unless the event, its order or its money is a customer's
	// ToldAsCustomer says that another rule writes to the customer in place of this one.
	ToldAsCustomer bool
	// ByHand says that a person has asked for this rule on this order.
	ByHand bool
	// Test is set when a person tries the rule. Nothing may then reach a customer, or pass for real.
	Test *Test
	// Corrections are what a person has given in place of the action's values, by the names of its Inputs.
	Corrections map[string]string
}

// Test is a trial of a rule.
type Test struct {
	To string // the phone or address that the person gave, for a message
}

// Event is what happened.
type Event struct {
	ID        string    `json:"id" expr:"id"`
	Type      string    `json:"type" expr:"type"`
	Timestamp time.Time `json:"timestamp" expr:"timestamp"`
	Origin    string    `json:"origin" expr:"origin"`
	// Data is the shop's own JSON, from DecodeData, for a custom event. For any
	// other, a rule finds the order or the transaction here.
	Data any `json:"data" expr:"data"`
}

// Order is an order as a rule sees it.
type Order struct {
	Code         string            `json:"code" expr:"code"`
	Reference    string            `json:"reference" expr:"reference"`
	Title        string            `json:"title" expr:"title"`
	Customer     Customer          `json:"customer" expr:"customer"`
	CustomerCode string            `json:"customer_code,omitempty" expr:"customer_code"`
	Amount       int64             `json:"amount" expr:"amount"`
	Deposit      int64             `json:"deposit" expr:"deposit"`
	Paid         int64             `json:"paid" expr:"paid"`
	Returned     int64             `json:"returned" expr:"returned"`
	Refunded     int64             `json:"refunded" expr:"refunded"`
	Fees         int64             `json:"fees" expr:"fees"`
	Kept         int64             `json:"kept" expr:"kept"`
	Owed         int64             `json:"owed" expr:"owed"`
	Status       string            `json:"status" expr:"status"`
	Version      int               `json:"version" expr:"version"`
	CreatedAt    time.Time         `json:"created_at" expr:"created_at"`
	PlacedAt     time.Time         `json:"placed_at" expr:"placed_at"`
	UpdatedAt    time.Time         `json:"updated_at" expr:"updated_at"`
	DueAt        *time.Time        `json:"due_at" expr:"due_at"`
	Metadata     map[string]string `json:"metadata" expr:"metadata"`
	Account      string            `json:"account" expr:"account"`
	ReturnURL    string            `json:"return_url" expr:"return_url"`
	QR           string            `json:"qr" expr:"qr"`
	PayURL       string            `json:"pay_url" expr:"pay_url"`
	Transactions []Transaction     `json:"transactions" expr:"transactions"`
	Payment      *Payment          `json:"payment,omitempty" expr:"payment"` // only for Receipt

	// DueNow is what the QR code asks for: the rest of the deposit, or else all that is owed.
	DueNow int64 `json:"-" expr:"due_now"`
	// Overdue says that it still owes, and its due day has ended.
	Overdue bool `json:"-" expr:"overdue"`
	// Memo is what a transfer for this order must say.
	Memo string `json:"-" expr:"memo"`
	// PayToken stands for PayURL in a Zalo button, whose link takes one parameter of letters and digits.
	PayToken string `json:"-" expr:"pay_token"`
}

// Payment is the money that an order has just received.
type Payment struct {
	TransactionID int64 `json:"transaction_id" expr:"transaction_id"`
	Amount        int64 `json:"amount" expr:"amount"`
}

// Customer is who an order is for.
type Customer struct {
	Name  string `json:"name" expr:"name"`
	Phone string `json:"phone" expr:"phone"`
	Email string `json:"email" expr:"email"`
}

// Transaction is a transaction as a rule sees it.
type Transaction struct {
	ID             int64        `json:"id" expr:"id"`
	Gateway        string       `json:"gateway" expr:"gateway"`
	Amount         int64        `json:"amount" expr:"amount"`
	Direction      string       `json:"direction" expr:"direction"`
	Memo           string       `json:"memo" expr:"memo"`
	BookedAt       time.Time    `json:"booked_at" expr:"booked_at"`
	Status         string       `json:"status" expr:"status"`
	OrderCode      *string      `json:"order_code" expr:"order_code"`
	ReviewReason   string       `json:"review_reason,omitempty" expr:"review_reason"`
	Account        string       `json:"account" expr:"account"`
	BankReference  string       `json:"bank_reference" expr:"bank_reference"`
	Allocations    []Allocation `json:"allocations" expr:"allocations"`
	Unallocated    int64        `json:"unallocated" expr:"unallocated"`
	CustomerCode   string       `json:"customer_code,omitempty" expr:"customer_code"`
	Label          string       `json:"label" expr:"label"`
	VirtualAccount string       `json:"virtual_account,omitempty" expr:"virtual_account"`
	Version        int          `json:"version" expr:"version"`

	// Share is the part that went to the event's order or, if it has none, to its customer.
	Share int64 `json:"-" expr:"share"`
}

// Allocation is the part of a transaction that went to one order.
type Allocation struct {
	OrderCode string `json:"order_code" expr:"order_code"`
	Amount    int64  `json:"amount" expr:"amount"`
	Fee       int64  `json:"fee,omitzero" expr:"fee"`
	Returned  int64  `json:"returned,omitzero" expr:"returned"`
}

// EventTypes are the types that When takes, apart from custom.<name>.
var EventTypes = ledger.EventTypes()

// choices are the values of the fields that have only a few.
var choices = map[string][]string{
	"order.status":          texts(ledger.OrderStatuses...),
	"transaction.status":    texts(ledger.Statuses...),
	"transaction.direction": texts(bank.In, bank.Out),
	"event.origin":          texts(ledger.Live, ledger.Backfill, ledger.Import),
}

func texts[T ~string](values ...T) (all []string) {
	for _, value := range values {
		all = append(all, string(value))
	}
	return all
}

// IsCustom reports whether an event of this type is the shop's own.
func IsCustom(eventType string) bool { return strings.HasPrefix(eventType, ledger.CustomPrefix) }

// IsOfTransaction reports whether an event of this type is about a transaction.
func IsOfTransaction(eventType string) bool { return strings.HasPrefix(eventType, "transaction.") }

func mayHaveOrder(eventType string) bool { return !IsCustom(eventType) && !IsOfCustomer(eventType) }

func mayHaveTransaction(eventType string) bool { return !IsCustom(eventType) && !IsDue(eventType) }

// DecodeData reads a custom event's data. A whole number stays exact.
func DecodeData(data json.RawMessage) any {
	var decoded any
	if newDecoder(data).Decode(&decoded) != nil {
		return nil
	}
	return withNumbers(decoded)
}

func withNumbers(decoded any) any {
	switch v := decoded.(type) {
	case map[string]any:
		for name, item := range v {
			v[name] = withNumbers(item)
		}
	case []any:
		for i, item := range v {
			v[i] = withNumbers(item)
		}
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole
		}
		if fraction, err := v.Float64(); err == nil && strings.ContainsAny(v.String(), ".eE") {
			return fraction
		}
	}
	return decoded
}

func (d Data) event() Event {
	switch e := &d.Event; {
	case IsCustom(e.Type):
	case strings.HasPrefix(e.Type, "order."):
		e.Data = d.Order
	case IsOfCustomer(e.Type):
		e.Data = d.Customer
	default:
		e.Data = d.Transaction
	}
	return d.Event
}
