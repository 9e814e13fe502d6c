package token_test

import (
	"context"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/token"
)

// failCommits makes Postgres refuse every new pair, until the returned function is called.
func (s *shop) failCommits() (mend func()) {
	s.Exec(s.t, `
		ALTER TABLE tingting.zalo_token_events ADD CONSTRAINT broken CHECK (status <> 'ok') NOT VALID`)
	s.Exec(s.t, `ALTER TABLE tingting.zalo_new_pair ADD CONSTRAINT broken CHECK (false) NOT VALID`)
	return func() {
		s.Exec(s.t, `ALTER TABLE tingting.zalo_token_events DROP CONSTRAINT broken`)
		s.Exec(s.t, `ALTER TABLE tingting.zalo_new_pair DROP CONSTRAINT broken`)
	}
}

func (s *shop) wantInEscrow(n int) map[string][]byte {
	s.t.Helper()
	entries, err := token.EscrowIn(s.opts.Store).List(s.t.Context())
	if err != nil || len(entries) != n {
		s.t.Fatalf("%d entries in escrow (%v), want %d", len(entries), err, n)
	}
	return entries
}

func TestPairThatPostgresRefusesWaitsSealedInEscrow(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	mend := s.failCommits()
	s.run(1, "pair_in_escrow")
	for _, sealed := range s.wantInEscrow(1) {
		if strings.Contains(string(sealed), s.zalo.Live(oa).Refresh) {
			t.Error("the entry is not sealed")
		}
	}
	if _, err := s.Refresh(t.Context()); err == nil {
		t.Error("a run that could not store the entry reported nothing")
	}
	mend()
	_, err := s.with(func(o *token.Options) { o.Key = seal.NewKey() }).Refresh(t.Context())
	wantFault(t, err, "token_unreadable")
	s.wantInEscrow(1)

	s.pass(settle)
	s.run(0, "")
	s.wantInEscrow(0)
	s.want(token.Active, "")
	s.wantServesLive(oa)
}

func TestEntryTakenUpTwiceDoesNotBringBackASpentPair(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	mend := s.failCommits()
	_, err := s.Import(t.Context(), oa, s.zalo.Mint(oa).Refresh)
	wantFault(t, err, "pair_in_escrow")
	imported := s.wantInEscrow(1)
	mend()
	s.run(0, "")

	s.pass(every)
	mend = s.failCommits()
	s.run(1, "pair_in_escrow")
	rotated := s.wantInEscrow(1)
	mend()
	s.run(0, "")

	s.pass(every)
	s.run(1, "")
	for _, entries := range []map[string][]byte{imported, rotated} {
		for name, sealed := range entries {
			wantFault(t, token.EscrowIn(s.opts.Store).Put(t.Context(), name, sealed), "")
		}
	}
	s.run(0, "")
	s.wantInEscrow(0)
	s.wantServesLive(oa)
}

func TestEscrowedConsentLosesToALaterOne(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	mend := s.failCommits()
	_, err := s.CompleteConsent(t.Context(), s.consent(s.Keeper))
	wantFault(t, err, "pair_in_escrow")
	mend()
	s.connect(oa)
	s.run(0, "")
	s.wantServesLive(oa)
}

func TestPairThatNothingWillTakeIsCarriedToTheNextRun(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	dir := s.escrowDir
	wantFault(t, os.WriteFile(dir, nil, 0o600), "") // a file where the folder should be
	mend := s.failCommits()
	ctx, stop := context.WithCancel(t.Context())
	s.once(standin.ZaloTokenPath, func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
		stop()
		zalo.ServeHTTP(w, r)
	})
	if _, err := s.Refresh(ctx); err == nil || !strings.Contains(err.Error(), "neither the database nor the escrow") {
		t.Fatal(err)
	}

	mend()
	wantFault(t, os.Remove(dir), "")
	s.run(0, "")
	s.wantServesLive(oa)
}
