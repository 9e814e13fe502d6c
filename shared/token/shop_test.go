package token_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
)

const (
	oa      = "4462152339089565647"
	otherOA = "2491302944280861639"
	every   = 6 * time.Hour
	settle  = 10 * time.Minute
)

// shop is a database, a Zalo and a Keeper between them.
type shop struct {
	escrowDir string
	*pgtest.Database
	*token.Keeper
	t    *testing.T
	zalo *standin.Zalo
	opts token.Options
}

func newShop(t *testing.T) *shop {
	t.Helper()
	s := &shop{Database: pgtest.New(t), t: t, zalo: standin.NewZalo("app", "app-secret")}
	server := httptest.NewServer(s.zalo)
	t.Cleanup(server.Close)
	s.escrowDir = filepath.Join(t.TempDir(), "escrow")
	s.opts = token.Options{
		DB: s.DB, Key: seal.NewKey(), Zalo: clientAt(server.URL), Store: blob.Folder{Dir: filepath.Dir(s.escrowDir)},
		Every: every, Settle: settle, CallbackURL: "http://127.0.0.1/zalo/callback",
		RetryPause: time.Millisecond, Log: slog.New(slog.DiscardHandler),
	}
	s.Keeper = token.NewPatient(s.opts)
	return s
}

// dueShop has one OA, whose pair is due.
func dueShop(t *testing.T) *shop {
	t.Helper()
	s := newShop(t)
	s.connect(oa)
	s.pass(every)
	return s
}

func clientAt(url string) *zalo.Client {
	return &zalo.Client{AppID: "app", AppSecret: "app-secret", OAuthURL: url, APIURL: url, HTTP: outbound.Client(time.Minute)}
}

// with returns another process's Keeper, with other options.
func (s *shop) with(change func(*token.Options)) *token.Keeper {
	opts := s.opts
	change(&opts)
	return token.NewPatient(opts)
}

func (s *shop) connect(oaID string) {
	s.t.Helper()
	if _, err := s.Import(s.t.Context(), oaID, s.zalo.Mint(oaID).Refresh); err != nil {
		s.t.Fatal(err)
	}
}

// pass lets time go by, for Zalo and for the stored rows.
func (s *shop) pass(d time.Duration) {
	s.zalo.Advance(d)
	s.Exec(s.t, `
		UPDATE tingting.zalo_oa_token
		SET updated_at = updated_at - $1::interval, access_expires_at = access_expires_at - $1::interval,
		    doubt_since = doubt_since - $1::interval, lock_until = lock_until - $1::interval`, d)
}

// run makes a refresh run and checks how many tokens it sent and how it ended.
func (s *shop) run(wantSent int, wantCode string) {
	s.t.Helper()
	before := s.zalo.Counts().Refreshes
	_, err := s.Refresh(s.t.Context())
	wantFault(s.t, err, wantCode)
	if sent := s.zalo.Counts().Refreshes - before; sent != wantSent {
		s.t.Fatalf("the run sent %d refresh tokens to Zalo, want %d", sent, wantSent)
	}
}

// start begins a refresh run, and returns a function that waits for its end.
func (s *shop) start() func() error {
	done := make(chan error, 1)
	go func() {
		_, err := s.Refresh(s.t.Context())
		done <- err
	}()
	return func() error { return <-done }
}

func wantFault(t *testing.T, err error, code string) {
	t.Helper()
	if fault.Code(err) != code || code == "" && err != nil {
		t.Fatalf("got error %q (%v), want %q", fault.Code(err), err, code)
	}
}

func (s *shop) account(oaID string) token.Account {
	s.t.Helper()
	accounts, err := s.Accounts(s.t.Context())
	wantFault(s.t, err, "")
	for _, a := range accounts {
		if a.OAID == oaID {
			return a
		}
	}
	return token.Account{}
}

// want checks the OA's state, and the cause of its open dead letter if it has one.
func (s *shop) want(state token.State, cause token.Cause) {
	s.t.Helper()
	health, err := s.Health().From(s.t.Context(), s.DB)
	wantFault(s.t, err, "")
	var open token.Cause
	if letters := health.DeadLetters; len(letters) > 0 && letters[0].HandledAt == nil {
		open = letters[0].Cause
	}
	if got := s.account(oa).State; got != state || open != cause {
		s.t.Fatalf("the OA is %q with dead letter %q, want %q with %q", got, open, state, cause)
	}
}

func (s *shop) wantServesLive(oaID string) {
	s.t.Helper()
	access, err := s.Read(s.t.Context(), oaID)
	if err != nil || access.Token != s.zalo.Live(oaID).Access {
		s.t.Fatalf("readers get %q, %v; Zalo's live token is %q", access.Token, err, s.zalo.Live(oaID).Access)
	}
}

func (s *shop) wantReadFault(code string) {
	s.t.Helper()
	_, err := s.Read(s.t.Context(), oa)
	wantFault(s.t, err, code)
}

// row is the stored chains, whole, to show that nothing changed.
func (s *shop) row() string {
	return s.Strings(s.t, `SELECT coalesce(string_agg(t::text, ' ' ORDER BY oa_id), '') FROM tingting.zalo_oa_token t`)[0]
}

// once passes the next request for path through f.
func (s *shop) once(path string, f standin.ZaloIntercept) {
	s.zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		if r.URL.Path != path {
			zalo.ServeHTTP(w, r)
			return
		}
		s.zalo.Intercept(nil)
		f(w, r, zalo)
	})
}

// stall lets the next request for path go through f, but holds back the reply.
// It returns a channel that closes at that point, and the function that lets go.
func (s *shop) stall(path string, f standin.ZaloIntercept) (stalled <-chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	s.t.Cleanup(release)
	s.once(path, func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		reply := httptest.NewRecorder()
		f(reply, r, zalo)
		close(reached)
		<-released
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes())
	})
	return reached, release
}

func through(w http.ResponseWriter, r *http.Request, zalo http.Handler) { zalo.ServeHTTP(w, r) }

func answer(status int, body string) standin.ZaloIntercept {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func loseRequest(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func loseReply(_ http.ResponseWriter, r *http.Request, zalo http.Handler) {
	zalo.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}
