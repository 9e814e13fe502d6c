package token_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/token"
)

func TestPairIsRotatedATwentiethEarlyAndNoSooner(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.connect(oa)
	s.pass(5*time.Hour + 35*time.Minute)
	s.run(0, "")
	s.pass(8 * time.Minute)
	s.run(1, "")
	s.run(0, "")
	s.wantServesLive(oa)
	if a := s.account(oa); a.Generation != 2 || !a.Confirmed || a.Name != "OA "+oa {
		t.Errorf("got %+v", a)
	}
}

func TestConcurrentRunsMakeOneRotation(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	var runs []func() error
	for range 20 {
		runs = append(runs, s.start())
	}
	for _, wait := range runs {
		wantFault(t, wait(), "")
	}
	if counts := s.zalo.Counts(); counts.Refreshes != 2 { // the import's and one more
		t.Errorf("got %+v", counts)
	}
	s.want(token.Active, "")
	s.wantServesLive(oa)
}

// rotateStating makes Zalo's next pair come with this expires_in member.
func (s *shop) rotateStating(member string) {
	s.t.Helper()
	s.once(standin.ZaloTokenPath, func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		zalo.ServeHTTP(httptest.NewRecorder(), r)
		live := s.zalo.Live(oa)
		fmt.Fprintf(w, `{%s"access_token":%q,"refresh_token":%q}`, member, live.Access, live.Refresh)
	})
	s.run(1, "")
}

func TestOddExpiresInNeverCostsThePair(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.connect(oa)
	for name, c := range map[string]struct {
		member string
		life   time.Duration
	}{
		"a string":  {`"expires_in":"7200",`, 2 * time.Hour},
		"a number":  {`"expires_in":7200,`, 2 * time.Hour},
		"absent":    {``, 25 * time.Hour},
		"junk":      {`"expires_in":"soon",`, 25 * time.Hour},
		"an object": {`"expires_in":{"s":1},`, 25 * time.Hour},
		"negative":  {`"expires_in":-5,`, 25 * time.Hour},
		"huge":      {`"expires_in":1e300,`, 25 * time.Hour},
	} {
		s.pass(every)
		s.rotateStating(c.member)
		s.wantServesLive(oa)
		if left := s.account(oa).Left(); left > c.life || left < c.life-5*time.Minute {
			t.Errorf("%s: lives %s, want %s", name, left, c.life)
		}
	}
}

func TestShortLivedTokenIsRotatedAtHalfItsLife(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	s.rotateStating(`"expires_in":"14400",`)
	s.run(0, "")
	s.pass(2 * time.Hour)
	s.run(1, "")
}

func TestChainOutlivesItsAccessTokenWhenNoRunComesForDays(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	s.pass(72 * time.Hour)
	s.wantReadFault("token_expiring")
	s.run(1, "")
	s.wantServesLive(oa)
}

func TestWriterThatOutlivesItsLeaseStillStoresThePair(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	stalled, release := s.stall(standin.ZaloTokenPath, through)
	slow := s.start()
	<-stalled
	s.run(0, "")
	s.pass(2 * time.Minute)
	s.run(0, "token_lost")

	release()
	wantFault(t, slow(), "")
	s.want(token.Active, "")
	s.wantServesLive(oa)
}

func TestLateResultDoesNotDisturbANewConsent(t *testing.T) {
	t.Parallel()
	for name, late := range map[string]standin.ZaloIntercept{
		"a late failure": answer(200, `{"error":-14014}`),
		"a late 502":     answer(502, ``),
		"a late pair":    through,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := dueShop(t)
			stalled, release := s.stall(standin.ZaloTokenPath, late)
			slow := s.start()
			<-stalled
			_, err := s.CompleteConsent(t.Context(), s.consent(s.Keeper))
			wantFault(t, err, "")
			before := s.row()

			release()
			_ = slow()
			if s.row() != before || s.Int(t, `SELECT count(*) FROM tingting.zalo_token_events WHERE status = 'dead' AND handled_at IS NULL`) != 0 {
				t.Error("the late result changed the row or left an open dead letter")
			}
			s.wantServesLive(oa)
		})
	}
}

func TestCancelledRunStillWaitsForItsPair(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	ctx, interrupt := context.WithCancel(t.Context())
	s.once(standin.ZaloTokenPath, func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		interrupt()
		zalo.ServeHTTP(w, r)
	})
	rotated, err := s.Refresh(ctx)
	if err != nil || len(rotated) != 1 {
		t.Fatal(rotated, err)
	}
	s.wantServesLive(oa)
}

// endingIn is a context whose deadline stays so far away, however slow the machine.
type endingIn struct {
	context.Context
	left time.Duration
}

func (c endingIn) Deadline() (time.Time, bool) { return time.Now().Add(c.left), true }

func TestRunNearItsDeadlineSendsNothing(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	before := s.row()
	_, err := token.New(s.opts).Refresh(endingIn{t.Context(), 17 * time.Second})
	wantFault(t, err, "out_of_time")
	if s.row() != before {
		t.Error("the row changed")
	}
}

func TestOneOAsTroubleDoesNotDelayAnother(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.connect(oa)
	s.connect(otherOA) // sorts first
	s.pass(every)
	stuck, ended := s.zalo.Live(otherOA).Refresh, make(chan struct{})
	s.zalo.Intercept(func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		if r.FormValue("refresh_token") == stuck {
			<-ended
			panic(http.ErrAbortHandler)
		}
		zalo.ServeHTTP(w, r)
	})
	run := s.start()
	pgtest.Eventually(t, "one OA is rotated while the other waits", func() bool {
		return s.account(oa).Generation == 2 && s.Int(t, `SELECT count(lock_owner) FROM tingting.zalo_oa_token`) == 1
	})
	close(ended)
	wantFault(t, run(), "zalo_no_answer")
}

func TestWrongKeySpendsAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	before, counts := s.row(), s.zalo.Counts()
	wrong := s.with(func(o *token.Options) { o.Key = seal.NewKey() })

	_, refreshErr := wrong.Refresh(t.Context())
	_, importErr := wrong.Import(t.Context(), oa, s.zalo.Live(oa).Refresh)
	_, consentErr := wrong.CompleteConsent(t.Context(), s.consent(wrong))
	_, readErr := wrong.Read(t.Context(), oa)
	_, exportErr := wrong.Export(t.Context(), oa)
	for _, err := range []error{refreshErr, importErr, consentErr, readErr, exportErr, wrong.Retry(t.Context(), oa)} {
		if err == nil || !strings.Contains(err.Error(), "TINGTING_ENCRYPTION_KEY") {
			t.Errorf("got %v", err)
		}
	}
	if s.row() != before || s.zalo.Counts() != counts {
		t.Error("the row changed or Zalo was called")
	}
	s.run(1, "")
}

func TestSealedTokensOfAnotherOAAreRefused(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	s.connect(otherOA)
	s.Exec(t, `
		UPDATE tingting.zalo_oa_token t SET access_token = o.access_token, refresh_token = o.refresh_token
		FROM tingting.zalo_oa_token o WHERE t.oa_id = $1 AND o.oa_id = $2`, oa, otherOA)
	s.run(0, "token_unreadable")
	s.wantReadFault("token_unreadable")
}
