package sheets

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
)

// Google's limits, in characters.
const (
	MaxCell  = 50_000
	MaxTitle = 100
)

// RunHeader heads the column that marks each row written without a key. Sheets
// has no idempotency key, so only a mark in the row shows that a write has happened.
const RunHeader = "Tingting ID"

var (
	idShape   = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	linkShape = regexp.MustCompile(`^(?:https://)?docs\.google\.com/spreadsheets/(?:u/\d+/)?d/([A-Za-z0-9_-]{10,})`)
)

// IsID reports whether s could be a spreadsheet's id.
func IsID(s string) bool { return len(s) <= 200 && idShape.MatchString(s) }

// IDOf returns the id in a spreadsheet's link. Any other text stays as it is.
func IDOf(link string) string {
	if parts := linkShape.FindStringSubmatch(link); parts != nil {
		return parts[1]
	}
	return link
}

// Fold makes two headers or titles equal if a person would call them the same.
func Fold(name string) string { return strings.ToLower(plain.Line(name)) }

// Column returns the letters of a column, counted from zero.
func Column(index int) string {
	if index < 26 {
		return string(rune('A' + index))
	}
	return Column(index/26-1) + Column(index%26)
}

// Range names cells of a tab, such as A:A. The quotes keep a title from being read as a cell.
func Range(title, cells string) string {
	return "'" + strings.ReplaceAll(title, "'", "''") + "'!" + cells
}

// At names one cell, with the column and the row counted from zero.
func At(title string, column, row int) string {
	return Range(title, Column(column)+strconv.Itoa(row+1))
}
