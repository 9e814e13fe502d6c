package backup_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/books/ledger"
)

// shop is a database and a store, with nothing running.
type shop struct {
	backup.Shop
	t  *testing.T
	pg *pgtest.Database
}

func shopIn(t *testing.T, pg *pgtest.Database, key seal.Key) *shop {
	return &shop{backup.Shop{DB: pg.DB, Key: key, Store: blob.Folder{Dir: t.TempDir()}, InEnvironment: func(string) bool { return false }}, t, pg}
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	return shopIn(t, pgtest.New(t), seal.NewKey())
}

// sell makes so many more orders.
func (s *shop) sell(n int) {
	s.t.Helper()
	var wanted []ledger.Wanted
	for i, first := 0, s.pg.Int(s.t, `SELECT count(*) FROM tingting.orders`); i < n; i++ {
		wanted = append(wanted, ledger.Wanted{Reference: fmt.Sprint("r", first+int64(i)), Change: ledger.Change{Amount: new(int64(100_000))}})
	}
	_, err := ledger.New(s.DB, ledger.Options{}).Sync(s.t.Context(), ledger.ByAPI, wanted, ledger.SyncOptions{})
	must(s.t, err)
}

func (s *shop) file() []byte {
	s.t.Helper()
	var file bytes.Buffer
	_, err := s.Write(s.t.Context(), &file)
	must(s.t, err)
	return file.Bytes()
}

func (s *shop) restore(file []byte) backup.Restored {
	s.t.Helper()
	done, err := s.Restore(s.t.Context(), bytes.NewReader(file))
	must(s.t, err)
	return done
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
