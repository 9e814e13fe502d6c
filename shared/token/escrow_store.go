package token

import (
	"context"
	"errors"
	"strings"

	"github.com/tingting/tingting/shared/base/blob"
)

const escrowPrefix, escrowSuffix = "escrow/", ".sealed"

// Escrow holds sealed pairs that Postgres would not take. Names are upper-case
// letters and digits, and are never reused for other content.
type Escrow struct{ store blob.Store }

// EscrowIn returns the Escrow whose entries are escrow/NAME.sealed in a store.
func EscrowIn(store blob.Store) Escrow { return Escrow{store} }

// Put returns once the entry would survive the process.
func (e Escrow) Put(ctx context.Context, name string, sealed []byte) error {
	return e.store.Put(ctx, escrowPrefix+name+escrowSuffix, sealed)
}

// List returns every entry by name. It passes over one that another run deletes meanwhile.
func (e Escrow) List(ctx context.Context) (map[string][]byte, error) {
	stored, err := e.store.List(ctx, escrowPrefix)
	if err != nil {
		return nil, err
	}
	entries := map[string][]byte{}
	for _, path := range stored {
		name, ok := strings.CutSuffix(strings.TrimPrefix(path, escrowPrefix), escrowSuffix)
		if !ok {
			continue
		}
		sealed, err := e.store.Get(ctx, path)
		if errors.Is(err, blob.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		entries[name] = sealed
	}
	return entries, nil
}

// Delete removes an entry. One that is already gone is no error.
func (e Escrow) Delete(ctx context.Context, name string) error {
	return e.store.Delete(ctx, escrowPrefix+name+escrowSuffix)
}

// IsEmpty lists the entries, and reads none.
func (e Escrow) IsEmpty(ctx context.Context) (bool, error) {
	stored, err := e.store.List(ctx, escrowPrefix)
	return len(stored) == 0, err
}
