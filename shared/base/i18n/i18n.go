// Package i18n chooses between the two wordings of a text. Both stand side by
// side where they are used, so that neither can be forgotten.
package i18n

import "fmt"

// Language is the shop's language. The zero Language is Vietnamese.
type Language string

const (
	Vietnamese Language = "vi"
	English    Language = "en"
)

// Code is the language's tag, for an HTML page.
func (l Language) Code() string { return l.Say("vi", "en") }

// Say returns the wording that is in this language. With args, it is a format.
func (l Language) Say(vietnamese, english string, args ...any) string {
	wording := vietnamese
	if l == English {
		wording = english
	}
	if len(args) == 0 {
		return wording
	}
	return fmt.Sprintf(wording, args...)
}
