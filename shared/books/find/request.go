package find

import (
	"context"

	"github.com/tingting/tingting/shared/books/ledger"
)

// OrderWasMade reports whether a ledger.NewOrder with this Key has made its order.
func OrderWasMade(ctx context.Context, books *ledger.Ledger, key string) (made bool, err error) {
	err = books.DB().QueryRow(ctx, `SELECT EXISTS (SELECT FROM tingting.orders WHERE request_key = $1)`, key).Scan(&made)
	return made, err
}
