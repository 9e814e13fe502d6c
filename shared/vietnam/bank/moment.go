package bank

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
)

// OpeningTime is the time of day that a date alone stands for.
const OpeningTime = 9 * time.Hour

var (
	zonedLayouts = []string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07", "2006-01-02 15:04Z07:00"}
	typedDay     = regexp.MustCompile(`^(?:(.*?),? )??(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4})(?:(?:,? |T)(.*))?$`)
	shortYear    = regexp.MustCompile(`^(\d{1,2}/\d{1,2}/)(\d\d)$`)
	// 14:30, 14:30:05, 14h30, 14h, and 2:30 PM, which Vietnamese Windows writes as 2:30 CH.
	typedClock = regexp.MustCompile(`^(\d{1,2})(?:[:H](\d\d)(?::(\d\d)(?:\.\d+)?)?|H) ?(AM|PM|SA|CH)?$`)
)

// ParseMoment reads a moment that a person or a program gives, to the second:
// RFC 3339, or a date (2027-03-05, or 5/3/2027 with the day first) and perhaps a
// time in Vietnam. A date alone means OpeningTime.
func ParseMoment(text string) (time.Time, error) {
	typed := strings.ToUpper(plain.Line(text))
	if at, ok := parse(strings.Replace(typed, "T", " ", 1), zonedLayouts); ok {
		return at, nil
	}
	if parts := typedDay.FindStringSubmatch(typed); parts != nil {
		day, err := ParseDay(shortYear.ReplaceAllString(parts[2], "${1}20$2"))
		if clock, ok := timeOfDay(parts[1] + parts[3]); ok && err == nil {
			return day.Add(clock), nil
		}
	}
	return time.Time{}, fault.Invalid("time_unreadable",
		"%.40q is not a date: write 2027-03-05, or 5/3/2027 with the day first, and perhaps a time such as 14:30", text)
}

func timeOfDay(text string) (time.Duration, bool) {
	if text == "" {
		return OpeningTime, true
	}
	parts := typedClock.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	number := func(digits string) time.Duration {
		n, _ := strconv.Atoi(digits) // zero for a part that is left out
		return time.Duration(n)
	}
	hour, minute, second := number(parts[1]), number(parts[2]), number(parts[3])
	switch half := parts[4]; {
	case (half == "PM" || half == "CH") && hour < 12:
		hour += 12
	case (half == "AM" || half == "SA") && hour == 12:
		hour = 0
	}
	return hour*time.Hour + minute*time.Minute + second*time.Second, hour < 24 && minute < 60 && second < 60
}
