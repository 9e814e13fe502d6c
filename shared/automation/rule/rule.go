// Package rule reads, checks and evaluates a shop's rules. It does no I/O. A
// rule that has compiled holds no secret, names no host, and is bounded in size
// and time. The data that it reads is never read again as a template.
package rule

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
)

// The limits of rules.
const (
	MaxRules   = 100
	maxActions = 10
	maxSize    = 32 << 10 // bytes of one rule as JSON
	MaxFile    = 1 << 20
	maxDepth   = 10 // of a body
	maxFields  = 100
	maxWait    = 366 * 24 * time.Hour
)

// Rule says what to do when something happens.
type Rule struct {
	Name    string   `json:"name"`
	Enabled bool     `json:"enabled"`
	When    Events   `json:"when"`
	Before  Wait     `json:"before,omitempty"`
	After   Wait     `json:"after,omitempty"`
	If      string   `json:"if,omitempty"`
	Do      []Action `json:"do"`
}

// Events are the types of event that start a rule.
type Events []string

// Receipt is the event that comes once for each payment.
const Receipt = ledger.OrderPaymentReceived

// Due is the event whose moment is known ahead.
const Due = ledger.OrderDue

// Has reports whether this type is listed.
func (e Events) Has(eventType string) bool { return slices.Contains(e, eventType) }

// MarshalJSON writes a single type without a list, as people do.
func (e Events) MarshalJSON() ([]byte, error) {
	if len(e) == 1 {
		return json.Marshal(e[0])
	}
	return json.Marshal([]string(e))
}

// Wait is a length of time as its author wrote it: 30m, 24h, 2d or 1d12h.
type Wait string

var wholeDays = regexp.MustCompile(`^(\d{1,4})d(.*)$`)

func (w Wait) duration() (time.Duration, error) {
	if w == "" {
		return 0, nil
	}
	days, rest := 0, strings.ReplaceAll(string(w), " ", "")
	if parts := wholeDays.FindStringSubmatch(rest); parts != nil {
		days, _ = strconv.Atoi(parts[1])
		rest = "0s" + parts[2]
	}
	length, err := time.ParseDuration(rest)
	if err != nil || length < 0 {
		return 0, fmt.Errorf("%.40q is not a length of time: write 30m, 24h or 2d", string(w))
	}
	whole := time.Duration(days) * 24 * time.Hour
	if length > maxWait-whole {
		return 0, errors.New("is longer than the limit of 366 days")
	}
	return whole + length, nil
}

// CodeInvalid is the code of every fault in a rule.
const CodeInvalid = "invalid_rule"

// Invalid refuses a rule for what stands at place, such as do[0].zalo.template.
func Invalid(place, format string, args ...any) error {
	if place != "" {
		place += ": "
	}
	return fault.Invalid(CodeInvalid, "%s%s", place, fmt.Sprintf(format, args...))
}

// Refuse is Invalid for an error that its caller may want to look into.
func Refuse(place string, err error) error { return refusal{Invalid(place, "%v", err), err} }

type refusal struct {
	error
	cause error
}

func (r refusal) Unwrap() []error { return []error{r.error, r.cause} }

// Place names a field of the rule's action number i.
func (r Rule) Place(i int, field string) string {
	return within(fmt.Sprintf("do[%d].%s", i, r.Do[i].Kind), field)
}

func within(place, field string) string {
	if place == "" || field == "" {
		return place + field
	}
	return place + "." + field
}
