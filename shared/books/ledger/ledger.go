// Package ledger keeps the books. Each real transfer is one transaction, money
// reaches an order only as allocations, and every change is committed together
// with its events.
package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

// Options describe the shop.
type Options struct {
	// Payees are the shop's accounts, the default first. With none there are no
	// QR codes, and money may come to any account.
	Payees       []vietqr.Payee
	CounterSales CounterSales
	// PayURL gives an order's pay link. It may be nil.
	PayURL func(code string) string
	// Codes derives an order's code from its reference. With the zero Signer, codes are random.
	Codes seal.Signer
	// Wake is called after a change that was made outside the drainer. It may be nil.
	Wake func(context.Context)
	// Erase adds statements that take a customer's details out of tables that are not the ledger's. It may be nil.
	Erase func(*pgx.Batch, Erased)
}

// Ledger is one shop's books.
type Ledger struct {
	db      *store.DB
	options Options
}

// New returns the ledger in db.
func New(db *store.DB, options Options) *Ledger { return &Ledger{db, options} }

// DB is where the books are, for the packages that only read them.
func (l *Ledger) DB() *store.DB { return l.db }

func (l *Ledger) wake(ctx context.Context) {
	if l.options.Wake != nil {
		l.options.Wake(ctx)
	}
}
