package payos_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/banktest"
	"github.com/tingting/tingting/shared/service/payos"
)

var (
	hook    = payos.Webhook{ChecksumKey: "key"}
	sender  = &standin.PayOS{ChecksumKey: "key"}
	payment = standin.Payment{ID: 1, Amount: 1_000_000, Memo: "CSAB12CD34E cọc & DH12", Reference: "FT1", At: time.Date(2026, time.March, 5, 2, 15, 7, 0, time.UTC)}
	sample  = string(sender.Webhook(123, payment).Body)
)

const link = "0000000000000000000000000000007b"

func TestEverythingInDataIsSignedAsItWasWritten(t *testing.T) {
	t.Parallel()
	for data, message := range map[string]string{
		`{"b":1000000,"a":null,"new":true,"c":1.50}`:        "a=&b=1000000&c=1.50&new=true",
		`{"a":"\u0111\/","list":[{"z":"\u0111","y":null}]}`: `a=đ/&list=[{"y":null,"z":"đ"}]`,
		`{"a":"null","b":"undefined"}`:                      "a=&b=",
		`{"a":"null"}`:                                      "a=null",
	} {
		mac := hmac.New(sha256.New, []byte("key"))
		mac.Write([]byte(message))
		if err := hook.Authenticate(nil, fmt.Appendf(nil, "\uFEFF{\"data\":%s,\r\n\"signature\":\"%X\"}", data, mac.Sum(nil))); err != nil {
			t.Errorf("%s: %v", data, err)
		}
	}
}

func TestPayOSsOwnVectorsVerify(t *testing.T) {
	t.Parallel()
	type vector struct {
		Name, Key, Signature string
		Data                 json.RawMessage
		Valid                bool
	}
	for _, v := range banktest.Vectors[vector](t, "payos-signatures.json") {
		err := payos.Webhook{ChecksumKey: v.Key}.Authenticate(nil, fmt.Appendf(nil, `{"data":%s,"signature":%q}`, v.Data, v.Signature))
		if (err == nil) != v.Valid {
			t.Errorf("%s: got %v", v.Name, err)
		}
	}
}

func TestAPaymentIsKnownByLinkReferenceAmountAndTime(t *testing.T) {
	t.Parallel()
	batch, err := hook.Parse(nil, []byte(sample))
	want := "payos.webhook " + link + `/FT1/1000000/1772676907 in 1000000 0000111122/ FT1 "CSAB12CD34E cọc & DH12" 2026-03-05T02:15:07Z ±1s`
	if got := banktest.Describe(batch); got != want || batch.Transfers[0].OrderReference != "123" || batch.Transfers[0].Ping {
		t.Errorf("a real order 123 reads as %+v, %v", batch, err)
	}
	if ping, err := hook.Parse(nil, sender.Ping().Body); err != nil || !ping.Transfers[0].Ping {
		t.Errorf("the probe reads as %+v, %v", ping, err)
	}
}

func TestAnEditedBodyIsNeverNewMoney(t *testing.T) {
	t.Parallel()
	original, _ := hook.Parse(nil, []byte(sample))
	for _, edits := range [][]string{
		{"1000000", "9000000"},
		{`"signature":"`, `"signature":null,"x":"`},
		{`"success":true`, `"DATA":{"amount":5}`},
		{`"success":true`, `"data":{"amount":5}`},
		{`"amount"`, `"Amount":5,"amount"`},
		{`","reference":"FT1"`, `&reference=FT1"`},
		{`"paymentLinkId":"` + link + `","reference"`, `"paymentLinkId=` + link + `&reference"`},
		{`","orderCode":123,"paymentLinkId":"`, `&orderCode=123&paymentLinkId=`},
	} {
		body := []byte(strings.NewReplacer(edits...).Replace(sample))
		if string(body) == sample {
			t.Fatalf("%q changes nothing", edits)
		}
		batch, _ := hook.Parse(nil, body)
		if hook.Authenticate(nil, body) == nil && len(batch.Transfers) > 0 && banktest.Describe(batch) != banktest.Describe(original) {
			t.Errorf("%q passes as %s", edits, banktest.Describe(batch))
		}
	}
}

func TestOnlyASuccessfulPaymentInDongIsMoney(t *testing.T) {
	t.Parallel()
	for edit, cause := range map[[2]string]string{
		{`1000000,"code":"00"`, `1000000,"code":"01"`}: `code "01"`,
		{`1000000,"code":"00"`, `1000000`}:             "code is missing",
		{"VND", "USD"}:                                 "currency must be VND",
		{"1000000", "-1000000"}:                        "amount is negative",
	} {
		batch, err := hook.Parse(nil, []byte(strings.Replace(sample, edit[0], edit[1], 1)))
		if got := fmt.Sprint(banktest.Describe(batch), err); len(batch.Transfers) > 0 || !strings.Contains(got, cause) {
			t.Errorf("got %s, want %q", got, cause)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add(sender.Ping().Body)
	f.Fuzz(func(t *testing.T, body []byte) {
		if (payos.Webhook{ChecksumKey: "another key"}).Authenticate(nil, body) == nil {
			t.Error("another key's signature holds")
		}
		batch, err := hook.Parse(nil, body)
		banktest.Sound(t, batch, err)
	})
}
