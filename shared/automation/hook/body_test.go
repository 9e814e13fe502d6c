package hook_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/automation/hook"
	"github.com/tingting/tingting/shared/base/fault"
)

const (
	asJSON, asForm, asParts = "application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"
	secret                  = "SECRETSECRET"
)

func part(disposition, text string) string {
	return "--b\r\nContent-Disposition: form-data; " + disposition + "\r\n\r\n" + text + "\r\n"
}

// bodies have the data that each gives, or the code of its refusal.
var bodies = []struct{ contentType, body, want string }{
	{asJSON, "\uFEFF {\"b\": 1500000.0000,\r\n\"a\": [\"Hoa\u0300\", null]}\n", `{"b":1500000.0000,"a":["Hoà",null]}`},
	{asForm, `{"a":"as curl -d sends it"}`, `{"a":"as curl -d sends it"}`},
	{"", `{"a":1,"b":2,"a":3}`, `{"a":3,"b":2}`},
	{asJSON, `{"a":"x\u0000y\ud800","n":1e999999}`, `{"a":"x y` + "\uFFFD" + `","n":"1e999999"}`},
	{asJSON, `{"url":"https://shop.example/webhooks/in/a?key=` + secret + `"}`, `{"url":"https://shop.example/webhooks/in/a?key=[masked]"}`},
	{asForm + "; charset=UTF-8", "H%E1%BB%8D+t%C3%AAn=Lan;Mai&b=1&b=2&&c=", `{"Họ tên":"Lan;Mai","b":["1","2"],"c":""}`},
	{asParts, part(`name="Họ tên"`, "Lan") + part(`name="id"; filename="cccd.jpg"`, "\xff\xd8") + "--b--\r\n", `{"Họ tên":"Lan","id":"cccd.jpg"}`},
	{asParts, part(`name="a"`, "cut short"), "malformed_body"},
	{asForm, "a=30%", "malformed_body"},
	{asForm, "a=%E0", "malformed_body"},
	{asJSON, "{\"a\":\"\xe0\"}", "malformed_body"},
	{asJSON, `{"a":1,}`, "malformed_json"},
	{asJSON, `{"a":1}{"a":2}`, "malformed_json"},
	{asJSON, `{"a":1`, "malformed_json"},
	{asJSON, `[{"a":"b=c"}]`, "malformed_body"},
	{asForm, `[{"a":"b=c"}]`, "malformed_body"},
	{"application/xml", `<order id="1"/>`, "malformed_body"},
	{asJSON, ``, "malformed_body"},
	{asJSON, strings.Repeat(`{"a":`, 30) + "1" + strings.Repeat("}", 30), "malformed_body"},
	{asForm, "a=" + strings.Repeat("x", 300<<10), "body_too_large"},
}

func TestABodyGivesItsDataOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	for _, c := range bodies {
		data, err := hook.Parse(c.contentType, []byte(c.body), secret)
		got := string(data.JSON())
		if err != nil {
			got = fault.Code(err)
		}
		if got != c.want {
			t.Errorf("%.60q gives %.100s, want %s", c.body, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range bodies[:len(bodies)-1] {
		f.Add(c.contentType, []byte(c.body))
	}
	f.Fuzz(func(t *testing.T, contentType string, body []byte) {
		data, err := hook.Parse(contentType, body, secret)
		if err != nil {
			if fault.Code(err) == "" || strings.Contains(err.Error(), secret) {
				t.Fatalf("the refusal is %v", err)
			}
			return
		}
		text := data.JSON()
		storable := json.Valid(text) && utf8.Valid(text) && !strings.Contains(strings.ReplaceAll(string(text), `\\`, ""), `\u0000`)
		if !storable || text[0] != '{' || strings.Contains(string(text), secret) {
			t.Fatalf("the data is %s", text)
		}
		if again, err := hook.Parse(asJSON, text, secret); err != nil || string(again.JSON()) != string(text) {
			t.Fatalf("%s reads back as %s, %v", text, again.JSON(), err)
		}
	})
}
