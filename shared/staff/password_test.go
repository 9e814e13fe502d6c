package staff_test

import (
	"testing"

	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/staff"
)

// start is a deployment with these settings.
func (s shop) start(t *testing.T, key seal.Key, password string) *staff.Roster {
	t.Helper()
	roster := staff.New(staff.Options{DB: s.DB, Key: key, Password: password})
	wantCode(t, roster.AdoptPassword(t.Context()), "")
	return roster
}

func TestGoingBackToAnEarlierPasswordRevivesNothing(t *testing.T) {
	s := newShop(t)
	ctx, key := t.Context(), seal.NewKey()
	for _, between := range []string{"another password", ""} {
		roster := s.start(t, key, "the first password")
		lan, err := roster.Person(ctx, s.lan.ID)
		wantCode(t, err, "")
		lan, err = roster.Accept(ctx, roster.Invitation(lan), "hers")
		wantCode(t, err, "")
		wantCode(t, roster.LogInOwner(ctx, "his"), "")
		invitation := roster.Invitation(lan)

		s.start(t, key, between) // and nobody logs in
		roster = s.start(t, key, "the first password")
		for _, login := range []string{"hers", "his"} {
			_, err = roster.Use(ctx, login)
			wantCode(t, err, "login_ended")
		}
		_, err = roster.Accept(ctx, invitation, "again")
		wantCode(t, err, "invitation_used")
	}
}

func TestAnUpgradeARestartOrANewKeyEndsNoLogin(t *testing.T) {
	s := newShop(t)
	_, err := s.Accept(t.Context(), s.Invitation(s.lan), "hers")
	wantCode(t, err, "")
	old, fresh := seal.NewKey(), seal.NewKey()
	for _, key := range []seal.Key{old, old, fresh.Replacing(old), old, fresh.Replacing(old), fresh} {
		_, err := s.start(t, key, "a long password").Use(t.Context(), "hers")
		wantCode(t, err, "")
	}
}

func TestAnAccountThatWasLinkedWithTheOldPasswordGetsNoLoginLink(t *testing.T) {
	s := newShop(t)
	ctx, key := t.Context(), seal.NewKey()
	roster := s.start(t, key, "the first password")
	link := func(id int64) {
		person, err := roster.Person(ctx, id)
		wantCode(t, err, "")
		_, err = roster.LinkTelegram(ctx, roster.LinkCode(person), 100+id)
		wantCode(t, err, "")
	}
	ask := func(id int64, code string) {
		t.Helper()
		_, _, err := roster.LoginLink(ctx, 100+id)
		wantCode(t, err, code)
	}
	const owner = 1
	link(owner)
	link(s.lan.ID)
	ask(owner, "")
	roster = s.start(t, key, "another password")
	_, err := roster.ByTelegram(ctx, 100+owner) // so it cannot act in the team's chat either
	wantCode(t, err, "not_linked")
	ask(s.lan.ID, "")
	link(owner)
	ask(owner, "")
}

func TestAfterARestoreNoLoginAndNoLinkWorks(t *testing.T) {
	s := newShop(t)
	ctx := t.Context()
	_, err := s.Accept(ctx, s.Invitation(s.lan), "hers")
	wantCode(t, err, "")
	lan, err := s.LinkTelegram(ctx, s.LinkCode(s.lan), 7)
	wantCode(t, err, "")
	later := lan // as she was after the backup
	later.InviteSerial, later.TelegramSerial = lan.InviteSerial+1, lan.TelegramSerial+1

	wantCode(t, backup.Declare(ctx, s.DB), "")
	_, err = s.Use(ctx, "hers")
	wantCode(t, err, "login_ended")
	for _, then := range []staff.Person{lan, later} {
		_, err = s.Accept(ctx, s.Invitation(then), "again")
		wantCode(t, err, "invitation_used")
		_, err = s.LinkTelegram(ctx, s.LinkCode(then), 8)
		wantCode(t, err, "link_code_used")
	}
	lan, _, err = s.LoginLink(ctx, 7)
	wantCode(t, err, "telegram_doubted")

	_, err = s.Accept(ctx, s.Invitation(lan), "invited anew")
	wantCode(t, err, "")
	_, _, err = s.LoginLink(ctx, 7)
	wantCode(t, err, "")
}
