package zalo_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/service/zalo"
)

const (
	sent   = "old/refresh+token"
	secret = "the-app-secret"
)

func clientAt(url string) *zalo.Client {
	return &zalo.Client{AppID: "1", AppSecret: secret, OAuthURL: url, APIURL: url, HTTP: outbound.Client(time.Minute)}
}

func serving(t *testing.T, handler http.HandlerFunc) *zalo.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return clientAt(server.URL)
}

func answering(t *testing.T, status int, body string) *zalo.Client {
	return serving(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func TestRefreshFollowsTheV4Contract(t *testing.T) {
	t.Parallel()
	got := make(chan string, 1)
	client := serving(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got <- fmt.Sprint(r.Method, " ", r.URL, " ", r.Header.Get("Content-Type"), " ", r.Header.Get("secret_key"), " ", string(body))
	})
	_, _ = client.Refresh(t.Context(), sent)
	want := "POST /v4/oa/access_token application/x-www-form-urlencoded the-app-secret app_id=1&grant_type=refresh_token&refresh_token=old%2Frefresh%2Btoken"
	if request := <-got; request != want {
		t.Errorf("sent %s", request)
	}
}

func TestFailuresAreClassedByWhatZaloMayHaveDone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status int
		body   string
		class  zalo.Class
		code   int
	}{
		"error as a number":    {200, `{"error":-14014,"error_name":"Invalid refresh token."}`, zalo.Refused, -14014},
		"error as a string":    {200, `{"error":"-14014"}`, zalo.Refused, -14014},
		"error as a word":      {400, `{"error":"invalid_grant"}`, zalo.Refused, 0},
		"error as an object":   {200, `{"error":{"code":1}}`, zalo.Refused, 0},
		"error out of range":   {200, `{"error":99999999999}`, zalo.Refused, 0},
		"an empty 200":         {200, ``, zalo.Refused, 0},
		"half a pair":          {200, `{"access_token":"new","expires_in":"90000"}`, zalo.Refused, 0},
		"tokens of wrong type": {200, `{"access_token":0,"refresh_token":null}`, zalo.Refused, 0},
		"an echo of ours":      {200, `{"error":-14014,"access_token":"x1x","refresh_token":"` + sent + `"}`, zalo.Refused, -14014},
		"an HTML 502":          {502, `<html><h1>502 Bad Gateway</h1></html>`, zalo.NoAnswer, 0},
		"a 500 with a code":    {500, `{"error":-14014}`, zalo.NoAnswer, -14014},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, f := answering(t, c.status, c.body).Refresh(t.Context(), sent)
			if f == nil || f.Class != c.class || f.Code != c.code {
				t.Errorf("got %#v, want class %d and code %d", f, c.class, c.code)
			}
		})
	}
}

func TestRequestIsNotSentOnlyIfItGotNoConnection(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	t.Cleanup(untrusted.Close)
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	for name, url := range map[string]string{"TLS fails": untrusted.URL, "connect fails": closed.URL} {
		if _, f := clientAt(url).Refresh(t.Context(), sent); f == nil || f.Class != zalo.NotSent {
			t.Errorf("%s: got %#v", name, f)
		}
	}

	ctx, giveUp := context.WithCancel(t.Context())
	silent := serving(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		giveUp()
		<-r.Context().Done()
	})
	if _, f := silent.Refresh(ctx, sent); f == nil || f.Class != zalo.NoAnswer {
		t.Errorf("silence: got %#v", f)
	}
}

func TestTokenRequestIsNeverRepeated(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]http.HandlerFunc{
		"a dropped connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"a redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
		},
	} {
		var requests atomic.Int32
		var probedFrom atomic.Value
		client := serving(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				probedFrom.Store(r.RemoteAddr)
				return
			}
			if r.RemoteAddr == probedFrom.Load() {
				t.Errorf("%s: the refresh came on a used connection", name)
			}
			requests.Add(1)
			handler(w, r)
		})
		_, _ = client.GetOA(t.Context(), "access")
		if _, f := client.Refresh(t.Context(), sent); f == nil || f.Class == zalo.NotSent || requests.Load() != 1 {
			t.Errorf("%s: %d requests, failure %#v", name, requests.Load(), f)
		}
	}
}

func TestWholePairInAReplyThatBreaksOffIsKept(t *testing.T) {
	t.Parallel()
	breaking := func(body string) *zalo.Client {
		return serving(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "500")
			_, _ = io.WriteString(w, body)
		})
	}
	if pair, f := breaking(`{"access_token":"a","refresh_token":"r"}`).Refresh(t.Context(), sent); f != nil || pair.Refresh != "r" {
		t.Errorf("whole: got %v, %v", pair, f)
	}
	if _, f := breaking(`{"access_token":"a","refr`).Refresh(t.Context(), sent); f == nil || f.Class != zalo.NoAnswer {
		t.Errorf("cut: got %#v", f)
	}
}

func TestFailureTextsHoldNoSecretAndFitPostgres(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("Qk7_", 20)
	for _, body := range []string{
		`{"error":-14014,"error_name":"Invalid ` + sent + ` for ` + secret + `"}`,
		`bad form: x=` + url.QueryEscape(sent),
		`{"access_token":"NEWSHORT","message":"issued NEWSHORT"}`,
		`{"data":{"refresh_token": "NEWSHORT"}}`,
		`{"message":"{\"refresh_token\":\"NEWSHORT\"}"}`,
		`{"access_token":"NEWSHORT`,
		`<p>` + long + "\x00\xff</p>",
		strings.Repeat("x ", 1995) + sent,
	} {
		_, f := answering(t, 200, body).Refresh(t.Context(), sent)
		text := f.Detail + f.Reply
		for _, leak := range []string{sent[:8], url.QueryEscape(sent), secret, "NEWSHORT", long[:12], "\x00"} {
			if strings.Contains(text, leak) || !utf8.ValidString(text) {
				t.Errorf("%q is in %.200q", leak, text)
			}
		}
	}
}

func TestGetOAProvesLifeOrDeathOnlyWhenZaloSaysSo(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, `{"error":0,"data":{"oa_id":"4462152339089565647","name":"Tiệm\nbánh"}}`, "alive 4462152339089565647 Tiệm bánh"},
		{200, `{"error":"0","data":{"oaid":4462152339089565647}}`, "alive 4462152339089565647 "},
		{200, `{"error":0,"data":[]}`, "alive  "},
		{200, `{"error":-216}`, "dead"},
		{200, `{"error":"-220"}`, "dead"},
		{200, `{"error":-32}`, "unproven"},
		{200, ``, "unproven"},
		{200, `{}`, "unproven"},
		{503, `{"error":-216}`, "unproven"},
	} {
		got := "unproven"
		if oa, f := answering(t, c.status, c.body).GetOA(t.Context(), "access"); f == nil {
			got = "alive " + oa.ID + " " + oa.Name
		} else if f.TokenDead() {
			got = "dead"
		}
		if got != c.want {
			t.Errorf("%d %s: got %q, want %q", c.status, c.body, got, c.want)
		}
	}
}

func TestChallengeIsThatOfRFC7636(t *testing.T) {
	t.Parallel()
	link := clientAt("http://127.0.0.1").ConsentLink("http://127.0.0.1/cb", "s", "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk")
	if !strings.Contains(link, "code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM&") {
		t.Error(link)
	}
}
