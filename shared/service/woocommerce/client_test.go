package woocommerce_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

func newShop(t *testing.T) (*standin.Woo, *woocommerce.Client) {
	t.Helper()
	t.Parallel()
	shop := standin.NewWoo()
	server := httptest.NewServer(shop)
	t.Cleanup(server.Close)
	shop.URL = server.URL
	return shop, woocommerce.New(shop.URL, woocommerce.Keys{Key: shop.Key, Secret: shop.Secret})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReachesTheAPIHoweverTheShopIsHosted(t *testing.T) {
	for name, c := range map[string]struct {
		host    standin.WooHost
		pasted  string
		inQuery bool
	}{
		"usual":               {},
		"plain permalinks":    {host: standin.WooHost{PlainPermalinks: true}},
		"byte order mark":     {host: standin.WooHost{Prefix: "\uFEFF\n"}},
		"header dropped":      {host: standin.WooHost{DropsAuthorization: true}, inQuery: true},
		"API address pasted":  {pasted: "/wp-json/wc/v3"},
		"admin page's pasted": {pasted: "/wp-admin/admin.php"},
	} {
		t.Run(name, func(t *testing.T) {
			shop, _ := newShop(t)
			shop.SetHost(c.host)
			client := woocommerce.New(shop.URL+c.pasted, woocommerce.Keys{Key: shop.Key, Secret: shop.Secret, InQuery: c.inQuery})
			id := shop.Checkout(standin.WooOrder{})
			paid, err := client.MarkPaid(t.Context(), must(client.Order(t.Context(), id)), "TT1")
			if err != nil || !paid.Paid() {
				t.Errorf("got %+v, %v", paid, err)
			}
		})
	}
}

func TestRefusalsNameTheCauseAndHideTheKeys(t *testing.T) {
	for name, c := range map[string]struct {
		host        standin.WooHost
		mishap      standin.Mishap
		wrongSecret bool
		says        string
		needsPerson bool
	}{
		"wrong secret":   {wrongSecret: true, says: "TINGTING_WOO_SECRET", needsPerson: true},
		"header dropped": {host: standin.WooHost{DropsAuthorization: true}, says: "TINGTING_WOO_KEYS_IN=query", needsPerson: true},
		"redirect":       {mishap: standin.Mishap{Status: 301}, says: "redirects to /elsewhere", needsPerson: true},
		"firewall":       {mishap: standin.Mishap{Status: 403, Body: "<h1>Just a moment</h1>"}, says: "firewall"},
		"host's own 404": {mishap: standin.Mishap{Status: 404, Body: "<h1>Not Found</h1>"}, says: "TINGTING_WOO_URL"},
		"PHP warning":    {host: standin.WooHost{Prefix: "Warning: x"}, says: "PHP warning"},
		"down":           {mishap: standin.Mishap{Status: 503}, says: "down"},
		"echoed keys":    {mishap: standin.Mishap{Status: 400, Body: `{"code":"x","message":"KEYS"}`}, says: "[masked]"},
	} {
		t.Run(name, func(t *testing.T) {
			shop, _ := newShop(t)
			keys := woocommerce.Keys{Key: shop.Key, Secret: shop.Secret}
			if c.wrongSecret {
				keys.Secret = "cs_wrong"
			}
			c.mishap.Body = strings.ReplaceAll(c.mishap.Body, "KEYS", shop.Key+shop.Secret)
			shop.SetHost(c.host)
			shop.FailAlways(c.mishap)
			_, err := woocommerce.New(shop.URL, keys).Order(t.Context(), shop.Checkout(standin.WooOrder{}))
			refusal, ok := errors.AsType[*woocommerce.Refusal](err)
			if !ok || !strings.Contains(err.Error(), c.says) || refusal.NeedsPerson() != c.needsPerson {
				t.Fatalf("got %v", err)
			}
			if errors.Is(err, woocommerce.ErrNoOrder) || strings.Contains(err.Error(), shop.Key) || strings.Contains(err.Error(), shop.Secret) {
				t.Errorf("it passes for a missing order, or shows a key: %v", err)
			}
		})
	}
}

func TestAMissingOrderIsKnownToReadsAndChanges(t *testing.T) {
	shop, client := newShop(t)
	id := shop.Checkout(standin.WooOrder{})
	order := must(client.Order(t.Context(), id))
	shop.Delete(id)
	_, read := client.Order(t.Context(), id)
	_, changed := client.MarkPaid(t.Context(), order, "TT1")
	for _, err := range []error{read, changed, client.AddNote(t.Context(), id, "x")} {
		if !errors.Is(err, woocommerce.ErrNoOrder) {
			t.Errorf("got %v", err)
		}
	}
}

func TestMarkPaidPaysWhatAwaitsPaymentAndReopensNothing(t *testing.T) {
	shop, client := newShop(t)
	for _, c := range []struct {
		before    string
		downloads bool
		after     string
		updates   int
	}{
		{"on-hold", false, "processing", 1}, {"on-hold", true, "completed", 1}, {"pending", false, "processing", 1}, {"failed", true, "completed", 1},
		{"cancelled", false, "cancelled", 0}, {"completed", false, "completed", 0}, {"refunded", false, "refunded", 0}, {"shipping", false, "shipping", 0},
	} {
		id := shop.Checkout(standin.WooOrder{Status: c.before, Downloads: c.downloads})
		_, err := client.MarkPaid(t.Context(), must(client.Order(t.Context(), id)), "TT1")
		if got := shop.Order(id); got.Status != c.after || got.Updates != c.updates || (err == nil) != (c.updates == 1) {
			t.Errorf("%+v: %s after %d updates, %v", c, got.Status, got.Updates, err)
		}
	}
}

func TestChangedMissesNoOrderThatMovesBetweenPages(t *testing.T) {
	shop, client := newShop(t)
	shop.Advance(-48 * time.Hour)
	old := shop.Checkout(standin.WooOrder{})
	shop.Advance(47 * time.Hour)
	var want []int64
	for i := range 450 {
		if i < 200 { // the rest are one bulk change
			shop.Advance(time.Second)
		}
		want = append(want, shop.Checkout(standin.WooOrder{}))
	}
	shop.Advance(time.Hour)
	shop.Trash(want[7])

	var listed []int64
	var next time.Time
	moved := false
	err := client.Changed(t.Context(), time.Now().Add(-2*time.Hour), func(page woocommerce.Changes) {
		listed, next = append(listed, page.IDs...), page.Next
		if !moved {
			shop.SetTotal(want[0], 1000)
			moved = true
		}
	})
	slices.Sort(listed)
	if listed = slices.Compact(listed); err != nil || !slices.Equal(listed, want) || slices.Contains(listed, old) {
		t.Fatalf("listed %d of %d: %v", len(listed), len(want), err)
	}

	listed = nil
	late := shop.Checkout(standin.WooOrder{})
	err = client.Changed(t.Context(), next, func(page woocommerce.Changes) {
		listed = append(listed, page.IDs...)
	})
	if slices.Sort(listed); err != nil || !slices.Equal(listed, []int64{want[0], want[7], late}) {
		t.Errorf("the next listing gave %v, %v", listed, err)
	}
}

func TestSetUpRepairsOurWebhooksAndLeavesOthersAlone(t *testing.T) {
	shop, client := newShop(t)
	pinged := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer pinged.Close()
	home := pinged.URL
	foreign := standin.WooWebhook{ID: 1, Name: "CRM", Status: "disabled", Topic: "order.deleted", URL: home + "/crm/webhooks/woocommerce", Secret: "theirs"}
	shop.AddWebhook(foreign)
	shop.AddWebhook(standin.WooWebhook{Name: "By hand", Status: "disabled", Topic: "order.created", URL: home + "/webhooks/woocommerce/"})
	for range 2 { // the snippet may find either
		shop.AddWebhook(standin.WooWebhook{Name: "Tingting order.updated", Status: "active", Topic: "order.updated", URL: home + "/old/webhooks/woocommerce"})
	}
	for range woocommerce.PageSize {
		shop.AddWebhook(standin.WooWebhook{Status: "active", Topic: "product.updated"})
	}

	for _, want := range [][]woocommerce.WebhookState{{"disabled", "elsewhere", "missing", "missing"}, {"active", "active", "active", "active"}} {
		var got []woocommerce.WebhookState
		for _, w := range must(client.SetUpWebhooks(t.Context(), home, "new secret")) {
			got = append(got, w.State)
		}
		if !slices.Equal(got, want) {
			t.Errorf("found %v, want %v", got, want)
		}
	}
	all := shop.Webhooks()
	ours := slices.DeleteFunc(slices.Clone(all), func(w standin.WooWebhook) bool {
		return w.Secret != "new secret" || w.URL != home+woocommerce.WebhookPath
	})
	if all[0] != foreign || len(ours) != 5 || len(all) != woocommerce.PageSize+6 {
		t.Errorf("%d webhooks, ours %+v, theirs %+v", len(all), ours, all[0])
	}
}
