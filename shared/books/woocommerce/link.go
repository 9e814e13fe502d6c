package woocommerce

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// link is a row of woo_orders, whose columns the migration explains. It is zero for an order that is new to us.
type link struct {
	ID        int64   `json:"id"`
	Number    string  `json:"number"`
	Identity  string  `json:"identity"`
	Title     string  `json:"title"`
	Customer  string  `json:"customer"`
	Method    string  `json:"method"`
	Total     int64   `json:"total"`
	Ended     bool    `json:"ended"`
	PaidThere bool    `json:"paid_there"`
	Open      bool    `json:"open"`
	Note      string  `json:"note"`
	Trouble   Trouble `json:"trouble"`
}

const linkColumns = `id, number, identity, title, customer, method, total, ended, paid_there, open, note, trouble`

func (s *Shop) readLinks(ctx context.Context, ids []int64) ([]link, error) {
	return store.All[link](ctx, s.db, `SELECT `+linkColumns+` FROM tingting.woo_orders WHERE id = ANY ($1::bigint[])`, ids)
}

func saveLinks(batch *pgx.Batch, links []link) {
	batch.Queue(`
		INSERT INTO tingting.woo_orders (`+linkColumns+`)
		SELECT `+linkColumns+` FROM jsonb_populate_recordset(NULL::tingting.woo_orders, $1::jsonb)
		ON CONFLICT (id) DO UPDATE
		SET number = excluded.number, identity = excluded.identity, title = excluded.title, customer = excluded.customer,
		    method = excluded.method, total = excluded.total, ended = excluded.ended, paid_there = excluded.paid_there, open = excluded.open,
		    note = excluded.note, trouble = excluded.trouble, read_at = now()`, links)
}

// digest notices a change without keeping the text. With the order's key in it,
// which we do not store, an erased phone number cannot be found again by guessing.
func digest(orderKey string, texts ...string) string {
	sum := sha256.Sum256([]byte(orderKey + "\n" + strings.Join(texts, "\n")))
	return base64.RawStdEncoding.EncodeToString(sum[:12])
}
