package token_test

import (
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/token"
)

func TestExportStopsRefreshingUntilTheChainIsImportedAgain(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	handover, err := s.Export(t.Context(), oa)
	if live := s.zalo.Live(oa); err != nil || handover.RefreshToken != live.Refresh || handover.AccessToken != live.Access {
		t.Fatal(handover, err)
	}
	s.run(0, "")
	s.wantReadFault("token_exported")
	wantFault(t, s.Retry(t.Context(), oa), "token_exported")

	_, err = s.Import(t.Context(), oa, handover.RefreshToken)
	wantFault(t, err, "")
	s.pass(every)
	s.run(1, "")
}

func TestExportWaitsForARotationAndSurvivesALateOne(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	stalled, release := s.stall(standin.ZaloTokenPath, through)
	slow := s.start()
	<-stalled
	_, err := s.Export(t.Context(), oa)
	wantFault(t, err, "rotating")

	s.pass(settle)
	if handover, err := s.Export(t.Context(), oa); err != nil || handover.Was != token.InDoubt {
		t.Fatal(handover, err)
	}
	release()
	wantFault(t, slow(), "")
	if handover, err := s.Export(t.Context(), oa); err != nil || handover.Was != token.Exported || handover.RefreshToken != s.zalo.Live(oa).Refresh {
		t.Fatal(handover, err)
	}
}

func TestRetryIsOnlyForAStoppedChain(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	wantFault(t, s.Retry(t.Context(), oa), "not_held")
	wantFault(t, s.Retry(t.Context(), otherOA), "unknown_oa")
}

func TestForgetMakesRoomAfterTheKeyIsGone(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	s.Keeper = s.with(func(o *token.Options) { o.Key = seal.NewKey() })
	wantFault(t, s.Forget(t.Context(), oa), "")
	wantFault(t, s.Forget(t.Context(), oa), "unknown_oa")
	s.connect(oa)
	s.wantServesLive(oa)
}

func TestStateAndEventsNeedNoZaloSettings(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	s.once(standin.ZaloTokenPath, answer(200, `{"error":-14004,"error_name":"Invalid secret key"}`))
	s.run(0, "zalo_refused")

	s.Keeper = token.NewPatient(token.Options{DB: s.DB})
	s.want(token.Held, token.CauseRefused)
	events, err := s.Events(t.Context(), oa, 10)
	if err != nil || len(events) != 2 || events[0].ZaloCode != -14004 || events[1].Dead || events[1].ExpiresIn != 90000 {
		t.Fatalf("%+v, %v", events, err)
	}
	wantFault(t, s.Retry(t.Context(), oa), "zalo_off")
}
