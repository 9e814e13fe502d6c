package e2e_test

import (
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
)

func TestDoctorPassesAHealthyShopAndSpendsNothing(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t)) // its pair is due
	s.say(0, "", "doctor", "up to date", "TINGTING_SEPAY_API_TOKEN opens", "TINGTING_CASSO_API_KEY opens", "the access token works", "sees the supergroup")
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
