package console_test

import (
	"net/http"
	"slices"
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

func TestTheOwnerTicksAPaymentMethodThatWasSeen(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"] = "en"
	woo := r.AddWoo()
	woo.Checkout(standin.WooOrder{ID: 9, Method: "cod", Status: "processing"})
	a := r.Start(t)
	s := shop{r, newBrowser(t, r.URL), a}
	s.login(a.Settings.AdminPassword).leadsTo("/console")
	const path, form = "/console/woocommerce", "/console/woocommerce/methods"
	pgtest.Eventually(t, "the first poll", func() bool { return r.PG.Int(t, `SELECT count(*) FROM tingting.woo_methods`) > 0 })
	s.get(path).shows("Direct bank transfer", `value="bacs" checked`, "Pay by cod", `value="cod">`, `id="copy-snippet"`)
	s.get("/console/settings/checks").shows("orders paid by cod are not collected")

	s.hire("Lan", staff.Staff).post(form, "method", "cod").is(http.StatusForbidden)
	s.post(form).is(http.StatusBadRequest).shows("Tick at least one")
	s.then(s.post(form, "method", "bacs,cod")).shows(`value="cod" checked`)
	pgtest.Eventually(t, "the order that waited", func() bool { return r.PG.Int(t, `SELECT count(*) FROM tingting.orders WHERE reference = 'woo-9'`) > 0 })
	if !slices.ContainsFunc(woo.Webhooks(), func(w standin.WooWebhook) bool { return w.Name == "Tingting order.updated (bacs,cod)" }) {
		t.Errorf("the snippet cannot learn the methods from %+v", woo.Webhooks())
	}
}
