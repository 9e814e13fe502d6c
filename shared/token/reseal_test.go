package token_test

import (
	"context"
	"testing"

	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/token"
)

func TestANewKeyTakesOverStoredParkedAndExportedPairsAndOpenLinks(t *testing.T) {
	t.Parallel()
	const parkedOA, exportedOA = "7", "8"
	s := newShop(t)
	s.connect(otherOA)
	s.connect(exportedOA)
	handed, err := s.Export(t.Context(), exportedOA)
	wantFault(t, err, "")
	mend, wakes := s.failCommits(), 0
	parking := s.with(func(o *token.Options) { o.WakeRefresh = func(context.Context) { wakes++ } })
	_, err = parking.Import(t.Context(), parkedOA, s.zalo.Mint(parkedOA).Refresh)
	wantFault(t, err, "pair_in_escrow")
	if wakes != 1 {
		t.Errorf("the parked pair woke refresh %d times", wakes)
	}
	mend()
	callback := s.consent(s.Keeper)

	newKey := seal.NewKey()
	s.Keeper = s.with(func(o *token.Options) { o.Key = newKey.Replacing(o.Key) })
	wantUnderOldKey := func(want int) {
		t.Helper()
		if got, err := s.SealedWithOldKey(t.Context()); err != nil || got != want {
			t.Fatalf("%d pairs need the old key (%v), want %d", got, err, want)
		}
	}
	wantUnderOldKey(3)
	s.wantServesLive(otherOA)
	if s.account(otherOA).WrongKey {
		t.Error("the old key is called wrong")
	}
	_, err = s.CompleteConsent(t.Context(), callback)
	wantFault(t, err, "")
	s.run(0, "")
	wantUnderOldKey(0)

	s.Keeper = s.with(func(o *token.Options) { o.Key = newKey })
	for _, id := range []string{oa, otherOA, parkedOA} {
		s.wantServesLive(id)
	}
	if again, err := s.Export(t.Context(), exportedOA); err != nil || again.RefreshToken != handed.RefreshToken {
		t.Errorf("the exported pair changed: %v", err)
	}
	s.pass(every)
	s.run(3, "")
}

func TestAnIdleRunTakesTwoStatementsAndAReadOne(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.connect(oa)
	s.connect(otherOA)
	before := s.DB.Stat().AcquireCount()
	s.run(0, "")
	s.wantServesLive(oa)
	if used := s.DB.Stat().AcquireCount() - before; used != 3 {
		t.Errorf("%d statements", used)
	}
}
