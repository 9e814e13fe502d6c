package woocommerce_test

import (
	"net/http"
	"testing"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

// WooCommerce 10.9.1 made these signatures with this secret.
const (
	secret        = woocommerce.Secret("a&amp;b &lt;c&gt; &#039;d&quot;")
	bodySignature = "045859OLe5rffqWtiJ47bD4eSdzSKqa10AtbPge40z0="                     // of {"id":12}
	linkSignature = "15d462ffecf308bf9ec2573fcd74c27fedb915aa44c21f06305b80c0df809a34" // of pay:12
)

func TestAuthenticateTakesOnlyTheShopsSignatureOfTheSameBytes(t *testing.T) {
	for _, c := range []struct {
		secret                woocommerce.Secret
		signature, body, code string
	}{
		{secret, bodySignature, `{"id":12}`, ""},
		{secret, bodySignature, `{"id": 12}`, "bad_signature"},
		{secret, "not base64", `{"id":12}`, "bad_signature"},
		{secret, "", `{"id":12}`, "missing_signature"},
		{"another secret", bodySignature, `{"id":12}`, "bad_signature"},
		{"", "thNnmggU2ex3L5XXeMNfxf8Wl8STcVZTxscSFEKSxa0=", "", "bad_signature"}, // right for an empty key
	} {
		header := http.Header{}
		header.Set("X-WC-Webhook-Signature", c.signature)
		if err := c.secret.Authenticate(header, []byte(c.body)); fault.Code(err) != c.code {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestALinkOpensOnlyTheOrderThatItSigns(t *testing.T) {
	if id, ok := secret.SignedOrder("12", linkSignature); id != 12 || !ok {
		t.Errorf("got %d, %v", id, ok)
	}
	for _, link := range [][2]string{{"13", linkSignature}, {"012", linkSignature}, {"12", linkSignature[:32]}, {"12", ""}} {
		if _, ok := secret.SignedOrder(link[0], link[1]); ok {
			t.Errorf("%q opens", link)
		}
	}
}

func TestChangedOrderTakesOnlyTheIDOfARealOrder(t *testing.T) {
	for _, c := range []struct {
		topic, body string
		id          int64
		code        string
	}{
		{"order.created", sample, 12, ""},
		{"order.deleted", `{"id":12}`, 12, ""},
		{"order.deleted", `{"id":"12"}`, 12, ""},
		{"order.updated", `{"id":12,"status":"checkout-draft"}`, 0, ""},
		{"order.updated", `{"code":"woocommerce_rest_shop_order_invalid_id"}`, 0, ""},
		{"product.updated", `{"id":12,"status":"publish"}`, 0, ""},
		{"order.updated", `{"id":-1}`, 0, "missing_field"},
		{"order.updated", `pay:12`, 0, "malformed_json"},
	} {
		header := http.Header{}
		header.Set("X-WC-Webhook-Topic", c.topic)
		if id, err := woocommerce.ChangedOrder(header, []byte(c.body)); id != c.id || fault.Code(err) != c.code {
			t.Errorf("%s %.40s: got %d, %v", c.topic, c.body, id, err)
		}
	}
}
