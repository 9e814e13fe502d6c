package importer

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
)

// A number as an .xlsx stores it.
var storedNumber = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][+-]?\d+)?$`)

// value returns a cell as one trimmed line, or "" beyond the row's end.
func (l line) value(column int) string {
	if column >= len(l.values) || l.values[column] == "" {
		return ""
	}
	return plain.Line(l.values[column])
}

// shown returns a cell as the shop sees it: a date as a date, and 7 in the format 000 as 007.
func (l line) shown(column int) string {
	value := l.value(column)
	if l.formatted == nil || !storedNumber.MatchString(value) {
		return value
	}
	return cmp.Or(line{values: l.formatted()}.value(column), value)
}

// width is the number of columns up to the last that is not blank.
func (l line) width() int {
	n := len(l.values)
	for n > 0 && strings.TrimSpace(l.values[n-1]) == "" {
		n--
	}
	return n
}
