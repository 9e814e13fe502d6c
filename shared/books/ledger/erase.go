package ledger

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

// Erased says whose details are being erased.
type Erased struct {
	Codes   []string // of the customer's orders
	Details []string // the texts to take out, for tingting.without_details
}

// EraseCustomer takes the customer, the title and the metadata out of an order,
// out of every other with the same phone or e-mail address, and out of their
// events and tasks. The money and the bank's memos stay. It returns the orders' codes.
func (l *Ledger) EraseCustomer(ctx context.Context, actor Actor, code string) (codes []string, err error) {
	_, err = l.changeAndWake(ctx, actor, func(b *books) error {
		order, err := b.readOrder(ctx, code)
		if err != nil {
			return err
		}
		codes = []string{order.Code}
		batch := &pgx.Batch{}
		store.QueueJSON(batch, func(other string) { codes = append(codes, other) }, `
			SELECT to_json(code) FROM tingting.orders o
			WHERE `+OrderWords+` @@ $4::text::tsquery AND code <> $1
			  AND (customer_phone = nullif($2, '') OR lower(customer_email) = lower(nullif($3, ''))) ORDER BY id`,
			order.Code, order.Customer.Phone, order.Customer.Email, anyWordsOf(order.Code, order.Customer.Phone, order.Customer.Email))
		if err := b.db.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
		if _, err := b.read(ctx, question{asked: asked{codes: codes}}); err != nil {
			return err
		}
		erased := Erased{Codes: codes}
		for _, code := range codes {
			erased.Details = append(erased.Details, b.erase(b.orders[code])...)
		}
		b.more = append(b.more, func(batch *pgx.Batch) { l.queueErasure(batch, erased) })
		return nil
	})
	return codes, err
}

// erase returns the details that the order had.
func (b *books) erase(o *orderRow) []string {
	details := []string{o.Title, o.Customer.Name, o.Customer.Email, o.Customer.Phone, phone.International(o.Customer.Phone)}
	for _, value := range o.Metadata {
		details = append(details, value)
	}
	o.Title, o.Customer, o.Metadata, o.Erased = "", Customer{}, nil, true
	if o.changedItself() {
		b.acts = append(b.acts, Act{Actor: b.actor, Act: "erase", OrderCode: o.Code})
	}
	return slices.DeleteFunc(details, func(detail string) bool { return len(detail) < 2 })
}

func (l *Ledger) queueErasure(batch *pgx.Batch, erased Erased) {
	const blank = `{"title": "", "customer": {"name": "", "phone": "", "email": ""}, "metadata": {}}`
	batch.Queue(`
		UPDATE tingting.snapshots SET data = (data::jsonb || $2::text::jsonb)::json
		WHERE holds = 'order' AND data ->> 'code' = ANY ($1::text[])`, erased.Codes, blank)
	queue.EraseIn(batch, erased.Codes, erased.Details, blank)
	if l.options.Erase != nil {
		l.options.Erase(batch, erased)
	}
}
