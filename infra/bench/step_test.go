package bench

import (
	"bytes"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/service/telegram"
)

// visitor is a caller who has logged in to the console.
type visitor struct {
	caller
	csrf string
}

var hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)

func hiddenFields(page []byte) url.Values {
	fields := url.Values{}
	for _, field := range hiddenField.FindAllSubmatch(page, -1) {
		fields.Set(string(field[1]), html.UnescapeString(string(field[2])))
	}
	return fields
}

func (c caller) logIn(t *testing.T) visitor {
	c.call(t, "POST /console/login", "password="+c.shop.Settings["TINGTING_ADMIN_PASSWORD"])
	return visitor{c, hiddenFields(c.call(t, "GET /console/orders/new", "")).Get("csrf")}
}

// visit takes a route and, after a space, its body.
func (v visitor) visit(t *testing.T, step string) {
	t.Helper()
	method, rest, _ := strings.Cut(step, " ")
	path, body, _ := strings.Cut(rest, " ")
	if method == http.MethodPost && strings.HasPrefix(path, "/console") {
		body += "&csrf=" + v.csrf
	}
	v.call(t, method+" "+path, body)
}

// upload sends a form with its fields and, if it is not nil, a file.
func (v visitor) upload(t *testing.T, path string, fields url.Values, file []byte) []byte {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	fields.Set("csrf", v.csrf)
	for name := range fields {
		must(t, form.WriteField(name, fields.Get(name)))
	}
	if file != nil {
		part, err := form.CreateFormFile("file", "orders")
		must(t, err)
		_, err = io.Copy(part, bytes.NewReader(file))
		must(t, err)
	}
	must(t, form.Close())
	request := v.request(t, "POST "+path, body.String())
	request.Header.Set("Content-Type", form.FormDataContentType())
	page, err := v.do(request)
	must(t, err)
	return page
}

func (c caller) tellBot(t *testing.T, update standin.TelegramUpdate) {
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(telegram.SecretHeader, c.shop.Telegram.Webhook().Secret)
	must(t, c.deliver("telegram", standin.Webhook{Header: header, Body: update}))
}

// take does one step that has been filled in. walk.txt describes the kinds.
func (s *busyShop) take(t *testing.T, v visitor, step string) {
	t.Helper()
	switch kind, rest, _ := strings.Cut(step, " "); kind {
	case "tingting":
		s.run(t, "", strings.Fields(rest)...)
	case "telegram":
		v.tellBot(t, s.Telegram.Typed(ownersTelegram, standin.TeamChat, 0, rest))
	case "list":
		_, _, err := find.Transactions(t.Context(), s.backstage.Ledger, decode[find.Filter](t, []byte(rest)), find.Page{Limit: 30, ByBooking: true})
		must(t, err)
	default:
		v.visit(t, step)
	}
}
