package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/tingting/tingting/shared/app"
	shop "github.com/tingting/tingting/shared/books/woocommerce"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

type wooCmd struct {
	Setup   wooSetupCmd   `cmd:"" help:"Make or repair the shop's webhooks, and fetch the orders that were missed. Safe to repeat."`
	Snippet wooSnippetCmd `cmd:"" help:"Print the PHP that shows the QR code on the shop's thank-you page."`
}

type wooSetupCmd struct{}

func (wooSetupCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		woo := a.Woo()
		if woo == nil {
			return errors.New("WooCommerce is off: set TINGTING_WOO_URL, TINGTING_WOO_KEY, TINGTING_WOO_SECRET and TINGTING_WOO_WEBHOOK_SECRET, as docs/integrator/woocommerce.md says")
		}
		before, err := woo.SetUp(ctx)
		if err != nil {
			return err
		}
		for _, w := range before {
			fmt.Printf("%-16s active (it was %s)\n", w.Topic, w.State)
		}
		fmt.Printf("%s now sends these to %s.\n", woo.Site(), a.Settings.PublicURL+woocommerce.WebhookPath)
		fmt.Println("For the QR code on its thank-you page, add what `tingting woo snippet` prints to WordPress.")
		return nil
	})
}

type wooSnippetCmd struct{}

func (wooSnippetCmd) Run() error {
	_, err := fmt.Print(shop.Snippet)
	return err
}
