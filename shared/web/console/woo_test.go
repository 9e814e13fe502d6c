package console_test

import (
	"net/http"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/staff"
)

func TestTheOwnerSetsUpWooCommerceAndAllSeeWhatNeedsAPerson(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"] = "en"
	woo := r.AddWoo()
	a := r.Start(t)
	s := shop{r, newBrowser(t, r.URL), a}
	s.login(a.Settings.AdminPassword).leadsTo("/console")
	const path, button = "/console/woocommerce", "/console/woocommerce/webhooks"
	pgtest.Eventually(t, "the first poll", func() bool { return r.PG.Int(t, `SELECT count(checked_at) FROM tingting.woo_poll`) > 0 })
	s.get(path).shows("Not set up", "tingting_pay_link").hides(woo.Secret, woo.WebhookSecret)

	lan := s.hire("Lan", staff.Staff)
	lan.post(button).is(http.StatusForbidden)
	woo.SetHost(standin.WooHost{ReadOnlyKey: true})
	s.post(button).shows("the key needs Read/Write")
	woo.SetHost(standin.WooHost{})

	woo.Checkout(standin.WooOrder{ID: 9, Currency: "USD"})
	s.then(s.post(button)).shows("webhooks are set up", "Active").hides("Not set up")
	if n := len(woo.Webhooks()); n != 4 {
		t.Errorf("the shop has %d webhooks", n)
	}
	r.Settle(t)
	lan.get(path).shows("#9", "Correct the total or the currency").hides(button)
}
