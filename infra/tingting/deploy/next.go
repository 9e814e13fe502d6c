package deploy

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/service/gateway"
)

// printNextSteps names each key by its setting, since a terminal's text gets copied around.
func printNextSteps(out io.Writer, s *config.Settings, address string) {
	public := cmp.Or(s.PublicURL, address)
	fmt.Fprintf(out, "\nThe stack %s is deployed at %s\n", s.Stack, address)
	if public != address {
		fmt.Fprintf(out, "Links use TINGTING_PUBLIC_URL, %s, which must lead there.\n", public)
	}
	fmt.Fprintln(out)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, g := range gateway.All(s) {
		for _, key := range g.Credentials {
			if key.IsSet {
				fmt.Fprintf(table, "  %s webhook\t%s\t%s: the value of %s\n", g.Name, address+g.Path(), key.Field, key.Setting)
			}
		}
	}
	for _, place := range []struct{ on, what, url, with string }{
		{s.WooURL, "WooCommerce webhook", address + "/webhooks/woocommerce", "Secret: the value of TINGTING_WOO_WEBHOOK_SECRET"},
		{s.ZaloAppID, "Zalo callback", public + "/zalo/callback", "in the Zalo app's Official Account settings"},
		{s.AdminPassword, "Console", public + "/console", "password: the value of TINGTING_ADMIN_PASSWORD"},
		{s.APIKey, "Orders API", public + "/v1/orders", "bearer key: the value of TINGTING_API_KEY"},
	} {
		if place.on != "" {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", place.what, place.url, place.with)
		}
	}
	table.Flush()
	if s.TelegramBotToken != "" {
		fmt.Fprintln(out, "\nFor buttons and commands in Telegram, run once: tingting telegram setup")
	}
	fmt.Fprintln(out, "\nThe console's checklist sets up the rest. To check everything: tingting doctor")
}
