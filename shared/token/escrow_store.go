package token

import (
	"context"
	"errors"
	"strings"

	"github.com/tingting/tingting/shared/base/blob"
)

const escrowPrefix, escrowSuffix = "escrow/", ".sealed"

// EscrowIn returns the Escrow whose entries are escrow/NAME.sealed in a store.
func EscrowIn(store blob.Store) Escrow { return storedEscrow{store} }

type storedEscrow struct{ store blob.Store }

func (e storedEscrow) Put(ctx context.Context, name string, sealed []byte) error {
	return e.store.Put(ctx, escrowPrefix+name+escrowSuffix, sealed)
}

// List passes over an entry that another run deletes meanwhile.
func (e storedEscrow) List(ctx context.Context) (map[string][]byte, error) {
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

func (e storedEscrow) Delete(ctx context.Context, name string) error {
	return e.store.Delete(ctx, escrowPrefix+name+escrowSuffix)
}
