package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

func TestDoctorNoticesADisabledWooCommerceWebhookAndSetupRepairsIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	woo := r.AddWoo()
	r.Start(t)
	expect := func(command, says string) {
		t.Helper()
		if output, _ := r.Run(t, "", strings.Fields(command)...); !strings.Contains(output, says) || strings.Contains(output, woo.Secret) {
			t.Fatalf("%s does not say %q, or shows the secret:\n%s", command, says, output)
		}
	}
	expect("woo setup", "order.created    active (it was missing)")
	expect("doctor", "its webhooks are active")

	woo.SetWebhookStatus("order.updated", "disabled")
	expect("doctor", "order.updated is disabled")
	expect("woo setup", "order.updated    active (it was disabled)")
	expect("doctor", "its webhooks are active")

	woo.SetHost(standin.WooHost{Refuses: http.MethodPost})
	expect("doctor", "would not let us mark an order paid")
	woo.FailAlways(standin.Mishap{Status: http.StatusForbidden})
	expect("doctor", "firewall")
	expect("woo snippet", "woocommerce_thankyou_bacs")
}
