package staff_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/staff"
)

type shop struct {
	*pgtest.Database
	*staff.Roster
	lan staff.Person
}

func newShop(t *testing.T) shop {
	t.Parallel()
	s := shop{Database: pgtest.New(t)}
	s.Roster = staff.New(staff.Options{DB: s.DB, Key: seal.NewKey(), Password: "a long password"})
	var err error
	s.lan, err = s.Add(t.Context(), "Chị Lan", staff.Staff)
	wantCode(t, err, "")
	return s
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if fault.Code(err) != code || code == "" && err != nil {
		t.Fatalf("got %v, want %q", err, code)
	}
}

func TestEachRoleMayDoWhatTheLesserOnesMay(t *testing.T) {
	for _, c := range []struct {
		role, least staff.Role
		may         bool
	}{
		{staff.Owner, staff.Staff, true}, {staff.Staff, staff.Staff, true}, {staff.Staff, staff.Owner, false},
		{staff.Viewer, staff.Staff, false}, {"", staff.Viewer, false}, {staff.Owner, "admin", false},
	} {
		if c.role.AtLeast(c.least) != c.may {
			t.Errorf("%+v", c)
		}
	}
}

func TestANameTellsOnePersonFromAllOthers(t *testing.T) {
	s := newShop(t)
	for name, code := range map[string]string{
		"CHỊ  LAN ": "name_taken", "chi\u0323 lan": "name_taken", "API": "name_taken", "Chủ shop": "name_taken",
		" \t": "invalid_person_name", strings.Repeat("ệ", 41): "invalid_person_name", strings.Repeat("ệ", 40): "", "Lan\x00\xff B": "",
		"\u200b": "invalid_person_name", "\u3164\u2800": "invalid_person_name", "...": "invalid_person_name", "Chị L\u0430n": "mixed_person_name",
		"Chị\u200b Lan.": "name_taken", "ＡＰＩ": "name_taken", "Chị Lân": "",
	} {
		_, err := s.Add(t.Context(), name, staff.Viewer)
		wantCode(t, err, code)
	}
	_, err := s.Add(t.Context(), "Tú", "admin")
	wantCode(t, err, "invalid_role")
}

func TestANameInTheHistoryStaysItsPersons(t *testing.T) {
	s := newShop(t)
	ctx := t.Context()
	s.Exec(t, `
		INSERT INTO tingting.audit_log (actor, person, act)
		VALUES ('console', 'Chị Lan', 'create'), ('telegram', 'Hòa', 'create'), ('console', 'Bình', 'create'), ('rule', 'an', 'cancel')`)
	lan, err := s.Change(ctx, s.lan.ID, s.lan.Version, "Lan thu ngân", staff.Staff)
	wantCode(t, err, "")
	for name, code := range map[string]string{"chị lan": "name_in_history", "HOÀ": "name_in_history", "Bình": "name_in_history", "Hoa": "", "An": ""} {
		_, err := s.Add(ctx, name, staff.Staff)
		wantCode(t, err, code)
	}
	_, err = s.Change(ctx, lan.ID, lan.Version, "Hòa", staff.Staff)
	wantCode(t, err, "name_in_history")
	_, err = s.Change(ctx, lan.ID, lan.Version, "Chị Lan", staff.Staff)
	wantCode(t, err, "")
}

func TestThePasswordsOwnerCanBeNamedButNotDemoted(t *testing.T) {
	s := newShop(t)
	wantCode(t, s.LogInOwner(t.Context(), "login"), "")
	owner, err := s.Use(t.Context(), "login")
	if err != nil || owner.Name != "Chủ shop" || owner.Role != staff.Owner {
		t.Fatal(owner, err)
	}
	_, err = s.Change(t.Context(), owner.ID, owner.Version, "Ngọc", staff.Staff)
	wantCode(t, err, "password_owner")
	if named, err := s.Change(t.Context(), owner.ID, owner.Version, "Ngọc", staff.Owner); err != nil || named.Name != "Ngọc" {
		t.Error(named, err)
	}
}

func TestOfManyBrowsersThatAcceptAtOnceOneGetsIn(t *testing.T) {
	s := newShop(t)
	var accepted atomic.Int64
	var taps sync.WaitGroup
	for i := range 12 {
		taps.Go(func() {
			_, err := s.Accept(t.Context(), s.Invitation(s.lan), fmt.Sprint("browser ", i/2)) // each taps twice
			if err == nil {
				accepted.Add(1)
			} else if fault.Code(err) != "invitation_used" {
				t.Error(err)
			}
		})
	}
	taps.Wait()
	if logins := s.Int(t, `SELECT count(*) FROM tingting.logins`); logins != 1 || accepted.Load() != 2 {
		t.Errorf("%d taps were accepted, and made %d logins", accepted.Load(), logins)
	}
}

func TestALoginLastsForAsLongAsItIsUsed(t *testing.T) {
	s := newShop(t)
	_, err := s.Accept(t.Context(), s.Invitation(s.lan), "login")
	wantCode(t, err, "")
	for _, spell := range []struct{ idle, code string }{{"29 days", ""}, {"29 days", ""}, {"31 days", "login_ended"}, {"0", "login_ended"}} {
		s.Exec(t, `UPDATE tingting.logins SET used_at = used_at - $1::interval`, spell.idle)
		_, err := s.Use(t.Context(), "login")
		wantCode(t, err, spell.code)
	}
}

func TestLinksAndCodesAreCheckedWithoutTheDatabase(t *testing.T) {
	options := staff.Options{Key: seal.NewKey(), Password: "a long password"}
	roster, person := staff.New(options), staff.Person{ID: math.MaxInt64, InviteSerial: math.MaxInt32, TelegramSerial: math.MaxInt32}
	synctest.Test(t, func(t *testing.T) {
		code, invitation := roster.LinkCode(person), roster.Invitation(person)
		if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(code) {
			t.Errorf("Telegram would not pass %s on", code)
		}
		wantCode(t, roster.CheckLinkCode(code), "")
		for _, wrong := range []string{"", invitation, code[:len(code)-1], "1" + code[1:]} {
			wantCode(t, roster.CheckLinkCode(wrong), "link_code_invalid")
		}
		wantCode(t, staff.New(staff.Options{}).CheckLinkCode(code), "link_code_invalid")

		options.Password = "another password"
		_, err := staff.New(options).Invited(t.Context(), invitation)
		wantCode(t, err, "invitation_invalid")

		time.Sleep(staff.InvitationLife)
		wantCode(t, roster.CheckLinkCode(code), "link_code_expired")
		_, err = roster.Accept(t.Context(), invitation, "login")
		wantCode(t, err, "invitation_expired")
	})
}

func TestATelegramAccountIsOnePersonsUntilTheyAreRemoved(t *testing.T) {
	s := newShop(t)
	ctx, code := t.Context(), s.LinkCode(s.lan)
	for _, try := range []struct {
		account int64
		code    string
	}{{7_000_000_001, ""}, {7_000_000_001, ""}, {7_000_000_002, "link_code_used"}} {
		_, err := s.LinkTelegram(ctx, code, try.account)
		wantCode(t, err, try.code)
	}
	tu, err := s.Add(ctx, "Tú", staff.Viewer)
	wantCode(t, err, "")
	_, err = s.LinkTelegram(ctx, s.LinkCode(tu), 7_000_000_001)
	wantCode(t, err, "")
	_, err = s.LinkTelegram(ctx, code, 7_000_000_001)
	wantCode(t, err, "link_code_used")
	if found, err := s.ByTelegram(ctx, 7_000_000_001); err != nil || found.ID != tu.ID || found.Role != staff.Viewer {
		t.Fatal(found, err)
	}
	_, err = s.Remove(ctx, tu.ID)
	wantCode(t, err, "")
	_, err = s.ByTelegram(ctx, 7_000_000_001)
	wantCode(t, err, "not_linked")
}
