package ledger

import (
	"context"
	"maps"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// amend runs an operator's act on an order, and returns the order as it then stands.
func (l *Ledger) amend(ctx context.Context, actor Actor, code string, act func(*books, *orderRow) error) (Order, error) {
	var order *orderRow
	_, err := l.changeAndWake(ctx, actor, func(b *books) (err error) {
		if order, err = b.readOrder(ctx, code); err != nil {
			return err
		}
		return act(b, order)
	})
	if err != nil {
		return Order{}, err
	}
	return l.Show(order.whole()), nil
}

// checkVersion refuses an act that was decided on an older version. Zero is any version.
func (o *orderRow) checkVersion(seen int) error {
	if seen != 0 && seen != o.Version {
		return fault.Conflict("order_changed", "order %s has changed since version %d; it is now at version %d", o.Code, seen, o.Version)
	}
	return nil
}

// ChangeOrder sets an order's fields, and its status follows. With a version,
// it refuses if the order has moved on, unless the change has been made already.
func (l *Ledger) ChangeOrder(ctx context.Context, actor Actor, code string, version int, change Change) (Order, error) {
	if change.isEmpty() {
		return Order{}, fault.Invalid("nothing_to_change", "give at least one of amount, deposit, title, customer, customer_code, due_at, metadata, account and return_url")
	}
	return l.amend(ctx, actor, code, func(b *books, order *orderRow) error {
		if change.CustomerCode != nil {
			if err := b.needPayers(ctx, memo.Compact(*change.CustomerCode)); err != nil {
				return err
			}
		}
		next, invalid := b.changed(order, change)
		if invalid == nil && len(next.changedFields(order.Order)) == 0 {
			return nil
		}
		if err := order.checkVersion(version); err != nil {
			return err
		}
		if invalid != nil {
			return invalid
		}
		if order.Cancelled && (next.Amount != order.Amount || next.Deposit != order.Deposit) {
			return errCancelled(order)
		}
		b.update(order, next)
		return nil
	})
}

// changed returns a known order as a change would leave it. A customer that it joins must have been read.
func (b *books) changed(o *orderRow, change Change) (Order, error) {
	next, err := b.apply(change, o.Order)
	if err != nil || next.CustomerCode == o.CustomerCode {
		return next, err
	}
	return b.asCustomersOrder(next, o.CustomerCode)
}

// update gives an order new fields, and returns the names of those that differ.
// The audit log gets only their names, so that a customer's details can be erased.
func (b *books) update(o *orderRow, next Order) []string {
	fields := next.changedFields(o.Order)
	if len(fields) == 0 {
		return nil
	}
	before, after := Amounts{o.Amount, o.Deposit}, Amounts{next.Amount, next.Deposit}
	b.acts = append(b.acts, Act{Actor: b.actor, Act: "change", OrderCode: o.Code, Detail: strings.Join(fields, ","), Before: &before, After: &after})
	if before != after {
		o.touch()
	}
	if maps.Equal(next.Metadata, o.Metadata) {
		next.Metadata = o.Metadata // a large import has no room for a second copy
	}
	o.Order = next
	b.payersOrders.add(o.CustomerCode, o)
	o.recount()
	return fields
}
