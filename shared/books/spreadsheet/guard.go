package spreadsheet

import (
	"regexp"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
)

var (
	// Where Windows is set to part lists with semicolons, Excel starts a cell at each one.
	// Text that has an apostrophe there already gets one more, so that it reads back whole.
	formulaStart = regexp.MustCompile(`(^|;)('*[\s"]*[=+\-@＝＋－＠])`)
	guardedStart = regexp.MustCompile(`(^|;)'('*[\s"]*[=+\-@＝＋－＠])`)
	// What Excel would turn into a number or a date: 0000111122, 12E5, 3/5, MAR12.
	numberLike = regexp.MustCompile(`(?i)^(?:[\d .,/:%$()e+-]|[ap]m|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|` +
		`aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)+$`)
)

// maxFormulaText is the longest text that Excel takes in a formula.
const maxFormulaText = 255

// guard writes text for CSV so that a spreadsheet neither runs nor
// converts it. Quoting does not do that: Excel reads "007" as 7.
func guard(text string) string {
	text = plain.Line(text)
	if strings.ContainsAny(text, "=+-@＝＋－＠") && formulaStart.MatchString(text) {
		return formulaStart.ReplaceAllString(text, "$1'$2")
	}
	if !strings.ContainsAny(text, "0123456789") || !numberLike.MatchString(text) {
		return text
	}
	if len(text) > maxFormulaText {
		return "'" + text
	}
	return `="` + text + `"` // shows as the text alone; it cannot hold a quote to break out with
}

// Unguard returns the text that a CSV field stands for, without what Text added to keep it text.
func Unguard(field string) string {
	if inner, ok := strings.CutPrefix(field, `="`); ok && strings.Count(inner, `"`) == 1 && strings.HasSuffix(inner, `"`) {
		return strings.TrimSuffix(inner, `"`)
	}
	if !strings.Contains(field, "'") {
		return field
	}
	if rest, ok := strings.CutPrefix(field, "'"); ok && len(rest) > maxFormulaText && numberLike.MatchString(rest) {
		return rest
	}
	return guardedStart.ReplaceAllString(field, "$1$2")
}
