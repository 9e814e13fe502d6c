package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/staff"
)

func TestTheOwnerDownloadsTheLastBackup(t *testing.T) {
	s := newShop(t)
	s.get("/console/more").shows("/console/backups")
	s.get("/console/backups").shows("There is none yet")
	s.NewOrder(t, `{"reference":"kept","amount":100000}`)
	made, err := s.app.Backups().Now(t.Context())
	must(t, err)

	file := s.get(s.get("/console/backups").shows(made.Size()).find(`href="([^"]+\.backup)"`)).is(http.StatusOK)
	elsewhere := s.app.Backups()
	elsewhere.DB = pgtest.Empty(t).DB
	if done, err := elsewhere.Restore(t.Context(), strings.NewReader(file.body)); err != nil || done.Rows["orders"] != 1 {
		t.Errorf("the download restores %v, %v", done.Rows, err)
	}
	s.get("/console/backups/..%2Fsettings%2Fsaved").is(http.StatusNotFound).shows("no longer kept")
}

func TestAfterARestoreTodayLeadsTheOwnerToResume(t *testing.T) {
	s := newShop(t)
	const concern = "After the restore"
	must(t, backup.Declare(t.Context(), s.PG.DB))
	s.get("/console").leadsTo("/console/login")
	s.login(s.app.Settings.AdminPassword)

	lan := s.hire("Lan", staff.Staff)
	lan.get("/console").shows(concern).hides("/console/backups")
	alerts := lan.get("/console/alerts").shows("may lack cash, orders and erasures")
	lan.then(lan.post(alerts.find(`action="(/console/alerts/\d+/acknowledge)"`), "round", alerts.field("round"))).shows("Acknowledged")

	page := s.get(s.get("/console").shows(concern).find(`concern" href="([^"]+)"`)).shows("Erase again", "connected again")
	s.then(s.post(page.find(`action="([^"]+/resume)"`))).shows("go on").hides("Erase again")
	s.get("/console").hides(concern)
}
