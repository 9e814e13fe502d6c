package saved

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
)

// historySize bounds a file that every function reads.
const historySize = 200

// Actor is who changed the settings.
type Actor struct {
	Via    string `json:"via"` // console, command or setup
	Person string `json:"person,omitempty"`
}

// The actors that are no person.
var (
	ByCommand = Actor{Via: "command"}
	BySetup   = Actor{Via: "setup"}
)

// Say names the actor.
func (a Actor) Say(language i18n.Language) string {
	if a.Person != "" {
		return a.Person
	}
	return language.Say("Người cài đặt (lệnh tingting)", "The tingting command")
}

// Entry is one save. It holds no secret.
type Entry struct {
	Revision int64     `json:"revision"`
	At       time.Time `json:"at"`
	By       Actor     `json:"by"`
	Edits    []Edit    `json:"edits"`
}

// Edit is what became of one setting. An empty value is none, and a secret is Hidden.
type Edit struct {
	Name string `json:"name"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Hidden stands for a secret.
const Hidden = "••••"

// Guarded reports whether the edit is of a bank account, a key, a chat or an address.
func (e Edit) Guarded() bool { return e.setting().Guarded }

func (e Edit) setting() config.Setting {
	setting, _ := config.Describe(e.Name)
	return setting
}

// Say words the edit as one line.
func (e Edit) Say(language i18n.Language) string {
	label := e.Name
	if setting, known := config.Describe(e.Name); known {
		label = setting.Label(language)
	}
	switch {
	case e.To == "":
		return label + language.Say(": đã xoá", ": removed")
	case e.To == Hidden && e.From != "":
		return label + language.Say(": đã thay", ": replaced")
	case e.To == Hidden:
		return label + language.Say(": đã đặt", ": set")
	case e.From == "":
		return label + ": " + e.To
	}
	return label + ": " + e.From + " → " + e.To
}

// Edits returns how two sets of values differ.
func Edits(before, after config.Values) (edits []Edit) {
	both := config.Values{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		setting, known := config.Describe(name)
		shown := func(text string) string {
			if text != "" && (setting.Secret || !known) {
				return Hidden
			}
			return plain.Cut(plain.Line(text), 200)
		}
		if before[name] != after[name] {
			edits = append(edits, Edit{name, shown(before[name]), shown(after[name])})
		}
	}
	return edits
}

// with returns the next revision, or c if the values are its own.
func (c Contents) with(values config.Values, by Actor) Contents {
	edits := Edits(c.Values, values)
	if len(edits) == 0 {
		return c
	}
	now := time.Now()
	entry := Entry{max(c.Revision+1, now.UnixNano()), now, by, edits}
	kept := c.History[max(0, len(c.History)+1-historySize):]
	return Contents{entry.Revision, values, append(slices.Clip(kept), entry)}
}

func (c Contents) has(revision int64) bool {
	return slices.ContainsFunc(c.History, func(e Entry) bool { return e.Revision == revision })
}

// ChangedAt returns when a setting whose full name starts with one of the prefixes
// was last given a value, or the zero time. A move from the environment gives none.
func (c Contents) ChangedAt(prefixes ...string) time.Time {
	for _, entry := range slices.Backward(c.History) {
		for _, edit := range entry.Edits {
			named := func(prefix string) bool { return strings.HasPrefix(edit.Name, prefix) }
			if edit.To != "" && entry.By != BySetup && slices.ContainsFunc(prefixes, named) {
				return entry.At
			}
		}
	}
	return time.Time{}
}

// RemovedAt is when one of these settings was last unset, or zero.
func (c Contents) RemovedAt(names ...string) time.Time {
	for _, entry := range slices.Backward(c.History) {
		if slices.ContainsFunc(entry.Edits, func(e Edit) bool { return e.To == "" && slices.Contains(names, e.Name) }) {
			return entry.At
		}
	}
	return time.Time{}
}

// Crosses reports whether a save after a revision has edited a setting to which one of these is tied.
func (c Contents) Crosses(shown int64, change config.Values) bool {
	if len(c.History) == historySize && c.History[0].Revision > shown {
		return true // that save may be forgotten
	}
	for name := range change {
		ours, _ := config.Describe(config.FullName(name))
		tied := func(theirs Edit) bool { return theirs.setting().TiedTo(ours) }
		if slices.ContainsFunc(c.History, func(e Entry) bool { return e.Revision > shown && slices.ContainsFunc(e.Edits, tied) }) {
			return true
		}
	}
	return false
}

// SavedAt is the time of the last save, or zero.
func (c Contents) SavedAt() time.Time {
	if len(c.History) == 0 {
		return time.Time{}
	}
	return c.History[len(c.History)-1].At
}
