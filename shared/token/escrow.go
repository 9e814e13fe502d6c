package token

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

func (k *Keeper) putInEscrow(ctx context.Context, r receipt) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), k.timeout.escrow)
	defer cancel()
	return k.escrow.Put(ctx, r.ID, []byte(k.sealReceipt(r)))
}

func (k *Keeper) carry(r receipt) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.carried = append(k.carried, r)
}

// takeCarried empties the memory of pairs, for whoever keeps them next.
func (k *Keeper) takeCarried() []receipt {
	k.mu.Lock()
	defer k.mu.Unlock()
	carried := k.carried
	k.carried = nil
	return carried
}

// TakeOver takes on the pairs that this process's earlier Keepers hold only in
// memory. A change of settings makes a new Keeper, and must drop none.
func (k *Keeper) TakeOver(earlier ...*Keeper) {
	for _, from := range earlier {
		for _, r := range from.takeCarried() {
			k.carry(r)
		}
	}
}

// takeUp gives Postgres the pairs that it would not take before.
func (k *Keeper) takeUp(ctx context.Context) error {
	return errors.Join(k.takeUpCarried(ctx), k.takeUpEscrow(ctx))
}

func (k *Keeper) takeUpCarried(ctx context.Context) error {
	var errs []error
	for _, r := range k.takeCarried() {
		errs = append(errs, k.keep(ctx, r))
	}
	return errors.Join(errs...)
}

func (k *Keeper) listEscrow(ctx context.Context) (map[string][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, k.timeout.escrow)
	defer cancel()
	entries, err := k.escrow.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the escrow: %w", err)
	}
	return entries, nil
}

func (k *Keeper) takeUpEscrow(ctx context.Context) error {
	entries, err := k.listEscrow(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		errs = append(errs, k.redeem(ctx, name, entries[name]))
	}
	return errors.Join(errs...)
}

// redeem deletes an entry only after its commit.
func (k *Keeper) redeem(ctx context.Context, name string, sealed []byte) error {
	r, err := k.openReceipt(name, string(sealed))
	if err != nil {
		return err
	}
	if err := k.commit(ctx, r); err != nil {
		return err
	}
	k.log.InfoContext(ctx, "zalo pair taken up from escrow", "oa_id", r.OAID)

	ctx, cancel := context.WithTimeout(ctx, k.timeout.escrow)
	defer cancel()
	if err := k.escrow.Delete(ctx, name); err != nil {
		return fmt.Errorf("clear the escrow: %w", err)
	}
	return nil
}
