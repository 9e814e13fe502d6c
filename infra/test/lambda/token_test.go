package lambda_test

import (
	"bytes"
	"io"
	"log/slog"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/web/api"
)

func TestADayOfTokenReadsWakesTheDatabase24Times(t *testing.T) {
	t.Parallel()
	s := newStack(t, pgtest.Empty(t))
	s.aws.objects = objects{}
	s.start()
	s.line.Trips()
	start := s.aws.now()
	for hour := range 24 {
		s.passTo(start.Add(time.Duration(hour) * time.Hour))
		for _, function := range []string{"refresh", "drain-queue", "alert"} {
			must(t, s.hourly(function))
		}
		s.runWakes()
		// Within the hour only the line's clock moves, since moving the stored times is slow.
		for range 6 {
			s.wantLiveToken(t)
			s.aws.with(func() { s.aws.ahead += 10 * time.Minute })
		}
		s.aws.with(func() { s.aws.ahead -= time.Hour })
	}
	wakes := awake(s.line.Trips())
	if rotations := s.Zalo.Counts().Rotations; len(wakes) != 24 || rotations != 1+3 || len(s.aws.armed()) > 0 {
		t.Errorf("the database woke %d times, Zalo gave %d pairs, and %v is armed", len(wakes), rotations, s.aws.armed())
	}
}

func (s *stack) asReader(t *testing.T, method, path, body string, status int, phrase string) {
	t.Helper()
	reply := s.CallWith(t, s.Settings["TINGTING_ZALO_READ_KEY"], method, "/v1/zalo/"+path, body)
	if reply.Status != status || !strings.Contains(string(reply.Body), phrase) {
		t.Errorf("%s gave %d %.300s, want %d with %q", path, reply.Status, reply.Body, status, phrase)
	}
}

func TestTheTokenAndTheProxyOnLambdaNeedNoDatabase(t *testing.T) {
	t.Parallel()
	s := newStack(t, pgtest.Empty(t)).start()
	if published := s.inBucket("token/"); len(published) > 0 {
		t.Fatalf("this shop is to have just upgraded, but has %v", published)
	}
	s.wantLiveToken(t)

	s.line.Cut(math.MaxInt)
	s.wantLiveToken(t)
	s.asReader(t, http.MethodGet, "7/token", "", http.StatusNotFound, "unknown_oa")
	s.asReader(t, http.MethodPost, oaID+"/proxy/v3.0/oa/message/cs", `{"recipient":{"user_id":"1"},"message":{"text":"Chào"}}`, http.StatusOK, "message_id")
	s.upload(t)

	// A command on the owner's laptop has the stack's bucket.
	command := s.App(t, s.admin.Host(slog.New(slog.DiscardHandler))).Tokens
	handover, err := command.Export(t.Context(), oaID)
	must(t, err)
	s.asReader(t, http.MethodGet, oaID+"/token", "", http.StatusServiceUnavailable, "token_exported")
	_, err = command.Import(t.Context(), oaID, handover.RefreshToken)
	must(t, err)
	s.wantLiveToken(t)
	must(t, command.Forget(t.Context(), oaID))
	s.asReader(t, http.MethodGet, oaID+"/proxy/v2.0/oa/getoa", "", http.StatusNotFound, "unknown_oa")
}

// upload sends the largest body through the gateway, to a Zalo that sends it back.
func (s *stack) upload(t *testing.T) {
	const target = "/v2.0/oa/upload/file?data=%7B%22a%22%3A1%7D&b=1&b=2"
	file := bytes.Repeat([]byte{0xff, 0, '\r', '\n'}, api.MaxLambdaUpload/4)
	s.Zalo.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.RequestURI != target || r.Header.Get("Cookie") != "" {
			t.Errorf("Zalo got %s with %v", r.RequestURI, r.Header)
		}
		body, _ := io.ReadAll(r.Body) // a cut one fails below
		_, _ = w.Write(body)
	})
	defer s.Zalo.Intercept(nil)
	send := func(body []byte) outbound.Reply {
		request, err := http.NewRequest(http.MethodPost, s.URL+"/v1/zalo/"+oaID+"/proxy"+target, bytes.NewReader(body))
		must(t, err)
		request.Header = http.Header{
			"Authorization": {"Bearer " + s.Settings["TINGTING_ZALO_READ_KEY"]}, "Cookie": {"a=b"}, "Content-Type": {"multipart/form-data; boundary=b"},
		}
		reply, err := outbound.Do(http.DefaultClient, request, 8<<20)
		must(t, err)
		return reply
	}
	if reply := send(file); !bytes.Equal(reply.Body, file) {
		t.Errorf("HTTP %d, with %d bytes", reply.Status, len(reply.Body))
	}
	if reply := send(append(file, 0)); reply.Status != http.StatusRequestEntityTooLarge {
		t.Errorf("one byte more: HTTP %d", reply.Status)
	}
}
