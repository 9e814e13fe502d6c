package console

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
)

// confirmation says what an act did. It travels in a cookie that the next page
// takes, so it is shown once, and never again on reload or Back.
type confirmation struct {
	Act  string   // its phrase is "done." and this
	Args []string // for the phrase's blanks
	// Pending is for an act whose result is not known yet, and so is not shown in green.
	Pending bool
	// Undone says that the act took back the one before it.
	Undone bool
	// Caveat is a sentence to add, of something that the person may not have meant.
	Caveat string
	Link   link
	Undo   undo
}

// link has the key of a phrase as its text.
type link struct{ Phrase, URL string }

// undo is a form that reverses an act. Like any form, it should carry what it saw.
type undo struct {
	Action string
	Fields url.Values
}

type shownConfirmation struct {
	Text    string
	Pending bool
	Link    link
	Undo    undo
	Path    string // of the page that shows it; another tab's page leaves it alone
}

// done goes on to a page that confirms an act, so that reloading repeats nothing.
func (v *visit) done(to, act string, args ...string) error {
	return v.confirm(to, confirmation{Act: act, Args: args})
}

// confirm is done with a link or an undo button.
func (v *visit) confirm(to string, c confirmation) error {
	args := make([]any, len(c.Args))
	for i, arg := range c.Args {
		args[i] = plain.Cut(arg, 80)
	}
	text, err := v.console.site.Say("done."+c.Act, args...)
	if err != nil {
		return err
	}
	if c.Undone {
		if text, err = v.console.site.Say("done.undone", text); err != nil {
			return err
		}
	}
	text = strings.TrimSpace(text + " " + c.Caveat)
	shown := shownConfirmation{Text: text, Pending: c.Pending || c.Caveat != "", Link: c.Link, Undo: c.Undo, Path: ownPage(to).Path}
	packed, _ := json.Marshal(shown) // strings cannot fail
	v.setCookie(confirmationCookie, base64.RawURLEncoding.EncodeToString(packed))
	return v.redirect(to)
}

// takeConfirmation returns the confirmation that waits for this page, or nil.
func (v *visit) takeConfirmation() *shownConfirmation {
	value, _, ok := v.cookie(confirmationCookie)
	if !ok || !v.reads() {
		return nil
	}
	var shown shownConfirmation
	packed, err := base64.RawURLEncoding.DecodeString(value)
	if err != nil || json.Unmarshal(packed, &shown) != nil || shown.Path != v.here.Path {
		return nil
	}
	v.clearCookie(confirmationCookie)
	return &shown
}
