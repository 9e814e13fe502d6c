// Package page is what all HTML pages share: their frame, styles and scripts,
// their phrases in two languages, and the headers that keep other sites out.
package page

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

//go:embed assets phrases templates
var common embed.FS

// Family is a set of pages. The zero Family has only the Message.
type Family struct {
	// Files holds a page in each templates/*.html, what they share in
	// templates/parts/*.html, and their words in phrases/*.json.
	Files fs.FS
	// Funcs gives the templates more functions. It may be nil.
	Funcs func(Words) template.FuncMap

	mu    sync.Mutex
	sites map[look]*Site
}

// look is all that a Site knows of the shop.
type look struct {
	language i18n.Language
	sandbox  bool // every page says so
}

// Site draws a Family's pages. It parses each when it is first shown, so that
// no other request's cold start pays for it.
type Site struct {
	Words
	pages map[string]func() (*template.Template, error)
}

// Site returns the process's one Site of this language, so a saved setting has nothing parsed again.
func (f *Family) Site(language i18n.Language, sandbox bool) *Site {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sites == nil {
		f.sites = map[look]*Site{}
	}
	wanted := look{language, sandbox}
	if f.sites[wanted] == nil {
		f.sites[wanted] = f.newSite(wanted)
	}
	return f.sites[wanted]
}

func (f *Family) newSite(l look) *Site {
	folders := []fs.FS{common}
	if f.Files != nil {
		folders = append(folders, f.Files)
	}
	s := &Site{Words: newWords(l.language, folders), pages: map[string]func() (*template.Template, error){}}
	funcs := template.FuncMap{
		"t": s.Say, "optional": s.optional, "when": s.When, "span": s.Span, "language": l.language.Code,
		"money": bank.Format, "cut": plain.Cut, "asset": Assets.URL,
		"sandbox": func() bool { return l.sandbox },
	}
	if f.Funcs != nil {
		maps.Copy(funcs, f.Funcs(s.Words))
	}
	for _, folder := range folders {
		for _, file := range glob(folder, "templates/*.html") {
			s.pages[strings.TrimSuffix(path.Base(file), ".html")] = sync.OnceValues(func() (*template.Template, error) {
				return parse(funcs, folders, folder, file)
			})
		}
	}
	return s
}

// parse reads the parts of every folder and then one page. A later definition replaces an earlier one.
func parse(funcs template.FuncMap, folders []fs.FS, folder fs.FS, file string) (*template.Template, error) {
	parsed := template.New("").Funcs(funcs)
	for _, from := range folders {
		for _, part := range glob(from, "templates/parts/*.html") {
			if _, err := parsed.ParseFS(from, part); err != nil {
				return nil, err
			}
		}
	}
	return parsed.ParseFS(folder, file)
}

// Draw makes a page whole before it sends any, so that a failure never leaves half of one.
func (s *Site) Draw(w http.ResponseWriter, status int, name string, data any) error {
	body, err := s.execute(name, "frame", data)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // a browser that has left cannot be told
	return nil
}

// Section draws only the "main" of a page, to be placed inside another.
func (s *Site) Section(name string, data any) (template.HTML, error) {
	body, err := s.execute(name, "main", data)
	if err != nil {
		return "", err
	}
	return template.HTML(body.String()), nil
}

func (s *Site) execute(name, part string, data any) (*bytes.Buffer, error) {
	load, ok := s.pages[name]
	if !ok {
		return nil, fmt.Errorf("there is no template %q", name)
	}
	parsed, err := load()
	if err != nil {
		return nil, err
	}
	var body bytes.Buffer
	return &body, parsed.ExecuteTemplate(&body, part, data)
}

// Protect sets the headers that every page needs: nothing from another site, no frames and no caching.
func Protect(w http.ResponseWriter) {
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "+
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	h.Set("Cache-Control", "no-store")
	// Not no-referrer, under which a browser hides the Origin of our own forms.
	h.Set("Referrer-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Robots-Tag", "noindex")
}

func glob(folder fs.FS, pattern string) []string {
	files, _ := fs.Glob(folder, pattern) // fails only on a malformed pattern
	return files
}
