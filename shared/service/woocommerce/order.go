package woocommerce

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Status is an order's status. Plugins add others.
type Status string

const (
	Draft      Status = "checkout-draft"
	Pending    Status = "pending"
	OnHold     Status = "on-hold"
	Failed     Status = "failed"
	Processing Status = "processing"
	Completed  Status = "completed"
	Cancelled  Status = "cancelled"
	Refunded   Status = "refunded"
	Trash      Status = "trash"
)

// Order is what we use of a shop's order.
type Order struct {
	ID     int64
	Number string // what people call it
	Key    string // the secret in its thank-you address
	Status Status

	Total int64
	// BadTotal says why Total is 0 though the order asks for money: it is not whole đồng.
	BadTotal error

	Method, MethodTitle string // such as bacs, and what the shop calls it
	WasPaid             bool   // at some time; the status may have been set back since
	TransactionID       string
	// NoHandling says that it has only downloads, so that payment completes it.
	NoHandling bool

	Name, Phone, Email string // as typed
	Items              []Item
	Placed             time.Time
}

// Item is a line of an order.
type Item struct{ Name, Quantity string }

// WooCommerce's own payment methods.
const (
	BankTransfer   = "bacs"
	CashOnDelivery = "cod"
)

// IsCOD is true of an order that is processed and shipped before it is paid.
func (o Order) IsCOD() bool { return o.Method == CashOnDelivery }

// AwaitsPayment goes by the status: a bank transfer is on hold with needs_payment false.
func (o Order) AwaitsPayment() bool {
	if o.IsCOD() {
		return o.Status != Completed && o.Status != Draft && !o.Ended()
	}
	return o.Status == Pending || o.Status == OnHold || o.Status == Failed
}

// Paid reports whether the shop treats the order as paid. A plugin's own
// status, such as "shipping", counts if the order was paid before.
func (o Order) Paid() bool {
	if o.IsCOD() {
		return o.Status == Completed
	}
	return o.Status == Processing || o.Status == Completed || o.WasPaid && !o.AwaitsPayment() && !o.Ended()
}

// Ended reports whether the shop has given the order up.
func (o Order) Ended() bool {
	return o.Status == Cancelled || o.Status == Refunded || o.Status == Trash
}

// orderFields are those of orderJSON. Asking for no more spares the shop the rest.
const orderFields = "id,number,order_key,status,currency,total,payment_method,payment_method_title,transaction_id,needs_processing," +
	"billing,line_items,date_created_gmt,date_paid_gmt"

type orderJSON struct {
	ID              int64  `json:"id"`
	Number          text   `json:"number"`
	Key             text   `json:"order_key"`
	Status          text   `json:"status"`
	Currency        text   `json:"currency"`
	Total           text   `json:"total"`
	Method          text   `json:"payment_method"`
	MethodTitle     text   `json:"payment_method_title"`
	TransactionID   text   `json:"transaction_id"`
	NeedsProcessing *bool  `json:"needs_processing"`
	Created         moment `json:"date_created_gmt"`
	Paid            text   `json:"date_paid_gmt"`
	Billing         struct {
		FirstName text `json:"first_name"`
		LastName  text `json:"last_name"`
		Phone     text `json:"phone"`
		Email     text `json:"email"`
	} `json:"billing"`
	Items []struct {
		Name     text `json:"name"`
		Quantity text `json:"quantity"`
	} `json:"line_items"`
}

// ErrUnreadable starts the error for an order whose JSON is not WooCommerce's.
var ErrUnreadable = errors.New("WooCommerce's order cannot be read")

// ParseOrder reads an order as the API and the webhooks write it.
func ParseOrder(data []byte) (Order, error) {
	var j orderJSON
	if err := json.Unmarshal(data, &j); err != nil {
		return Order{}, fmt.Errorf("%w: %s", ErrUnreadable, plain.Quote(err.Error(), 200))
	}
	if j.ID <= 0 || j.Status == "" {
		return Order{}, fmt.Errorf("%w: it has no id or no status", ErrUnreadable)
	}
	o := Order{
		ID: j.ID, Number: plain.Cut(cmp.Or(string(j.Number), strconv.FormatInt(j.ID, 10)), 40), Key: string(j.Key),
		Status: Status(plain.Cut(string(j.Status), 40)), WasPaid: j.Paid != "",
		Method: plain.Cut(strings.ToLower(string(j.Method)), 100), MethodTitle: plain.Cut(unescape(j.MethodTitle), 100),
		TransactionID: string(j.TransactionID), NoHandling: j.NeedsProcessing != nil && !*j.NeedsProcessing,
		Name:  unescape(j.Billing.FirstName + " " + j.Billing.LastName),
		Phone: string(j.Billing.Phone), Email: string(j.Billing.Email), Placed: time.Time(j.Created),
	}
	o.Total, o.BadTotal = parseTotal(string(j.Total), string(j.Currency))
	for _, item := range j.Items {
		o.Items = append(o.Items, Item{unescape(item.Name), string(item.Quantity)})
	}
	return o, nil
}

func parseTotal(total, currency string) (int64, error) {
	if currency != "VND" {
		return 0, fmt.Errorf("the currency is %q, not VND", plain.Cut(currency, 10))
	}
	// The point is always a decimal point here, so "150.000" is not ambiguous as it is in a memo.
	if whole, fraction, _ := strings.Cut(total, "."); strings.Trim(fraction, "0") == "" {
		total = whole
	}
	amount, err := bank.ParseAmount(total)
	if err != nil && !errors.Is(err, bank.ErrZero) {
		return 0, fmt.Errorf("the total %q %w", plain.Cut(total, 30), err)
	}
	return amount, nil
}

// unescape undoes the entities with which WordPress stores names: "Áo &amp; khăn".
func unescape(t text) string { return plain.Line(html.UnescapeString(string(t))) }

// text is a string as PHP may write one: also a number, or null or false for none.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var s string
	switch data[0] {
	case 'n', 'f':
	case '"', '{', '[', 't':
		if err := json.Unmarshal(data, &s); err != nil {
			return err
		}
	default:
		s = string(data)
	}
	*t = text(plain.Line(s))
	return nil
}

// momentLayout has no zone. The fields that end in _gmt are UTC.
const momentLayout = "2006-01-02T15:04:05"

// moment is zero if the shop gave no time.
type moment time.Time

func (m *moment) UnmarshalJSON(data []byte) error {
	var t text
	if err := t.UnmarshalJSON(data); err != nil || t == "" {
		return err
	}
	at, err := time.Parse(momentLayout, strings.TrimSuffix(string(t), "Z"))
	*m = moment(at)
	return err
}
