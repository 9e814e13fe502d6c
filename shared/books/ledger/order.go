package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// OrderStatus follows from an order's sums, unless it is cancelled.
type OrderStatus string

const (
	OrderPending   OrderStatus = "pending"
	OrderPartial   OrderStatus = "partial"
	OrderDeposited OrderStatus = "deposited"
	OrderPaid      OrderStatus = "paid"
	OrderOverpaid  OrderStatus = "overpaid"
	OrderCancelled OrderStatus = "cancelled"
)

// OrderStatuses lists every status.
var OrderStatuses = []OrderStatus{OrderPending, OrderPartial, OrderDeposited, OrderPaid, OrderOverpaid, OrderCancelled}

// Customer is whom an order is for. The phone is in the form that package phone stores.
type Customer struct {
	Name  string `json:"name"`
	Phone string `json:"phone"`
	Email string `json:"email"`
}

// Order is something that a customer is to pay for.
type Order struct {
	Code      string   `json:"code"`
	Reference string   `json:"reference"`
	Title     string   `json:"title"`
	Customer  Customer `json:"customer"`
	// CustomerCode is set if it is one of a Payer's orders.
	CustomerCode string `json:"customer_code,omitempty"`
	Amount       int64  `json:"amount"`
	Deposit      int64  `json:"deposit"`
	Paid         int64  `json:"paid"`
	// Returned was refunded for goods that came back, and is not owed again.
	Returned int64 `json:"returned"`
	// Refunded is all that went back, and Fees is the part of Paid that never reached the shop. Both follow from Transactions.
	Refunded int64 `json:"refunded"`
	Fees     int64 `json:"fees"`
	// Kept is the part of a cancelled order's Paid that the shop has said it keeps.
	Kept      int64             `json:"kept"`
	Owed      int64             `json:"owed"`
	Status    OrderStatus       `json:"status"`
	Version   int               `json:"version"` // rises with every change
	DueAt     *time.Time        `json:"due_at"`
	Metadata  map[string]string `json:"metadata"`
	Account   string            `json:"account"` // the one that its QR code pays
	ReturnURL string            `json:"return_url"`
	PlacedAt  time.Time         `json:"placed_at"`
	CreatedAt time.Time         `json:"created_at"`
	UpdatedAt time.Time         `json:"updated_at"`

	QR           string        `json:"qr"` // pays DueNow; empty if nothing is due
	PayURL       string        `json:"pay_url"`
	Transactions []Transaction `json:"transactions"`
}

// OrderFields are the fields of Order, but for its transactions, from the table o.
const OrderFields = `
	o.code, o.reference, o.title, json_build_object('name', o.customer_name, 'phone', o.customer_phone, 'email', o.customer_email) AS customer,
	o.customer_code, o.amount, o.deposit, o.paid, o.returned, o.kept, o.owed, o.status, o.version, o.due_at, o.metadata, o.account,
	o.return_url, o.placed_at, o.created_at, o.updated_at`

// onOrder picks the transactions t of which the order o has a share.
const onOrder = `t.id = ANY (ARRAY(
	SELECT transaction_id FROM tingting.allocations WHERE order_id = o.id GROUP BY transaction_id HAVING sum(amount) <> 0))`

// WholeOrderFields are all the fields of Order.
const WholeOrderFields = OrderFields + `,
	ARRAY(SELECT to_json(x) FROM (SELECT ` + transactionFields + ` FROM tingting.transactions t WHERE ` + onOrder + ` ORDER BY t.id) x) AS transactions`

// DueNow is the rest of the deposit or, once that is reached, all that is owed.
func (o Order) DueNow() int64 {
	if o.Paid < o.Deposit {
		return min(o.Deposit-o.Paid, o.Owed)
	}
	return o.Owed
}

// AsksDeposit reports whether what is due now is a deposit, and not all that is owed.
func (o Order) AsksDeposit() bool { return o.DueNow() < o.Owed }

func (o Order) isPaidInFull() bool { return o.Status == OrderPaid || o.Status == OrderOverpaid }

// Surplus is what was paid beyond the amount.
func (o Order) Surplus() int64 { return max(o.Paid-o.Amount, 0) }

// Without returns the order's sums as they would be without its share of a transaction.
func (o Order) Without(t Transaction) Order {
	row := orderRow{Order: o, Cancelled: o.Status == OrderCancelled}
	row.add(t, t.AllocationOf(o.Code), -1)
	return row.Order
}

// Holds is the money of a cancelled order that is neither refunded nor said to be kept.
func (o Order) Holds() int64 {
	if o.Status != OrderCancelled {
		return 0
	}
	return o.Paid - o.Kept
}

// Standing is the status, but "refunded" or "part_refunded" for an order that is short only because goods came back,
// and "overpaid" for one that has been paid for them again.
func (o Order) Standing() string {
	switch {
	case o.Status != OrderCancelled && o.Spare() > 0:
		return string(OrderOverpaid)
	case o.Owed > 0, o.Paid >= o.Amount, o.Status == OrderCancelled:
		return string(o.Status)
	case o.Paid == 0:
		return "refunded"
	}
	return "part_refunded"
}

// OverdueBefore is the start of today: an order is overdue once its due day has ended.
func OverdueBefore() time.Time { return bank.StartOfDay(time.Now()) }

// Overdue reports whether money is still owed after the order's due day.
func (o Order) Overdue() bool { return o.Owed > 0 && o.DueAt != nil && o.DueAt.Before(OverdueBefore()) }

// Order returns an order with its transactions. The code may be as a person types it.
func (l *Ledger) Order(ctx context.Context, code string) (Order, error) {
	found, err := l.OrdersByCode(ctx, memo.Compact(code))
	if err != nil {
		return Order{}, err
	}
	if len(found) == 0 {
		return Order{}, errUnknownOrder(code)
	}
	return found[0], nil
}

// namesInReview picks the transactions t that are in review and name one of the codes $1.
const namesInReview = `t.status = 'review' AND t.named && $1::text[]`

// OrderAndItsReview is Order with the newest of the money that came for it and is in review, in one round trip.
func (l *Ledger) OrderAndItsReview(ctx context.Context, code string, limit int) (order Order, waiting []Transaction, err error) {
	batch, codes := &pgx.Batch{}, []string{memo.Compact(code)}
	store.QueueJSON(batch, func(o Order) { order = l.Show(o) }, ordersByCode, codes)
	store.QueueJSON(batch, func(t Transaction) { t.inVietnam(); waiting = append(waiting, t) }, `
		SELECT to_json(x) FROM (
			SELECT `+transactionFields+` FROM tingting.transactions t
			WHERE t.id = ANY (ARRAY(SELECT id FROM tingting.transactions t WHERE `+namesInReview+`)) ORDER BY t.id DESC LIMIT $2) x`, codes, limit)
	if err = l.db.SendBatch(ctx, batch).Close(); err == nil && order.Code == "" {
		err = errUnknownOrder(code)
	}
	return order, waiting, err
}

// OrdersByCode returns those of the orders that exist, with their transactions.
func (l *Ledger) OrdersByCode(ctx context.Context, codes ...string) ([]Order, error) {
	return l.readOrders(ctx, ordersByCode, codes)
}

const ordersByCode = `SELECT to_json(x) FROM (SELECT ` + WholeOrderFields + ` FROM tingting.orders o WHERE code = ANY ($1::text[])) x`

// OrdersByReference returns those of the orders that exist, with their transactions.
func (l *Ledger) OrdersByReference(ctx context.Context, references ...string) ([]Order, error) {
	return l.readOrders(ctx, `SELECT to_json(x) FROM (SELECT `+WholeOrderFields+` FROM tingting.orders o WHERE reference = ANY ($1::text[])) x`, references)
}

func (l *Ledger) readOrders(ctx context.Context, sql string, args ...any) ([]Order, error) {
	found, err := store.ReadJSON[Order](ctx, l.db, sql, args...)
	for i := range found {
		found[i] = l.Show(found[i])
	}
	return found, err
}

func errUnknownOrder(code string) error {
	return fault.NotFound("unknown_order", "there is no order with the code %q", plain.Cut(plain.Line(code), 40))
}

// Show adds to a stored order what follows from its transactions and today's settings.
func (l *Ledger) Show(o Order) Order {
	o.inVietnam()
	o.Refunded, o.Fees = 0, 0
	for _, t := range o.Transactions {
		share := t.AllocationOf(o.Code)
		if o.Fees += share.Fee; t.Direction == bank.Out {
			o.Refunded += share.Amount
		}
	}
	payee := l.PayeeOf(o)
	o.Account = payee.Account
	if o.DueNow() > 0 && payee.Account != "" {
		// A code that no longer fits beside a longer MEMO_PREFIX has no QR, and its money is still booked.
		o.QR, _ = payee.Payload(o.DueNow(), o.Code)
	}
	if l.options.PayURL != nil {
		o.PayURL = l.options.PayURL(o.Code)
	}
	if o.Metadata == nil {
		o.Metadata = map[string]string{}
	}
	if o.Transactions == nil {
		o.Transactions = []Transaction{}
	}
	return o
}

func (o *Order) inVietnam() {
	o.PlacedAt, o.CreatedAt, o.UpdatedAt = o.PlacedAt.In(bank.Vietnam), o.CreatedAt.In(bank.Vietnam), o.UpdatedAt.In(bank.Vietnam)
	if o.DueAt != nil {
		o.DueAt = new(o.DueAt.In(bank.Vietnam))
	}
	for i := range o.Transactions {
		o.Transactions[i].inVietnam()
	}
}
