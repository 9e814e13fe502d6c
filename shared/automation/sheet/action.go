// Package sheet is the action that keeps rows in Google Sheets. Every attempt first
// reads which keys are there, so no retry adds a row twice. It writes only the
// columns that a row names, and finds them by their headers.
package sheet

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/sheets"
)

var noKey = cause.New("no_key", "cột khoá của dòng bị trống", "the row's key is empty")

// Cells are written as they are, so = starts no formula. This layout sorts as text.
var inCell = rule.Medium{TimeLayout: time.DateTime, Flat: true}

// Action is the action.Kind.
type Action struct {
	action.Defaults
	settings *config.Settings
	db       *store.DB
	pace     Pace
	client   func() (*sheets.Client, error)
	books    sync.Map // of *book, by lane
}

// New does no I/O.
func New(s *config.Settings, db *store.DB, pace Pace) *Action {
	return &Action{settings: s, db: db, pace: pace, client: sync.OnceValues(func() (*sheets.Client, error) { return Open(s) })}
}

// Open returns the client of the settings' service account.
func Open(s *config.Settings) (*sheets.Client, error) {
	client, err := sheets.New(s.GoogleKey, s.SheetsURL, strings.TrimSuffix(s.GoogleTokenURL, "/token")+"/token")
	if err != nil {
		return nil, fmt.Errorf("TINGTING_GOOGLE_KEY: %w", err)
	}
	return client, nil
}

// Account is the address with which each spreadsheet must be shared, or "" if there is none.
func Account(s *config.Settings) string {
	if client, err := Open(s); err == nil {
		return client.Email
	}
	return ""
}

func (*Action) Name() string { return "sheet" }

func (a *Action) say(vietnamese, english string) string {
	return i18n.Language(a.settings.Language).Say(vietnamese, english)
}

func (a *Action) Traits() action.Traits {
	return action.Traits{
		Title: a.say("Ghi Google Sheets", "Row in Google Sheets"), Audience: action.Team, Batch: batchRows, Workers: 1, MayMirror: true,
		Pace: func(tasks []queue.Task) time.Duration { return a.pace.wait(tasks, a.book(tasks[0].Lane).rhythm) },
	}
}

func (*Action) Check(c *rule.Checker) {
	c.Takes("spreadsheet", "tab", "key", "row")
	c.Set("spreadsheet", sheets.IDOf(c.Trimmed("spreadsheet")))
	c.Literal("spreadsheet", sheets.IsID, "the link of a Google Sheet, or the id in it")
	c.Require(c.Trimmed("tab") != "", "tab", "is missing")
	c.Template("tab")
	cells := c.FlatObject("row", "headers")
	c.Require(len(cells) > 0, "row", "needs at least one header")
	seen := map[string]bool{sheets.Fold(sheets.RunHeader): true}
	for _, cell := range cells {
		c.Require(!seen[sheets.Fold(cell.Name)], "row", "the header %.40q is taken", cell.Name)
		seen[sheets.Fold(cell.Name)] = true
	}
	key := c.Verbatim("key")
	c.Require(key == "" || !c.Fields.Get("row").Get(key).IsZero(), "key", "%.40q is not one of the row's headers", key)
}

func (a *Action) Fill(f *rule.Filler) {
	tab := f.Line("tab", rule.InMessage)
	if tab == "" {
		f.FailIf(errors.New("is empty"), "tab")
	}
	if f.Data.Test != nil { // a row of a test must not be added up with the shop's
		tab = a.say("Thử: ", "Test: ") + tab
	}
	f.Set("tab", rule.Text(plain.Cut(tab, sheets.MaxTitle)))
	cells := f.Tree("row", inCell)
	for _, cell := range cells.Fields() {
		if text := cell.Value.String(); len(text) > sheets.MaxCell {
			cells = cells.With(cell.Name, rule.Text(plain.Cut(text, sheets.MaxCell)))
		}
	}
	f.Set("row", cells)
	f.SkipIf(f.Text("key") != "" && strings.TrimSpace(cells.Get(f.Text("key")).String()) == "", noKey)
}

func (*Action) Describe(a rule.Action) action.Outline {
	return action.Outline{To: a.Text("tab"), Values: a.Fields.Get("row").Fields(), Mirrors: a.Text("key") != ""}
}

func (*Action) Lane(a rule.Action) string { return "sheet:" + a.Text("spreadsheet") }

func (a *Action) Lacks() string {
	if a.settings.GoogleKey == "" {
		return "TINGTING_GOOGLE_KEY"
	}
	return ""
}

func (a *Action) Probe(ctx context.Context, row rule.Action) (action.Finding, error) {
	client, err := a.client()
	if err != nil {
		return action.Finding{}, err
	}
	if _, err := client.Tabs(ctx, row.Text("spreadsheet")); err != nil {
		return action.Finding{}, causeOf(err)
	}
	return action.Finding{Text: client.Email + " can open the spreadsheet; it must be an Editor there", Proven: true}, nil
}
