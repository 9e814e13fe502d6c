package ledger

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Payer is a customer with a permanent code, which orders join by their CustomerCode.
// While they owe, they have no credit: it has paid their orders.
type Payer struct {
	Code      string `json:"code"`
	Reference string `json:"reference"`
	Customer
	Owed       int64     `json:"owed"`
	Overdue    int64     `json:"overdue"` // part of Owed
	OpenOrders int       `json:"open_orders"`
	Credit     int64     `json:"credit"`
	Version    int       `json:"version"` // rises with every change, also of their orders and money
	CreatedAt  time.Time `json:"created_at"`
	UpdatedAt  time.Time `json:"updated_at"`
	QR         string    `json:"qr"` // pays Owed or, if that is nothing, has no amount
	PayURL     string    `json:"pay_url"`
}

var gapBeforeNumber = regexp.MustCompile(`(\pL)[ ._-]+(\d)`)

// CustomerKey is the same for the ways in which people write one reference: HS01, hs01 and HS-01.
// Other marks count, so that the rooms 1-12 and 11-2 stay apart.
func CustomerKey(reference string) string {
	return gapBeforeNumber.ReplaceAllString(strings.ToLower(plain.Line(reference)), "$1$2")
}

// Statement is a customer with their open orders, in the order in which money pays them, and their plans.
type Statement struct {
	Payer
	Bills []Order `json:"bills"`
	Plans []Plan  `json:"plans"`
}

const storedPayerFields = `c.code, c.reference, c.name, c.phone, c.email, c.version, c.created_at, c.updated_at`

// Payers is a table with the fields of Payer, id and folded.
const Payers = `(
	SELECT c.id, c.folded, ` + storedPayerFields + `, bills.*, money.*
	FROM tingting.customers c,
	LATERAL (SELECT coalesce(sum(owed), 0)::bigint AS owed, count(*) AS open_orders,
	                coalesce(sum(owed) FILTER (WHERE due_at < date_trunc('day', now(), 'Asia/Ho_Chi_Minh')), 0)::bigint AS overdue
	         FROM tingting.orders WHERE customer_code = c.code AND owed > 0) bills,
	LATERAL (SELECT coalesce(sum(CASE direction WHEN 'in' THEN amount - allocated ELSE allocated - amount END), 0)::bigint AS credit
	         FROM tingting.transactions WHERE customer_code = c.code AND allocated < amount) money)`

// Customer returns a customer's statement. The code may be as a person types it.
func (l *Ledger) Customer(ctx context.Context, code string) (Statement, error) {
	found, err := l.CustomersByCode(ctx, memo.Compact(code))
	if err != nil {
		return Statement{}, err
	}
	if len(found) == 0 {
		return Statement{}, errUnknownCustomer(code)
	}
	return found[0], nil
}

// CustomersByCode returns the statements of those of the customers that exist.
func (l *Ledger) CustomersByCode(ctx context.Context, codes ...string) (found []Statement, err error) {
	if len(codes) == 0 {
		return nil, nil
	}
	batch := &pgx.Batch{}
	l.QueueCustomers(batch, func(s Statement) { found = append(found, s) }, codes...)
	err = l.db.SendBatch(ctx, batch).Close()
	return found, err
}

// QueueCustomers is CustomersByCode in a pipeline.
func (l *Ledger) QueueCustomers(batch *pgx.Batch, take func(Statement), codes ...string) {
	batch.Queue(`SELECT set_config('jit', 'off', true)`)
	store.QueueJSON(batch, func(s Statement) { take(l.showStatement(s)) }, `
		SELECT to_json(x) FROM (
			SELECT p.*, (SELECT plans FROM tingting.customers WHERE id = p.id),
			       ARRAY(SELECT to_json(x) FROM (SELECT `+WholeOrderFields+` FROM tingting.orders o WHERE customer_code = p.code AND owed > 0) x) AS bills
			FROM `+Payers+` p WHERE code = ANY ($1::text[])) x`, codes)
}

// PaymentOf names a customer.payment_received.
type PaymentOf struct {
	CustomerCode  string `json:"customer_code"`
	TransactionID int64  `json:"transaction_id"`
}

// CustomerPayment is the money that now counts for a payment: the same transaction, or the copy that has taken its place.
type CustomerPayment struct {
	Of          PaymentOf   `json:"of"`
	Transaction Transaction `json:"transaction"`
	Amount      int64       `json:"amount"` // the customer's part
}

// QueueCustomerPayments adds to a pipeline the reading of those of the payments that have not left their customers.
func QueueCustomerPayments(batch *pgx.Batch, take func(CustomerPayment), payments ...PaymentOf) {
	if len(payments) == 0 {
		return
	}
	store.QueueJSON(batch, func(p CustomerPayment) { p.Transaction.inVietnam(); take(p) }, `
		SELECT json_build_object('of', p, 'amount', part, 'transaction', x)
		FROM json_to_recordset($1::json) AS p (customer_code text, transaction_id bigint), LATERAL (
			SELECT `+transactionFields+`,
			       CASE WHEN t.customer_code = p.customer_code THEN t.amount - t.allocated ELSE 0 END
			       + (SELECT coalesce(sum(a.amount + a.fee), 0) FROM tingting.allocations a
			          WHERE a.transaction_id = t.id AND (SELECT customer_code FROM tingting.orders WHERE id = a.order_id) = p.customer_code) AS part
			FROM tingting.transactions t WHERE t.id = ANY (p.transaction_id || ARRAY(
				SELECT id FROM tingting.transactions WHERE customer_code = p.customer_code AND (received_as ->> p.customer_code)::bigint = p.transaction_id))) x
		WHERE part > 0`, encode(payments))
}

// ShowPayer adds to a stored customer what follows from today's settings.
func (l *Ledger) ShowPayer(p Payer) Payer {
	p.CreatedAt, p.UpdatedAt = p.CreatedAt.In(bank.Vietnam), p.UpdatedAt.In(bank.Vietnam)
	if payee := l.Payee(); payee.Account != "" && p.Payable() {
		p.QR, _ = payee.Payload(p.Owed, p.Code) // as an order's, it is empty if the code no longer fits
	}
	if l.options.PayURL != nil {
		p.PayURL = l.options.PayURL(p.Code)
	}
	return p
}

// Payable is false if nothing is owed and the code is the shop's own: money paid ahead with that goes to review.
func (p Payer) Payable() bool { return p.Owed > 0 || memo.IsGenerated(p.Code) }

func (l *Ledger) showStatement(s Statement) Statement {
	s.Payer = l.ShowPayer(s.Payer)
	slices.SortFunc(s.Bills, oldestDueFirst)
	for i := range s.Bills {
		s.Bills[i] = l.Show(s.Bills[i])
	}
	for i := range s.Plans {
		s.Plans[i].NextOn = s.Plans[i].billsOn()
	}
	return s
}

// oldestDueFirst takes an order without a due time as due when it was placed.
func oldestDueFirst(a, b Order) int {
	return cmp.Or(cmp.Or(a.DueAt, &a.PlacedAt).Compare(*cmp.Or(b.DueAt, &b.PlacedAt)), a.PlacedAt.Compare(b.PlacedAt), cmp.Compare(a.Reference, b.Reference))
}

func errUnknownCustomer(code string) error {
	return fault.NotFound("unknown_customer", "there is no customer with the code %q", plain.Cut(plain.Line(code), 40))
}
