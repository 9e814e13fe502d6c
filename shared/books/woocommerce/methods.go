package woocommerce

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/service/woocommerce"
)

// methods are the ids of the payment methods whose orders we collect.
type methods []string

func parseMethods(setting string) methods {
	ids := strings.FieldsFunc(strings.ToLower(cmp.Or(setting, woocommerce.BankTransfer)), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (m methods) has(id string) bool { return slices.Contains(m, id) }

// A Method is one of the shop's ways to pay.
type Method struct {
	ID        string `json:"id"`
	Title     string `json:"title"` // blank until an order has shown it
	Collected bool   `json:"-"`
}

// Methods returns those that were seen, those that we collect, and bank transfer.
func (s *Shop) Methods(seen []Method) []Method {
	all := slices.Clone(seen)
	for _, id := range append(methods{woocommerce.BankTransfer}, s.methods...) {
		if !slices.ContainsFunc(all, func(m Method) bool { return m.ID == id }) {
			all = append(all, Method{ID: id})
		}
	}
	for i := range all {
		all[i].Collected = s.methods.has(all[i].ID)
	}
	slices.SortFunc(all, func(a, b Method) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

func saveSeenMethods(batch *pgx.Batch, pairs []*pair) {
	titles := map[string]string{}
	for _, p := range pairs {
		if id := p.there.Method; id != "" {
			titles[id] = cmp.Or(p.there.MethodTitle, titles[id])
		}
	}
	batch.Queue(`
		INSERT INTO tingting.woo_methods AS m (id, title) SELECT * FROM json_each_text($1::json)
		ON CONFLICT (id) DO UPDATE SET title = excluded.title WHERE excluded.title NOT IN ('', m.title)`, titles)
}
