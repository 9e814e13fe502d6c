package phone

import (
	"regexp"
	"slices"
	"strings"
)

const (
	maxFound = 8
	// maxDigits is the length of 84, a needless 0 and a fixed number.
	maxDigits = 13
)

// Digits in groups, as in "(+84) 90 123.4567".
var groupedDigits = regexp.MustCompile(`\d+(?:[\p{Zs}.()-]{1,2}\d+)*`)

// Find returns the stored forms of the first few Vietnamese numbers in a memo or
// a search, each once. It never cuts a run of digits, so a bank's long reference
// holds no phone number.
func Find(text string) []string {
	var found []string
	for _, run := range groupedDigits.FindAllString(text, -1) {
		groups := strings.FieldsFunc(run, func(r rune) bool { return r < '0' || r > '9' })
		for len(groups) > 0 && len(found) < maxFound {
			stored, used := leadingNumber(groups)
			if stored != "" && !slices.Contains(found, stored) {
				found = append(found, stored)
			}
			groups = groups[used:]
		}
	}
	return found
}

// leadingNumber returns the number that the first groups make, if any, and how many groups to move on by.
func leadingNumber(groups []string) (stored string, used int) {
	number := ""
	for i, group := range groups {
		if number += group; len(number) > maxDigits {
			break
		}
		if stored, ok := vietnamese(strings.TrimPrefix(number, "00")); ok {
			return stored, i + 1
		}
	}
	return "", 1
}
