package api_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/web/api"
)

const (
	consultation = `{"recipient":{"user_id":"111"},"message":{"text":"Chào bạn"}}`
	template     = `{"phone":"84901234567","template_id":"1","template_data":{},"tracking_id":"a1"}`
)

func connectedSite(t *testing.T) *zaloSite {
	s := newZaloSite(t)
	s.zalo.Configure(standin.ZaloApp{RequireProof: true})
	s.business.ApproveAny()
	s.reconnect()
	return s
}

func (s *zaloSite) reconnect() {
	if _, err := s.tokens.Import(s.t.Context(), "42", s.zalo.Mint("42").Refresh); err != nil {
		s.t.Error(err)
	}
}

func (s *zaloSite) proxy(method, path string, header http.Header, body string) outbound.Reply {
	s.t.Helper()
	request, err := http.NewRequest(method, s.url+"/v1/zalo/42/proxy/"+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Authorization", "Bearer read-key")
	reply, err := outbound.Do(outbound.Client(time.Minute), request, 16<<20)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply
}

func (s *zaloSite) wantProxied(method, path, body string, status int, phrase string) {
	s.t.Helper()
	if reply := s.proxy(method, path, nil, body); reply.Status != status || !bytes.Contains(reply.Body, []byte(phrase)) {
		s.t.Errorf("%s %s gave %d %.300s, want %d with %q", method, path, reply.Status, reply.Body, status, phrase)
	}
}

// onCall puts f in front of each call but the Keeper's own, and returns their count.
func (s *zaloSite) onCall(f standin.ZaloIntercept) *atomic.Int64 {
	var calls atomic.Int64
	s.zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		if r.URL.Path == standin.ZaloGetOAPath || r.Header.Get("secret_key") != "" {
			zalo.ServeHTTP(w, r)
			return
		}
		calls.Add(1)
		f(w, r, zalo)
	})
	return &calls
}

func TestProxyReachesBothHostsWithTheTokenAndItsProof(t *testing.T) {
	t.Parallel()
	s := connectedSite(t)
	s.wantProxied("POST", "v3.0/oa/message/cs", consultation, 200, `"message_id":"m1"`)
	s.wantProxied("POST", "business/message/template", template, 200, `"msg_id":"zbs1"`)
	s.wantProxied("GET", "business/template/info/v2?template_id=1", "", 200, "ENABLE")
	s.wantProxied("POST", "v3.0/oa/message/cs", `{}`, 200, `"error":-201`)
	s.get(s.url+"/v1/zalo/7/proxy/v2.0/oa/getoa", "read-key", 404, "unknown_oa")
	s.world.Close()
	s.wantProxied("POST", "v3.0/oa/message/cs", consultation, 503, "zalo_unreachable")
}

func TestProxyKeepsTheCallAndTheAnswerButNoCredential(t *testing.T) {
	t.Parallel()
	s := connectedSite(t)
	file := make([]byte, api.MaxUpload)
	_, _ = rand.NewChaCha8([32]byte{}).Read(file)
	const target, contentType = `v2.0/oa/a%2Fb%20c/%C3%A1?data=%7B%22offset%22%3A0%7D&x=1;y&x=2+3`, "multipart/form-data; boundary=b"
	for method, body := range map[string]string{"GET": "", "DELETE": "", "POST": string(file), "PUT": "\xff\x00", "PATCH": "a=1"} {
		s.onCall(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			got, _ := io.ReadAll(r.Body)
			if r.Method != method || r.RequestURI != "/"+target || string(got) != body || r.ContentLength != int64(len(body)) {
				t.Errorf("Zalo got %s %s with %d bytes, stated as %d", r.Method, r.RequestURI, len(got), r.ContentLength)
			}
			if r.Header.Get("Content-Type") != contentType || !slices.Equal(r.Header.Values("access_token"), []string{s.zalo.Live("42").Access}) ||
				strings.Contains(fmt.Sprint(r.Header), "read-key") || strings.Contains(fmt.Sprint(r.Header), "callers") {
				t.Errorf("Zalo got the headers %v", r.Header)
			}
			maps.Copy(w.Header(), http.Header{"Content-Type": {"image/png"}, "X-Ratelimit-Remain": {"7"}, "Set-Cookie": {"zalo=1"}})
			w.WriteHeader(http.StatusTeapot)
			_, _ = w.Write(file[:4<<20])
		})
		reply := s.proxy(method, target, http.Header{
			"Content-Type": {contentType}, "Cookie": {"login=callers"}, "Access_token": {"callers"}, "Secret_key": {"callers"}, "X-Api-Key": {"callers"},
		}, body)
		if h := reply.Header; reply.Status != http.StatusTeapot || !bytes.Equal(reply.Body, file[:4<<20]) ||
			h.Get("Content-Type") != "image/png" || h.Get("X-RateLimit-Remain") != "7" || h.Get("Set-Cookie") != "" {
			t.Errorf("%s gave %d with %d bytes and %v", method, reply.Status, len(reply.Body), h)
		}
	}

	calls := s.onCall(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write(file) })
	s.wantProxied("POST", "v2.0/oa/upload/file", string(file)+"!", 413, "6 MiB")
	s.wantProxied("GET", "v2.0/oa/large", "", 502, "answer_too_large")
	if calls.Load() != 1 {
		t.Errorf("%d calls", calls.Load())
	}
}

func TestProxyRepeatsOnlyACallWhoseTokenWasRefusedAndReplaced(t *testing.T) {
	t.Parallel()
	s := connectedSite(t)
	refuse := func(code int) standin.ZaloIntercept {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprintf(w, `{"error":%d}`, code) }
	}
	lose := func(_ http.ResponseWriter, r *http.Request, zalo http.Handler) {
		zalo.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
	for _, c := range []struct {
		name, method string
		rotates      bool
		zalo         standin.ZaloIntercept
		calls        int64
		status       int
		phrase       string
	}{
		{"no newer token", "POST", false, refuse(-216), 1, 200, "-216"},
		{"refused twice", "POST", true, refuse(-220), 2, 200, "-220"},
		{"another refusal", "POST", true, refuse(-230), 1, 200, "-230"},
		{"the other host's code", "POST", true, refuse(-124), 1, 200, "-124"},
		{"a lost answer", "POST", true, lose, 1, 502, "zalo_no_answer"},
		{"a lost answer to a read", "GET", true, lose, 1, 502, "zalo_no_answer"},
		{"a 5xx", "POST", true, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			http.Error(w, `{"error":-216}`, http.StatusInternalServerError)
		}, 1, 500, "-216"},
	} {
		calls := s.onCall(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
			if c.rotates {
				s.reconnect()
			}
			c.zalo(w, r, zalo)
		})
		if s.wantProxied(c.method, "v3.0/oa/message/cs", "", c.status, c.phrase); calls.Load() != c.calls {
			t.Errorf("%s: %d calls, want %d", c.name, calls.Load(), c.calls)
		}
	}

	var calls *atomic.Int64
	calls = s.onCall(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		if calls.Load() == 1 {
			s.reconnect()
		}
		zalo.ServeHTTP(w, r)
	})
	if s.wantProxied("POST", "v3.0/oa/message/cs", consultation, 200, "message_id"); calls.Load() != 2 || len(s.zalo.Messages()) != 1 {
		t.Errorf("%d calls sent %v", calls.Load(), s.zalo.Messages())
	}
}

func TestProxyRepeatsACallThatTheBusinessHostRefusedForItsToken(t *testing.T) {
	t.Parallel()
	s := connectedSite(t)
	s.business.FailNext(standin.Mishap{Hang: true})
	go func() {
		defer s.business.Recover()
		pgtest.Eventually(t, "the call is on its way", func() bool { return s.business.Requests() == 1 })
		s.reconnect()
	}()
	if s.wantProxied("POST", "business/message/template", template, 200, "msg_id"); len(s.business.Sent()) != 1 || s.business.Requests() != 2 {
		t.Errorf("%d calls sent %v", s.business.Requests(), s.business.Sent())
	}
}

func TestProxyReachesNoOtherHost(t *testing.T) {
	t.Parallel()
	s := connectedSite(t)
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s reached another host", r.URL) }))
	defer other.Close()
	calls := s.onCall(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	host := other.Listener.Addr().String()
	for _, path := range []string{"@" + host + "/x", "%2F" + host, "http:%2F%2F" + host, "%5C" + host, "%2E%2E/x", ""} {
		before := calls.Load()
		if reply := s.proxy("POST", path, nil, ""); calls.Load() != before+1 || reply.Status != http.StatusTemporaryRedirect || reply.Header.Get("Location") != "" {
			t.Errorf("%q gave %d %v", path, reply.Status, reply.Header)
		}
	}
	for _, path := range []string{"v4/oa/access_token", "business/V4/oa/access_token/", "x/%2E%2E/v4%2Foa/permission"} {
		s.wantProxied("POST", path, "", 400, "invalid_path")
	}
}
