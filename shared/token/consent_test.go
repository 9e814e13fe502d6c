package token_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/token"
)

func TestOfTwoConsentsThatCrossTheLivePairIsKept(t *testing.T) {
	t.Parallel()
	for name, getOA := range map[string]standin.ZaloIntercept{"getoa answers": through, "getoa is silent": loseRequest} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			// The first to begin reaches Zalo last.
			s.once(standin.ZaloTokenPath, func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
				if _, err := s.CompleteConsent(t.Context(), s.consent(s.Keeper)); err != nil {
					t.Error(err)
				}
				s.zalo.Intercept(getOA)
				zalo.ServeHTTP(w, r)
			})
			_, err := s.CompleteConsent(t.Context(), s.consent(s.Keeper))
			if name == "getoa is silent" {
				wantFault(t, err, "pair_waiting")
				s.zalo.Intercept(nil)
				_, err = s.Refresh(t.Context())
			}
			wantFault(t, err, "")
			s.want(token.Active, "")
			s.wantServesLive(oa)
		})
	}
}

func TestConsentWhoseReplyIsLostStopsServingThePairThatItKilled(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.connect(oa)
	s.once(standin.ZaloTokenPath, loseReply)
	_, err := s.CompleteConsent(t.Context(), s.consent(s.Keeper))
	wantFault(t, err, "zalo_no_answer")
	s.wantReadFault("token_lost")
}

func TestPairThatIsDeadOnArrivalIsNotCalledConnected(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.once(standin.ZaloGetOAPath, func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		s.zalo.Mint(oa)
		zalo.ServeHTTP(w, r)
	})
	_, err := s.CompleteConsent(t.Context(), s.consent(s.Keeper))
	wantFault(t, err, "token_lost")
	s.want(token.Lost, token.CauseChainLost)
}

func TestCallbackThatNeverReachedZaloWorksWhenTappedAgain(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	gone := httptest.NewServer(nil)
	gone.Close()
	callback := s.consent(s.Keeper)
	_, err := s.with(func(o *token.Options) { o.Zalo = clientAt(gone.URL) }).CompleteConsent(t.Context(), callback)
	wantFault(t, err, "zalo_unreachable")
	_, err = s.CompleteConsent(t.Context(), callback)
	wantFault(t, err, "")
	s.wantServesLive(oa)
}
