package ledger

import (
	"context"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

// contact is what tells one customer from another. Either part may be empty.
type contact struct{ phone, email string }

// contact takes the phone from the title if that is the only one, as it is on an order made in the chat.
func (o Order) contact() contact {
	c := contact{o.Customer.Phone, strings.ToLower(o.Customer.Email)}
	if inTitle := phone.Find(o.Title); c.phone == "" && len(inTitle) == 1 {
		c.phone = inTitle[0]
	}
	return c
}

func (c contact) shares(other contact) bool {
	return c.phone != "" && c.phone == other.phone || c.email != "" && c.email == other.email
}

// sameCustomer returns the order's code, and those of the orders that share its phone or e-mail address. If it has
// only one of the two, the others may give the second. An order that has only that second one is the customer's too.
func (b *books) sameCustomer(ctx context.Context, order Order) ([]string, error) {
	codes, known := []string{order.Code}, order.contact()
	direct, err := b.ordersWithWordsOf(ctx, known)
	if err != nil {
		return nil, err
	}
	var learnt []contact
	for _, o := range direct {
		theirs := o.contact()
		if o.Code == order.Code || !theirs.shares(known) {
			continue
		}
		codes = append(codes, o.Code)
		if known.phone == "" && theirs.phone != "" {
			learnt = append(learnt, contact{phone: theirs.phone})
		} else if known.email == "" && theirs.email != "" {
			learnt = append(learnt, contact{email: theirs.email})
		}
	}
	indirect, err := b.ordersWithWordsOf(ctx, learnt...)
	for _, o := range indirect {
		if slices.Contains(learnt, o.contact()) {
			codes = append(codes, o.Code)
		}
	}
	return codes, err
}

func (b *books) ordersWithWordsOf(ctx context.Context, contacts ...contact) ([]Order, error) {
	var texts []string
	for _, c := range contacts {
		texts = append(texts, c.phone, c.email)
	}
	slices.Sort(texts)
	query := anyWordsOf(slices.Compact(texts)...)
	if query == "" {
		return nil, nil
	}
	return store.ReadJSON[Order](ctx, b.db, `
		SELECT to_json(x) FROM (SELECT `+OrderFields+` FROM tingting.orders o WHERE `+OrderWords+` @@ $1::text::tsquery ORDER BY o.id) x`, query)
}
