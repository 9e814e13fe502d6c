package bank

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Day is the precision of a transfer whose bank gave only a date. Vietnam has
// no summer time, so every day is this long.
const Day = 24 * time.Hour

// ErrNotTime reads on from the field's name.
var ErrNotTime = errors.New("is not a time such as 2026-03-05 09:15:00")

var (
	timeLayouts = []string{time.DateTime, time.DateOnly, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04"}
	dayLayouts  = []string{"2006-1-2", "2-1-2006"}
	daySigns    = strings.NewReplacer("/", "-", ".", "-")
)

// ParseTime reads a booking time, in Vietnam unless it has a zone, and says how
// precise it is. Banks pad what they do not know with zeros, so midnight stands
// for the whole day and :00 for the whole minute.
func ParseTime(s string) (at time.Time, precision time.Duration, err error) {
	s = strings.Replace(strings.TrimSpace(s), "T", " ", 1)
	if s == "" {
		return time.Time{}, 0, ErrMissing
	}
	at, ok := parse(s, timeLayouts)
	if !ok {
		return time.Time{}, 0, ErrNotTime
	}
	switch hour, minute, second := at.Clock(); {
	case second != 0:
		return at, time.Second, nil
	case hour != 0 || minute != 0:
		return at, time.Minute, nil
	}
	return at, Day, nil
}

// ParseDay reads a date as an operator types it, 2026-03-05 or, day first,
// 05/03/2026, and returns its first moment in Vietnam.
func ParseDay(s string) (time.Time, error) {
	day, ok := parse(daySigns.Replace(strings.TrimSpace(s)), dayLayouts)
	if !ok {
		return time.Time{}, fmt.Errorf("%.40q is not a date: write 2026-03-05, or 05/03/2026 with the day first", s)
	}
	return day, nil
}

// ParseMonth reads a month of this century or the next, 2027-02 or 2/2027, and returns its first moment in Vietnam.
func ParseMonth(s string) (start time.Time, ok bool) {
	start, ok = parse(daySigns.Replace(strings.TrimSpace(s)), []string{"2006-1", "1-2006"})
	return start, ok && start.Year() >= 2000 && start.Year() < 2200
}

// Until returns the end of the days from first to last, both included: the
// moment after them, or zero if last is. ok is false if last is before first.
func Until(first, last time.Time) (until time.Time, ok bool) {
	if last.IsZero() {
		return last, true
	}
	return last.Add(Day), !last.Before(first)
}

// StartOfDay returns the first moment of t's day in Vietnam.
func StartOfDay(t time.Time) time.Time {
	year, month, day := t.In(Vietnam).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, Vietnam)
}

func parse(s string, layouts []string) (time.Time, bool) {
	for _, layout := range layouts {
		// The bounds keep out placeholders such as the year 1.
		if t, err := time.ParseInLocation(layout, s, Vietnam); err == nil && t.Year() >= 1970 && t.Year() < 3000 {
			return t.In(Vietnam).Truncate(time.Second), true
		}
	}
	return time.Time{}, false
}
