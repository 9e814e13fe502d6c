package casso_test

import (
	"crypto/hmac"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/banktest"
	"github.com/tingting/tingting/shared/service/casso"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

var (
	hook    = casso.Webhook{SecureToken: "token", HMACSecret: "secret"}
	sender  = &standin.Casso{SecureToken: "token", HMACSecret: "secret"}
	payment = standin.Payment{ID: 7001, Amount: 150000, Memo: "cọc DH12 ACSP/ <1>", Reference: "FT1", At: time.Date(2026, time.March, 5, 2, 15, 7, 0, time.UTC)}
)

func signature(message string) http.Header {
	mac := hmac.New(sha512.New, []byte("secret"))
	mac.Write([]byte("1727948258788." + message))
	return http.Header{"X-Casso-Signature": {fmt.Sprintf("t=1727948258788,v1=%x", mac.Sum(nil))}}
}

func TestASignatureHoldsInEachSamplesEncoding(t *testing.T) {
	t.Parallel()
	const body = "\uFEFF{ \"error\": 0,\r\n \"data\": {\"new\": [{\"b\": null, \"a\": true}], \"amount\": 1.50E5, \"description\": \"\\u0111\\/<&😀\\n\\u001F\\u2028\"} }\n"
	for encoder, text := range map[string]string{
		"JavaScript":  `đ/<&😀\n\u001f` + "\u2028",
		"PHP":         `\u0111\/<&\ud83d\ude00\n\u001f\u2028`,
		"Python":      `\u0111/<&\ud83d\ude00\n\u001f\u2028`,
		"Go":          `đ/\u003c\u0026😀\n\u001f\u2028`,
		"Json.NET":    `đ/<&😀\n\u001f\u2028`,
		"Jackson":     `đ/<&😀\n\u001F` + "\u2028",
		"as received": `\u0111\/<&😀\n\u001F\u2028`,
	} {
		header := signature(`{"data":{"amount":1.50E5,"description":"` + text + `","new":[{"a":true,"b":null}]},"error":0}`)
		if err := hook.Authenticate(header, []byte(body)); err != nil {
			t.Errorf("%s: %v", encoder, err)
		}
		for _, edit := range [][2]string{{"1.50E5", "9.50E5"}, {"true", "false"}, {`"error"`, `"Data":{},"error"`}, {"} }", `},"data":{}}`}} {
			if hook.Authenticate(header, []byte(strings.Replace(body, edit[0], edit[1], 1))) == nil {
				t.Errorf("%s: the signature survives the edit %q", encoder, edit)
			}
		}
	}
}

func TestOnlyCassosCallsAreAuthentic(t *testing.T) {
	t.Parallel()
	v1, v2 := sender.WebhookV1(payment), sender.WebhookV2(payment)
	split := http.Header{"X-Casso-Signature": strings.Split(v2.Header.Get("X-Casso-Signature"), ",")}
	for name, c := range map[string]struct {
		hook      casso.Webhook
		call      standin.Webhook
		authentic bool
	}{
		"v1":                    {hook, v1, true},
		"v2":                    {hook, v2, true},
		"v2, split by Lambda":   {hook, standin.Webhook{Header: split, Body: v2.Body}, true},
		"v2, over the raw body": {hook, standin.Webhook{Header: signature("{ }"), Body: []byte("{ }")}, true},
		"wrong token":           {casso.Webhook{SecureToken: "other"}, v1, false},
		"wrong secret":          {casso.Webhook{HMACSecret: "other"}, v2, false},
		"no token set or sent":  {casso.Webhook{HMACSecret: "secret"}, (&standin.Casso{}).WebhookV1(payment), false},
		"no secret set or used": {casso.Webhook{SecureToken: "token"}, (&standin.Casso{}).WebhookV2(payment), false},
		"deeply nested":         {hook, standin.Webhook{Header: v2.Header, Body: []byte(strings.Repeat(`{"a":`, 5000) + "1" + strings.Repeat("}", 5000))}, false},
	} {
		if err := c.hook.Authenticate(c.call.Header, c.call.Body); (err == nil) != c.authentic {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCassosOwnVectorVerifiesAndIsAPing(t *testing.T) {
	t.Parallel()
	type vector struct {
		Key, Header string
		Body        json.RawMessage
	}
	for _, v := range banktest.Vectors[vector](t, "casso-signatures.json") {
		if err := (casso.Webhook{HMACSecret: v.Key}).Authenticate(http.Header{"X-Casso-Signature": {v.Header}}, v.Body); err != nil {
			t.Error(err)
		}
		if batch, err := hook.Parse(nil, v.Body); err != nil || !batch.Transfers[0].Ping {
			t.Errorf("got %+v, %v", batch, err)
		}
	}
}

func TestBothVersionsReadAsOneTransfer(t *testing.T) {
	t.Parallel()
	for road, call := range map[string]standin.Webhook{"casso.v1": sender.WebhookV1(payment), "casso.v2": sender.WebhookV2(payment)} {
		batch, err := hook.Parse(call.Header, call.Body)
		if got := banktest.Describe(batch); got != road+` 7001 in 150000 0000111122/ FT1 "cọc DH12 ACSP/ <1>" 2026-03-05T02:15:07Z ±1s` {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

func TestAnUnreadableItemDoesNotCostItsBatch(t *testing.T) {
	t.Parallel()
	const broken = `{"id":2,"amount":"lots","when":"2026-03-05"}`
	batch, err := hook.Parse(nil, []byte(`{"error":0,"data":[`+broken+`,null,
		{"id":3,"tid":null,"description":null,"amount":-11000,"when":"2026-03-05","subAccId":"22","virtualAccount":"V1"}]}`))
	const want = `casso.v1 3 out 11000 22/V1  "" 2026-03-04T17:00:00Z ±24h0m0s
unreadable: amount is not a plain number such as 150000; got "lots"
unreadable: an item of data must be a JSON object`
	if got := banktest.Describe(batch); got != want || string(batch.Unreadable[0].Raw) != broken {
		t.Errorf("got %s, %v", got, err)
	}
	for body, cause := range map[string]string{`{"data":[` + broken + `]}`: "amount", `{"error":1}`: "data is missing", `{"data":5}`: "data must be"} {
		if _, err := hook.Parse(nil, []byte(body)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s fails with %v, want %q", body, err, cause)
		}
	}
}

func TestAPayerCannotPassForAPing(t *testing.T) {
	t.Parallel()
	for reference, ping := range map[string]bool{"BANK_REF_ID": true, "FT1": false} {
		call := sender.WebhookV1(standin.Payment{ID: 6785, Amount: 79000, Memo: "giao dich thu nghiem", Reference: reference})
		if batch, err := hook.Parse(nil, call.Body); err != nil || batch.Transfers[0].Ping != ping {
			t.Errorf("%s: got %+v, %v", reference, batch, err)
		}
	}
}

func TestTheListIsReadThroughPagesAndRateLimits(t *testing.T) {
	t.Parallel()
	gateway := &standin.Casso{APIKey: "key"}
	for i := range int64(201) {
		gateway.Book(standin.Payment{ID: i + 1, Amount: 1000, At: payment.At})
	}
	gateway.Book(standin.Payment{ID: 999, Amount: 1000, At: payment.At.AddDate(0, 0, -1)})
	gateway.Throttle(1)
	server := httptest.NewServer(gateway)
	defer server.Close()

	got := banktest.AllPages(t, casso.NewList(server.URL, "key").Page, payment.At, payment.At.Add(time.Hour))
	if len(got) != 201 || got[200].ID != "201" || got[0].Precision != bank.Day || got[0].Account != standin.ShopAccount {
		t.Errorf("%d transfers, from %+v", len(got), got[:1])
	}
	if _, _, err := casso.NewList(server.URL, "wrong").Page(t.Context(), payment.At, time.Now(), 1); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("a wrong key fails with %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, call := range []standin.Webhook{sender.WebhookV1(payment, payment), sender.WebhookV2(payment), sender.Ping()} {
		f.Add(call.Body)
	}
	forged := signature("another body")
	f.Fuzz(func(t *testing.T, body []byte) {
		if hook.Authenticate(forged, body) == nil && string(body) != "another body" {
			t.Error("another body's signature holds")
		}
		batch, err := hook.Parse(nil, body)
		banktest.Sound(t, batch, err)
	})
}
