package ledger

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Wanted is an order as a file or another system has it. The reference is the key.
type Wanted struct {
	Reference string
	// A new order needs an amount. Metadata is merged into what is there, and "" takes an entry out.
	Change
	// For finds or makes the customer whose order it is, in place of CustomerCode.
	For *WantedCustomer
	// Cancelled cancels the order or, if false, opens it again. Nil leaves it as it is.
	Cancelled *bool
	// Paid is the opening balance of a new order. For a known one it is only compared.
	Paid *int64
	// These count only when the order is made.
	Code string
	// WasGenerated says that Code is one of ours, which a restore has forgotten.
	WasGenerated bool
	PlacedAt     time.Time
}

// SyncOptions say how Sync treats the orders that it is given.
type SyncOptions struct {
	Origin   Origin // Live if empty
	RunRules bool   // for Import
	DryRun   bool   // decides everything and writes nothing
	// ChangeSettled lets an order that is paid in full follow a new amount.
	ChangeSettled bool
	// OnlyCreate leaves known orders as they are.
	OnlyCreate bool
	// Bare leaves the transactions, QR code and pay link out of each Synced.Order, for a large import.
	Bare bool
}

// Synced is what became of one Wanted.
type Synced struct {
	Order   *Order // as it then stands; nil if Err is set
	Before  *Order // a known order as it was, without its transactions and links
	Created bool
	Changed []string        // the names of the fields that changed, and "cancelled"
	For     *SyncedCustomer // if it was asked for
	// AmountKept says that its amounts were not followed, because the order is settled or cancelled.
	AmountKept bool
	// PaidDiffers and CodeDiffers say that the books have another value, which stays.
	PaidDiffers, CodeDiffers bool
	Err                      error // a fault.Error
}

// ErrRefused is returned by Sync with results, of which at least one has an Err.
var ErrRefused = fault.Invalid("orders_refused", "some of the orders are wrong, so none was changed")

// Sync makes or changes orders in one commit and a fixed number of round trips.
// It returns a result for each, in order. If any is wrong, nothing is written.
func (l *Ledger) Sync(ctx context.Context, actor Actor, wanted []Wanted, options SyncOptions) (results []Synced, err error) {
	var orders []*orderRow
	_, err = l.changeAndWake(ctx, actor, func(b *books) error {
		b.beginSync(options)
		orders, results, err = b.sync(ctx, wanted, options)
		return err
	})
	if err != nil && !errors.Is(err, ErrRefused) {
		return nil, err
	}
	for i, order := range orders {
		switch {
		case results[i].Err != nil:
		case options.Bare:
			results[i].Order = &order.Order
		default:
			results[i].Order = new(l.Show(order.whole()))
		}
	}
	return results, err
}

func (b *books) beginSync(options SyncOptions) {
	b.origin, b.runRules, b.discard, b.skims = cmp.Or(options.Origin, Live), options.RunRules, options.DryRun, true
}

func (b *books) sync(ctx context.Context, wanted []Wanted, options SyncOptions) ([]*orderRow, []Synced, error) {
	orders, results := make([]*orderRow, len(wanted)), make([]Synced, len(wanted))
	wanted, err := b.syncPayersOfOrders(ctx, wanted, results, options)
	if err != nil {
		return nil, nil, err
	}
	for i, w := range wanted {
		if results[i].Err != nil {
			continue
		}
		// The fields are checked once it is known whether the order is new.
		if orders[i], results[i].Err = b.draft(w.Reference, "", w.Code, Change{Amount: new(int64(1))}); results[i].Err == nil {
			orders[i].PlacedAt, orders[i].Generated = w.PlacedAt, w.Code == "" || w.WasGenerated
		}
	}
	if err := b.readAboutDrafts(ctx, orders...); err != nil {
		return nil, nil, err
	}
	seen := map[string]bool{}
	var opened []int
	for i, w := range wanted {
		reference, customer := plain.Line(w.Reference), results[i].For
		switch known := b.byReference[reference]; {
		case results[i].Err != nil:
		case seen[reference]:
			results[i].Err = fault.Invalid("repeated_reference", "the reference %q is given twice", plain.Cut(reference, 40))
		case known != nil:
			results[i] = b.follow(known, w, options)
			results[i].CodeDiffers, orders[i] = w.Code != "" && orders[i].Code != known.Code, known
			results[i].Before = &known.before.Order
		default:
			results[i] = Synced{Created: true, Err: b.insertWanted(orders[i], w)}
			if w.Paid != nil && *w.Paid > 0 {
				opened = append(opened, i)
			}
		}
		seen[reference], results[i].For = true, customer
	}
	if slices.ContainsFunc(results, func(r Synced) bool { return r.Err != nil }) {
		return orders, results, ErrRefused
	}
	ids, err := b.reserveIDs(ctx, len(opened))
	if err != nil {
		return nil, nil, err
	}
	for n, i := range opened {
		b.enter(ids[n], orders[i], Entry{Kind: Opening, Amount: *wanted[i].Paid, Key: string(Opening)})
	}
	return orders, results, nil
}

func (b *books) insertWanted(o *orderRow, w Wanted) (err error) {
	given := w.Metadata
	o.Amount, w.Metadata = 0, merged(nil, given)
	if c := b.payers[memo.Compact(*cmp.Or(w.CustomerCode, new("")))]; c != nil && c.Erased {
		o.Erased, w.Title, w.Customer, w.Metadata = true, nil, CustomerChange{}, nil
	}
	if o.Order, err = b.apply(w.Change, o.Order); err != nil {
		return err
	}
	if maps.Equal(o.Metadata, given) {
		o.Metadata = given // a large import has no room for a second copy
	}
	if w.Paid != nil && *w.Paid != 0 {
		if err := checkAmount(*w.Paid); err != nil {
			return fault.Invalid("invalid_paid", "the paid %v", err)
		}
	}
	o.FirstAmount, o.FirstDeposit, o.Cancelled = o.Amount, o.Deposit, w.Cancelled != nil && *w.Cancelled
	return b.insert(o)
}

// follow brings a known order in line with what is wanted.
func (b *books) follow(o *orderRow, w Wanted, options SyncOptions) (result Synced) {
	result.PaidDiffers = w.Paid != nil && *w.Paid != o.Paid
	if options.OnlyCreate {
		return result
	}
	if o.Erased {
		w.Title, w.Customer, w.Metadata = nil, CustomerChange{}, nil
	}
	if w.Cancelled != nil && *w.Cancelled != o.Cancelled {
		b.setCancelled(o, *w.Cancelled)
		result.Changed = append(result.Changed, "cancelled")
	}
	if w.Amount != nil && w.Deposit == nil && o.Deposit > *w.Amount {
		w.Deposit = w.Amount
	}
	if w.Metadata != nil {
		w.Metadata = merged(o.Metadata, w.Metadata)
	}
	next, err := b.changed(o, w.Change)
	if err != nil {
		return Synced{Err: err}
	}
	if o.Cancelled || o.Owed == 0 && !options.ChangeSettled {
		result.AmountKept = next.Amount != o.Amount || next.Deposit != o.Deposit
		next.Amount, next.Deposit = o.Amount, o.Deposit
	}
	result.Changed = append(result.Changed, b.update(o, next)...)
	return result
}

func merged(old, given map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, old)
	for name, value := range given {
		if all[plain.Line(name)] = value; value == "" {
			delete(all, plain.Line(name))
		}
	}
	return all
}
