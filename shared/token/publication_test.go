package token_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/token"
)

const publicationName = "token/answers.sealed"

// onLambda reads the store first.
func (s *shop) onLambda() *token.Keeper {
	return s.with(func(o *token.Options) { o.StoreFirst = true })
}

// inOutage has only the store.
func (s *shop) inOutage() *token.Keeper {
	return s.with(func(o *token.Options) { o.DB = noDatabase{} })
}

// elsewhere is a process that was not given the shop's store.
func (s *shop) elsewhere() *token.Keeper {
	return s.with(func(o *token.Options) { o.Store = blob.Folder{Dir: s.t.TempDir()} })
}

func (s *shop) wantCurrent(reader *token.Keeper, oaID string) token.Access {
	s.t.Helper()
	access, err := reader.Current(s.t.Context(), oaID)
	if err != nil || access.Token != s.zalo.Live(oaID).Access {
		s.t.Fatalf("readers get %q, %v; Zalo's live token is %q", access.Token, err, s.zalo.Live(oaID).Access)
	}
	return access
}

func (s *shop) wantPublishedFault(oaID, code string) {
	s.t.Helper()
	_, err := s.inOutage().Current(s.t.Context(), oaID)
	wantFault(s.t, err, code)
}

func (s *shop) wantNoTokenPublished() {
	if access, err := s.inOutage().Current(impatient(s.t.Context()), oa); err == nil {
		s.t.Errorf("generation %d is published", access.Generation)
	}
}

func (s *shop) statementsIn(work func()) int64 {
	before := s.DB.Stat().AcquireCount()
	work()
	return s.DB.Stat().AcquireCount() - before
}

// readOnly is a store that takes no published answer while it is on.
type readOnly struct {
	blob.Store
	on atomic.Bool
}

func (r *readOnly) Replace(ctx context.Context, name string, data []byte, version string) error {
	if r.on.Load() {
		return errFault
	}
	return r.Store.Replace(ctx, name, data, version)
}

func (s *shop) breakStore() *readOnly {
	broken := &readOnly{Store: s.opts.Store}
	broken.on.Store(true)
	s.opts.Store = broken
	s.Keeper = token.NewPatient(s.opts)
	return broken
}

func TestEveryAnswerIsPublishedSealedAndReadWithoutPostgres(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	s.run(1, "")
	stored, err := s.Read(t.Context(), oa)
	wantFault(t, err, "")
	if n := s.statementsIn(func() {
		if got := s.wantCurrent(s.onLambda(), oa); got.Generation != 2 || got.Proof != stored.Proof || !got.ExpiresAt.Equal(stored.ExpiresAt) {
			t.Errorf("the store gives %+v, and Postgres %+v", got, stored)
		}
		_, err := s.onLambda().Current(t.Context(), otherOA)
		wantFault(t, err, "unknown_oa")
	}); n != 0 {
		t.Errorf("%d statements", n)
	}
	sealed, err := s.opts.Store.Get(t.Context(), publicationName)
	if err != nil || strings.Contains(string(sealed), oa) || strings.Contains(string(sealed), stored.Token) {
		t.Errorf("the entry is %q, %v", sealed, err)
	}

	s.zalo.Mint(oa)
	s.run(0, "token_lost")
	s.wantPublishedFault(oa, "token_lost")
	s.connect(oa)
	s.wantCurrent(s.inOutage(), oa)
	_, err = s.Export(t.Context(), oa)
	wantFault(t, err, "")
	s.wantPublishedFault(oa, "token_exported")
	wantFault(t, s.Forget(t.Context(), oa), "")
	s.wantPublishedFault(oa, "unknown_oa")
	s.connect(oa)
	if got := s.wantCurrent(s.inOutage(), oa); got.Generation != 1 {
		t.Errorf("a chain that began again is at generation %d", got.Generation)
	}
}

func TestATokenIsWithdrawnBeforeZaloIsAskedAndReadersWaitForTheNext(t *testing.T) {
	t.Parallel()
	for name, act := range map[string]func(*shop) error{
		"rotation": func(s *shop) error { return s.start()() },
		"import under a wrong id": func(s *shop) error {
			_, err := s.Import(s.t.Context(), otherOA, s.zalo.Live(oa).Refresh)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := dueShop(t)
			read := make(chan token.Access, 1)
			s.once(standin.ZaloTokenPath, func(w http.ResponseWriter, r *http.Request, zalo http.Handler) {
				s.wantNoTokenPublished()
				go func() {
					access, _ := s.inOutage().Current(t.Context(), oa) // no token fails below
					read <- access
				}()
				zalo.ServeHTTP(w, r)
			})
			wantFault(t, act(s), "")
			if got := <-read; got.Token != s.zalo.Live(oa).Access || got.Generation != 2 {
				t.Errorf("the reader got %+v", got)
			}
		})
	}
}

func TestNothingEndsATokenThatCannotBeWithdrawn(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	store, live, woken := s.breakStore(), s.zalo.Live(oa), false
	s.Keeper = s.with(func(o *token.Options) { o.WakeAlert = func(context.Context) { woken = true } })
	s.run(0, "not_withdrawn")
	if s.want(token.Active, token.CauseNotWithdrawn); !woken {
		t.Error("nobody was alerted")
	}
	_, err := s.Import(t.Context(), oa, live.Refresh)
	wantFault(t, err, "not_withdrawn")
	callback := s.consent(s.Keeper)
	_, err = s.CompleteConsent(t.Context(), callback)
	wantFault(t, err, "not_withdrawn")
	_, err = s.Export(t.Context(), oa)
	wantFault(t, err, "not_withdrawn")
	wantFault(t, s.Forget(t.Context(), oa), "not_withdrawn")
	s.wantServesLive(oa)
	s.wantCurrent(s.inOutage(), oa)

	store.on.Store(false)
	s.run(1, "")
	s.want(token.Active, "")
	_, err = s.CompleteConsent(t.Context(), callback)
	wantFault(t, err, "")
}

func TestATokenAboutToExpireIsRotatedWhateverTheStoreDoes(t *testing.T) {
	t.Parallel()
	const span = 24 * time.Hour
	s := newShop(t)
	s.connect(oa)
	s.pass(span)
	s.opts.Now = func() time.Time { return time.Now().Add(span) }
	s.breakStore()
	if rotated, err := s.Refresh(t.Context()); len(rotated) != 1 || err == nil {
		t.Fatalf("rotated %v, and of the store said %v", rotated, err)
	}
	s.wantNoTokenPublished()
	s.wantCurrent(s.onLambda(), oa)
}

func TestAnExpiredTokenDoesNotKeepTheDatabaseAwake(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	s.once(standin.ZaloTokenPath, answer(200, ""))
	s.run(0, "zalo_refused")
	s.wantCurrent(s.inOutage(), oa)
	s.pass(20 * time.Hour)
	s.run(0, "")
	s.wantPublishedFault(oa, "token_expiring")
	wantFault(t, s.Retry(t.Context(), oa), "")
	s.wantCurrent(s.inOutage(), oa)
}

func TestReadersGetTheTokenOfAPairInEscrow(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	mend := s.failCommits()
	s.run(1, "pair_in_escrow")
	s.wantCurrent(s.inOutage(), oa)
	s.pass(2 * time.Minute) // the lease
	s.wantCurrent(s.Keeper, oa)
	mend()
	s.run(0, "")
	s.wantCurrent(s.inOutage(), oa)
}

func TestTheFirstReadMendsAnEntryThatIsMissingOrOfNoUse(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	for name, spoil := range map[string]func() error{
		"after the upgrade": func() error { return s.opts.Store.Delete(t.Context(), publicationName) },
		"damaged":           func() error { return s.opts.Store.Put(t.Context(), publicationName, []byte("v1.")) },
		"under another key": func() error {
			return s.opts.Store.Put(t.Context(), publicationName, []byte(seal.NewKey().Seal("{}", publicationName)))
		},
	} {
		for _, reader := range []*token.Keeper{s.onLambda(), token.NewPatient(s.opts)} {
			wantFault(t, spoil(), "")
			s.wantCurrent(reader, oa)
			if n := s.statementsIn(func() { s.wantCurrent(s.onLambda(), oa) }); n != 0 {
				t.Errorf("%s: the next read took %d statements", name, n)
			}
		}
	}
}

func TestANewKeyTakesOverThePublishedAnswers(t *testing.T) {
	t.Parallel()
	s, newKey := newShop(t), seal.NewKey()
	s.connect(oa)
	s.opts.Key = newKey.Replacing(s.opts.Key)
	s.wantCurrent(s.inOutage(), oa)
	s.Keeper = token.NewPatient(s.opts)
	s.run(0, "")
	s.opts.Key = newKey
	s.wantCurrent(s.inOutage(), oa)
}

func TestARestoredDatabaseNeitherBringsBackItsTokenNorIsBlockedByTheLaterOne(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	s.Exec(t, `CREATE TABLE backup AS TABLE tingting.zalo_oa_token`)
	for range 3 {
		s.run(1, "")
		s.pass(every)
	}
	s.Exec(t, `DELETE FROM tingting.zalo_oa_token; INSERT INTO tingting.zalo_oa_token TABLE backup`)
	s.connect(otherOA) // publishes every OA
	s.wantCurrent(s.onLambda(), oa)
	s.wantCurrent(s.Keeper, oa)
	s.wantCurrent(s.Keeper, oa)

	s.run(0, "token_lost")
	s.wantPublishedFault(oa, "token_lost")
	s.connect(oa)
	if got := s.wantCurrent(s.inOutage(), oa); got.Generation != 2 {
		t.Errorf("generation %d", got.Generation)
	}
}

func TestAnotherDatabasesAnswersGiveWay(t *testing.T) {
	t.Parallel()
	foreign, s := dueShop(t), newShop(t)
	foreign.run(1, "")
	foreign.connect(otherOA)
	s.opts.Key, s.opts.Store = foreign.opts.Key, foreign.opts.Store
	s.Keeper = s.elsewhere()
	s.connect(oa)
	s.Keeper = token.NewPatient(s.opts)
	s.run(0, "")
	s.wantCurrent(s.inOutage(), oa)
	s.wantPublishedFault(otherOA, "unknown_oa")
}

func TestAReaderPassesOnWhatAProcessWithoutTheStoreHasDone(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	server := s.Keeper
	s.wantCurrent(server, oa)
	s.Keeper = s.elsewhere()
	s.run(1, "")
	refused := s.wantCurrent(server, oa)
	s.wantCurrent(s.inOutage(), oa)
	if n := s.statementsIn(func() { s.wantCurrent(server, oa) }); n != 1 {
		t.Errorf("a read with no news took %d statements", n)
	}

	if _, exists := s.onLambda().Newer(t.Context(), oa, refused); exists {
		t.Error("a token is newer than itself")
	}
	s.connect(oa)
	if got, exists := s.onLambda().Newer(t.Context(), oa, refused); !exists || got.Token != s.zalo.Live(oa).Access {
		t.Errorf("got %+v", got)
	}
	wantFault(t, s.Forget(t.Context(), oa), "")
	_, err := server.Current(t.Context(), oa)
	wantFault(t, err, "unknown_oa")
	s.wantPublishedFault(oa, "unknown_oa")
}

func TestManyOAsShareTheEntry(t *testing.T) {
	t.Parallel()
	const oas = 8
	s := newShop(t)
	for i := range oas {
		s.connect(fmt.Sprint(i))
	}
	s.pass(every)
	s.run(oas, "")
	for i := range oas {
		s.wantCurrent(s.inOutage(), fmt.Sprint(i))
	}
}

// silentDatabase answers nothing, for as long as its caller waits.
type silentDatabase struct{ store.Querier }

func (silentDatabase) QueryRow(ctx context.Context, _ string, _ ...any) pgx.Row {
	<-ctx.Done()
	return failedRow{}
}

func TestAReaderDoesNotWaitLongForADatabaseThatIsSilent(t *testing.T) {
	t.Parallel()
	s := dueShop(t)
	reader := s.with(func(o *token.Options) { o.DB = silentDatabase{} })
	reader.GiveUpLookingAfter(50 * time.Millisecond)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	access, err := reader.Current(ctx, oa)
	if err != nil || ctx.Err() != nil || access.Token != s.zalo.Live(oa).Access {
		t.Errorf("got %+v, %v, %v", access, err, ctx.Err())
	}
}
