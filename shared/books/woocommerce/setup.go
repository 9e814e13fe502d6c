package woocommerce

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

// longestSetUp ends before API Gateway gives up on the console's button.
const longestSetUp = 25 * time.Second

// Webhooks asks the shop for the state of our webhooks.
func (s *Shop) Webhooks(ctx context.Context) ([]woocommerce.Webhook, error) {
	return s.client.Webhooks(ctx, s.publicURL)
}

// TryWrite reports whether the shop would let us mark an order paid. It changes nothing, and comes after Webhooks.
func (s *Shop) TryWrite(ctx context.Context) error { return s.client.TryWrite(ctx) }

// SetUp makes or repairs the webhooks, and then polls for the orders that were
// missed without them. It returns the webhooks as it found them.
func (s *Shop) SetUp(ctx context.Context) (before []woocommerce.Webhook, err error) {
	ctx, cancel := context.WithTimeout(ctx, longestSetUp)
	defer cancel()
	if s.publicURL == "" {
		return nil, fault.Invalid("no_public_url", "set TINGTING_PUBLIC_URL to the address at which the shop can reach Tingting")
	}
	if before, err = s.client.SetUpWebhooks(ctx, s.publicURL, s.secret, s.methods...); err != nil {
		return nil, fault.Unavailable("woocommerce_failed", "%v", err)
	}
	polled, err := s.Poll(ctx)
	if polled.Queued > 0 {
		s.wake(ctx)
	}
	if polled.Failure != nil {
		return nil, fault.Unavailable("woocommerce_failed", "the webhooks are set up, but the orders could not be listed: %v", polled.Failure)
	}
	return before, err
}
