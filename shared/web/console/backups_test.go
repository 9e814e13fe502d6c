package console_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/config"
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
	alerts := lan.get("/console/alerts").shows("may lack what was done", "cancellations")
	lan.then(lan.post(alerts.find(`action="(/console/alerts/\d+/acknowledge)"`), "round", alerts.field("round"))).shows("Acknowledged")

	page := s.get(s.get("/console").shows(concern).find(`concern" href="([^"]+)"`)).shows("Pause or remove again", "another address", "are fetched again", "Erase again", "Cancel again", "settings", "connected again")
	s.then(s.post(page.find(`action="([^"]+/resume)"`))).shows("go on").hides("Erase again")
	s.get("/console").hides(concern)
}

func TestARestoredShopWithNoAPITokenIsLedToItAlsoAfterResuming(t *testing.T) {
	s := newShopWith(t, config.Values{"TINGTING_SEPAY_API_TOKEN": ""})
	const missing = "are NOT in the books"
	s.get("/console/backups").hides(missing)
	must(t, backup.Declare(t.Context(), s.PG.DB))
	s.get("/console").leadsTo("/console/login")
	s.login(s.app.Settings.AdminPassword)
	s.get("/console/backups").shows(missing, "Done, resume")
	s.then(s.post("/console/backups/resume")).shows(missing, `href="/console/settings/sepay"`)
	s.get(s.get("/console").shows("may lack the transfers").find(`concern" href="([^"]+)"`)).shows(missing)
}

func TestResumingSaysHowMuchRecoveredMoneyWaits(t *testing.T) {
	s := newShop(t)
	must(t, backup.Declare(t.Context(), s.PG.DB))
	s.get("/console").leadsTo("/console/login")
	s.login(s.app.Settings.AdminPassword)
	s.Pay(t, standin.Payment{ID: 1, Amount: 770_000, Memo: "ma cu", At: time.Now().Add(-time.Hour)})
	pgtest.Eventually(t, "it waits", func() bool { return s.PG.Int(t, `SELECT count(*) FROM tingting.transactions WHERE waits`) == 1 })
	s.get("/console/backups").shows("1, of 770.000đ")
	s.then(s.post("/console/backups/resume")).shows("still wait: 1, of 770.000đ")
}

func TestThePayLinkOfALostOrderSendsTheCustomerToTheShop(t *testing.T) {
	s := newShop(t)
	newBrowser(t, s.app.PayLinks.URL("TTLOST123")).get("").is(http.StatusNotFound).shows("contact the shop", "do not pay again")
}
