package ledger

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/tingting/tingting/shared/vietnam/memo"
)

// WantedCustomer is a customer as a file has it. The reference is the key.
type WantedCustomer struct {
	Reference string
	Code      string // counts only when the customer is made
	CustomerChange
	// Plans are put by their names. The customer's other plans stay.
	Plans map[string]PlanChange
}

// SyncedCustomer is what became of one WantedCustomer.
type SyncedCustomer struct {
	Code string
	// Created is set only for the first that has a new reference. Changed is about the details and the plans.
	Created, Changed bool
	Err              error // a fault.Error
}

// SyncCustomers makes or changes customers in one commit, as Sync does orders. A reference may be given more than once.
func (l *Ledger) SyncCustomers(ctx context.Context, actor Actor, wanted []WantedCustomer, options SyncOptions) (results []SyncedCustomer, err error) {
	_, err = l.changeAndWake(ctx, actor, func(b *books) error {
		b.beginSync(options)
		if results, err = b.syncPayers(ctx, wanted, options); err != nil {
			return err
		}
		if slices.ContainsFunc(results, func(r SyncedCustomer) bool { return r.Err != nil }) {
			return ErrRefused
		}
		return b.readAboutDrafts(ctx)
	})
	if err != nil && !errors.Is(err, ErrRefused) {
		return nil, err
	}
	return results, err
}

func (b *books) syncPayers(ctx context.Context, wanted []WantedCustomer, options SyncOptions) ([]SyncedCustomer, error) {
	results := make([]SyncedCustomer, len(wanted))
	var drafts []*payerRow
	var places []int
	for i, w := range wanted {
		var draft *payerRow
		if draft, results[i].Err = b.draftPayer(w.Reference, "", w.Code, w.CustomerChange); results[i].Err == nil {
			drafts, places = append(drafts, draft), append(places, i)
		}
	}
	found, err := b.findOrInsertPayers(ctx, drafts...)
	if err != nil {
		return nil, err
	}
	seen := map[*payerRow]bool{}
	for n, c := range found {
		w, result := wanted[places[n]], &results[places[n]]
		if c == nil {
			result.Err = errCodeTaken(drafts[n].Code)
			continue
		}
		result.Code, result.Created = c.Code, c == drafts[n]
		if c.Erased || options.OnlyCreate && c.before != nil {
			continue
		}
		details, plans := c.Customer, c.Plans
		// The first row speaks for a customer. A later one, which may be of a second child, only fills gaps.
		if result.Err = w.set(&c.Customer); seen[c] {
			c.Customer = details.following(Customer{}, c.Customer)
		}
		for _, name := range slices.Sorted(maps.Keys(w.Plans)) {
			result.Err = cmp.Or(result.Err, b.putPlan(c, name, w.Plans[name], b.now))
		}
		seen[c], result.Changed = true, c.before != nil && (c.Customer != details || !reflect.DeepEqual(c.Plans, plans))
	}
	return results, b.passDetailsOn(ctx)
}

// syncPayersOfOrders finds or makes the customers that orders are for, and returns the orders with their codes.
func (b *books) syncPayersOfOrders(ctx context.Context, wanted []Wanted, results []Synced, options SyncOptions) ([]Wanted, error) {
	var customers []WantedCustomer
	var places []int
	var codes []string
	for i, w := range wanted {
		if w.For != nil {
			customers, places = append(customers, *w.For), append(places, i)
		} else if w.CustomerCode != nil {
			codes = append(codes, memo.Compact(*w.CustomerCode))
		}
	}
	if err := b.needPayers(ctx, codes...); err != nil || customers == nil {
		return wanted, err
	}
	synced, err := b.syncPayers(ctx, customers, options)
	wanted = slices.Clone(wanted)
	for n := range synced {
		i := places[n]
		results[i].For, results[i].Err, wanted[i].CustomerCode = &synced[n], synced[n].Err, &synced[n].Code
	}
	return wanted, err
}
