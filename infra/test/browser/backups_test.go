package browser_test

import (
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/backup"
)

func TestARestoreIsFinishedInTwoTapsFromToday(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"] = *language
	delete(r.Settings, "TINGTING_SEPAY_API_TOKEN")
	a := r.Start(t)
	r.NewOrder(t, `{"reference":"kept","amount":100000}`)
	for range 3 {
		if _, err := a.Backups().Now(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if err := backup.Declare(t.Context(), a.DB); err != nil {
		t.Fatal(err)
	}
	b := newTab(t)
	b.open(r.URL + "/console")
	b.login(a.Settings.AdminPassword)
	b.inspect("restored-today")
	b.wantOnFirstScreen(".concern")
	b.follow(".concern")
	b.inspect("restored-backups")
	b.follow("#restore form button")
	b.inspect("resumed-backups")
	b.wantOnFirstScreen("#last a")
}
