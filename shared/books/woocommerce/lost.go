package woocommerce

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// findLost marks the paid orders that are new to us only because of a restore. They are made again, for the money that is found again.
func (s *Shop) findLost(ctx context.Context, pairs []*pair) error {
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p *pair) bool { return p.here != nil || !p.isOurMethod() || !p.there.Paid() })
	if len(pairs) == 0 {
		return nil
	}
	last, err := restored.Read().From(ctx, s.db)
	for _, p := range pairs {
		p.lost = last.MayHaveLost(p.there.Placed)
	}
	return err
}

// formerCode is the one that we left in the shop when we marked a lost order paid, or "".
func (p *pair) formerCode() string {
	if p.lost && memo.IsGenerated(p.there.TransactionID) {
		return p.there.TransactionID
	}
	return ""
}
