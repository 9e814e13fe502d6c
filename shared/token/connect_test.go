package token_test

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/token"
)

// consent has the OA's admin follow a new link, and returns Zalo's callback.
func (s *shop) consent(keeper *token.Keeper) token.Callback {
	s.t.Helper()
	link, err := keeper.ConsentLink()
	wantFault(s.t, err, "")
	return callbackOf(s.zalo.Consent(link, oa))
}

func callbackOf(address string) token.Callback {
	_, raw, _ := strings.Cut(address, "?")
	query, _ := url.ParseQuery(raw)
	return token.Callback{State: query.Get("state"), Code: query.Get("code"), OAID: query.Get("oa_id")}
}

func TestImportSpendsThePastedTokenAndStoresOnlySealedOnes(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	pasted := s.zalo.Mint(oa).Refresh
	c, err := s.Import(t.Context(), oa, " "+pasted+"\r\n")
	if err != nil || !c.Confirmed || s.zalo.Live(oa).Refresh == pasted {
		t.Fatal(c, err)
	}
	s.wantServesLive(oa)
	for _, issued := range s.zalo.Issued() {
		if strings.Contains(s.row(), issued) {
			t.Error("a token is stored in plain text")
		}
	}
}

func TestImportNamesWhatIsWrongWithItsInput(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for _, c := range [][3]string{
		{oa, " \n", "invalid_token"},
		{oa, `{"refresh_token":"abc"}`, "invalid_token"},
		{oa, "access\nrefresh", "invalid_token"},
		{"Tiệm bánh", "abc", "invalid_oa_id"},
	} {
		_, err := s.Import(t.Context(), c[0], c[1])
		wantFault(t, err, c[2])
	}
}

func TestFailedImportLeavesTheStoredChainAlone(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	before := s.row()
	_, err := s.Import(t.Context(), oa, "a-dead-token")
	wantFault(t, err, "zalo_refused")
	if s.row() != before {
		t.Error("the row changed")
	}
	s.want(token.Active, "")
}

func TestGetOAFailingRightAfterAnImportDoesNotCostThePair(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.once(standin.ZaloGetOAPath, answer(502, "Bad Gateway"))
	s.connect(oa)
	s.wantServesLive(oa)
	if s.account(oa).Confirmed {
		t.Error("confirmed without an answer")
	}
	s.run(0, "")
	if !s.account(oa).Confirmed {
		t.Error("the next run did not confirm it")
	}
}

func TestImportThatStopsBeforeGetOAAnswersIsFinishedByTheNextRun(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	stalled, release := s.stall(standin.ZaloGetOAPath, through)
	done := make(chan error)
	go func() {
		_, err := s.Import(t.Context(), oa, s.zalo.Mint(oa).Refresh)
		done <- err
	}()
	<-stalled
	s.run(0, "")
	s.wantServesLive(oa)

	s.pass(every)
	s.run(1, "")
	release()
	wantFault(t, <-done, "")
	s.wantServesLive(oa)
}

func TestImportUnderTheWrongIDDoesNotOverwriteThatOA(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	c, err := s.Import(t.Context(), oa, s.zalo.Mint(otherOA).Refresh)
	if err != nil || c.OAID != otherOA {
		t.Fatal(c, err)
	}
	s.wantServesLive(oa)
	s.wantServesLive(otherOA)
}

func TestUnconfirmedPairMovesToItsOwnerOnceGetOAAnswers(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.once(standin.ZaloGetOAPath, loseRequest)
	_, err := s.Import(t.Context(), oa, s.zalo.Mint(otherOA).Refresh)
	wantFault(t, err, "")
	s.run(0, "wrong_oa")
	s.want("", token.CauseWrongOA)
	s.wantServesLive(otherOA)
	s.pass(every)
	s.run(1, "")
}

func TestConsentConnectsInEachPKCEMode(t *testing.T) {
	t.Parallel()
	fixed := strings.Repeat("aB3", 14) + "x"
	digest := sha256.Sum256([]byte(fixed))
	for mode, c := range map[token.PKCE]struct{ inConsole, wantVerifier string }{
		token.PKCERequest: {"", `^[A-Za-z0-9]{43}$`},
		token.PKCEFixed:   {base64.RawURLEncoding.EncodeToString(digest[:]), "^" + fixed + "$"},
		token.PKCEOff:     {"", `^$`},
	} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			s.zalo.Configure(standin.ZaloApp{CallbackURL: s.opts.CallbackURL, Challenge: c.inConsole, RequireProof: true})
			s.once(standin.ZaloTokenPath, func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
				if verifier := r.FormValue("code_verifier"); !regexp.MustCompile(c.wantVerifier).MatchString(verifier) {
					t.Errorf("the verifier is %q", verifier)
				}
				zalo.ServeHTTP(w, r)
			})
			keeper := s.with(func(o *token.Options) { o.PKCE, o.Verifier = mode, fixed })
			if c, err := keeper.CompleteConsent(t.Context(), s.consent(keeper)); err != nil || !c.Confirmed {
				t.Fatal(c, err)
			}
			s.wantServesLive(oa)
		})
	}
}

func TestCodeDoesNotWorkWithAnotherLinksState(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	callback := s.consent(s.Keeper)
	callback.State = s.consent(s.Keeper).State
	_, err := s.CompleteConsent(t.Context(), callback)
	wantFault(t, err, "zalo_refused")
}

func TestStateWorksOnceAndTheCallbacksOAIsNotTrusted(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	link, _ := s.ConsentLink()
	callback := callbackOf(s.zalo.Consent(link, oa))
	callback.OAID = otherOA
	if c, err := s.CompleteConsent(t.Context(), callback); err != nil || c.OAID != oa {
		t.Fatal(c, err)
	}
	_, err := s.CompleteConsent(t.Context(), callbackOf(s.zalo.Consent(link, oa)))
	wantFault(t, err, "state_used")
	s.wantServesLive(oa)
}

// These Keepers have no database: touching it would panic.
func TestCallbackThatCannotSucceedNeverTouchesTheDatabase(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		linked := func() (*token.Keeper, string) {
			keeper := token.NewPatient(token.Options{Key: seal.NewKey(), Zalo: clientAt("http://127.0.0.1"), CallbackURL: "http://127.0.0.1/cb"})
			link, _ := keeper.ConsentLink()
			return keeper, callbackOf(link).State
		}
		keeper, state := linked()
		_, foreign := linked()
		for _, bad := range []string{"", "--", foreign, state + "0", strings.Replace(state, "-", "-9", 1)} {
			_, err := keeper.CompleteConsent(t.Context(), token.Callback{State: bad, Code: "code", OAID: oa})
			wantFault(t, err, "state_invalid")
		}
		_, err := keeper.CompleteConsent(t.Context(), token.Callback{State: state})
		wantFault(t, err, "consent_declined")

		time.Sleep(token.ConsentLife)
		_, err = keeper.CompleteConsent(t.Context(), token.Callback{State: state, Code: "code", OAID: oa})
		wantFault(t, err, "state_expired")
	})
}
