package ledger

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

// Erased says whose details are being erased.
type Erased struct {
	Codes     []string // of the customer's orders
	Customers []string // the codes of those with a permanent one
	Details   []string // the texts to take out, for tingting.without_details
	// Contacts are those of the details that are this customer's alone: the phone and the e-mail address.
	Contacts []string
	Entries  []int64 // the cash and the refunds whose notes go, for tingting.without_notes
}

// EraseCustomer takes the customer, the title, the metadata and the return address out of an order,
// out of every other with the same phone or e-mail address, and out of their
// events and tasks. The notes of their entries go too. The money and the bank's memos stay. It returns the orders' codes.
// The code may be a customer's too. Such a customer, or one with the same phone or e-mail address, is erased with all their orders.
func (l *Ledger) EraseCustomer(ctx context.Context, actor Actor, code string) (codes []string, err error) {
	_, err = l.changeAndWake(ctx, actor, func(b *books) error {
		orders, payers, err := b.readErasable(ctx, code)
		if err != nil {
			return err
		}
		codes = append([]string{}, orders...)
		erased := Erased{Codes: codes, Customers: payers}
		for _, code := range payers {
			if err := b.erasePayer(ctx, b.payers[code], &erased); err != nil {
				return err
			}
		}
		for _, code := range codes {
			if err := b.erase(b.orders[code], &erased); err != nil {
				return err
			}
		}
		b.more = append(b.more, func(batch *pgx.Batch) { l.queueErasure(batch, erased) })
		return nil
	})
	return codes, err
}

// erase adds to erased the details that the order had.
func (b *books) erase(o *orderRow, erased *Erased) error {
	erased.add(Customer{o.Customer.Name, o.contact().phone, o.Customer.Email}, slices.AppendSeq([]string{o.Title}, maps.Values(o.Metadata))...)
	o.Title, o.Customer, o.Metadata, o.ReturnURL, o.Erased = "", Customer{}, nil, "", true
	changed := o.changedItself()
	for _, t := range slices.Concat(o.money, o.former) {
		if !t.IsEntry() || t.Memo == "" {
			continue
		}
		t, err := b.keepMoney(t)
		if err != nil {
			return err
		}
		t.Memo, changed, erased.Entries = "", true, append(erased.Entries, t.ID)
	}
	if changed {
		b.acts = append(b.acts, Act{Actor: b.actor, Act: "erase", OrderCode: o.Code})
	}
	return nil
}

func (e *Erased) add(c Customer, others ...string) {
	contacts := []string{c.Email, c.Phone, phone.International(c.Phone)}
	tooShort := func(detail string) bool { return len(detail) < 2 }
	e.Details = append(e.Details, slices.DeleteFunc(slices.Concat(others, []string{c.Name}, contacts), tooShort)...)
	e.Contacts = append(e.Contacts, slices.DeleteFunc(contacts, tooShort)...)
}

func (l *Ledger) queueErasure(batch *pgx.Batch, erased Erased) {
	const blank = `{"title": "", "customer": {"name": "", "phone": "", "email": ""}, "metadata": {}, "return_url": ""}`
	batch.Queue(`
		UPDATE tingting.snapshots SET data = (data::jsonb || $2::text::jsonb)::json
		WHERE holds = 'order' AND data ->> 'code' = ANY ($1::text[])`, erased.Codes, blank)
	if len(erased.Customers) > 0 {
		batch.Queue(`
			UPDATE tingting.snapshots SET data = (data::jsonb || $2::text::jsonb)::json
			WHERE holds = 'customer' AND data ->> 'code' = ANY ($1::text[])`, erased.Customers, blankPayer)
		queue.EraseIn(batch, queue.Erasure{Mention: Erased{Customers: erased.Customers}.mention(), Codes: erased.Customers, Blank: blankPayer})
	}
	if len(erased.Entries) > 0 {
		// An entry may have been on other orders as well.
		batch.Queue(`
			UPDATE tingting.snapshots SET data = tingting.without_notes(data::jsonb, $1::bigint[])::json
			WHERE CASE holds WHEN 'transaction' THEN data ->> 'id' = ANY ($1::bigint[]::text[])
				WHEN 'customer' THEN data #>> '{transaction, id}' = ANY ($1::bigint[]::text[]) WHEN 'order' THEN data ->> 'code' IN (
				SELECT code FROM tingting.orders WHERE id IN (SELECT order_id FROM tingting.allocations WHERE transaction_id = ANY ($1))) END`,
			erased.Entries)
	}
	batch.Queue(`
		UPDATE tingting.snapshots SET data = tingting.without_details(data::jsonb, $2::text[])::json
		WHERE holds = 'custom' AND data::text ~* $1`, erased.mention(), append([]string{}, erased.Details...))
	queue.EraseIn(batch, queue.Erasure{Mention: erased.mention(), Codes: erased.Codes, Blank: blank, Entries: erased.Entries, Details: erased.Details})
	if l.options.Erase != nil {
		l.options.Erase(batch, erased)
	}
}

// mention is a pattern for Postgres's ~* that finds a text which is about the customer. A name alone could be another's.
func (e Erased) mention() string {
	var ways []string
	for _, text := range slices.Concat(e.Codes, e.Customers, e.Contacts) {
		ways = append(ways, regexp.QuoteMeta(text))
	}
	// In JSON, a text at the start of a line comes after an n.
	return `(?:\\[nt]|(?<![[:alnum:]]))(` + strings.Join(ways, "|") + `)(?![[:alnum:]])`
}
