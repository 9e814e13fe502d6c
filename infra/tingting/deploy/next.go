package deploy

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/tingting/tingting/shared/config"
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
	for _, place := range []struct{ on, what, url, with string }{
		{s.SepayAPIKey, "SePay webhook", address + "/webhooks/sepay", "API Key: the value of TINGTING_SEPAY_API_KEY"},
		{s.SepayHMACSecret, "SePay webhook", address + "/webhooks/sepay", "HMAC-SHA256: the value of TINGTING_SEPAY_HMAC_SECRET"},
		{s.CassoSecureToken, "Casso webhook", address + "/webhooks/casso", "key: the value of TINGTING_CASSO_SECURE_TOKEN"},
		{s.CassoHMACSecret, "Casso webhook V2", address + "/webhooks/casso", "key: the value of TINGTING_CASSO_HMAC_SECRET"},
		{s.PayosChecksumKey, "payOS webhook", address + "/webhooks/payos", "in the channel of TINGTING_PAYOS_CHECKSUM_KEY"},
		{s.ZaloAppID, "Zalo callback", public + "/zalo/callback", "in the Zalo app's Official Account settings"},
		{s.AdminPassword, "Console", public + "/console", "password: the value of TINGTING_ADMIN_PASSWORD"},
		{s.APIKey, "Orders API", public + "/v1/orders", "bearer key: the value of TINGTING_API_KEY"},
	} {
		if place.on != "" {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", place.what, place.url, place.with)
		}
	}
	table.Flush()
	fmt.Fprintf(out, "\nAfter a first deployment AWS writes to %s. Confirm that e-mail, or no alarm reaches you.\nThen check everything: dist/tingting doctor\n", s.AlertEmail)
}
