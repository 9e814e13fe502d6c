package console

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/staff"
)

// visit is one request, and what has been learnt about it.
type visit struct {
	console *Console
	w       http.ResponseWriter
	r       *http.Request
	ctx     context.Context
	// here is the page that the person is on: the one asked for, or the one that a form was sent from.
	here *url.URL

	who       staff.Person // zero without a login
	login     string
	formToken string
	posted    url.Values // nil unless a form was sent
	uploads   map[string]uploaded
	status    int
	problem   *problem
}

func newVisit(c *Console, w http.ResponseWriter, r *http.Request) *visit {
	v := &visit{console: c, w: w, r: r, ctx: r.Context(), status: http.StatusOK, here: &url.URL{}}
	if v.reads() {
		v.here = ownPage(r.URL.RequestURI())
	}
	return v
}

func (v *visit) reads() bool { return v.r.Method == http.MethodGet || v.r.Method == http.MethodHead }

// query reads the request's address, and then that of the page which a form was on.
func (v *visit) query(name string) string {
	return plain.Line(cmp.Or(v.r.URL.Query().Get(name), v.here.Query().Get(name)))
}

// postedInt reads a field that a page wrote: an id, a version or a sum. Anything else gives zero, which is none of those.
func (v *visit) postedInt(field string) int64 {
	n, err := strconv.ParseInt(v.posted.Get(field), 10, 64)
	if err != nil {
		return 0
	}
	return n
}

func (v *visit) pathID() (int64, error) {
	id, err := strconv.ParseInt(v.r.PathValue("id"), 10, 64)
	if err != nil {
		return 0, errNoPage
	}
	return id, nil
}

// back is where an act returns to: the page that its form was on, with its filters
// and place in the list, or the one that this page's own "back" parameter names.
func (v *visit) back(fallback string) string {
	return cmp.Or(ownPage(v.query("back")).String(), v.here.String(), fallback)
}

// moveTo makes the page at path the one that the person is on. Its acts return to where they were.
func (v *visit) moveTo(path string) {
	if v.here.Path == path {
		return
	}
	to := &url.URL{Path: path}
	if back := v.back(""); back != "" {
		to.RawQuery = url.Values{"back": {back}}.Encode()
	}
	v.here = to
}

// ownPage reads the address of a page of the console. Any other gives the empty
// URL, so that neither a link nor a form can lead elsewhere.
func ownPage(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(path.Clean(u.Path)+"/", "/console/") {
		return &url.URL{}
	}
	return &url.URL{Path: path.Clean(u.Path), RawQuery: u.Query().Encode()}
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// origin is the address that outsiders use.
func (v *visit) origin() string {
	switch {
	case v.console.PublicURL != "":
		return v.console.PublicURL
	case v.r.TLS != nil, v.r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + v.r.Host
	}
	return "http://" + v.r.Host
}
