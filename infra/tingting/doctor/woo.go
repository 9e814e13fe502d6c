package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/tingting/tingting/shared/app"
	shop "github.com/tingting/tingting/shared/books/woocommerce"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

// Woo checks the shop's keys and webhooks as they are now, and the poll as it last went.
func (r *Report) Woo(ctx context.Context, a *app.App) {
	const topic = "WooCommerce"
	woo := a.Woo()
	if woo == nil {
		return
	}
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	webhooks, err := woo.Webhooks(asking)
	if err != nil {
		r.Fault(topic, err, "open "+woo.Site()+" in a browser, and check the TINGTING_WOO_ settings against docs/woocommerce.md")
		return
	}
	if stopped := woocommerce.Stopped(webhooks); len(stopped) > 0 {
		r.Fault(topic, errors.New("of its webhooks, "+woocommerce.Describe(stopped)), "run `tingting woo setup`")
	} else {
		r.OK(topic, "%s takes our key, and its webhooks are active", woo.Site())
	}

	health, err := shop.ReadHealth().From(ctx, a.DB)
	switch {
	case err != nil:
		r.Note(topic, "the poll cannot be checked without the database")
	case health.FailingSince != nil:
		r.Fault(topic, fmt.Errorf("the last poll failed: %s", health.Problem),
			"the shop answers this computer, so run `tingting woo setup`, which polls again; if only the hourly poll fails, let it through the shop's firewall")
	}
	if n := len(health.Troubled); n > 0 {
		r.Note(topic, "orders that need a person: %d; the console's WooCommerce page lists them", n)
	}
}
