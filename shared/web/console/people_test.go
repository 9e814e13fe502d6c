package console_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/staff"
)

func TestAnInvitationSurvivesAPreviewAndWorksOnce(t *testing.T) {
	s := newShop(t)
	person, invitation := s.invite("Lan", staff.Staff)
	chatApp, lan, late := newBrowser(t, s.URL), newBrowser(t, s.URL), newBrowser(t, s.URL)
	chatApp.get(invitation).is(http.StatusOK).shows("Hello, Lan")
	chatApp.send(http.MethodHead, invitation, nil).is(http.StatusOK)
	chatApp.post(invitation).is(http.StatusForbidden)
	s.get(invitation).shows("logged in as Owner")
	s.get(person).shows("Has not logged in yet")

	lateForm, form := late.get(invitation).field("login"), lan.get(invitation).field("login")
	for range 2 { // a double tap
		lan.post(invitation, "login", form).leadsTo("/console")
	}
	lan.get("/console/me").is(http.StatusOK).shows("Lan")
	lan.then(lan.get(invitation)).is(http.StatusOK).shows("Today")
	late.post(invitation, "login", lateForm).is(http.StatusConflict).shows("used or withdrawn")
	late.get(invitation).is(http.StatusConflict)
	late.get("/console").leadsTo("/console/login")
	s.get(person).shows("Last seen")
}

func TestANewRoleHoldsAtOnceAndAnOldFormDoesNotUndoIt(t *testing.T) {
	s := newShop(t)
	person, invitation := s.invite("Lan", staff.Staff)
	lan := newBrowser(t, s.URL).accept(invitation)
	lan.get("/console/orders/new").is(http.StatusOK)
	version := s.get(person).field("version")
	s.then(s.post(person, "version", version, "person_name", "Lan", "role", "viewer")).shows("Saved")
	lan.get("/console/orders/new").is(http.StatusForbidden).shows("Your role does not allow")

	s.post(person, "version", version, "person_name", "Lan Anh", "role", "staff").is(http.StatusConflict).
		shows("was not saved", `value="viewer" checked`).hides("Lan Anh")
	s.post("/console/people", "person_name", " LAN ", "role", "owner").is(http.StatusConflict).shows("name is in use", `value="owner" checked`)
	s.post("/console/people/1/remove").is(http.StatusConflict).shows("always an owner")
}

func TestALostPhoneIsShutOutAndANewLinkLetsThePersonBack(t *testing.T) {
	s := newShop(t)
	person, invitation := s.invite("Lan", staff.Staff)
	phone := newBrowser(t, s.URL).accept(invitation)
	link := func(p page) string {
		return strings.TrimPrefix(p.find(`id="invitation" readonly value="([^"]+)"`), s.URL)
	}
	kept := link(phone.get("/console/me"))
	fresh := link(s.then(s.post(person + "/logout")))
	phone.get("/console").leadsTo("/console/login")
	phone.get(kept).is(http.StatusConflict)
	newBrowser(t, s.URL).accept(fresh)
}

func TestAPersonLinksTelegramFromTheirOwnPage(t *testing.T) {
	s := newShop(t)
	lan := s.hire("Lan", staff.Viewer)
	stranger := newBrowser(t, s.URL)
	for _, elsewhere := range []string{"", "https://n8n.example/webhook"} {
		s.Telegram.SetWebhook(elsewhere)
		lan.then(lan.get("/console/me/telegram")).shows("Getting started").hides("Link Telegram", "/start")
		stranger.get("/console/login").hides("t.me")
	}
	s.Telegram.SetWebhook(s.URL + "/webhooks/telegram")
	stranger.get("/console/login").shows("Log in with Telegram")
	before := lan.get("/console/me/state").body
	_, code, _ := strings.Cut(lan.get("/console/me/telegram").leadsTo("https://t.me/"), "?start=")
	if person, err := s.app.Staff.LinkTelegram(t.Context(), code, 777); err != nil || person.Name != "Lan" {
		t.Fatal(person, err)
	}
	lan.get("/console/me/state").hides(before)
	lan.get("/console/me").shows("Linked")
	lan.then(lan.post("/console/me/telegram/unlink")).shows("Link Telegram")
	if _, err := s.app.Staff.ByTelegram(t.Context(), 777); !errors.Is(err, staff.ErrNotLinked) {
		t.Error(err)
	}
}
