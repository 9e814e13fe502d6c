package neworder

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Missing is what a rule gives in place of a field that its call should have had. It fails the run until a person replaces or empties it.
const Missing = "⚠?"

// leastSum is the least that a bank transfers. A smaller number is more likely thousands, millions or a percentage.
const leastSum = 1000

var (
	noneWords = regexp.MustCompile(`^((KHONG|KO|KH?|CHUA)( (CO|DUNG|BIET|RO))?( A)?|N ?A|NO|NONE|NULL)$`)
	// A person who drops a point types 1500.000 or 15000.000 for millions, so three decimals need six digits before them.
	decimalSum = regexp.MustCompile(`^\d{6,}\.\d+$|^\d{5}\.(\d\d?|\d{4,})$`)
)

// input is a value as a form of one line shows it. Sent back as that text, it is read as the value was.
func (f field) input(label string, value rule.Value) action.Input {
	in := action.Input{Name: f.name, Label: label, Value: plain.Line(value.String())}
	if f.isSum && value.IsNumber() {
		in.Value = f.textOf(value) // typed, a small sum needs its unit
	}
	if in.Unreadable = in.Value == Missing; f.read != nil && !in.Unreadable {
		_, err := f.read(f.textOf(value), soFar{at: time.Now()})
		in.Unreadable = err != nil
	}
	return in
}

// textOf is what the field's reader is given for a value.
func (f field) textOf(given rule.Value) string {
	text := plain.Line(given.String())
	if f.optional && (strings.Trim(text, ".-_/ ") == "" || noneWords.MatchString(memo.Fold(text))) {
		return ""
	}
	// A program means đồng, and its discounts leave fractions of one.
	if f.isSum && (given.IsNumber() || decimalSum.MatchString(text)) {
		if sum, err := strconv.ParseFloat(text, 64); err == nil && sum >= leastSum {
			return strconv.FormatFloat(math.Round(sum), 'f', 0, 64) + "đ"
		}
	}
	return text
}
