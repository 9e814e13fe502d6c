package ledger

import (
	"cmp"
	"context"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
)

// NewCustomer asks for a customer.
type NewCustomer struct {
	// Reference is the shop's name for the customer, and makes a repeat harmless.
	Reference string `json:"reference"`
	Code      string `json:"code"` // empty: one is generated
	Customer
	// Key makes a repeat harmless when Reference is blank; the code then serves as the reference.
	Key string `json:"-"`
}

// CreateCustomer makes a customer. For a repeat it returns them as they now stand, and false.
func (l *Ledger) CreateCustomer(ctx context.Context, actor Actor, request NewCustomer) (_ Statement, created bool, err error) {
	var c *payerRow
	b, err := l.changeAndWake(ctx, actor, func(b *books) error {
		draft, err := l.draftPayer(request.Reference, request.Key, request.Code, CustomerChange{&request.Name, &request.Phone, &request.Email})
		if err != nil {
			return err
		}
		found, err := b.findOrInsertPayers(ctx, draft)
		if err != nil {
			return err
		}
		switch c = found[0]; {
		case c == nil:
			return errCodeTaken(draft.Code)
		case c == draft:
			return b.readAboutDrafts(ctx)
		case c.Code != draft.Code && !draft.Generated:
			return fault.Conflict("reference_taken", "this reference belongs to the customer %s", c.Code)
		}
		return nil
	})
	if err != nil {
		return Statement{}, false, err
	}
	return b.statement(c), c.before == nil, nil
}

// draftPayer checks and returns a customer that is not in the books yet.
func (l *Ledger) draftPayer(reference, key, code string, details CustomerChange) (_ *payerRow, err error) {
	c := &payerRow{Generated: code == ""}
	if c.Reference = plain.Line(reference); c.Reference == "" {
		c.RequestKey = key
	}
	if c.Reference == "" && key == "" {
		return nil, fault.Invalid("invalid_reference", "reference is missing: give the shop's own name for the customer")
	}
	if err := cmp.Or(checkLength("reference", c.Reference), checkLength("key", c.RequestKey), details.set(&c.Customer)); err != nil {
		return nil, err
	}
	if c.Generated {
		c.Code = l.generateCode("customer\n" + cmp.Or(CustomerKey(c.Reference), key)) // no order's reference has two lines
	} else if c.Code, err = l.ownCode(code, Order{}); err != nil {
		return nil, err
	}
	c.Reference = cmp.Or(c.Reference, c.Code)
	return c, nil
}

// findOrInsertPayers returns, for each draft, the customer that has its reference or key, or else the
// draft, which is then in the books. It gives nil for one whose own code is taken.
func (b *books) findOrInsertPayers(ctx context.Context, drafts ...*payerRow) ([]*payerRow, error) {
	var q asked
	for _, draft := range drafts {
		if q.references = append(q.references, CustomerKey(draft.Reference)); draft.RequestKey != "" {
			q.requestKeys = append(q.requestKeys, draft.RequestKey)
		}
	}
	if err := b.readPayers(ctx, q, false); err != nil {
		return nil, err
	}
	byReference, byKey := map[string]*payerRow{}, map[string]*payerRow{}
	index := func() {
		for _, c := range b.payers {
			byReference[CustomerKey(c.Reference)], byKey[c.RequestKey] = c, c
		}
	}
	index()
	known := func(draft *payerRow) *payerRow {
		if draft.RequestKey != "" {
			return byKey[draft.RequestKey]
		}
		return byReference[CustomerKey(draft.Reference)]
	}
	var codes []string
	for _, draft := range drafts {
		if known(draft) == nil {
			codes = append(codes, draft.Code)
		}
	}
	if len(codes) > 0 {
		if _, err := b.read(ctx, question{asked: asked{codes: codes}}); err != nil {
			return nil, err
		}
		index() // the same request may have committed between the two reads
	}
	found := make([]*payerRow, len(drafts))
	for i, c := range drafts {
		if found[i] = known(c); found[i] != nil {
			continue
		}
		for c.Generated && b.hasCode(c.Code) {
			if c.Code = b.generateCode(c.Reference + "\n" + c.Code); c.RequestKey != "" {
				c.Reference = c.Code
			}
			if _, err := b.read(ctx, question{asked: asked{codes: []string{c.Code}}}); err != nil {
				return nil, err
			}
		}
		if key := CustomerKey(c.Reference); !b.hasCode(c.Code) && byReference[key] == nil {
			c.CreatedAt, b.madeCodes = b.now, true
			found[i], b.payers[c.Code], byReference[key] = c, c, c
			b.acts = append(b.acts, Act{Actor: b.actor, Act: "create", CustomerCode: c.Code})
		}
	}
	return found, nil
}

// hasCode reports whether an order or a customer that has been read has this code: they share one set.
func (b *books) hasCode(code string) bool { return b.orders[code] != nil || b.payers[code] != nil }

func errCodeTaken(code string) error {
	return fault.Conflict("code_taken", "another order or customer has the code %s", code)
}

// amendCustomer runs an operator's act on a customer, and returns them as they then stand.
func (l *Ledger) amendCustomer(ctx context.Context, actor Actor, code string, act func(*books, *payerRow) error) (Statement, error) {
	var c *payerRow
	b, err := l.changeAndWake(ctx, actor, func(b *books) (err error) {
		if c, err = b.readPayer(ctx, code); err != nil {
			return err
		}
		return act(b, c)
	})
	if err != nil {
		return Statement{}, err
	}
	return b.statement(c), nil
}

func (c *payerRow) checkVersion(seen int) error {
	if seen != 0 && seen != c.Version {
		return fault.Conflict("customer_changed", "customer %s has changed since version %d; it is now at version %d", c.Code, seen, c.Version)
	}
	return nil
}

// ChangeCustomer sets a customer's details. With a version, it refuses if they have moved on, unless the change has been made already.
func (l *Ledger) ChangeCustomer(ctx context.Context, actor Actor, code string, version int, change CustomerChange) (Statement, error) {
	if change == (CustomerChange{}) {
		return Statement{}, fault.Invalid("nothing_to_change", "give at least one of name, phone and email")
	}
	return l.amendCustomer(ctx, actor, code, func(b *books, c *payerRow) error {
		if err := change.set(&c.Customer); err != nil || c.Customer == c.before.Customer {
			return err
		}
		return cmp.Or(c.checkVersion(version), b.passDetailsOn(ctx))
	})
}

// passDetailsOn gives the orders of the customers whose details have changed the new ones, where they had the old.
func (b *books) passDetailsOn(ctx context.Context) error {
	var changed []string
	for _, c := range b.sortedPayers() {
		if c.before != nil && c.Customer != c.before.Customer {
			changed = append(changed, c.Code)
		}
	}
	if err := b.readPayers(ctx, asked{codes: changed}, true); err != nil {
		return err
	}
	for _, code := range changed {
		c := b.payers[code]
		b.acts = append(b.acts, Act{Actor: b.actor, Act: "change", CustomerCode: code, Detail: "customer"})
		for _, o := range b.ordersOf(c) {
			if !o.Erased {
				o.Customer = o.Customer.following(c.before.Customer, c.Customer)
			}
		}
	}
	return nil
}

// following returns the details with each that is as in old replaced by next's.
func (c Customer) following(old, next Customer) Customer {
	follow := func(own, old, next string) string {
		if own == old {
			return next
		}
		return own
	}
	return Customer{follow(c.Name, old.Name, next.Name), follow(c.Phone, old.Phone, next.Phone), follow(c.Email, old.Email, next.Email)}
}

// asCustomersOrder returns an order as it is once it has joined its customer, who must have
// been read: where it has no details of its own, or those of the customer that it leaves, it has theirs.
func (b *books) asCustomersOrder(o Order, leaves string) (Order, error) {
	c := b.payers[o.CustomerCode]
	switch {
	case o.CustomerCode == "":
		return o, nil
	case c == nil:
		return o, errUnknownCustomer(o.CustomerCode)
	case leaves != "" && leaves != c.Code:
		o.Customer = o.Customer.following(b.payers[leaves].Customer, c.Customer)
	}
	o.Customer = o.Customer.following(Customer{}, c.Customer)
	return o, nil
}
