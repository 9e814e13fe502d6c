package run_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/ruletest"
)

func TestChangingARuleMovesOrDropsItsWaits(t *testing.T) {
	const cancel = `{name: cancel, when: order.created, after: 2h, do: [cancel_order]}`
	s := ruletest.New(t, cancel, ruletest.Reminder)
	order := s.Book()
	s.Rest()
	s.Put(strings.Replace(cancel, "2h", "3d", 1))
	if one := s.Expect("rule=cancel", "waiting")[0]; one.StartAt.Sub(order.CreatedAt).Round(time.Minute) != 72*time.Hour {
		t.Errorf("it starts at %v", one.StartAt)
	}
	s.OK(http.MethodDelete, "/v1/rules/cancel", "")
	s.Put(ruletest.Off(ruletest.Reminder))
	s.Expect("", "skipped: the rule was turned off", "skipped: the rule was turned off")
	s.Put(cancel, ruletest.Reminder)
	s.Rest()
	if runs := s.Expect("status=waiting", "waiting"); runs[0].Rule != "remind" {
		t.Errorf("%s waits", runs[0].Rule)
	}
}

func TestACorrectedDestinationGetsWhatWasHeld(t *testing.T) {
	rule := func(chat, spreadsheet string) string {
		return `{name: a, when: order.created, do: [{telegram: {text: "New: {{ order.code }}", chat: "` + chat + `"}},
			{sheet: {spreadsheet: ` + spreadsheet + `, tab: Sheet1, row: {Code: "{{ order.code }}"}}}]}`
	}
	s := ruletest.New(t, rule("41", "unshared"))
	s.Telegram.Join("42")
	s.Sheets.Create("unshared", "Sheet1")
	s.Sheets.Edit("unshared", func(f *standin.Spreadsheet) { f.Shared = false })
	order := s.Book()
	pgtest.Eventually(t, "both lanes are blocked", func() bool { return len(s.Problems()) == 2 })

	s.Put(rule("42", ruletest.Spreadsheet))
	s.Rest()
	s.Expect("", "done")
	told, rows := s.Telegram.Messages(), s.Sheets.Rows(ruletest.Spreadsheet, "Sheet1")
	if last := told[len(told)-1]; last.Chat != "42" || len(rows) != 2 || rows[1][0] != order.Code || s.Problems() != nil {
		t.Errorf("Telegram got %+v, the sheet %q, and the alerts are %v", last, rows, s.Problems())
	}
}

func TestADeletedRuleSendsNothingThatWasHeldAndLeavesNoWarning(t *testing.T) {
	s := ruletest.New(t, `{name: a, when: order.created, do: [{http: {endpoint: crm}}, {`+ruletest.ZaloOwed+`}]}`)
	s.CRM.Answer(http.StatusBadRequest, nil)
	s.Business.FailAlways(standin.ZaloError(-115))
	s.Book()
	pgtest.Eventually(t, "one has failed and one is held", func() bool { return len(s.Problems()) == 2 })
	s.OK(http.MethodDelete, "/v1/rules/a", "")
	s.Business.Recover()
	s.SendNow()
	if s.ExpectZalo(); s.Problems() != nil {
		t.Errorf("the alerts are %v", s.Problems())
	}
}

func TestAHeldActionKeepsItsIdentityThroughAnEdit(t *testing.T) {
	message := func(amount string) string {
		return `{zalo: {template: 412345, data: {name: Lan, amount: ` + amount + `}}}`
	}
	rule := func(actions ...string) string {
		return `{name: a, when: order.created, do: [` + strings.Join(actions, ", ") + `]}`
	}
	s := ruletest.New(t, rule(message("1"), message("2"), message("3")))
	s.Business.FailAlways(standin.ZaloError(-115))
	s.Book()
	s.Rest()
	s.Put(rule(`cancel_order`, message("3"), message("2"), message("11")))   // one is reworded, and the others move
	s.Put(rule(`cancel_order`, message("33"), message("22"), message("11"))) // which became which is unclear
	s.Business.Recover()
	s.SendNow()
	s.ExpectZalo("11")
	if cancelled := s.PG.Int(t, `SELECT count(*) FROM tingting.orders WHERE status = 'cancelled'`); cancelled != 0 {
		t.Error("what was held became a cancellation")
	}
}

func TestACallThatMayHaveArrivedKeepsItsBody(t *testing.T) {
	const rule = `{name: a, when: order.created, do: [{http: {endpoint: crm, body: first}}]}`
	s := ruletest.New(t, rule)
	s.CRM.Answer(http.StatusInternalServerError, nil)
	s.Book()
	pgtest.Eventually(t, "it has been tried", func() bool { return len(s.CRM.Calls()) > 0 })
	s.Put(strings.Replace(rule, "first", "second", 1))
	s.CRM.Answer(http.StatusOK, nil)
	s.After(time.Hour)
	s.Expect("", "done")
	if calls := slices.Compact(s.CRM.Calls()); len(calls) != 1 || !strings.Contains(calls[0], "first") {
		t.Errorf("the endpoint got %q", calls)
	}
}
