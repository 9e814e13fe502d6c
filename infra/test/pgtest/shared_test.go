package pgtest_test

import (
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
)

func TestTestsAreNoSuperuserUnlessTheyAsk(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	const query = `SELECT current_setting('is_superuser')`
	if plain, asked := pg.Strings(t, query)[0], pg.Superuser(t).Strings(t, query)[0]; plain != "off" || asked != "on" {
		t.Errorf("is_superuser is %s, and %s when asked for", plain, asked)
	}
	t.Log(pg.Strings(t, `SELECT version()`)[0])
}
