package ledger

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// question is what one round trip adds to a working copy.
type question struct {
	asked
	transactions []int64
	// around asks for the transactions that may be the same money as these, or the other side of a move.
	around []int64
	// inReview asks for the money in review that names the orders that are asked for.
	inReview bool
	early    *earlyMoney
	links    bool
}

// asked are the ways to look an order up. The commit checks that no order has been made since that answers one.
type asked struct{ codes, references, requestKeys []string }

func (a asked) any() bool { return len(a.codes)+len(a.references)+len(a.requestKeys) > 0 }

func (a asked) and(more asked) asked {
	return asked{slices.Concat(a.codes, more.codes), slices.Concat(a.references, more.references), slices.Concat(a.requestKeys, more.requestKeys)}
}

// answers picks the orders o that the three lists of asked find.
const answers = `(o.code = ANY ($1::text[]) OR o.reference = ANY ($2::text[]) OR o.request_key = ANY ($3::text[]))`

// orderWithMoney is an order as it is read, with the transactions of which it has a share.
type orderWithMoney struct {
	orderRow
	Money  []*moneyRow `json:"money"`
	Former []*moneyRow `json:"former"`
}

const orderWithMoneyFields = orderRowFields + `,
	ARRAY(SELECT to_json(m) FROM (SELECT ` + moneyRowFields + ` FROM tingting.transactions t WHERE ` + onOrder + `) m) AS money,
	ARRAY(SELECT to_json(m) FROM (SELECT ` + moneyRowFields + ` FROM tingting.transactions t WHERE ` + wasOnOrder + `) m) AS former`

// read asks q, and returns the transactions that came as answers to anything but an order.
// If a code or an order turns out to be a customer's, a second round trip reads them.
func (b *books) read(ctx context.Context, q question) (found []*moneyRow, err error) {
	batch := &pgx.Batch{}
	b.queueStart(batch)
	var orders []*orderWithMoney
	var payers []string
	if q.any() {
		store.QueueJSON(batch, func(o *orderWithMoney) { orders = append(orders, o) },
			`SELECT to_json(x) FROM (SELECT `+orderWithMoneyFields+` FROM tingting.orders o WHERE `+answers+`) x`, q.codes, q.references, q.requestKeys)
		store.QueueJSON(batch, func(code string) { payers = append(payers, code) },
			`SELECT to_json(code) FROM tingting.customers WHERE code = ANY ($1::text[])`, q.codes)
		b.asked = b.asked.and(q.asked)
	}
	queueMoney := func(condition string, args ...any) {
		store.QueueJSON(batch, func(t *moneyRow) { found = append(found, t) },
			`SELECT to_json(x) FROM (SELECT `+moneyRowFields+` FROM tingting.transactions t WHERE `+condition+`) x`, args...)
	}
	if len(q.transactions) > 0 {
		queueMoney(`t.id = ANY ($1::bigint[])`, q.transactions)
	}
	if len(q.around) > 0 {
		queueMoney(`t.id = ANY (ARRAY(`+possibleCopies+`))`, q.around)
		if len(b.options.Payees) != 1 {
			queueMoney(`t.id = ANY (ARRAY(`+otherSides+`))`, q.around)
		}
	}
	if q.inReview {
		queueMoney(`t.status = 'review' AND t.named && ARRAY(SELECT code COLLATE "default" FROM tingting.orders o WHERE `+answers+`)`,
			q.codes, q.references, q.requestKeys)
	}
	if q.early != nil {
		queueMoney(isEarlyMoney, q.early.args()...)
	}
	if q.links {
		b.linksRead = true
		b.queueLinks(batch, func(link accountLink) { b.links = append(b.links, link) })
	}
	if err := b.db.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	for _, order := range orders {
		if err := b.keepOrder(order); err != nil {
			return nil, err
		}
		if order.CustomerCode != "" {
			payers = append(payers, order.CustomerCode)
		}
	}
	for i, t := range found {
		if found[i], err = b.keepMoney(t); err != nil {
			return nil, err
		}
	}
	return found, b.needPayers(ctx, payers...)
}

// queueStart begins a read. Long lists of codes make a statement look costly
// enough to compile, which takes far longer than running it.
func (b *books) queueStart(batch *pgx.Batch) {
	if !b.now.IsZero() {
		batch.Queue(`SELECT set_config('jit', 'off', true)`)
		return
	}
	batch.Queue(`
		SELECT set_config('jit', 'off', true), clock_timestamp(), tingting.notice_restore(),
		       (SELECT coalesce(max(id), 0) FROM tingting.orders), EXISTS (SELECT FROM tingting.customers)`).
		QueryRow(func(row pgx.Row) error {
			return row.Scan(nil, &b.now, &b.leastVersion, &b.newestOrder, &b.anyCustomers)
		})
	if b.options.CounterSales.UpTo > 0 {
		restored.Read().In(batch, &b.restore)
	}
}

func (b *books) keepOrder(read *orderWithMoney) error {
	order := &read.orderRow
	if known := b.orders[order.Code]; known != nil {
		return sameStamp(known.Stamp, order.Stamp)
	}
	order.inVietnam()
	order.before, order.former = new(*order), read.Former
	for _, t := range read.Money {
		t, err := b.keepMoney(t)
		if err != nil {
			return err
		}
		order.money = append(order.money, t)
	}
	b.addOrder(order)
	return nil
}

func (b *books) addOrder(o *orderRow) {
	b.orders[o.Code], b.byReference[o.Reference] = o, o
	if o.RequestKey != "" {
		b.byRequestKey[o.RequestKey] = o
	}
	b.payersOrders.add(o.CustomerCode, o)
}

// keepMoney returns the working copy's own row for a transaction that was read.
func (b *books) keepMoney(t *moneyRow) (*moneyRow, error) {
	if known := b.money[t.ID]; known != nil {
		return known, sameStamp(known.Stamp, t.Stamp)
	}
	t.inVietnam()
	if t.IsEntry() {
		t.Roads = []string{t.Gateway}
	}
	t.before = new(*t)
	b.money[t.ID] = t
	b.payersMoney.add(t.CustomerCode, t)
	return t, nil
}

func sameStamp(a, b string) error {
	if a != b {
		return errStale
	}
	return nil
}

// readOrder reads the order that an operator names.
func (b *books) readOrder(ctx context.Context, code string) (*orderRow, error) {
	if _, err := b.read(ctx, question{asked: asked{codes: []string{memo.Compact(code)}}}); err != nil {
		return nil, err
	}
	order := b.orders[memo.Compact(code)]
	if order == nil {
		return nil, errUnknownOrder(code)
	}
	return order, nil
}

// readOrdersOf reads the orders that have a share of these transactions, if any is still unread.
func (b *books) readOrdersOf(ctx context.Context, money ...*moneyRow) error {
	var codes []string
	for _, t := range money {
		for _, share := range t.Allocations {
			if b.orders[share.OrderCode] == nil {
				codes = append(codes, share.OrderCode)
			}
		}
	}
	if len(codes) == 0 {
		return nil
	}
	_, err := b.read(ctx, question{asked: asked{codes: codes}})
	return err
}

// reserveIDs returns ids for new entries, which their events must already hold.
func (b *books) reserveIDs(ctx context.Context, n int) (ids []int64, err error) {
	if n == 0 || b.discard {
		for i := range n {
			ids = append(ids, int64(-1-i))
		}
		return ids, nil
	}
	return store.ReadJSON[int64](ctx, b.db, `SELECT to_json(nextval('tingting.transactions_id_seq')) FROM generate_series(1, $1::int)`, n)
}
