package e2e_test

import (
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

// The grant and the trigger are the ones printed in docs/integrator/api.md.
func TestAShopsTriggerDeliversWhatCommitsAndNeedsTheGrant(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(rig.Root(t), "docs", "integrator", "api.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	role := "shop_" + strings.ToLower(rand.Text()) // roles belong to the whole server
	grant, trigger := strings.ReplaceAll(blocks[0][1], "TO shop", "TO "+role), blocks[1][1]

	r := rig.New(t, pgtest.New(t))
	r.PG.Exec(t, `CREATE ROLE `+role+`; GRANT `+role+` TO CURRENT_USER; GRANT CREATE ON SCHEMA public TO `+role)
	defer r.PG.Exec(t, `DROP OWNED BY `+role+`; DROP ROLE `+role)
	asShop := func(sql string) error {
		return r.PG.DB.Tx(t.Context(), func(tx pgx.Tx) error {
			_, err := tx.Exec(t.Context(), `SET LOCAL ROLE `+role+`; `+sql)
			return err
		})
	}
	expect := func(sql, code string) {
		t.Helper()
		err := asShop(sql)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != code || !ok && (err != nil || code != "") {
			t.Fatalf("%s: got %v, want the code %q", sql, err, code)
		}
	}
	const done, denied, divisionByZero = "", "42501", "22012"
	r.Start(t)

	expect(`CREATE TABLE bookings (id bigint GENERATED ALWAYS AS IDENTITY, customer text); `+trigger, done)
	expect(`INSERT INTO bookings (customer) VALUES ('before the grant')`, denied)
	r.PG.Exec(t, `GRANT USAGE ON SCHEMA tingting TO `+role)
	expect(`INSERT INTO bookings (customer) VALUES ('with half the grant')`, denied)

	r.PG.Exec(t, grant)
	expect(`INSERT INTO bookings (customer) VALUES ('rolled back'); SELECT 1 / 0`, divisionByZero)
	expect(`INSERT INTO bookings (customer) VALUES ('Chị Lan')`, done)
	expect(`SELECT FROM tingting.task_queue`, denied)
	expect(`SELECT FROM tingting.zalo_oa_token`, denied)

	if reply := r.Call(t, http.MethodPost, "/v1/wake", ""); reply.Status != http.StatusAccepted {
		t.Errorf("the wake got %d", reply.Status)
	}
	r.Settle(t)
	if got := r.Telegram.Transcript(); got != "Lịch hẹn mới: Chị Lan\n\n" {
		t.Errorf("Telegram got %q", got)
	}
}
