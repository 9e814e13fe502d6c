package console

import (
	"bytes"
	"fmt"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/token"
)

// echoFile mounts what a feature would: an upload that is confirmed with an undo button.
func echoFile(t *testing.T) (c *Console, login *http.Cookie, csrf string) {
	t.Parallel()
	db, key := pgtest.New(t).DB, seal.NewKey()
	c = New(Options{
		Settings: &config.Settings{},
		Log:      slog.New(slog.DiscardHandler), Password: "a long password", Key: key, Language: i18n.English,
		Staff: staff.New(staff.Options{DB: db, Key: key}), Tokens: token.New(token.Options{DB: db}),
	})
	c.upload("POST /console/echo", staff.Owner, func(v *visit) error {
		file, err := v.file("file")
		if err != nil {
			return err
		}
		return v.confirm(v.back("/console"), confirmation{
			Act: "person_changed", Args: []string{fmt.Sprint(file.Name, " ", len(file.Content))},
			Undo: undo{Action: "/console/unecho", Fields: url.Values{"seen": {"7"}}},
		})
	})
	login = answer(c, httptest.NewRequest(http.MethodPost, "/console/login", strings.NewReader("password=a+long+password"))).Result().Cookies()[0]
	id, _, _ := strings.Cut(login.Value, ".")
	return c, login, c.signer.Sign("form " + id)
}

func answer(c *Console, r *http.Request, cookies ...*http.Cookie) *httptest.ResponseRecorder {
	for _, cookie := range cookies {
		r.AddCookie(cookie)
	}
	w := httptest.NewRecorder()
	c.ServeHTTP(w, r)
	return w
}

// uploadOf is a form with a file of this size, less the last bytes that are cut.
func uploadOf(csrf, here string, size, cut int) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("csrf", csrf)
	_ = form.WriteField("here", here)
	file, _ := form.CreateFormFile("file", "đơn.xlsx")
	_, _ = file.Write(make([]byte, size))
	_ = form.Close()
	body.Truncate(body.Len() - cut)
	r := httptest.NewRequest(http.MethodPost, "/console/echo", &body)
	r.Header.Set("Content-Type", form.FormDataContentType())
	return r
}

func TestAnUploadHasALimitAndNeedsTheLoginsToken(t *testing.T) {
	c, login, csrf := echoFile(t)
	for _, try := range []struct {
		request *http.Request
		status  int
		says    string
	}{
		{uploadOf(csrf, "/console/more", maxUpload, 0), http.StatusSeeOther, ""},
		{uploadOf(csrf, "/console/more", maxUpload+1, 0), http.StatusRequestEntityTooLarge, "limit of 4 MB"},
		{uploadOf(csrf, "/console/more", 2*maxUpload, 0), http.StatusRequestEntityTooLarge, `href="/console/more">Go back`},
		{uploadOf(csrf, "/console/more", 1000, 500), http.StatusBadRequest, "did not arrive whole"},
		{uploadOf("another", "/console/more", 10, 0), http.StatusForbidden, "another site"},
		{httptest.NewRequest(http.MethodPost, "/console/echo", strings.NewReader("csrf="+csrf)), http.StatusBadRequest, "Choose a file"},
	} {
		if got := answer(c, try.request, login); got.Code != try.status || !strings.Contains(got.Body.String(), try.says) {
			t.Errorf("want HTTP %d with %q, got %d:\n%s", try.status, try.says, got.Code, got.Body)
		}
	}
}

func TestAnActReturnsOnlyToAPageOfTheConsole(t *testing.T) {
	c, login, csrf := echoFile(t)
	for here, want := range map[string]string{
		"/console/review?before=9": "/console/review?before=9",
		"/console/transactions/4?back=" + url.QueryEscape("/console/review?before=9"): "/console/review?before=9",
		"/console/more?back=//elsewhere.example":                                      "/console/more?back=%2F%2Felsewhere.example",
		"https://elsewhere.example/":                                                  "/console",
	} {
		if got := answer(c, uploadOf(csrf, here, 1, 0), login).Header().Get("Location"); got != want {
			t.Errorf("from %s an act leads to %s, want %s", here, got, want)
		}
	}
}

func TestAConfirmationIsTakenByItsOwnPageAlone(t *testing.T) {
	c, login, csrf := echoFile(t)
	done := answer(c, uploadOf(csrf, "/console/more", 12, 0), login).Result().Cookies()[0]
	other := answer(c, httptest.NewRequest(http.MethodGet, "/console/me", nil), login, done)
	if strings.Contains(other.Body.String(), "đơn.xlsx") || len(other.Result().Cookies()) > 0 {
		t.Error("another tab's page took the confirmation")
	}
	own := answer(c, httptest.NewRequest(http.MethodGet, "/console/more", nil), login, done)
	for _, want := range []string{"đơn.xlsx 12", `action="/console/unecho"`, `name="seen" value="7"`} {
		if !strings.Contains(own.Body.String(), want) {
			t.Errorf("the page lacks %s:\n%s", want, own.Body)
		}
	}
	if cookies := own.Result().Cookies(); len(cookies) != 1 || cookies[0].Name != done.Name || cookies[0].MaxAge >= 0 {
		t.Errorf("the confirmation stays in the browser: %v", cookies)
	}
}

func TestACookieIsRenewedByUseAndRunsOutWithoutIt(t *testing.T) {
	c, login, _ := echoFile(t)
	id, _, _ := strings.Cut(login.Value, ".")
	for left, want := range map[time.Duration]struct{ status, renewals int }{
		staff.LoginLife: {http.StatusOK, 0}, time.Hour: {http.StatusOK, 1}, -time.Second: {http.StatusSeeOther, 0},
	} {
		issued := httptest.NewRecorder()
		request := httptest.NewRequest(http.MethodGet, "/console/more", nil)
		newVisit(c, issued, request).setCookie(cookie{loginCookie.name, left}, id)
		got := answer(c, request, issued.Result().Cookies()[0])
		if got.Code != want.status || len(got.Result().Cookies()) != want.renewals {
			t.Errorf("with %s left: HTTP %d, cookies %v", left, got.Code, got.Result().Cookies())
		}
	}
}
