package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

func (s zaloShop) wantEveryoneToNotice(cause string) {
	s.t.Helper()
	s.say(0, "", "status", "full or read-only")
	s.say(1, "", "doctor", "full or read-only", cause)
	s.Run(s.t, "", "run", "alert")
	if told := s.Telegram.Transcript(); !strings.Contains(told, "read-only") {
		s.t.Errorf("Telegram got: %s", told)
	}
}

func TestAFullDatabaseIsNoticedByStatusDoctorAndAlert(t *testing.T) {
	t.Parallel()
	s := zaloShop{rig.New(t, pgtest.New(t)), t}
	s.Settings["TINGTING_LANGUAGE"] = "en"
	s.PG.Exec(t, `
		CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
		AS $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file'; END $$;
		CREATE TRIGGER no_room BEFORE INSERT ON tingting.write_probe EXECUTE FUNCTION no_room()`)
	s.wantEveryoneToNotice("could not extend file")
}

func TestAReadOnlySpellIsNoticedAndEndsWithoutARestart(t *testing.T) {
	t.Parallel()
	s := zaloShop{rig.New(t, pgtest.New(t)), t}
	s.Settings["TINGTING_LANGUAGE"] = "en"
	a := s.Start(t)
	name := s.PG.Strings(t, `SELECT current_database()`)[0]
	admin, err := s.PG.DB.Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer admin.Release()
	setReadOnly := func(on bool) {
		if _, err := admin.Exec(t.Context(), fmt.Sprintf(`ALTER DATABASE %s SET default_transaction_read_only = %t`, name, on)); err != nil {
			t.Fatal(err)
		}
	}

	setReadOnly(true)
	a.DB.Reset() // as a failover does
	const order = `{"reference":"a","amount":5000}`
	if reply := s.Call(t, http.MethodPost, "/v1/orders", order); reply.Status != http.StatusServiceUnavailable {
		t.Errorf("got %d: %s", reply.Status, reply.Body)
	}
	s.wantEveryoneToNotice("read-only transaction")
	setReadOnly(false)
	s.NewOrder(t, order)
}
