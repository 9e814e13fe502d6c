package api

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// query reads a URL's parameters, and keeps the first fault for done.
type query struct {
	unread url.Values
	err    error
}

func readQuery(r *http.Request) *query { return &query{unread: r.URL.Query()} }

func (q *query) refuse(name, format string, args ...any) {
	q.err = cmp.Or(q.err, fault.Invalid("invalid_"+name, name+" "+format, args...))
}

// done also refuses a parameter that nothing read: a misspelt filter would
// otherwise give a list that looks filtered.
func (q *query) done() error {
	for name := range q.unread {
		return cmp.Or(q.err, fault.Invalid("unknown_parameter", "this route has no parameter %q", plain.Cut(plain.Line(name), 40)))
	}
	return q.err
}

func (q *query) text(name string) string {
	defer q.unread.Del(name)
	return plain.Line(strings.Join(q.unread[name], ","))
}

func (q *query) word(name string) string { return strings.ToLower(q.text(name)) }

// list reads values that are separated by commas, or given several times.
func (q *query) list(name string) []string {
	return strings.Fields(strings.ReplaceAll(q.text(name), ",", " "))
}

func (q *query) words(name string) []string {
	words := q.list(name)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

func (q *query) flag(name string) bool {
	value := q.word(name)
	if value != "" && value != "true" {
		q.refuse(name, "must be true, or left out")
	}
	return value == "true"
}

// moment reads a time to the microsecond, or returns zero if the parameter is absent. A + that was not escaped arrives as a space.
func (q *query) moment(name string) time.Time {
	text := q.text(name)
	if exact, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "+", 1)); err == nil || text == "" {
		return exact
	}
	at, _, err := bank.ParseTime(text)
	if err != nil {
		q.refuse(name, "must be a time such as 2027-03-05T09:15:00+07:00")
	}
	return at
}

// number returns zero if the parameter is absent.
func (q *query) number(name string) int64 {
	text := q.text(name)
	n, err := strconv.ParseInt(text, 10, 64)
	if text != "" && (err != nil || n < 1) {
		q.refuse(name, "must be a positive whole number")
	}
	return n
}

func (q *query) limit() int {
	limit := cmp.Or(q.number("limit"), 100)
	if limit > 1000 {
		q.refuse("limit", "must be at most 1000")
	}
	return int(limit)
}

// days reads from and to, both days included, as the times [from, until).
func (q *query) days() (from, until time.Time) {
	from = q.day("from")
	until, ok := bank.Until(from, q.day("to"))
	if !ok {
		q.refuse("to", "is before from")
	}
	return from, until
}

func (q *query) day(name string) time.Time {
	text := q.text(name)
	if text == "" {
		return time.Time{}
	}
	day, err := bank.ParseDay(text)
	if err != nil {
		q.refuse(name, "is not a day: %v", err)
	}
	return day
}

func pathID(r *http.Request) (int64, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return 0, fault.Invalid("invalid_id", "the id must be a whole number")
	}
	return id, nil
}

// cursor is null on the last page.
func cursor(next int64) *string {
	if next == 0 {
		return nil
	}
	return new(strconv.FormatInt(next, 10))
}
