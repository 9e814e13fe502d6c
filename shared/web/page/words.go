package page

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// phrases holds each phrase in Vietnamese, then English.
type phrases map[string][2]string

// Words finds phrases in the shop's language.
type Words struct {
	Language i18n.Language
	phrases  func() phrases
}

func newWords(language i18n.Language, folders []fs.FS) Words {
	return Words{language, sync.OnceValue(func() phrases {
		all := phrases{}
		for _, folder := range folders {
			for _, file := range glob(folder, "phrases/*.json") {
				maps.Copy(all, readPhrases(folder, file))
			}
		}
		return all
	})}
}

func readPhrases(folder fs.FS, file string) (found phrases) {
	if err := json.Unmarshal(readEmbedded(folder, file), &found); err != nil {
		panic(fmt.Errorf("%s: %w", file, err)) // the file is part of the program
	}
	return found
}

// Find returns a phrase with its blanks filled in, if there is one.
func (w Words) Find(key string, args ...any) (string, bool) {
	both, ok := w.phrases()[key]
	if !ok {
		return "", false
	}
	return w.Language.Say(both[0], both[1], args...), true
}

// Say is Find for a phrase that must exist. One that is missing fails the page, and so the page's test.
func (w Words) Say(key string, args ...any) (string, error) {
	phrase, ok := w.Find(key, args...)
	if !ok {
		return "", fmt.Errorf("there is no phrase %q", key)
	}
	return phrase, nil
}

func (w Words) optional(key string) string {
	phrase, _ := w.Find(key)
	return phrase
}

// When gives a time in Vietnam, with as much of the date as a reader needs.
func (w Words) When(t time.Time) (string, error) {
	t, today := t.In(bank.Vietnam), bank.StartOfDay(time.Now())
	switch day := bank.StartOfDay(t); {
	case day.Equal(today):
		return w.Say("time.today", t.Format("15:04"))
	case day.Equal(today.Add(-bank.Day)):
		return w.Say("time.yesterday", t.Format("15:04"))
	}
	return t.Format("15:04 02/01/2006"), nil
}

// Span gives a length of time in whole minutes or hours.
func (w Words) Span(d time.Duration) (string, error) {
	if d < time.Hour {
		return w.Say("time.minutes", int(d.Minutes()))
	}
	return w.Say("time.hours", int(d.Hours()))
}
