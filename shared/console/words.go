package console

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/gateway"
)

//go:embed phrases.json
var phrasesJSON []byte

// phrases holds each phrase in Vietnamese, then English.
var phrases = sync.OnceValue(func() (all map[string][2]string) {
	if err := json.Unmarshal(phrasesJSON, &all); err != nil {
		panic(err) // the file is part of the program
	}
	return all
})

// words speaks the shop's language.
type words struct{ english bool }

func (w words) language() string {
	if w.english {
		return "en"
	}
	return "vi"
}

func (w words) find(key string) (string, bool) {
	both, ok := phrases()[key]
	if w.english {
		return both[1], ok
	}
	return both[0], ok
}

// say fills in a phrase. One that is missing fails the page, and so the page's test.
func (w words) say(key string, args ...any) (string, error) {
	phrase, ok := w.find(key)
	if !ok {
		return "", fmt.Errorf("there is no phrase %q", key)
	}
	if len(args) == 0 {
		return phrase, nil
	}
	return fmt.Sprintf(phrase, args...), nil
}

// when gives a time in Vietnam, with as much of the date as a reader needs.
func (w words) when(t time.Time) (string, error) {
	t, today := t.In(bank.Vietnam), bank.StartOfDay(time.Now())
	switch day := bank.StartOfDay(t); {
	case day.Equal(today):
		return w.say("time.today", t.Format("15:04"))
	case day.Equal(today.Add(-bank.Day)):
		return w.say("time.yesterday", t.Format("15:04"))
	}
	return t.Format("15:04 02/01/2006"), nil
}

func (w words) span(d time.Duration) (string, error) {
	if d < time.Hour {
		return w.say("time.minutes", int(d.Minutes()))
	}
	return w.say("time.hours", int(d.Hours()))
}

// gateway names how money came: a gateway as it spells itself, or an entry.
func (w words) gateway(name string) string {
	if phrase, ok := w.find("gateway." + name); ok {
		return phrase
	}
	return gateway.Name(name)
}
