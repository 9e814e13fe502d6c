package ledger

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Status says where a transaction stands. Only a matched one counts towards an order or a customer.
type Status string

const (
	Pending   Status = "pending"
	Matched   Status = "matched"
	Unmatched Status = "unmatched"
	Review    Status = "review"
	Ignored   Status = "ignored"
)

// Statuses lists every status of a transaction.
var Statuses = []Status{Pending, Matched, Unmatched, Review, Ignored}

// Reason is why a transaction was left to a person.
type Reason string

const (
	ChangedRepeat     Reason = "changed_repeat"
	PossibleDuplicate Reason = "possible_duplicate"
	TestTransfer      Reason = "test_transfer"
	OtherAccount      Reason = "other_account"
	OddDate           Reason = "odd_date"
	OpeningBalance    Reason = "opening_balance"
	SeveralOrders     Reason = "several_orders"
	CancelledOrder    Reason = "cancelled_order"
	AlreadyPaid       Reason = "already_paid"
	AmountDiffers     Reason = "amount_differs"
)

// MayBeCopy reports that counting the money could count it twice.
func (r Reason) MayBeCopy() bool { return r == ChangedRepeat || r == PossibleDuplicate }

// Label says what money is that belongs to no order.
type Label string

const (
	Sale    Label = "sale"    // takings with no order
	Expense Label = "expense" // money spent
	Private Label = "private" // in the account's sums, and not in takings
)

// Allocation is an order's share of a transaction.
type Allocation struct {
	OrderCode string `json:"order_code"`
	Amount    int64  `json:"amount"`
	// Fee pays the order too, though it never reached the shop.
	Fee int64 `json:"fee,omitzero"`
	// Returned is the part of a refund that was for goods that came back.
	Returned int64 `json:"returned,omitzero"`
}

// Pays is what a payment's share adds to its order's paid.
func (a Allocation) Pays() int64 { return a.Amount + a.Fee }

// Transaction is one real movement of money.
type Transaction struct {
	ID int64 `json:"id"`
	// Gateway is the first to report it, or an EntryKind.
	Gateway   string         `json:"gateway"`
	Amount    int64          `json:"amount"`
	Direction bank.Direction `json:"direction"`
	Memo      string         `json:"memo"`
	BookedAt  time.Time      `json:"booked_at"`
	DateOnly  bool           `json:"date_only,omitempty"` // the bank gave no time of day
	Status    Status         `json:"status"`
	OrderCode *string        `json:"order_code"` // the first of Allocations
	Reason    Reason         `json:"review_reason,omitempty"`
	// RelatedID is what it may be a copy of or is paired with, the other side of a move between the
	// shop's accounts, or the payment that had settled its order.
	RelatedID      int64        `json:"related_id,omitempty"`
	Account        string       `json:"account"`
	VirtualAccount string       `json:"virtual_account,omitempty"`
	Reference      string       `json:"bank_reference"`
	Allocations    []Allocation `json:"allocations"`
	Unallocated    int64        `json:"unallocated"`
	Label          Label        `json:"label"`
	Version        int          `json:"version"` // rises with every change
	// StillOwed says of a refund that the customer is to pay it again, on whichever order it is put.
	StillOwed bool `json:"still_owed,omitempty"`
	// CustomerCode says whose credit Unallocated is. For a debit, that is credit which was given back.
	CustomerCode string `json:"customer_code,omitempty"`
}

// transactionFields are the fields of Transaction, from the table t.
const transactionFields = `
	t.id, t.gateway, t.amount, t.direction, t.memo, t.booked_at, t.booked_until - t.booked_at > interval '1 hour' AS date_only, t.status,
	(SELECT code FROM tingting.orders WHERE id = t.order_id) AS order_code, t.review_reason, t.related_id, t.account, t.virtual_account,
	t.reference AS bank_reference, t.amount - t.allocated AS unallocated, t.label, t.version, t.still_owed, t.customer_code,
	ARRAY(SELECT json_build_object('order_code', code, 'amount', share, 'fee', fee, 'returned', returned) FROM (
		SELECT order_id, (SELECT code FROM tingting.orders WHERE id = a.order_id), abs(sum(a.amount)) AS share,
		       sum(a.fee) AS fee, sum(a.returned) AS returned
		FROM tingting.allocations a WHERE a.transaction_id = t.id GROUP BY order_id) shares
		WHERE share > 0 ORDER BY order_id <> t.order_id, code) AS allocations`

// AllocationOf returns an order's share of the transaction, which may be of nothing.
func (t Transaction) AllocationOf(code string) Allocation {
	for _, share := range t.Allocations {
		if share.OrderCode == code {
			return share
		}
	}
	return Allocation{OrderCode: code}
}

// ShareOf returns how much of the transaction an order has.
func (t Transaction) ShareOf(code string) int64 { return t.AllocationOf(code).Amount }

// Fees adds up the fees of its allocations.
func (t Transaction) Fees() (sum int64) {
	for _, share := range t.Allocations {
		sum += share.Fee
	}
	return sum
}

// Waits reports whether it waits for a person. It is the column waits, for a row in memory.
func (t Transaction) Waits() bool {
	return t.Status == Review ||
		t.Label == "" && t.CustomerCode == "" && (t.Status == Unmatched && t.Direction == bank.In || t.Status == Matched && t.Unallocated > 0)
}

// IsEntry reports whether a person or a file booked it, and no gateway.
func (t Transaction) IsEntry() bool {
	kind := EntryKind(t.Gateway)
	return kind == Cash || kind == Refund || kind == Opening
}

func (t *Transaction) inVietnam() { t.BookedAt = t.BookedAt.In(bank.Vietnam) }

// Transaction returns one transaction.
func (l *Ledger) Transaction(ctx context.Context, id int64) (Transaction, error) {
	found, err := l.TransactionsByID(ctx, id)
	if err != nil {
		return Transaction{}, err
	}
	if len(found) == 0 {
		return Transaction{}, errUnknownTransaction(id)
	}
	return found[0], nil
}

// TransactionsByID returns those of the transactions that exist.
func (l *Ledger) TransactionsByID(ctx context.Context, ids ...int64) ([]Transaction, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return l.ReadTransactions(ctx, `WHERE t.id = ANY ($1::bigint[])`, ids)
}

// ReadTransactions runs a query whose clauses name the table t.
func (l *Ledger) ReadTransactions(ctx context.Context, clauses string, args ...any) ([]Transaction, error) {
	found, err := store.ReadJSON[Transaction](ctx, l.db, `SELECT to_json(x) FROM (SELECT `+transactionFields+` FROM tingting.transactions t `+clauses+`) x`, args...)
	for i := range found {
		found[i].inVietnam()
	}
	return found, err
}

func errUnknownTransaction(id int64) error {
	return fault.NotFound("unknown_transaction", "there is no transaction %d", id)
}
