package migrations_test

import (
	"io/fs"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/base/store"
)

func TestConcurrentMigratorsApplyEachFileOnceAndOnlyInOurSchema(t *testing.T) {
	t.Parallel()
	pg := pgtest.Empty(t)
	var applied atomic.Int64
	var migrators sync.WaitGroup
	for range 8 {
		migrators.Go(func() {
			db, err := store.Open(pg.URL + "&pool_max_conns=1")
			if err != nil {
				t.Error(err)
				return
			}
			defer db.Close()
			n, err := migrations.Apply(t.Context(), db)
			if err != nil {
				t.Error(err)
			}
			applied.Add(int64(n))
		})
	}
	migrators.Wait()

	files, _ := fs.Glob(migrations.Files, "*.sql")
	if got := applied.Load(); got != int64(len(files)) {
		t.Errorf("applied %d files of %d", got, len(files))
	}
	if strays := pg.Strings(t, `SELECT relname::text FROM pg_class WHERE relnamespace = 'public'::regnamespace`); len(strays) > 0 {
		t.Errorf("outside the schema: %v", strays)
	}
	if open := pg.Strings(t, `SELECT proname::text FROM pg_proc
		WHERE pronamespace = 'tingting'::regnamespace AND has_function_privilege('public', oid, 'EXECUTE')`); len(open) > 0 {
		t.Errorf("anybody may call %v", open)
	}
}
