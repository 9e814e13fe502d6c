package woocommerce_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestABuyerWhoComesBeforeTheWebhookGetsTheOneOrder(t *testing.T) {
	s := newShop(t)
	id := s.woo.Checkout(standin.WooOrder{FirstName: "Mai", Phone: "0900000001"})
	var browser sync.WaitGroup
	for range 3 {
		browser.Go(func() {
			if qr := s.get(s.woo.PayLink(id) + "&show=qr"); !bytes.HasPrefix(qr.Body, []byte("\x89PNG")) {
				t.Errorf("the image is HTTP %d: %.200s", qr.Status, qr.Body)
			}
		})
	}
	page := string(s.get(s.woo.PayLink(id)).Body)
	browser.Wait()
	s.settle()
	if order := s.here(id); !strings.Contains(page, order.Code) || !strings.Contains(page, "350.000") || strings.Contains(page, "0900000001") || order.Version != 1 {
		t.Errorf("for %+v the page is\n%s", order, page)
	}
}

func TestALinkShowsNoOldSumAndWorksWhileTheShopIsDown(t *testing.T) {
	s := newShop(t)
	id := s.checkout(standin.WooOrder{})
	qr := s.woo.PayLink(id) + "&show=qr"
	s.woo.SetTotal(id, 500_000)
	s.woo.TakeDue()
	if reply := s.get(qr); reply.Status != http.StatusServiceUnavailable {
		t.Errorf("the old sum's image is HTTP %d", reply.Status)
	}
	s.drain()

	deleted := s.checkout(standin.WooOrder{})
	s.woo.Delete(deleted)
	if reply := s.get(s.woo.PayLink(deleted) + "&show=qr"); reply.Status == http.StatusOK {
		t.Error("a deleted order has a QR code")
	}
	s.drain()
	s.expect(deleted, ledger.OrderCancelled, "", 0)

	unknown, paid := s.woo.Checkout(standin.WooOrder{}), s.woo.Checkout(standin.WooOrder{Status: "processing"})
	if reply := s.get(s.woo.PayLink(paid)); !strings.Contains(string(reply.Body), "does not await") {
		t.Errorf("a paid order's page is %s", reply.Body)
	}
	s.woo.FailAlways(down)
	if reply := s.get(s.woo.PayLink(id)); !strings.Contains(string(reply.Body), "500.000") || s.get(qr).Status != http.StatusOK {
		t.Errorf("a known order's page is %s", reply.Body)
	}
	if reply := s.get(s.woo.PayLink(unknown)); reply.Status != http.StatusServiceUnavailable || !strings.Contains(string(reply.Body), "reload this page") {
		t.Errorf("a new order's page is HTTP %d: %s", reply.Status, reply.Body)
	}
}

func TestAStrangerReachesNeitherTheDatabaseNorTheShop(t *testing.T) {
	var wire *line.Line
	s := newShop(t, behindLine(t, &wire))
	for _, w := range s.woo.Webhooks() {
		if w.Pinged != http.StatusOK {
			t.Errorf("the ping of %s got HTTP %d", w.Topic, w.Pinged)
		}
	}
	id := s.woo.Checkout(standin.WooOrder{ID: 12})
	signed := s.woo.TakeDue()[0].Webhook
	s.woo.Checkout(standin.WooOrder{Status: "checkout-draft"})
	draft := s.woo.TakeDue()[0].Webhook
	link, err := url.Parse(s.woo.PayLink(id))
	s.must(err)
	linkSignature, err := hex.DecodeString(link.Query().Get("signature"))
	s.must(err)
	wire.Trips()
	before := s.woo.Requests()

	for name, c := range map[string]struct {
		standin.Webhook
		status int
	}{
		"a ping":         {standin.Webhook{Header: http.Header{}, Body: []byte("webhook_id=1")}, http.StatusOK},
		"a cart":         {draft, http.StatusOK},
		"no signature":   {standin.Webhook{Header: http.Header{}, Body: signed.Body}, http.StatusUnauthorized},
		"another body":   {standin.Webhook{Header: signed.Header, Body: []byte(`{"id":13}`)}, http.StatusUnauthorized},
		"a buyer's link": {standin.Webhook{Header: http.Header{"X-Wc-Webhook-Signature": {base64.StdEncoding.EncodeToString(linkSignature)}}, Body: []byte("pay:12")}, http.StatusBadRequest},
	} {
		if answer, err := c.Deliver(t.Context(), s.URL+"/webhooks/woocommerce"); err != nil || answer.Status != c.status {
			t.Errorf("%s: %+v, %v", name, answer, err)
		}
	}
	for _, path := range []string{"/pay/woocommerce", "/pay/woocommerce?order=12", strings.Replace(link.String(), "order=12", "order=13", 1)} {
		if reply := s.get(path); reply.Status != http.StatusNotFound {
			t.Errorf("%s: HTTP %d", path, reply.Status)
		}
	}
	if trips, calls := len(wire.Trips()), s.woo.Requests()-before; trips != 0 || calls != 0 {
		t.Errorf("%d round trips and %d calls to the shop", trips, calls)
	}
}

func TestAWebhookOutlastsTheDatabaseInTheSpool(t *testing.T) {
	var wire *line.Line
	s := newShop(t, behindLine(t, &wire))
	id := s.woo.Checkout(standin.WooOrder{})
	wire.Cut(1000)
	if failed := s.woo.Send(t.Context(), s.woo.TakeDue()...); failed > 0 {
		t.Fatalf("%d webhooks were refused, which counts towards disabling them", failed)
	}
	wire.Admit()
	s.drain()
	s.expect(id, ledger.OrderPending, "on-hold", 0)
}
