package console

import (
	"net/http"
	"slices"
	"strings"
)

// tab is a link that may be the open one.
type tab struct {
	Name, URL string
	Current   bool
}

// section is the first part of a path below /console.
func section(path string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, "/console"), "/"), "/")
	return name
}

// Tabs are the places of the day's work.
func (f frame) Tabs() []tab {
	if f.OnlyZalo() {
		return []tab{{"zalo", "/console/zalo", f.Section == "zalo"}}
	}
	return []tab{
		{"today", "/console", f.Section == ""},
		{"orders", "/console/orders", f.Section == "orders"},
		{"transactions", "/console/transactions", f.Section == "transactions" || f.Section == "export"},
		{"review", "/console/review", f.Section == "review"},
	}
}

var moreSections = []string{"customers", "counter", "alerts", "queue", "zalo", "rules", "woocommerce", "people", "settings", "backups", "me"}

// More are the other places that the person may open. A phone has them behind one tab.
func (f frame) More() []tab {
	var places []tab
	for _, name := range moreSections {
		if path := "/console/" + name; f.Offers(path) && (!f.OnlyZalo() || name != "zalo" && name != "rules") {
			places = append(places, tab{name, path, f.Section == name || f.Section == "setup" && name == "settings"})
		}
	}
	return places
}

// InMore reports whether the open page is behind that tab.
func (f frame) InMore() bool {
	return f.Section == "more" || slices.ContainsFunc(f.More(), func(place tab) bool { return place.Current })
}

// OnlyZalo reports whether the shop wants only its Zalo token kept, and so is shown nothing about money.
func (f frame) OnlyZalo() bool { return f.visit.console.Settings.OnlyZalo() }

// Offers reports whether a page is mounted at exactly this path, and the person may open it.
func (f frame) Offers(path string) bool {
	return f.visit.mayUse("GET " + path)
}

// mayOpen reports whether the person may open the page at an address.
func (v *visit) mayOpen(address string) bool {
	_, pattern := v.console.mux.Handler(&http.Request{Method: http.MethodGet, URL: ownPage(address)})
	return v.mayUse(pattern)
}

func (v *visit) mayUse(pattern string) bool {
	return slices.ContainsFunc(v.console.routes, func(r Route) bool { return r.Pattern == pattern && v.who.Role.AtLeast(r.Least) })
}

func morePage(v *visit) error { return show(v, "more", struct{}{}) }
