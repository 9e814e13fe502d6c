// Package console serves the pages that the shop's people use. A login is proved
// by a signature before it is looked up, so a stranger never reaches the database,
// and any instance can answer any request. Every act is a plain form that is
// harmless to send twice.
package console

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"slices"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/paylink"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/web/page"
)

// Options are what the pages work with.
type Options struct {
	Log      *slog.Logger
	DB       *store.DB
	Ledger   *ledger.Ledger
	Reports  *report.Reports
	PayLinks paylink.Links
	Tokens   *token.Keeper
	Alerts   *alert.Watcher
	Staff    *staff.Roster
	Wake     func(context.Context) // wakes the drainer
	// BotName asks Telegram for the bot's username, which is empty while the bot's
	// updates do not come to this shop. It is nil if the shop has no bot.
	BotName func(context.Context) (string, error)

	// Settings are those in force. A page saves through visit.saveSettings, and a new Console then serves.
	Settings     *config.Settings
	SaveSettings func(context.Context, saved.Change) (saved.Result, error)

	Password  string   // empty: the console is off
	Key       seal.Key // required with Password
	PublicURL string
	ShopName  string
	Language  i18n.Language
	Sandbox   bool // every page says so
}

// Console is the http.Handler of /console.
type Console struct {
	Options
	site          *page.Site
	signer        seal.Signer
	guesses       guesses
	doorBot       doorBot
	origins       http.CrossOriginProtection
	mux           *http.ServeMux
	routes        []Route
	orderSections []orderSection
	setup         Setup
}

var (
	errNoPage     = fault.NotFound("unknown_page", "there is no such page")
	errConsoleOff = fault.NotFound("console_off", "the console is off because TINGTING_ADMIN_PASSWORD is not set")
)

// New returns the pages. It does no I/O. A feature may mount its own before the first request.
func New(options Options) *Console {
	c := &Console{Options: options, site: family.Site(options.Language, options.Sandbox), mux: http.NewServeMux()}
	c.mux.Handle(assets.Pattern(), assets)
	if options.Password == "" {
		c.public("/", func(*visit) error { return errConsoleOff })
		return c
	}
	// The password is part of the purpose, so a new one voids every cookie.
	c.signer = options.Key.Signer("console login/"+options.Password, 32)
	// Behind a proxy that rewrites Host, an older browser's Origin is only known by this.
	if public, err := url.Parse(options.PublicURL); err == nil {
		_ = c.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host) // fails only if there is no address
	}
	c.loginRoutes()
	c.peopleRoutes()
	c.orderRoutes()
	c.moneyRoutes()
	c.customerRoutes()
	c.alertRoutes()
	c.queueRoutes()
	c.zaloRoutes()
	c.route("GET /console/more", staff.Viewer, morePage)
	c.public("/", c.guard(staff.Viewer, (*visit).readForm, func(*visit) error { return errNoPage }))
	return c
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page.Protect(w)
	c.mux.ServeHTTP(w, r)
}

// Route is a page or an act that needs a login.
type Route struct {
	Pattern string // such as "POST /console/orders/{code}/cash"
	Least   staff.Role
}

// Routes returns every route that needs a login.
func (c *Console) Routes() []Route { return slices.Clone(c.routes) }

// Patterns returns the pattern of each Route.
func (c *Console) Patterns() []string {
	var patterns []string
	for _, r := range c.routes {
		patterns = append(patterns, r.Pattern)
	}
	return patterns
}

// route answers a visit, or returns the error to show as a page.
type route func(*visit) error

// route mounts a page or an act for people who have at least this role.
func (c *Console) route(pattern string, least staff.Role, handle route) {
	c.mount(Route{pattern, least}, c.guard(least, (*visit).readForm, handle))
}

// upload is route for a form that may carry a file.
func (c *Console) upload(pattern string, least staff.Role, handle route) {
	c.mount(Route{pattern, least}, c.guard(least, (*visit).readUpload, handle))
}

func (c *Console) mount(r Route, guarded route) {
	if c.Password == "" {
		return
	}
	c.routes = append(c.routes, r)
	c.public(r.Pattern, guarded)
}

func (c *Console) public(pattern string, handle route) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		v := newVisit(c, w, r)
		if err := handle(v); err != nil {
			v.fail(err)
		}
	})
}
