package woocommerce

import (
	"context"
	_ "embed"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

// Snippet is the PHP that puts a signed link and its QR code on the shop's
// thank-you page and in its e-mail. It is the same for every shop.
//
//go:embed snippet.php
var Snippet string

// How long a buyer waits for the shop: briefly if we can do without its answer.
var (
	patienceToCheck  = 3 * time.Second
	patienceToCreate = 15 * time.Second
)

var (
	// ErrNotReady asks the buyer to come again.
	ErrNotReady     = fault.Unavailable("woo_not_ready", "the order could not be read from the shop; try again soon")
	errNothingToPay = fault.NotFound("woo_nothing_to_pay", "this order does not await a bank transfer")
	errAskShop      = fault.Conflict("woo_ask_shop", "this order cannot be paid here")
)

// SignedOrder returns the order of a link that Snippet made. It does no I/O.
func (s *Shop) SignedOrder(id, signature string) (int64, bool) {
	return s.secret.SignedOrder(id, signature)
}

// Bill is our order for a buyer who has come from the shop.
type Bill struct {
	Order ledger.Order
	// Stale says that the shop's order has changed, and that ours is about to.
	Stale bool
}

// Bill returns our order for one of the shop's, and makes it if the buyer has
// come before the webhook. It changes no order: that is left to the lane.
func (s *Shop) Bill(ctx context.Context, id int64) (Bill, error) {
	p := &pair{methods: s.methods, there: woocommerce.Order{ID: id}}
	if err := s.readHere(ctx, []*pair{p}); err != nil {
		return Bill{}, err
	}
	if p.here == nil {
		return s.firstBill(ctx, p)
	}

	// While the shop is down, the buyer pays what we last knew.
	answered := s.readWithin(ctx, patienceToCheck, p) == nil
	switch {
	case p.isAnotherOrder(), !answered && p.link.Trouble == OtherOrder, p.there.BadTotal != nil && p.here.Owed > 0:
		return Bill{}, errAskShop
	case !answered || p.isFollowed():
		return Bill{Order: *p.here}, nil
	}
	if err := queue.Add(ctx, s.db, Sync(id)...); err != nil {
		return Bill{}, err
	}
	s.wake(ctx)
	return Bill{Order: *p.here, Stale: true}, nil
}

func (s *Shop) firstBill(ctx context.Context, p *pair) (Bill, error) {
	switch err := s.readWithin(ctx, patienceToCreate, p); {
	case err != nil:
		s.log.WarnContext(ctx, "a buyer got no pay page", "woocommerce_order", p.there.ID, "error", err)
		return Bill{}, ErrNotReady
	case p.there.BadTotal != nil:
		return Bill{}, errAskShop
	case !p.isToCollect():
		return Bill{}, errNothingToPay
	}
	order, err := s.create(ctx, p.there)
	return Bill{Order: order}, err
}

func (s *Shop) readWithin(ctx context.Context, patience time.Duration, p *pair) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return s.readOne(ctx, p)
}
