package sepay_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/banktest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/service/sepay"
)

const (
	sample = `{"gateway":"MBBank","transactionDate":"2026-03-05 09:15:00","accountNumber":"0000111122","subAccount":null,"code":null,
"content":"đặt cọc DH12","transferType":"in","description":"BankAPINotify đặt cọc DH12",
"transferAmount":1500000,"referenceCode":"FT1","accumulated":0,"id":51}`
	sampleRead = `sepay.webhook 51 in 1500000 0000111122/ FT1 "đặt cọc DH12" 2026-03-05T02:15:00Z ±1m0s`
)

var payment = standin.Payment{ID: 51, Amount: 1_500_000, Memo: "đặt cọc DH12", Reference: "FT1", At: time.Date(2026, time.March, 5, 2, 15, 0, 0, time.UTC)}

func TestOnlySePaysCallsAreAuthentic(t *testing.T) {
	t.Parallel()
	both, keyed, signed := sepay.Webhook{APIKey: "key", HMACSecret: "secret"}, sepay.Webhook{APIKey: "key"}, sepay.Webhook{HMACSecret: "secret"}
	signer := &standin.SePay{HMACSecret: "secret"}
	aged := func(age time.Duration) standin.Webhook {
		return signer.Sign("application/json", []byte(sample), time.Now().Add(-age))
	}
	with := func(authorization string) standin.Webhook {
		return standin.Webhook{Header: http.Header{"Authorization": {authorization}}}
	}
	for name, c := range map[string]struct {
		hook sepay.Webhook
		call standin.Webhook
		want string
	}{
		"key":                      {both, with("Apikey key"), ""},
		"key, scheme re-cased":     {keyed, with("APIKEY  key"), ""},
		"signature":                {both, aged(0), ""},
		"signature, a minute old":  {signed, aged(time.Minute), ""},
		"signature, stale":         {signed, aged(6 * time.Minute), "stale_signature"},
		"signature, in the future": {signed, aged(-time.Hour), "stale_signature"},
		"signature, other body":    {signed, standin.Webhook{Header: aged(0).Header, Body: []byte(sample + " ")}, "not_authentic"},
		"signature, no secret set": {keyed, aged(0), "not_authentic"},
		"wrong key":                {both, with("Apikey kez"), "not_authentic"},
		"secret as key":            {both, with("Apikey secret"), "not_authentic"},
		"empty key, none set":      {signed, with("Apikey "), "not_authentic"},
	} {
		if err := c.hook.Authenticate(c.call.Header, c.call.Body); fault.Code(err) != c.want {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestEveryWayOfWritingATransferReadsTheSame(t *testing.T) {
	t.Parallel()
	sender := &standin.SePay{}
	edited := func(pairs ...string) standin.Webhook {
		return standin.Webhook{Body: []byte(strings.NewReplacer(pairs...).Replace(sample))}
	}
	for name, call := range map[string]standin.Webhook{
		"JSON":                sender.Webhook(payment),
		"form":                sender.FormWebhook(payment),
		"multipart":           sender.MultipartWebhook(payment),
		"JSON called a form":  {Header: sender.FormWebhook(payment).Header, Body: []byte(sample)},
		"BOM and CRLF":        edited("{", "\uFEFF{", "\n", "\r\n", "}", "}\r\n"),
		"decomposed accents":  edited("ặ", "a\u0323\u0306", "ọ", `o\u0323`),
		"NUL":                 edited("c DH12", `c\u0000DH12`),
		"numbers as text":     edited("1500000", `"1500000.00"`, ":51", `:"051"`),
		"numbers as floats":   edited("1500000", "1.5e6", ":51", ":51.0"),
		"zeros for absent":    edited("null", "0"),
		"new fields":          edited(`"accumulated":0`, `"ID":7,"more":{"id":[1]}`),
		"only a description":  edited(`"content":"đặt cọc DH12"`, `"content":null`),
		"direction re-cased":  edited(`"in"`, `"IN"`),
		"time with its zone":  edited("2026-03-05 09:15:00", "2026-03-05T02:15:00Z"),
		"SePay's wrong guess": edited(`"code":null`, `"code":"DH1"`),
	} {
		batch, err := sepay.Webhook{}.Parse(call.Header, call.Body)
		if got := banktest.Describe(batch); got != sampleRead || batch.Transfers[0].Ping {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestDebitsAndPingsAreToldFromIncome(t *testing.T) {
	t.Parallel()
	sender := &standin.SePay{}
	debit, err := sepay.Webhook{}.Parse(nil, sender.Webhook(standin.Payment{ID: 1, Amount: -7000}).Body)
	if got := banktest.Describe(debit); !strings.Contains(got, " out 7000 ") {
		t.Errorf("a debit reads as %s, %v", got, err)
	}
	if ping, err := (sepay.Webhook{}).Parse(nil, sender.Ping().Body); err != nil || !ping.Transfers[0].Ping {
		t.Errorf("a ping reads as %+v, %v", ping, err)
	}
}

func TestAnUnreadableBodyNamesItsCause(t *testing.T) {
	t.Parallel()
	for edit, cause := range map[[2]string]string{
		{"}", ""}:                           "not valid JSON",
		{sample, ""}:                        "empty",
		{sample, "[]"}:                      "must be a JSON object",
		{sample, "null"}:                    "must be a JSON object",
		{"1500000", "-5"}:                   "transferAmount is negative",
		{"1500000", "0"}:                    "transferAmount is zero",
		{"1500000", "10.5"}:                 "transferAmount is fractional",
		{"1500000", "99999999999999999999"}: "transferAmount is too large",
		{"1500000", `"1.500.000"`}:          "transferAmount is not a plain number",
		{"1500000", "true"}:                 "transferAmount has the wrong type",
		{":51", ":null"}:                    "id is missing",
		{":51", `:"x"`}:                     "id must be a whole number",
		{`"in"`, `"both"`}:                  `transferType must be "in" or "out"`,
		{`"đặt cọc DH12"`, "[1]"}:           "content has the wrong type",
		{"2026-03-05", "05/03/2026"}:        "transactionDate is not a time",
		{"FT1", strings.Repeat("F", 3000)}:  "referenceCode is longer than 200",
	} {
		_, err := sepay.Webhook{}.Parse(nil, []byte(strings.Replace(sample, edit[0], edit[1], 1)))
		if err == nil || !strings.Contains(err.Error(), cause) || len(err.Error()) > 200 {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func FuzzParse(f *testing.F) {
	sender := &standin.SePay{}
	for _, call := range []standin.Webhook{sender.Webhook(payment), sender.FormWebhook(payment), sender.MultipartWebhook(payment), sender.Ping()} {
		f.Add(call.Header.Get("Content-Type"), call.Body)
	}
	f.Fuzz(func(t *testing.T, contentType string, body []byte) {
		batch, err := sepay.Webhook{}.Parse(http.Header{"Content-Type": {contentType}}, body)
		banktest.Sound(t, batch, err)
	})
}

func BenchmarkAuthenticateAndParse(b *testing.B) {
	hook, call := sepay.Webhook{APIKey: "key"}, (&standin.SePay{APIKey: "key"}).Webhook(payment)
	b.ReportAllocs()
	for b.Loop() {
		if err := hook.Authenticate(call.Header, call.Body); err != nil {
			b.Fatal(err)
		}
		if _, err := hook.Parse(call.Header, call.Body); err != nil {
			b.Fatal(err)
		}
	}
}
