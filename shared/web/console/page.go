package console

import (
	"cmp"
	"crypto/rand"
	"embed"
	"html/template"

	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web/page"
)

//go:embed assets phrases templates
var files embed.FS

var assets = page.NewBundle("/console/assets/", files)

var family = page.Family{Files: files, Funcs: func(words page.Words) template.FuncMap {
	return template.FuncMap{
		"gateway": func(name string) string { return gatewayName(words, name) },
		"because": func(code string) string { return because(words.Language, code) },
		"fresh":   rand.Text, "consoleAsset": assets.URL, "maxUpload": func() int { return maxUpload },
	}
}}

// because words the code of a cause as a sentence, or gives "".
func because(language i18n.Language, code string) string {
	if words := cause.Words(language, code); words != "" {
		return language.Say("Nguyên nhân: %s.", "Cause: %s.", words)
	}
	return ""
}

// gatewayName names how money came: a gateway as it spells itself, or an entry.
func gatewayName(words page.Words, name string) string {
	if phrase, ok := words.Find("gateway." + name); ok {
		return phrase
	}
	return gateway.Name(name)
}

// viewer is who looks at a page, and where. A value that is handed to a template
// of its own, such as a card with a form, embeds it.
type viewer struct {
	Person    staff.Person
	FormToken string // empty without a login
	Here      string // the page's path and query
}

func (v *visit) viewer() viewer { return viewer{v.who, v.formToken, v.here.String()} }

// MayAct reports whether the person may do the day's work.
func (w viewer) MayAct() bool { return w.Person.Role.AtLeast(staff.Staff) }

// IsOwner reports whether the person may change people, rules and Zalo.
func (w viewer) IsOwner() bool { return w.Person.Role.AtLeast(staff.Owner) }

// frame is what every page has.
type frame struct {
	viewer
	Section      string // the first part of the path below /console
	Confirmation *shownConfirmation
	Problem      *problem
	Answer       bool // the page answers a form, so loading it again would not show the same

	visit *visit
}

// view is what a template sees.
type view[T any] struct {
	frame
	Data T
}

func (v *visit) frame() frame {
	return frame{viewer: v.viewer(), Section: section(v.here.Path), Problem: v.problem, Answer: !v.reads(), visit: v}
}

// show answers with templates/NAME.html.
func show[T any](v *visit, name string, data T) error {
	f := v.frame()
	f.Confirmation = v.takeConfirmation()
	return v.console.site.Draw(v.w, v.status, name, view[T]{f, data})
}

// drawSection draws the "main" of templates/NAME.html, to be placed inside another page.
func drawSection[T any](v *visit, name string, data T) (template.HTML, error) {
	return v.console.site.Section(name, view[T]{v.frame(), data})
}

// Query returns a parameter of the page's address.
func (f frame) Query(name string) string { return f.visit.query(name) }

// Back is the page that this one was opened from, if its address names one.
func (f frame) Back(fallback string) string {
	return cmp.Or(ownPage(f.Query("back")).String(), fallback)
}

// orderSection is what a feature shows on an order's page, or "" for nothing.
type orderSection func(*visit, ledger.Order) (template.HTML, error)

func (c *Console) addOrderSection(draw orderSection) { c.orderSections = append(c.orderSections, draw) }

func (c *Console) drawOrderSections(v *visit, order ledger.Order) ([]template.HTML, error) {
	var sections []template.HTML
	for _, draw := range c.orderSections {
		drawn, err := draw(v, order)
		if err != nil {
			return nil, err
		}
		sections = append(sections, drawn)
	}
	return sections, nil
}
