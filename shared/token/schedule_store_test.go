package token_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/token"
)

// steppedStore is a schedule's store, as one process meets it. With no process, it only reads.
type steppedStore struct {
	blob.Store // for the methods of large files, which a Keeper never calls

	s *schedule
	p *process
}

func (st steppedStore) call(kind stepKind, what string, effect func() error) error {
	if st.p == nil {
		if kind == storeWrite {
			return errFault
		}
		return effect()
	}
	f := st.p.stop(kind, what)
	if f == neverLeaves {
		return errFault
	}
	if err := effect(); f == works {
		return err
	}
	return errFault
}

func (st steppedStore) Put(_ context.Context, name string, data []byte) error {
	return st.call(storeWrite, "store put", func() error {
		st.s.entries[name] = string(data)
		st.s.seen.add("pair in escrow")
		return nil
	})
}

func (st steppedStore) Replace(_ context.Context, name string, data []byte, version string) error {
	return st.call(storeWrite, "store replace", func() error {
		if st.s.entries[name] != version {
			st.s.seen.add("two publishers cross")
			return blob.ErrChanged
		}
		st.s.entries[name] = string(data)
		return nil
	})
}

func (st steppedStore) Delete(_ context.Context, name string) error {
	return st.call(storeWrite, "store delete", func() error {
		delete(st.s.entries, name)
		return nil
	})
}

// Read gives the data as its own version.
func (st steppedStore) Read(_ context.Context, name string) (_ []byte, data string, err error) {
	err = st.call(storeRead, "store read", func() error {
		if data = st.s.entries[name]; data == "" {
			return blob.ErrNotFound
		}
		return nil
	})
	return []byte(data), data, err
}

func (st steppedStore) Get(ctx context.Context, name string) ([]byte, error) {
	data, _, err := st.Read(ctx, name)
	return data, err
}

func (st steppedStore) List(_ context.Context, prefix string) (names []string, err error) {
	err = st.call(storeRead, "store list", func() error {
		names = st.s.inStore(prefix)
		return nil
	})
	return names, err
}

func (s *schedule) inStore(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.entries)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

// noDatabase is Postgres while it is away.
type noDatabase struct{ store.Querier }

func (noDatabase) QueryRow(context.Context, string, ...any) pgx.Row { return failedRow{} }

// impatient makes a reader give up where it would wait in real time.
func impatient(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	return ctx
}

// published is the token that a reader gets from the store alone, or "".
func (s *schedule) published() string {
	opts := s.options()
	opts.DB, opts.StoreFirst = noDatabase{}, true
	access, _ := token.NewPatient(opts).Current(impatient(s.t.Context()), oa)
	return access.Token
}

// checkPublished is the second rule, which holds after every step: the store
// gives no token that the database has recorded as ended.
func (s *schedule) checkPublished() {
	if by := s.ended[s.published()]; by != "" {
		s.t.Errorf("the store gives a token that %s has ended", by)
	}
}

// startReader reads as a program does, which may publish too.
func (s *schedule) startReader() {
	ended := maps.Clone(s.ended)
	s.start("read", func(ctx context.Context, k *token.Keeper) {
		if access, err := k.Current(impatient(ctx), oa); err == nil && ended[access.Token] != "" {
			s.t.Errorf("a reader got a token that %s had ended", ended[access.Token])
		}
	})
}

// noteEnding looks at what a process's statement did to the stored token.
func (s *schedule) noteEnding(p *process, statement string) {
	var sealed, serves string
	var state token.State
	err := s.stage.db.QueryRow(s.t.Context(), `SELECT access_token, state FROM tingting.zalo_oa_token`).Scan(&sealed, &state)
	if !errors.Is(err, pgx.ErrNoRows) && state != token.Lost && state != token.Exported {
		wantFault(s.t, err, "")
		serves, err = s.key.Open(sealed, oa, "access_token")
		wantFault(s.t, err, "")
	}
	before := s.serves
	if s.serves = serves; before == "" || before == serves {
		return
	}
	by := "a new chain"
	switch {
	case strings.Contains(statement, "generation = generation + 1"):
		by = "a rotation"
	case s.overran:
		return
	case state == token.Lost && p.metFault: // a loss cannot wait for a store that fails
		return
	case state == token.Lost:
		by = "a loss"
	case serves == "":
		by = p.job
	}
	s.ended[before] = by
	s.seen.add("token ended by " + by)
}

// noteOverrun notices a process that has run for longer than any host lets it.
// Its withdrawal may have lapsed. A rotation's never does.
func (s *schedule) noteOverrun() {
	for _, p := range s.running {
		actsOnChain := p.job != "refresh" && p.job != "retry" && p.job != "read" || len(p.sawDead) > 0
		s.overran = s.overran || actsOnChain && s.now-p.startedAt > 9*time.Minute
	}
}
