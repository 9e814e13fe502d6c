package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// payerRow is a customer in a working copy. With it come their open orders, those that hold too much, and their credit.
// Its sums are not kept up; see books.whole.
type payerRow struct {
	Payer
	Stamp      string    `json:"stamp"`
	Generated  bool      `json:"generated"`
	RequestKey string    `json:"request_key"`
	Erased     bool      `json:"erased"`
	Plans      []planRow `json:"plans"`
	LastDueOn  string    `json:"last_due_on,omitempty"`

	before *payerRow // as it was read; nil for a new customer
	// inReview is money with a code of the shop's own, which may fit once their orders have changed.
	inReview []*moneyRow
	// claimed says that a decision on money rests on their orders.
	claimed bool
	// skimmed says that their open orders are unread; see books.skims.
	skimmed bool
}

// payerAnswers picks the customers c that the three lists of an asked find. Its references are each a CustomerKey.
const payerAnswers = `(c.code = ANY ($1::text[]) OR c.reference_key = ANY ($2::text[]) OR c.request_key = ANY ($3::text[]))`

// payerWithMoney is a customer as it is read.
type payerWithMoney struct {
	payerRow
	Orders   []*orderWithMoney `json:"orders"`
	Money    []*moneyRow       `json:"money"`
	InReview []*moneyRow       `json:"in_review"`
}

// selectPayers also reads the money that was booked since $4. With $5 it reads all orders, and with $6 no open one.
const selectPayers = `
	SELECT to_json(x) FROM (
		SELECT ` + storedPayerFields + `, c.xmin::text AS stamp, c.generated, c.request_key, c.erased, c.plans, c.last_due_on,
		       ARRAY(SELECT to_json(x) FROM (
		           SELECT ` + orderWithMoneyFields + ` FROM tingting.orders o WHERE o.customer_code = c.code AND (o.owed > 0 AND NOT $6::boolean OR ` + holdsTooMuch + ` OR $5::boolean)) x) AS orders,
		       ARRAY(SELECT to_json(m) FROM (SELECT ` + moneyRowFields + ` FROM tingting.transactions t WHERE t.id = ANY (ARRAY(
		           SELECT id FROM tingting.transactions WHERE customer_code = c.code AND allocated < amount
		           UNION ALL
		           SELECT id FROM tingting.transactions WHERE customer_code = c.code AND booked_at >= $4::timestamptz AND NOT touched))) m) AS money,
		       ARRAY(SELECT to_json(m) FROM (
		           SELECT ` + moneyRowFields + ` FROM tingting.transactions t
		           WHERE t.status = 'review' AND t.review_reason IN ('amount_differs', 'already_paid') AND NOT t.touched
		             AND t.named && ARRAY(SELECT c.code COLLATE "default" UNION ALL
		                                  SELECT code COLLATE "default" FROM tingting.orders WHERE customer_code = c.code AND NOT generated)) m) AS in_review
		FROM tingting.customers c WHERE ` + payerAnswers + `) x`

// readPayers reads customers, in one round trip. With closed, it reads all of their orders.
func (b *books) readPayers(ctx context.Context, q asked, closed bool) error {
	if !q.any() {
		return nil
	}
	var found []*payerWithMoney
	batch := &pgx.Batch{}
	b.queueStart(batch)
	store.QueueJSON(batch, func(c *payerWithMoney) { found = append(found, c) }, selectPayers,
		q.codes, q.references, q.requestKeys, b.earliestPending(), closed, b.skims)
	if err := b.db.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	b.askedPayers = b.askedPayers.and(q)
	for _, c := range found {
		if err := b.keepPayer(c); err != nil {
			return err
		}
		b.payers[c.Code].skimmed = b.skims
	}
	return nil
}

// needPayers reads those of the customers that are still unread. A shop with none spends nothing on it.
func (b *books) needPayers(ctx context.Context, codes ...string) error {
	var unread []string
	for _, code := range codes {
		if c := b.payers[code]; code != "" && (c == nil || c.skimmed && !b.skims) {
			unread = append(unread, code)
		}
	}
	return b.readPayers(ctx, asked{codes: slices.Compact(slices.Sorted(slices.Values(unread)))}, false)
}

// readPayer reads the customer that an operator names.
func (b *books) readPayer(ctx context.Context, code string) (*payerRow, error) {
	if err := b.needPayers(ctx, memo.Compact(code)); err != nil {
		return nil, err
	}
	c := b.payers[memo.Compact(code)]
	if c == nil {
		return nil, errUnknownCustomer(code)
	}
	return c, nil
}

func (b *books) earliestPending() (earliest *time.Time) {
	for _, t := range b.money {
		if t.Status == Pending && (earliest == nil || t.BookedAt.Before(*earliest)) {
			earliest = &t.BookedAt
		}
	}
	return earliest
}

func (b *books) keepPayer(read *payerWithMoney) (err error) {
	c := b.payers[read.Code]
	if c == nil {
		c = &read.payerRow
		c.before = new(*c)
		b.payers[c.Code] = c
	}
	if err := sameStamp(c.Stamp, read.Stamp); err != nil {
		return err
	}
	for _, order := range read.Orders {
		if err := b.keepOrder(order); err != nil {
			return err
		}
	}
	for _, money := range [][]*moneyRow{read.Money, read.InReview} {
		for i, t := range money {
			if money[i], err = b.keepMoney(t); err != nil {
				return err
			}
		}
	}
	c.inReview = read.InReview
	return nil
}

// belongings are the rows of a working copy that are a customer's, or were during the change, by the customer's code.
type belongings[Row comparable] map[string][]Row

func (b belongings[Row]) add(customer string, row Row) {
	if customer != "" && !slices.Contains(b[customer], row) {
		b[customer] = append(b[customer], row)
	}
}

// ordersOf returns those of a customer's orders that have been read, oldest due first.
func (b *books) ordersOf(c *payerRow) []*orderRow {
	orders := slices.DeleteFunc(slices.Clone(b.payersOrders[c.Code]), func(o *orderRow) bool { return o.CustomerCode != c.Code })
	slices.SortFunc(orders, func(x, y *orderRow) int { return oldestDueFirst(x.Order, y.Order) })
	return orders
}

func (b *books) openOrdersOf(c *payerRow) []*orderRow {
	return slices.DeleteFunc(b.ordersOf(c), func(o *orderRow) bool { return o.Owed == 0 })
}

// moneyOf returns that of a customer's money which has been read, in the order of booking.
func (b *books) moneyOf(c *payerRow) []*moneyRow {
	money := slices.DeleteFunc(slices.Clone(b.payersMoney[c.Code]), func(t *moneyRow) bool { return t.CustomerCode != c.Code })
	slices.SortFunc(money, func(x, y *moneyRow) int { return cmp.Or(inBookingOrder(x, y), cmp.Compare(x.ID, y.ID)) })
	return money
}

// setCustomer says whose credit a transaction's rest is, or with "" that it is nobody's.
func (b *books) setCustomer(t *moneyRow, code string) {
	t.CustomerCode = code
	b.payersMoney.add(code, t)
}

// whole returns a customer with the sums that they have now.
func (b *books) whole(c *payerRow) Payer {
	p := c.Payer
	for _, o := range b.openOrdersOf(c) {
		if p.Owed, p.OpenOrders = p.Owed+o.Owed, p.OpenOrders+1; o.Overdue() {
			p.Overdue += o.Owed
		}
	}
	for _, t := range b.moneyOf(c) {
		p.Credit += t.sign() * t.Unallocated
	}
	return p
}

func (b *books) statement(c *payerRow) Statement {
	s := Statement{Payer: b.whole(c), Bills: []Order{}, Plans: []Plan{}}
	for _, o := range b.openOrdersOf(c) {
		s.Bills = append(s.Bills, o.whole())
	}
	for _, plan := range c.Plans {
		s.Plans = append(s.Plans, plan.Plan)
	}
	return b.showStatement(s)
}

func (b *books) sortedPayers() []*payerRow {
	return slices.SortedFunc(maps.Values(b.payers), func(x, y *payerRow) int {
		return cmp.Compare(x.Reference, y.Reference)
	})
}

// storedPayer has the names of the columns of tingting.customers.
type storedPayer struct {
	*payerRow
	Key     string   `json:"reference_key"`
	Folded  string   `json:"folded"`
	Clues   []string `json:"clues"`
	BillsOn *string  `json:"bills_on"`
}

func (c *payerRow) stored() storedPayer {
	asOrder := Order{Code: c.Code, Reference: c.Reference, Customer: c.Customer}
	words := strings.Join([]string{c.Code, c.Reference, memo.Compact(c.Reference), c.Name, c.Phone, c.Email}, " ")
	row := storedPayer{payerRow: c, Key: CustomerKey(c.Reference), Folded: memo.Fold(words), Clues: asOrder.clues()}
	for _, plan := range c.Plans {
		if on := plan.billsOn(); on != nil && (row.BillsOn == nil || *on < *row.BillsOn) {
			row.BillsOn = on
		}
	}
	return row
}

const writePayers = `
	INSERT INTO tingting.customers (code, generated, reference, reference_key, request_key, name, phone, email, erased, folded, clues,
	                                plans, bills_on, last_due_on, version, created_at, updated_at)
	SELECT code, generated, reference, reference_key, nullif(request_key, ''), name, phone, email, erased, folded, clues,
	       coalesce(plans, '[]'), bills_on, last_due_on, version, created_at, updated_at
	FROM json_populate_recordset(NULL::tingting.customers, $1::json)
	ON CONFLICT (code) DO UPDATE
	SET name = excluded.name, phone = excluded.phone, email = excluded.email, erased = excluded.erased, folded = excluded.folded,
	    clues = excluded.clues, plans = excluded.plans, bills_on = excluded.bills_on, last_due_on = excluded.last_due_on,
	    version = excluded.version, updated_at = excluded.updated_at`

// queuePayersCheck ends the commit if a customer that was read has changed, or one that was not found has been made.
func (b *books) queuePayersCheck(batch *pgx.Batch) {
	sought := b.askedPayers.and(asked{codes: b.asked.codes})
	if !sought.any() {
		return
	}
	var codes, stamps []string
	for _, c := range b.payers {
		codes, stamps = append(codes, c.Code), append(stamps, c.Stamp)
	}
	batch.Queue(`
		SELECT tingting.expect_unchanged(NOT EXISTS (
			SELECT FROM tingting.customers c
			WHERE (c.code = ANY ($4::text[]) OR `+payerAnswers+`) AND (c.code, c.xmin::text) NOT IN (SELECT * FROM unnest($4, $5::text[]))))`,
		sought.codes, sought.references, sought.requestKeys, codes, stamps)
}
