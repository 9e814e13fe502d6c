package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// commit writes the working copy, or fails as stale. All but a large import take one round trip.
func (b *books) commit(ctx context.Context) error {
	b.skims = false
	if err := b.takeEarlyMoney(ctx); err != nil {
		return err
	}
	if err := b.settleCustomers(ctx); err != nil {
		return err
	}
	// An order shows its transactions, so it changes with them.
	changed := slices.DeleteFunc(b.sortedMoney(), func(t *moneyRow) bool { return !t.changedVisibly() })
	if err := b.readOrdersOf(ctx, changed...); err != nil {
		return err
	}
	c, err := b.close()
	nothing := len(c.payers)+len(c.newOrders)+len(c.orders)+len(c.entries)+len(c.money)+len(b.completes)+len(b.more) == 0
	if err != nil || b.discard || nothing {
		return err
	}
	b.keepReversal(c)
	if len(c.snapshots) <= rowsPerStatement {
		return b.write(ctx, &writer{db: b.db, batch: &pgx.Batch{}}, c)
	}
	inParts := func(tx pgx.Tx) error { return b.write(ctx, &writer{db: tx, batch: &pgx.Batch{}, inParts: true}, c) }
	if tx, ok := b.db.(pgx.Tx); ok {
		return inParts(tx)
	}
	return b.Ledger.db.Tx(ctx, inParts)
}

func (b *books) write(ctx context.Context, w *writer, c changes) error {
	w.batch.Queue(lockBooks)
	b.queueCheck(w.batch, c)
	b.queuePayersCheck(w.batch)
	if len(b.completes) > 0 {
		queue.CompleteIn(w.batch, b.completes)
	}
	queueRows(ctx, w, writePayers, c.payers, (*payerRow).stored)
	queueRows(ctx, w, insertOrders, c.newOrders, (*orderRow).stored)
	queueRows(ctx, w, updateOrders, c.orders, (*orderRow).stored)
	queueRows(ctx, w, insertEntries, c.entries, (*moneyRow).stored)
	queueRows(ctx, w, updateMoney, c.money, (*moneyRow).stored)
	queueRows(ctx, w, insertAllocations, c.allocations, asItIs)
	queueRows(ctx, w, insertActs, b.acts, asItIs)
	for rows := range slices.Chunk(c.snapshots, snapshotsPerDispatch) {
		queueRows(ctx, w, insertEvents, rows, snapshotRow.withData)
	}
	for _, add := range b.more {
		add(w.batch)
	}
	if err := queue.AddTo(w.batch, slices.Concat(b.drafts, c.dueTasks())...); err != nil {
		return err
	}
	return w.send(ctx)
}

// queueCheck ends the commit unless every row that the change rests on is as it was read.
func (b *books) queueCheck(batch *pgx.Batch, c changes) {
	var codes, orderStamps, moneyStamps []string
	var ids []int64
	for _, order := range b.orders {
		if order.before != nil {
			codes, orderStamps = append(codes, order.Code), append(orderStamps, order.Stamp)
		}
	}
	for _, t := range c.money {
		t.considered = true
	}
	for _, t := range b.money {
		if t.considered && t.before != nil {
			ids, moneyStamps = append(ids, t.ID), append(moneyStamps, t.Stamp)
		}
	}
	batch.Queue(`
		SELECT tingting.expect_unchanged(
			NOT EXISTS (SELECT FROM tingting.orders o WHERE o.id > $4::bigint AND `+answers+`)
			AND NOT EXISTS (SELECT FROM unnest($5::text[], $6::text[]) AS seen (code, stamp)
			                WHERE stamp <> (SELECT xmin::text FROM tingting.orders WHERE code = seen.code))
			AND NOT EXISTS (SELECT FROM unnest($7::bigint[], $8::text[]) AS seen (id, stamp)
			                WHERE stamp <> (SELECT xmin::text FROM tingting.transactions WHERE id = seen.id FOR NO KEY UPDATE)))`,
		b.asked.codes, b.asked.references, b.asked.requestKeys, b.newestOrder, codes, orderStamps, ids, moneyStamps)
}

// storedOrder has the names of the columns of tingting.orders.
type storedOrder struct {
	*orderRow
	Name   string   `json:"customer_name"`
	Phone  string   `json:"customer_phone"`
	Email  string   `json:"customer_email"`
	Folded string   `json:"folded"`
	Clues  []string `json:"clues"`
}

func (o *orderRow) stored() storedOrder {
	return storedOrder{o, o.Customer.Name, o.Customer.Phone, o.Customer.Email, o.searchText(), o.clues()}
}

const insertOrders = `
	INSERT INTO tingting.orders (code, generated, reference, request_key, first_amount, first_deposit, placed_at, created_at, updated_at, version,
	                             amount, deposit, paid, cancelled, settled, erased, title, customer_name, customer_phone, customer_email,
	                             metadata, account, return_url, due_at, awaits_due, folded, clues, customer_code)
	SELECT code, generated, reference, nullif(request_key, ''), first_amount, first_deposit, placed_at, created_at, updated_at, version,
	       amount, deposit, paid, cancelled, settled, erased, title, customer_name, customer_phone, customer_email,
	       metadata, account, return_url, due_at, awaits_due, folded, clues, customer_code
	FROM json_populate_recordset(NULL::tingting.orders, $1::json)`

// The updates state their keys twice. The planner cannot count the rows of a
// JSON document, and without the list it may read the whole table to join them.
const updateOrders = `
	WITH new AS (SELECT * FROM json_populate_recordset(NULL::tingting.orders, $1::json))
	UPDATE tingting.orders o
	SET updated_at = new.updated_at, version = new.version, amount = new.amount, deposit = new.deposit, paid = new.paid, returned = new.returned,
	    kept = new.kept, cancelled = new.cancelled, settled = new.settled, erased = new.erased, title = new.title, customer_name = new.customer_name,
	    customer_phone = new.customer_phone, customer_email = new.customer_email, metadata = new.metadata, account = new.account,
	    return_url = new.return_url, due_at = new.due_at, awaits_due = new.awaits_due, folded = new.folded, clues = new.clues,
	    customer_code = new.customer_code
	FROM new WHERE o.code = new.code AND o.code = ANY (ARRAY(SELECT code FROM new))`

// storedMoney is what a change may write of a transaction.
type storedMoney struct {
	ID            int64            `json:"id"`
	Version       int              `json:"version"`
	Status        Status           `json:"status"`
	Reason        Reason           `json:"review_reason"`
	EarlierReason Reason           `json:"earlier_reason"`
	RelatedID     int64            `json:"related_id,omitempty"`
	OrderCode     *string          `json:"order_code"`
	Allocated     int64            `json:"allocated"`
	Fees          int64            `json:"fees"`
	Label         Label            `json:"label"`
	Named         []string         `json:"named"`
	Touched       bool             `json:"touched"`
	Announced     bool             `json:"announced"`
	NoteErased    bool             `json:"note_erased,omitempty"`
	CustomerCode  string           `json:"customer_code,omitempty"`
	ReceivedAs    map[string]int64 `json:"received_as,omitempty"`
	StillOwed     bool             `json:"still_owed,omitempty"`
	*storedEntry
}

// storedEntry is the rest of a new entry.
type storedEntry struct {
	Amount    int64     `json:"amount"`
	Gateway   string    `json:"gateway"`
	Direction string    `json:"direction"`
	Memo      string    `json:"memo"`
	Folded    string    `json:"folded"`
	EntryKey  string    `json:"entry_key"`
	BookedAt  time.Time `json:"booked_at"`
	DateOnly  bool      `json:"date_only"`
}

func (t *moneyRow) stored() storedMoney {
	row := storedMoney{
		t.ID, t.Version, t.Status, t.Reason, t.EarlierReason, t.RelatedID, t.OrderCode, t.Amount - t.Unallocated, t.Fees(),
		t.Label, append([]string{}, t.Named...), t.Touched, t.changedVisibly(), t.before != nil && t.Memo != t.before.Memo,
		t.CustomerCode, t.ReceivedAs, t.StillOwed, nil,
	}
	if t.before == nil {
		row.storedEntry = &storedEntry{t.Amount, t.Gateway, string(t.Direction), t.Memo, memo.Fold(t.Memo), t.EntryKey, t.BookedAt, t.DateOnly}
	}
	return row
}

const insertEntries = `
	INSERT INTO tingting.transactions (id, version, status, order_id, amount, allocated, named, touched, gateway, road, direction,
	                                   customer_code, received_as, memo, folded, entry_key, still_owed, booked_at, booked_until)
	OVERRIDING SYSTEM VALUE
	SELECT id, version, 'matched', (SELECT id FROM tingting.orders WHERE code = new.order_code), amount, allocated, named, true, gateway, gateway, direction,
	       customer_code, received_as, memo, folded, entry_key, still_owed IS TRUE, booked_at,
	       booked_at + CASE WHEN date_only THEN interval '24 hours' ELSE interval '1 second' END
	FROM json_to_recordset($1::json) AS new (id bigint, version int, order_code text, amount bigint, allocated bigint, named text[],
	                                        gateway text, direction text, customer_code text, received_as jsonb,
	                                        memo text, folded text, entry_key text, still_owed boolean, booked_at timestamptz, date_only boolean)`

const updateMoney = `
	WITH new AS (SELECT * FROM json_to_recordset($1::json) AS new (
		id bigint, version int, status text, review_reason text, earlier_reason text, related_id bigint, order_code text,
		allocated bigint, fees bigint, label text, named text[], touched boolean, announced boolean, note_erased boolean,
		still_owed boolean, customer_code text, received_as jsonb))
	UPDATE tingting.transactions t
	SET version = new.version, status = new.status, review_reason = new.review_reason, earlier_reason = new.earlier_reason,
	    related_id = new.related_id, order_id = (SELECT id FROM tingting.orders WHERE code = new.order_code), allocated = new.allocated,
	    fees = new.fees, label = new.label, named = new.named, touched = new.touched, revised = t.revised AND NOT new.announced,
	    still_owed = new.still_owed IS TRUE, customer_code = new.customer_code, received_as = new.received_as,
	    memo = CASE WHEN new.note_erased THEN '' ELSE t.memo END, folded = CASE WHEN new.note_erased THEN '' ELSE t.folded END
	FROM new WHERE t.id = new.id AND t.id = ANY (ARRAY(SELECT id FROM new))`

const insertAllocations = `
	INSERT INTO tingting.allocations (transaction_id, order_id, amount, fee, returned, stands_for, actor, person)
	SELECT transaction_id, (SELECT id FROM tingting.orders WHERE code = new.order_code), amount, fee, returned, stands_for, actor, coalesce(person, '')
	FROM json_to_recordset($1::json) AS new (transaction_id bigint, order_code text, amount bigint, fee bigint, returned bigint,
	                                        stands_for bigint, actor text, person text)`

const insertActs = `
	INSERT INTO tingting.audit_log (actor, person, act, customer_code, order_id, from_order_id, transaction_id, amount, fee, undo, detail, before, after)
	SELECT actor, coalesce(person, ''), act, customer_code, (SELECT id FROM tingting.orders WHERE code = new.order_code),
	       (SELECT id FROM tingting.orders WHERE code = new.from_order_code), transaction_id, amount, fee, undo IS TRUE,
	       coalesce(detail, ''), before, after
	FROM json_to_recordset($1::json) AS new (actor text, person text, act text, customer_code text, order_code text, from_order_code text,
	                                        transaction_id bigint, amount bigint, fee bigint, undo boolean, detail text, before jsonb, after jsonb)`

const insertEvents = `
	WITH new AS (
		SELECT nextval('tingting.snapshots_id_seq') AS id, *
		FROM json_to_recordset($1::json) AS (holds text, actor text, person text, data json, events json)
	), snapshots AS (
		INSERT INTO tingting.snapshots (id, holds, actor, person, data) OVERRIDING SYSTEM VALUE
		SELECT id, holds, actor, coalesce(person, ''), data FROM new
	), events AS (
		INSERT INTO tingting.events (snapshot_id, number, position, type, origin, run_rules, transaction_id, correction, lasting_id)
		SELECT new.id, ordinality - 1, (SELECT tingting.last_position()) + row_number() OVER (ORDER BY new.id, ordinality),
		       type, origin, run_rules, transaction_id, correction,
		       left(encode(sha256(convert_to((SELECT shop FROM tingting.restores) || type || once_for, 'UTF8')), 'hex'), 32)::uuid
		FROM new, ROWS FROM (json_to_recordset(new.events) AS (
			type text, origin text, run_rules boolean, transaction_id bigint, correction jsonb, once_for text)) WITH ORDINALITY
	)
	SELECT tingting.add_task('` + KindDispatch + `', jsonb_agg(id ORDER BY id)) FROM new`
