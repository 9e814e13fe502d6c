package app

import (
	"context"
	"net/http"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/automation/dispatch"
	"github.com/tingting/tingting/shared/books/intake"
	shop "github.com/tingting/tingting/shared/books/woocommerce"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/woocommerce"
	"github.com/tingting/tingting/shared/web/webhook"
)

// longestPoll bounds how long a slow shop can keep the queue waiting.
const longestPoll = time.Minute

// Woo returns a connection to the shop's WooCommerce, or nil if it has none. Its
// settings are not checked here, so that a fault in them stops no payment: the
// shop's refusal names them.
func (a *App) Woo() *shop.Shop {
	if a.Settings.WooURL == "" {
		return nil
	}
	return shop.New(a.Settings, shop.Options{DB: a.DB, Books: a.Ledger, Log: a.Log, Wake: a.host.WakeDrainer, Tell: a.team().Tell})
}

func mountWoo(a *App) error {
	if woo := a.Woo(); woo != nil {
		a.Console.AddWoo(woo)
		a.PayPages.AddWoo(woo)
	}
	return nil
}

func drainWoo(a *App) error {
	woo := a.Woo()
	if woo == nil {
		a.handlers = append(a.handlers, queue.Off("TINGTING_WOO_URL", shop.Kind)...)
		return nil
	}
	a.handlers = append(a.handlers, woo.Handler())
	a.consumers = append(a.consumers, dispatch.Drafting(shop.Follow))
	a.chores = append(a.chores, func(ctx context.Context) error { return a.pollWoo(ctx, woo) })
	return nil
}

// pollWoo does not fail for the shop: its failure is stored, and alert reports it.
func (a *App) pollWoo(ctx context.Context, woo *shop.Shop) error {
	ctx, cancel := context.WithTimeout(ctx, choreBudget(ctx, longestPoll))
	defer cancel()
	polled, err := woo.Poll(ctx)
	if polled.Failure != nil {
		a.Log.WarnContext(ctx, "the poll of WooCommerce failed", "queued", polled.Queued, "error", polled.Failure)
	}
	return err
}

func (a *App) wooChecks() []alert.Check {
	if a.Settings.WooURL == "" {
		return nil
	}
	return []alert.Check{alert.WooCheck(!a.team().HasChat())}
}

func (a *App) wooInbox() shop.Inbox {
	return shop.Inbox{DB: a.DB, Spool: a.Spool, Wake: a.host.WakeDrainer}
}

func wooWebhook(a *App) (http.Handler, error) {
	return webhook.Woo{Log: a.Log, Secret: woocommerce.Secret(a.Settings.WooWebhookSecret), Receive: a.wooInbox().Receive}, nil
}

func wooReader(a *App) (intake.Reader, error) { return a.wooInbox().Replay, nil }
