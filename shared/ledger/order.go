package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/fault"
	"github.com/tingting/tingting/shared/memo"
	"github.com/tingting/tingting/shared/plain"
	"github.com/tingting/tingting/shared/store"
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

// Order is something that a customer is to pay for.
type Order struct {
	ID        int64       `json:"-"`
	Code      string      `json:"code"`
	Generated bool        `json:"-"`
	Reference string      `json:"reference"`
	Amount    int64       `json:"amount"`
	Deposit   int64       `json:"deposit"`
	Paid      int64       `json:"paid"`
	Status    OrderStatus `json:"status"`
	Version   int         `json:"version"` // rises with every change
	CreatedAt time.Time   `json:"created_at"`

	QR           string        `json:"qr" db:"-"` // pays DueNow; empty if nothing is due
	PayURL       string        `json:"pay_url" db:"-"`
	Transactions []Transaction `json:"transactions" db:"-"`
}

const orderColumns = `o.id, o.code, o.generated, o.reference, o.amount, o.deposit, o.paid, o.status, o.version, o.created_at`

// Owed is what is left to pay.
func (o Order) Owed() int64 {
	if o.Status == OrderCancelled {
		return 0
	}
	return max(o.Amount-o.Paid, 0)
}

// DueNow is the rest of the deposit or, once that is reached, all that is owed.
func (o Order) DueNow() int64 {
	if o.Paid < o.Deposit {
		return min(o.Deposit-o.Paid, o.Owed())
	}
	return o.Owed()
}

// AsksDeposit reports whether what is due now is a deposit, and not all that is owed.
func (o Order) AsksDeposit() bool { return o.DueNow() < o.Owed() }

// Surplus is what was paid beyond the amount.
func (o Order) Surplus() int64 { return max(o.Paid-o.Amount, 0) }

// Order returns an order with its transactions. The code may be as a person types it.
func (l *Ledger) Order(ctx context.Context, code string) (order Order, err error) {
	// One snapshot, so that paid is the sum of the transactions shown.
	err = pgx.BeginTxFunc(ctx, l.db, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if order, err = findOrder(ctx, tx, code); err == nil {
			order, err = l.whole(ctx, tx, order)
		}
		return err
	})
	return order, err
}

func findOrder(ctx context.Context, q store.Querier, code string) (Order, error) {
	order, err := store.One[Order](ctx, q, `SELECT `+orderColumns+` FROM tingting.orders o WHERE code = $1`, memo.Compact(code))
	if errors.Is(err, pgx.ErrNoRows) {
		return order, fault.NotFound("unknown_order", "there is no order with the code %q", plain.Cut(plain.Line(code), 40))
	}
	return order, err
}

// whole adds to an order's row what is shown with it.
func (l *Ledger) whole(ctx context.Context, q store.Querier, order Order) (_ Order, err error) {
	order.CreatedAt = order.CreatedAt.In(bank.Vietnam)
	order.PayURL = l.payURL(order.Code)
	if due := order.DueNow(); due > 0 && l.options.Payee.Account != "" {
		// A code that no longer fits beside a longer MEMO_PREFIX has no QR, and its money is still booked.
		order.QR, _ = l.options.Payee.Payload(due, order.Code)
	}
	order.Transactions, err = readTransactions(ctx, q, `WHERE t.order_id = $1 ORDER BY t.id`, order.ID)
	return order, err
}
