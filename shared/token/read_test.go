package token_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/token"
)

func TestReadersOnlyReadEvenNearTheTokensEnd(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.wantReadFault("unknown_oa")
	s.connect(oa)
	counts := s.zalo.Counts()
	s.pass(25*time.Hour - 15*time.Minute)
	s.wantServesLive(oa)
	s.pass(6 * time.Minute)
	s.wantReadFault("token_expiring")
	if s.zalo.Counts() != counts {
		t.Error("a reader called Zalo")
	}
}

// secondLook runs a function before the second query that passes through it.
type secondLook struct {
	store.Querier
	looks  int
	before func()
}

func (q *secondLook) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if q.looks++; q.looks == 2 {
		q.before()
	}
	return q.Querier.QueryRow(ctx, sql, args...)
}

func TestReaderWaitsOutARotation(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	stalled, release := s.stall(standin.ZaloTokenPath, through)
	run := s.start()
	<-stalled
	reader := s.with(func(o *token.Options) {
		o.DB = &secondLook{Querier: s.DB, before: func() {
			release()
			wantFault(t, run(), "")
		}}
	})
	access, err := reader.Read(t.Context(), oa)
	if err != nil || access.Token != s.zalo.Live(oa).Access || access.Generation != 2 {
		t.Errorf("got %+v, %v", access, err)
	}
}

func TestReaderDoesNotWaitForARefresherThatHangs(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	s.Exec(t, `UPDATE tingting.zalo_oa_token SET lock_owner = 'hangs', lock_until = now() + interval '1 hour'`)
	s.GiveUpWaitingAfter(100 * time.Millisecond)
	s.wantServesLive(oa)
}
