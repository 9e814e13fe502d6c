package woocommerce

import (
	"cmp"
	"context"
	"fmt"
	"net/mail"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/woocommerce"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

var byShop = ledger.Actor{Via: "woocommerce"}

const (
	// maxText is what the books take of a title, a name or an address.
	maxText = 200
	// An order that is this old when it first reaches us comes as an import, which
	// starts no rule: a plugin that saves every order again must not message old buyers.
	oldAfter = 7 * 24 * time.Hour
)

// follow brings our orders in line with the shop's.
func (s *Shop) follow(ctx context.Context, pairs []*pair) error {
	var live, old []*pair
	for _, p := range pairs {
		if p.here == nil && !p.there.Placed.IsZero() && time.Since(p.there.Placed) > oldAfter {
			old = append(old, p)
		} else {
			live = append(live, p)
		}
	}
	if err := s.followAs(ctx, ledger.Live, live); err != nil {
		return err
	}
	return s.followAs(ctx, ledger.Import, old)
}

func (s *Shop) followAs(ctx context.Context, origin ledger.Origin, pairs []*pair) error {
	var changing []*pair
	var wanted []ledger.Wanted
	for _, p := range pairs {
		if w, differs := p.follow(); differs {
			changing, wanted = append(changing, p), append(wanted, w)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	results, err := s.books.Sync(ctx, byShop, wanted, ledger.SyncOptions{Origin: origin, ChangeSettled: true})
	for i, result := range results {
		if result.Err != nil {
			return fmt.Errorf("%s: %w", wanted[i].Reference, result.Err)
		}
		changing[i].here = result.Order
	}
	return err
}

// create makes our order, unless the lane or another buyer's request has just done so.
func (s *Shop) create(ctx context.Context, there woocommerce.Order) (ledger.Order, error) {
	wanted, _ := (&pair{methods: s.methods, there: there}).follow()
	results, err := s.books.Sync(ctx, byShop, []ledger.Wanted{wanted}, ledger.SyncOptions{OnlyCreate: true})
	if err != nil {
		return ledger.Order{}, err
	}
	return *results[0].Order, nil
}

// isToCollect reports whether an order that is new to us should become ours.
// One that was paid or cancelled before we heard of it has no money to wait for.
func (p *pair) isToCollect() bool { return (p.asksUs() || p.lost) && p.there.Total > 0 }

// follow returns what has changed in the shop since the link was saved, and notes it in the link.
func (p *pair) follow() (w ledger.Wanted, differs bool) {
	there, link := p.there, &p.link
	w.Reference = Reference(there.ID)
	link.ID, link.Number = there.ID, cmp.Or(there.Number, link.Number, strconv.FormatInt(there.ID, 10))
	switch {
	case p.isAnotherOrder(), p.here == nil && !p.isToCollect():
		return w, false
	case p.here == nil:
		w.PlacedAt, w.Metadata = there.Placed, map[string]string{"woo_number": there.Number}
		w.Code, w.WasGenerated = p.formerCode(), true
	}
	if there.Key != "" {
		link.Identity = digest(there.Key)
	}

	if p.isOurMethod() {
		link.Method = there.Method
	}
	link.Ended = p.here != nil && p.endedThere()
	switch {
	case link.Ended:
		w.Cancelled = new(true)
		return w, !p.cancelledHere()
	case p.cancelledHere() && p.before.Ended:
		w.Cancelled, differs = new(false), true
	case p.cancelledHere(), there.Status == woocommerce.Trash:
		return w, false
	}

	if there.BadTotal == nil && there.Total != link.Total {
		w.Amount, link.Total, differs = &there.Total, there.Total, true
	}
	if text := title(there); digest(there.Key, text) != link.Title {
		w.Title, link.Title, differs = &text, digest(there.Key, text), true
	}
	if now := digest(there.Key, there.Name, there.Phone, there.Email); now != link.Customer {
		w.Customer, link.Customer, differs = customer(there), now, true
	}
	return w, differs
}

// isFollowed reports whether our order asks for what the shop's does.
func (p *pair) isFollowed() bool {
	if p.endedThere() || p.cancelledHere() {
		return p.cancelledHere() && (p.endedThere() || !p.before.Ended)
	}
	return p.there.Total == cmp.Or(p.before.Total, p.here.Amount)
}

// title is such as "#1042: 2 × Áo dài, Khăn lụa".
func title(there woocommerce.Order) string {
	var items []string
	for _, item := range there.Items {
		if item.Quantity == "1" || item.Quantity == "" {
			items = append(items, item.Name)
		} else {
			items = append(items, item.Quantity+" × "+item.Name)
		}
	}
	return plain.Cut(strings.TrimSuffix("#"+there.Number+": "+strings.Join(items, ", "), ": "), maxText)
}

// customer leaves out what the books would refuse: a mistyped phone must not cost the shop a sale.
func customer(there woocommerce.Order) ledger.CustomerChange {
	if _, err := phone.Parse(there.Phone); err != nil {
		there.Phone = ""
	}
	if _, err := mail.ParseAddress(there.Email); err != nil || len(there.Email) > maxText {
		there.Email = ""
	}
	return ledger.CustomerChange{Name: new(plain.Cut(there.Name, maxText)), Phone: &there.Phone, Email: &there.Email}
}
