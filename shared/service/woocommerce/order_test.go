package woocommerce_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/service/woocommerce"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const sample = `{"id":12,"number":"DH-0012","status":"on-hold","currency":"VND","total":"700000","order_key":"wc_order_x",
	"payment_method":"bacs","transaction_id":"","needs_payment":false,"needs_processing":true,
	"billing":{"first_name":"Mai","last_name":"Nguy\u1ec5n","email":"","phone":"090 000-0001"},
	"line_items":[{"name":"\u00c1o d\u00e0i &amp; kh\u0103n","quantity":2}],
	"date_created":"2027-01-01T12:40:02","date_created_gmt":"2027-01-01T05:40:02","date_paid_gmt":null}`

func TestParseOrderReadsWhatPluginsMakeOfIt(t *testing.T) {
	want := woocommerce.Order{
		ID: 12, Number: "DH-0012", Key: "wc_order_x", Status: woocommerce.OnHold, Total: 700000, Method: "bacs",
		Name: "Mai Nguyễn", Phone: "090 000-0001", Items: []woocommerce.Item{{Name: "Áo dài & khăn", Quantity: "2"}},
		Placed: time.Date(2027, 1, 1, 5, 40, 2, 0, time.UTC),
	}
	for _, change := range [][2]string{
		{"", ""}, {`"700000"`, `700000`}, {`"700000"`, `"700000.00"`}, {`"700000"`, `"700000.000"`},
		{`"email":""`, `"email":null`}, {`"transaction_id":""`, `"transaction_id":false`}, {`"Mai"`, `" Mai\u0000\n"`},
	} {
		got, err := woocommerce.ParseOrder([]byte(strings.Replace(sample, change[0], change[1], 1)))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", change, got, err)
		}
	}
}

func TestATotalThatIsNotWholeDongIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{`"VND"`, `"USD"`, "not VND"}, {`"700000"`, `"700000.50"`, "fractional"}, {`"700000"`, `"-5"`, "negative"},
		{`"700000"`, `"99999999999999999999"`, "too large"}, {`"700000"`, `null`, "missing"}, {`"700000"`, `"0.00"`, "<nil>"},
	} {
		got := must(woocommerce.ParseOrder([]byte(strings.Replace(sample, c[0], c[1], 1))))
		if got.Total != 0 || !strings.Contains(fmt.Sprint(got.BadTotal), c[2]) {
			t.Errorf("%q: got %d, %v", c, got.Total, got.BadTotal)
		}
	}
}

func FuzzParseOrder(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(`{"id":1,"status":"trash","number":7,"billing":{"first_name":"&#0;&#xD800;"},"line_items":[null]}`))
	f.Add([]byte(`{"code":"woocommerce_rest_shop_order_invalid_id","data":{"status":404}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if id, err := woocommerce.ChangedOrder(nil, data); id < 0 || id > 0 && err != nil {
			t.Errorf("the webhook names order %d, %v", id, err)
		}
		o, err := woocommerce.ParseOrder(data)
		if err != nil {
			return
		}
		if o.ID <= 0 || o.Total < 0 || o.Total > bank.MaxAmount || o.BadTotal != nil && o.Total != 0 || o.Paid() && (o.Ended() || o.AwaitsPayment()) {
			t.Errorf("got %+v", o)
		}
		if text := fmt.Sprint(o.Number, o.Status, o.Name, o.Phone, o.Email, o.Items, o.BadTotal); !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\n") {
			t.Errorf("this cannot be stored or shown on a line: %q", text)
		}
	})
}
