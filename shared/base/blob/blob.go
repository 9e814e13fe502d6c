// Package blob keeps what must not depend on Postgres: the spool, Zalo's pairs
// in escrow and published tokens, the saved settings and the backups.
package blob

import (
	"context"
	"errors"
	"io"
)

// Store holds entries by name. A name has one slash, such as spool/x or escrow/x.
type Store interface {
	// Put returns once the entry would survive the process. No reader sees half of it.
	Put(ctx context.Context, name string, data []byte) error
	// Get returns ErrNotFound if there is no such entry.
	Get(ctx context.Context, name string) ([]byte, error)
	// Read is Get, with a version for Replace. Equal data may have an equal version.
	Read(ctx context.Context, name string) (data []byte, version string, err error)
	// Replace is Put, only over that version of the entry, and otherwise returns
	// ErrChanged. With the empty version, the entry must not exist.
	Replace(ctx context.Context, name string, data []byte, version string) error
	// List returns the whole names that start with prefix, sorted. The prefix includes the slash.
	List(ctx context.Context, prefix string) ([]string, error)
	// Delete removes an entry. One that is already gone is no error.
	Delete(ctx context.Context, name string) error

	// Upload is Put for what may not fit in memory. If write fails there is no entry. It returns the size.
	Upload(ctx context.Context, name string, write func(io.Writer) error) (int64, error)
	// Open is Get for the same.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// Files is List, with sizes.
	Files(ctx context.Context, prefix string) ([]File, error)
	// Link returns an address from which anybody can download an entry for a few minutes, or "" if the store has none.
	Link(ctx context.Context, name string) (string, error)
}

// File is an entry's name and size.
type File struct {
	Name  string
	Bytes int64
}

// ErrNotFound says that an entry was never put, or has been deleted.
var ErrNotFound = errors.New("no such entry")

// ErrChanged says that an entry is not as it was read: read it again. The change
// may be the caller's own, if the store's answer was lost and the write repeated.
var ErrChanged = errors.New("the entry has changed")
