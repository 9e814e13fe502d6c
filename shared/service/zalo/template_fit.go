package zalo

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/base/plain"
)

// Template is what Zalo says of a ZBS template. The zero Template, which is
// one that could not be read, lets everything pass.
type Template struct {
	ID, Status string
	Parameters []Parameter
}

// Parameter is one blank in a template.
type Parameter struct {
	Name, Type           string
	MinLength, MaxLength int // zero for no limit
	Required, MayBeEmpty bool
}

// CheckUsable says why Zalo sends nothing with this template, such as a review that has not ended.
func (t Template) CheckUsable() error {
	if t.Status != "" && t.Status != "ENABLE" {
		return fmt.Errorf("template %s has the status %s at Zalo; only ENABLE can be sent", t.ID, t.Status)
	}
	return nil
}

// MissingParameters is the error of a message that lacks some.
type MissingParameters struct {
	Template string
	Names    []string
}

func (m MissingParameters) Error() string {
	return fmt.Sprintf("template %s needs the parameter %s", m.Template, strings.Join(m.Names, ", "))
}

// CheckNames refuses names that lack a required parameter.
func (t Template) CheckNames(names []string) error {
	var missing []string
	for _, p := range t.Parameters {
		if p.Required && !slices.Contains(names, p.Name) {
			missing = append(missing, p.Name)
		}
	}
	if missing != nil {
		return MissingParameters{t.ID, missing}
	}
	return nil
}

// ErrEmptyValue is of a parameter that needs a value. The order lacks it more often than the rule is wrong.
var ErrEmptyValue = errors.New("is empty")

var bareNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// Fit returns data as the template takes it, or says why Zalo would refuse it.
// It shortens only the parameters that prose lists.
func (t Template) Fit(data map[string]json.RawMessage, prose []string) (map[string]json.RawMessage, error) {
	if err := t.CheckUsable(); err != nil {
		return nil, err
	}
	if err := t.CheckNames(slices.Collect(maps.Keys(data))); err != nil {
		return nil, err
	}
	fitted := maps.Clone(data)
	for _, p := range t.Parameters {
		value, given := data[p.Name]
		if !given {
			continue
		}
		text := scalar{value}.text()
		if p.MaxLength > 0 && utf8.RuneCountInString(text) > p.MaxLength && slices.Contains(prose, p.Name) {
			text = plain.Cut(text, p.MaxLength)
			fitted[p.Name], _ = json.Marshal(text) // a string always encodes
		}
		if text == "" && p.Required && !p.MayBeEmpty {
			return nil, fmt.Errorf("the parameter %s of template %s %w", p.Name, t.ID, ErrEmptyValue)
		}
		if problem := p.problemWith(text); problem != "" {
			return nil, fmt.Errorf("the parameter %s of template %s %s", p.Name, t.ID, problem)
		}
	}
	return fitted, nil
}

func (p Parameter) problemWith(text string) string {
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return ""
	case p.MaxLength > 0 && length > p.MaxLength:
		return fmt.Sprintf("has %d characters; the limit is %d", length, p.MaxLength)
	case length < p.MinLength:
		return fmt.Sprintf("has %d characters; it needs %d", length, p.MinLength)
	case (p.Type == "NUMBER" || p.Type == "CURRENCY") && !bareNumber.MatchString(text):
		return fmt.Sprintf("takes bare digits such as 150000, not %.40q; leave out money()", text)
	}
	return ""
}
