package token_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/infra/standin"
)

type stepKind int

const (
	databaseStep stepKind = iota
	storeRead
	storeWrite
	probeStep
	tokenStep
)

type fate string

const (
	works          fate = ""
	crashes        fate = "the process crashes"
	neverLeaves    fate = "never leaves"
	isLost         fate = "is lost on the way"
	losesReply     fate = "is done, but the reply is lost"
	landsLate      fate = "gets no answer, and may land later"
	isRefused      fate = "gets an empty 200"
	landsBehind502 fate = "is done, but answered 502"
)

const fateHeader = "X-Fate"

var networkFates = map[fate]standin.ZaloIntercept{
	works: through, isLost: loseRequest, landsLate: loseRequest, losesReply: loseReply, isRefused: answer(200, ""),
	landsBehind502: func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		zalo.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	},
}

var errFault = errors.New("a scheduled fault")

// A process is a Keeper's whole view of the world: its database, its store and
// its network. Once it has crashed, nothing that it does has any effect.
type process struct {
	s         *schedule
	job, name string
	network   http.RoundTripper
	kill      context.CancelFunc
	resume    chan fate

	at struct {
		kind stepKind
		what string
	}
	sending                 string // the refresh token that it has on the way
	startedAt, sentAt       time.Duration
	metFault, wrote         bool
	sawDead                 []string // refresh tokens whose access token it saw die early
	crossed, crashed, ended bool
}

func (p *process) stop(kind stepKind, what string) fate {
	if p.crashed {
		return neverLeaves
	}
	p.at.kind, p.at.what = kind, what
	p.s.yield <- struct{}{}
	f := <-p.resume
	p.metFault = p.metFault || f != works
	if f == crashes {
		p.crashed = true
		p.kill()
		return neverLeaves
	}
	return f
}

// statement reports whether the caller should run the statement and see its result.
func (p *process) statement(sql string, args []any) bool {
	f := p.stop(databaseStep, strings.Join(strings.Fields(sql), " "))
	p.wrote = f != neverLeaves && strings.HasPrefix(p.at.what, "WITH")
	if strings.HasPrefix(p.at.what, "WITH waiting") {
		p.sawDead = nil // a pair is filed even if getoa refuses it, and the next probe judges it
	}
	if f == losesReply {
		if _, err := p.s.stage.db.Exec(p.s.t.Context(), sql, args...); err != nil {
			p.s.t.Error(err)
		}
	}
	if f == works && p.job == "refresh" && p == p.s.holder && p.s.now-p.sentAt > time.Minute {
		p.s.seen.add("pair kept past its lease")
	}
	return f == works
}

func (p *process) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if !p.statement(sql, args) {
		return pgconn.CommandTag{}, errFault
	}
	return p.s.stage.db.Exec(p.s.t.Context(), sql, args...)
}

func (p *process) Query(_ context.Context, sql string, args ...any) (pgx.Rows, error) {
	if !p.statement(sql, args) {
		return nil, errFault
	}
	return p.s.stage.db.Query(p.s.t.Context(), sql, args...)
}

type failedRow struct{}

func (failedRow) Scan(...any) error { return errFault }

func (p *process) QueryRow(_ context.Context, sql string, args ...any) pgx.Row {
	if !p.statement(sql, args) {
		return failedRow{}
	}
	return p.s.stage.db.QueryRow(p.s.t.Context(), sql, args...)
}

func (p *process) RoundTrip(r *http.Request) (*http.Response, error) {
	// The schedule alone decides what times out.
	r = r.Clone(context.WithoutCancel(r.Context()))
	if r.URL.Path == standin.ZaloGetOAPath {
		return p.probe(r)
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	form, _ := url.ParseQuery(string(body))
	refreshToken := form.Get("refresh_token")
	if !p.crashed && p.job == "refresh" {
		p.checkSend(refreshToken)
	}

	p.sending, p.sentAt = refreshToken, p.s.now
	f := p.stop(tokenStep, "token request")
	p.sending = ""
	if f == landsLate {
		p.s.late = append(p.s.late, lateRequest{string(body), refreshToken, p.sentAt})
	}
	if f == isLost || f == landsLate {
		p.s.unanswered[refreshToken] = true
	}
	before := p.s.zalo.Live(oa)
	response, err := p.deliver(r, f)
	if p.s.zalo.Live(oa) != before {
		p.s.spent[refreshToken], p.s.holder = true, nil
		if f == works {
			p.s.holder, p.s.bornAt[p.s.zalo.Live(oa).Access] = p, p.s.now
			p.s.seen.add(p.job + " got a pair")
		}
	}
	return response, err
}

// checkSend is the first rule: unless an operator says so, no token is sent that
// is spent, may yet be, or was seen to be dead.
func (p *process) checkSend(refreshToken string) {
	s := p.s
	switch {
	case s.spent[refreshToken]:
		s.t.Errorf("%s sends a spent token", p.name)
	case slices.ContainsFunc(s.late, func(l lateRequest) bool { return l.refreshToken == refreshToken }),
		slices.ContainsFunc(s.running, func(o *process) bool { return o != p && o.sending == refreshToken }):
		s.t.Errorf("%s sends a token that is still on its way", p.name)
	case slices.Contains(p.sawDead, refreshToken):
		s.t.Errorf("%s sends a token that its probe found dead", p.name)
	case s.unanswered[refreshToken]:
		s.seen.add("sent again after no answer")
	}
}

func (p *process) probe(r *http.Request) (*http.Response, error) {
	f := p.stop(probeStep, "getoa")
	access := r.Header["access_token"][0] //nolint:staticcheck // Zalo's header is not canonical
	if f == works && p.s.now-p.s.bornAt[access] < 25*time.Hour {
		p.s.probed[access] = true
	}
	if f == works && access != p.s.zalo.Live(oa).Access && p.s.now-p.s.bornAt[access] < 24*time.Hour {
		issued := p.s.zalo.Issued()
		p.sawDead = append(p.sawDead, issued[slices.Index(issued, access)+1])
	}
	return p.deliver(r, f)
}

func (p *process) deliver(r *http.Request, f fate) (*http.Response, error) {
	if f == neverLeaves {
		return nil, errFault
	}
	r.Header.Set(fateHeader, string(f))
	return p.network.RoundTrip(r)
}

// A lateRequest is one whose sender has given up on it.
type lateRequest struct {
	body, refreshToken string
	sentAt             time.Duration
}

func (s *schedule) resolveLate(i int) {
	late := s.late[i]
	s.late = slices.Delete(s.late, i, i+1)
	if s.rng.IntN(3) == 0 {
		s.note("a late request vanishes")
		return
	}
	s.note("a late request lands")
	r := httptest.NewRequest(http.MethodPost, standin.ZaloTokenPath, strings.NewReader(late.body))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("secret_key", "app-secret")
	before := s.zalo.Live(oa)
	s.zalo.ServeHTTP(httptest.NewRecorder(), r)
	if s.zalo.Live(oa) != before {
		s.spent[late.refreshToken], s.holder = true, nil
		s.seen.add("late request got a pair")
	}
}
