package e2e_test

import (
	"net/http"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
)

func TestDoctorPassesAHealthyShopAndSpendsNothing(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t)) // its pair is due
	s.say(0, "", "doctor", "up to date", "TINGTING_SEPAY_API_TOKEN opens", "TINGTING_CASSO_API_KEY opens", "the access token works", "sees the supergroup",
		"(BIN 970422)", "only an event proves its path")
	if s.Zalo.Counts().Rotations != 1 || len(s.Telegram.Messages()) > 0 {
		t.Errorf("Zalo saw %+v, and Telegram %q", s.Zalo.Counts(), s.Telegram.Transcript())
	}
	s.Start(t)
	s.say(0, "", "doctor", s.URL+" answers")
}

func TestDoctorGivesEachFaultItsFix(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	for _, c := range []struct{ setting, value, fix string }{
		{"TINGTING_DATABASE_URL", "postgres://shop@127.0.0.1:9/shop", "copy TINGTING_DATABASE_URL again"},
		{"TINGTING_SEPAY_API_TOKEN", "revoked", "set TINGTING_SEPAY_API_TOKEN"},
		{"TINGTING_CASSO_API_KEY", "revoked", "set TINGTING_CASSO_API_KEY"},
		{"TINGTING_PUBLIC_URL", s.Settings["TINGTING_SEPAY_URL"], "TINGTING_PUBLIC_URL leads there"},
		{"TINGTING_TELEGRAM_BOT_TOKEN", "7000000001:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA", "ask @BotFather"},
		{"TINGTING_TELEGRAM_CHAT_ID", "", "TINGTING_TELEGRAM_CHAT_ID=" + standin.TeamChat},
		{"TINGTING_TELEGRAM_CHAT_ID", "-1009", "TINGTING_TELEGRAM_CHAT_ID=" + standin.TeamChat},
		{"TINGTING_ENCRYPTION_KEY", "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=", "restore the old TINGTING_ENCRYPTION_KEY"},
		{"TINGTING_ZALO_APP_SECRET", "", "TINGTING_ZALO_APP_SECRET is needed"},
	} {
		good := s.Settings[c.setting]
		s.Settings[c.setting] = c.value
		s.say(1, "", "doctor", c.fix, "1 of the checks failed")
		s.Settings[c.setting] = good
	}
	s.Zalo.Mint(zaloOA)
	s.say(1, "", "doctor", "stop any other program that refreshes this OA")
}

func TestDoctorFindsAForwardURLThatCannotTakeEvents(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	for fault, mishap := range map[string]standin.Mishap{
		"redirects (HTTP 301)": {Status: http.StatusMovedPermanently},
		"does not answer":      {Reset: true},
		"HTTP 502":             {Status: http.StatusBadGateway},
	} {
		s.Shop.FailAlways(mishap)
		s.say(1, "", "doctor", "TINGTING_FORWARD_URL", fault, "1 of the checks failed")
	}
	s.Shop.FailAlways(standin.Mishap{Status: http.StatusFound, Location: "https://script.googleusercontent.com/macros/echo"})
	s.say(0, "", "doctor")
	s.Settings["TINGTING_FORWARD_URL"] += "/webhook-test/tingting"
	s.say(1, "", "doctor", "n8n's test address")
	if events := s.Shop.Events(); len(events) > 0 {
		t.Errorf("doctor sent %v", events)
	}
}
