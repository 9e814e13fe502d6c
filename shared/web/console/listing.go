package console

import (
	"cmp"
	"net/url"
	"strconv"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const pageSize = 30

// listing is a page of rows, and the links around it.
type listing[T any] struct {
	Rows          []T
	Choices       []tab
	Newest, Older string // empty at that end of the list
	Filtered      bool
}

// list links to the neighbouring pages, and to each choice of the "show"
// parameter, of which the first is the default.
func list[T any](v *visit, rows []T, next int64, choices ...string) listing[T] {
	l := listing[T]{Rows: rows, Filtered: v.query("q")+v.query("show")+v.query("from")+v.query("to")+v.query("customer") != ""}
	for i, name := range choices {
		value := name
		if i == 0 {
			value = ""
		}
		l.Choices = append(l.Choices, tab{name, v.linkWith("show", value), v.query("show") == value})
	}
	if v.before() != 0 {
		l.Newest = v.linkWith("before", "")
	}
	l.Older = v.olderPage(next)
	return l
}

// listFilter is the address's parameters, less those that hold for one page of a list.
func (v *visit) listFilter() url.Values {
	query := v.here.Query()
	query.Del("before")
	query.Del("totals")
	return query
}

// linkWith is the first page of this list, with one parameter changed.
func (v *visit) linkWith(name, value string) string {
	query := v.listFilter()
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return (&url.URL{Path: v.here.Path, RawQuery: query.Encode()}).String()
}

// olderPage links to the page that starts at a cursor, or is empty if that is zero.
func (v *visit) olderPage(next int64) string {
	if next == 0 {
		return ""
	}
	return v.linkWith("before", strconv.FormatInt(next, 10))
}

// WithFilter is the address of another page, with this list's filter.
func (f frame) WithFilter(path string) string {
	return (&url.URL{Path: path, RawQuery: f.visit.listFilter().Encode()}).String()
}

// Down is the address of a row's own page, whose back arrow returns to the list as it is filtered now.
func (f frame) Down(path string) string {
	if f.visit.here.RawQuery == "" {
		return path
	}
	return path + "?" + url.Values{"up": {f.Here}}.Encode()
}

// Up is where a page's back arrow leads.
func (f frame) Up(list string) string { return f.Back(cmp.Or(ownPage(f.Query("up")).String(), list)) }

// wantsAllTotals reports whether the person has asked for a sum that may take long.
func (v *visit) wantsAllTotals() bool { return v.query("totals") == "all" }

// before is the cursor, or zero for the first page.
func (v *visit) before() int64 {
	id, _ := strconv.ParseInt(v.query("before"), 10, 64)
	return max(id, 0)
}

var errNoSuchFilter = fault.Invalid("invalid_status", "there is no such filter")

// days reads from and to, both included, as the times [from, until).
func (v *visit) days() (from, until time.Time, err error) {
	var ends [2]time.Time
	for i, name := range []string{"from", "to"} {
		if v.query(name) == "" {
			continue
		}
		if ends[i], err = bank.ParseDay(v.query(name)); err != nil {
			return from, until, fault.Invalid("invalid_day", "%v", err)
		}
	}
	until, ok := bank.Until(ends[0], ends[1])
	if !ok {
		return from, until, fault.Invalid("days_reversed", "the last day is before the first")
	}
	return ends[0], until, nil
}
