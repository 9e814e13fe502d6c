// Package blob keeps what Postgres would not take: webhooks in the spool, and
// Zalo's pairs in escrow.
package blob

import (
	"context"
	"errors"
)

// Store holds entries by name. A name has one slash, such as spool/x or escrow/x.
type Store interface {
	// Put returns once the entry would survive the process. No reader sees half of it.
	Put(ctx context.Context, name string, data []byte) error
	// Get returns ErrNotFound if there is no such entry.
	Get(ctx context.Context, name string) ([]byte, error)
	// List returns the whole names that start with prefix, sorted. The prefix includes the slash.
	List(ctx context.Context, prefix string) ([]string, error)
	// Delete removes an entry. One that is already gone is no error.
	Delete(ctx context.Context, name string) error
}

// ErrNotFound says that an entry was never put, or has been deleted.
var ErrNotFound = errors.New("no such entry")
