package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// orderRow is an order in a working copy.
type orderRow struct {
	Order
	Stamp        string `json:"stamp"` // changes with every write to the row
	Generated    bool   `json:"generated"`
	RequestKey   string `json:"request_key"`
	FirstAmount  int64  `json:"first_amount"`
	FirstDeposit int64  `json:"first_deposit"`
	Cancelled    bool   `json:"cancelled"`
	Settled      bool   `json:"settled"`
	Erased       bool   `json:"erased"`
	AwaitsDue    bool   `json:"awaits_due"`
	// PaidBy has each transaction of which it has ever had a share, with the payment that it stands for.
	PaidBy map[int64]int64 `json:"paid_by"`

	before *orderRow // as it was read; nil for a new order
	// money is every transaction of which it has a share, or had one during this change.
	money []*moneyRow
	// former had left it before this change.
	former  []*moneyRow
	cameDue bool
	place   int // among the new orders of one change
}

const orderRowFields = OrderFields + `,
	o.xmin::text AS stamp, o.generated, o.request_key, o.first_amount, o.first_deposit, o.cancelled, o.settled, o.erased, o.awaits_due,
	` + paidBy + ` AS paid_by`

// recount sets what follows from the sums, as the table's generated columns do.
func (o *orderRow) recount() {
	o.Owed = max(o.Amount-o.Returned-o.Paid, 0)
	switch {
	case o.Cancelled:
		o.Status, o.Owed = OrderCancelled, 0
	case o.Paid > o.Amount:
		o.Status = OrderOverpaid
	case o.Paid == o.Amount:
		o.Status = OrderPaid
	case o.Paid == 0:
		o.Status = OrderPending
	case o.Deposit > 0 && o.Paid >= o.Deposit:
		o.Status = OrderDeposited
	default:
		o.Status = OrderPartial
	}
}

// add counts a share of t in the order's sums or, with -1, takes it out.
func (o *orderRow) add(t Transaction, share Allocation, times int64) {
	o.Paid += times * t.sign() * share.Pays()
	o.Returned += times * share.Returned
	o.recount()
}

// whole returns the order with the transactions that it has now.
func (o *orderRow) whole() Order {
	order := o.Order
	order.Transactions = []Transaction{}
	for _, t := range o.money {
		if t.ShareOf(o.Code) > 0 {
			order.Transactions = append(order.Transactions, t.Transaction)
		}
	}
	slices.SortFunc(order.Transactions, func(a, b Transaction) int { return cmp.Compare(a.ID, b.ID) })
	return order
}

// touch keeps matching away from the money that a person saw on the order when they acted.
func (o *orderRow) touch() {
	for _, t := range o.money {
		t.Touched = t.Touched || t.ShareOf(o.Code) > 0
	}
}

// moneyRow is a transaction in a working copy.
type moneyRow struct {
	Transaction
	Stamp          string    `json:"stamp"`
	BookedUntil    time.Time `json:"booked_until"`
	CreatedAt      time.Time `json:"created_at"`
	Fingerprint    int64     `json:"fingerprint"`
	Roads          []string  `json:"roads"`
	ReferenceKey   string    `json:"reference_key"`
	OrderReference string    `json:"order_reference"` // the order that the gateway itself names
	EntryKey       string    `json:"entry_key"`
	Named          []string  `json:"named"`
	EarlierReason  Reason    `json:"earlier_reason"`
	Touched        bool      `json:"touched"`
	Revised        bool      `json:"revised"`
	Backfilled     bool      `json:"quiet"`
	RunRules       bool      `json:"run_rules"`
	// ReceivedAs is to its customers what PaidBy is to an order.
	ReceivedAs map[string]int64 `json:"received_as"`

	before   *moneyRow // as it was read; nil for a new entry
	mentions []memo.Mention
	// considered says that a decision rests on this row, so that the commit must check it.
	considered bool
	// byPerson says that this change's actor moved it, and not the matching.
	byPerson bool
	// undone says that Undo has put it back, so it stands as if it had never been moved.
	undone bool
	// overtaken says that it is decided again, because earlier money of its customer was reported late.
	overtaken bool
	// vacated is where a person had it before this change ignored it. The copy that counts instead goes there.
	vacated *placement
}

const moneyRowFields = transactionFields + `,
	t.xmin::text AS stamp, t.booked_until, t.created_at, t.fingerprint, tingting.reference_key(t.reference) AS reference_key,
	ARRAY(SELECT road FROM tingting.sightings WHERE transaction_id = t.id ORDER BY road) AS roads,
	t.order_reference, t.entry_key, t.named, t.earlier_reason, t.touched, t.revised, t.quiet, t.run_rules, t.received_as`

// sign is what one đồng of the transaction adds to an order's paid.
func (t Transaction) sign() int64 {
	if t.Direction == bank.Out {
		return -1
	}
	return 1
}

// placed reports whether it is on an order, is a customer's or has a label.
func (t Transaction) placed() bool {
	return len(t.Allocations) > 0 || t.CustomerCode != "" || t.Label != ""
}

// allocate makes shares the whole of a transaction's allocations. Every order
// that gains or loses must have been read.
func (b *books) allocate(t *moneyRow, shares ...Allocation) {
	for _, share := range t.Allocations {
		b.orders[share.OrderCode].add(t.Transaction, share, -1)
	}
	for _, share := range shares {
		b.orders[share.OrderCode].take(t, share)
	}
	t.setShares(shares)
}

func (o *orderRow) take(t *moneyRow, share Allocation) {
	o.add(t.Transaction, share, +1)
	if !slices.Contains(o.money, t) {
		o.money = append(o.money, t)
	}
}

func (t *moneyRow) setShares(shares []Allocation) {
	t.Allocations, t.Unallocated, t.OrderCode = append([]Allocation{}, shares...), t.Amount, nil
	for _, share := range shares {
		t.Unallocated -= share.Amount
	}
	if len(shares) > 0 {
		t.OrderCode = &shares[0].OrderCode
		// In the order in which they are read back.
		slices.SortFunc(t.Allocations[1:], func(a, b Allocation) int { return cmp.Compare(a.OrderCode, b.OrderCode) })
	}
}

func (b *books) sortedOrders() []*orderRow {
	return slices.SortedFunc(maps.Values(b.orders), func(x, y *orderRow) int {
		return cmp.Or(x.CreatedAt.Compare(y.CreatedAt), cmp.Compare(x.place, y.place), cmp.Compare(x.Code, y.Code))
	})
}

func (b *books) sortedMoney() []*moneyRow {
	return slices.SortedFunc(maps.Values(b.money), func(x, y *moneyRow) int { return cmp.Compare(x.ID, y.ID) })
}
