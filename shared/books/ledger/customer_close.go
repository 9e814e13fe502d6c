package ledger

import (
	"reflect"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// customerSnapshot is the data of a customer's event, and its money.
type customerSnapshot struct {
	Payer
	Payment *Payment `json:"payment,omitempty"`
	// DueOn is the day of a customer.due.
	DueOn       string       `json:"due_on,omitempty"`
	Transaction *Transaction `json:"transaction,omitempty"`
}

// notePaymentsOfCustomers marks the money that is new to a customer, and returns the events that say so.
// As with an order, money that comes back is not new, and nor is a copy that takes another's place.
func (b *books) notePaymentsOfCustomers() (rows []snapshotRow) {
	if len(b.payers) == 0 {
		return nil
	}
	money := b.sortedMoney()
	gone := slices.DeleteFunc(slices.Clone(money), func(t *moneyRow) bool { return t.placed() || t.ReceivedAs == nil })
	for _, t := range money {
		if !t.changedVisibly() || t.Direction != bank.In || t.Gateway == string(Opening) {
			continue
		}
		for _, code := range b.customersOf(t.Transaction) {
			part := b.partOf(t.Transaction, code)
			if part == 0 || t.ReceivedAs[code] != 0 || t.before != nil && b.partOf(t.before.Transaction, code) > 0 {
				continue
			}
			if t.ReceivedAs == nil {
				t.ReceivedAs = map[string]int64{}
			}
			if i := slices.IndexFunc(gone, func(old *moneyRow) bool { return old.ReceivedAs[code] != 0 && likenessOf(t, old) != unlike }); i >= 0 {
				t.ReceivedAs[code] = gone[i].ReceivedAs[code]
				gone = slices.Delete(gone, i, i+1)
				continue
			}
			t.ReceivedAs[code] = t.ID
			event := b.newEvent(t).as(CustomerPaymentReceived)
			event.TransactionID = t.ID
			rows = append(rows, b.customerEvent(event, customerSnapshot{Payer: Payer{Code: code}, Payment: &Payment{t.ID, part}, Transaction: &t.Transaction}))
		}
	}
	return rows
}

func (b *books) customerEvent(event eventRow, data customerSnapshot) snapshotRow {
	return snapshotRow{Holds: holdsCustomer, Actor: b.actor, Events: []eventRow{event}, customer: &data}
}

// customersOf returns the codes of those who have a part of a transaction, or whose it is.
func (b *books) customersOf(t Transaction) (codes []string) {
	codes = append(codes, t.CustomerCode)
	for _, share := range t.Allocations {
		codes = append(codes, b.orders[share.OrderCode].CustomerCode)
	}
	slices.Sort(codes)
	return slices.DeleteFunc(slices.Compact(codes), func(code string) bool { return code == "" })
}

// closeCustomers is close for the customers, once their orders and money have their new versions.
func (b *books) closeCustomers(c *changes, events []snapshotRow) {
	for _, payer := range b.sortedPayers() {
		changed := b.changedWithBelongings(payer)
		if changed {
			payer.Version, payer.UpdatedAt = max(payer.Version+1, b.leastVersion), b.now
		}
		due := b.noteDueDays(payer)
		if events = append(events, due...); changed || payer.claimed || len(due) > 0 {
			c.payers = append(c.payers, payer)
		}
	}
	for _, row := range events {
		row.customer.Payer = b.whole(b.payers[row.customer.Code])
	}
	c.snapshots = append(c.snapshots, events...)
}

func (b *books) changedWithBelongings(c *payerRow) bool {
	return c.before == nil || c.Customer != c.before.Customer || c.Erased != c.before.Erased || !reflect.DeepEqual(c.Plans, c.before.Plans) ||
		slices.ContainsFunc(b.payersOrders[c.Code], func(o *orderRow) bool { return o.before == nil || o.Version != o.before.Version }) ||
		slices.ContainsFunc(b.payersMoney[c.Code], (*moneyRow).changedVisibly)
}

// noteDueDays returns a customer.due for each day on which the first of a customer's orders has come due.
func (b *books) noteDueDays(c *payerRow) (rows []snapshotRow) {
	for _, o := range b.ordersOf(c) {
		if !o.cameDue || o.Cancelled {
			continue
		}
		if day := o.DueAt.In(bank.Vietnam).Format(time.DateOnly); day > c.LastDueOn {
			c.LastDueOn = day
			rows = append(rows, b.customerEvent(b.newEvent().as(CustomerDue), customerSnapshot{Payer: c.Payer, DueOn: day}))
		}
	}
	return rows
}
