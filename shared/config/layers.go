package config

import (
	"cmp"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/base/outbound"
)

// All returns every setting, with the members that the families have in either layer.
func (s *Settings) All() []Setting {
	aside := Values{}
	for name := range s.SetAside {
		aside[name] = ""
	}
	return settingsOf(s.environment, s.saved, aside)
}

// Text returns a setting as it was given, without its default.
func (s *Settings) Text(name string) string { return cmp.Or(s.environment[name], s.saved[name]) }

// IsSaved reports whether the saved layer gives a setting.
func (s *Settings) IsSaved(name string) bool { return s.saved[name] != "" }

// Locked reports whether the environment gives a setting, or one that shares its layer.
func (s *Settings) Locked(name string) bool { return s.lockedBy(name) != "" }

func (s *Settings) lockedBy(name string) string {
	if s.environment[name] != "" {
		return name
	}
	setting, _ := Describe(name)
	for _, other := range settingsOf(s.environment) {
		if other.head() == setting.head() && s.environment[other.Name] != "" {
			return other.Name
		}
	}
	return ""
}

// WithSaved returns the environment's settings, with these under them. A saved
// value adds no fault: one that would is set aside, and so is each that refused names.
func (s *Settings) WithSaved(saved Values, refused ...*Fault) *Settings {
	layered := *s
	layered.saved, layered.SetAside = Values{}, map[string]*Fault{}
	for name, text := range saved {
		// An unknown name may be a setting of the next version.
		if setting, _ := Describe(name); setting.Group != "" && !s.Locked(name) {
			layered.saved[name] = text
		}
	}
	layered.setAside(refused)
	for {
		layered.fill(slices.DeleteFunc(slices.Clone(settingsOf(s.environment, layered.saved)), func(setting Setting) bool { return setting.Group == "" }))
		if !layered.setAside(layered.faults) {
			return &layered
		}
	}
}

// setAside takes out of force the saved settings that the faults blame, and reports whether there was one.
func (s *Settings) setAside(faults []*Fault) (found bool) {
	for _, f := range faults {
		name := f.Name
		if !s.IsSaved(name) {
			name = f.other
		}
		if s.IsSaved(name) {
			s.SetAside[name], found = f, true
			delete(s.saved, name)
		}
	}
	return found
}

// SavedHosts returns the hosts of the saved addresses.
func (s *Settings) SavedHosts() (hosts []string) {
	for _, name := range slices.Sorted(maps.Keys(s.saved)) {
		if setting, _ := Describe(name); setting.Address {
			address, _ := url.Parse(s.saved[name]) // judgeSaved has read it
			hosts = append(hosts, address.Hostname())
		}
	}
	return hosts
}

// longestValue is several times a Google key, the longest that a shop has.
const longestValue = 16 << 10

// Lines reports whether the setting may have several lines.
func (s Setting) Lines() bool {
	return s.check == "text" || s.check == "google key" || s.check == "accounts"
}

// judgeSaved asks more of a value than the environment is asked, because anybody with the owner's phone can give it.
func (s Setting) judgeSaved(text string) *reason {
	unseen := func(r rune) bool { return unicode.IsControl(r) && (!s.Lines() || !unicode.IsSpace(r)) }
	switch {
	case len(text) > longestValue:
		return &reason{"dài quá giới hạn 16 KB", "is longer than the limit of 16 KiB"}
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unseen):
		return &reason{"có ký tự lạ hoặc bị xuống dòng. Hãy chép và dán lại", "has a line break or a character that cannot be shown; copy it again"}
	case !s.Address:
		return nil
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme == "http" {
		return &reason{"phải là một địa chỉ bắt đầu bằng https://", "must be an address that starts with https://; only the environment can give one without TLS"}
	}
	host := strings.ToLower(strings.TrimSuffix(address.Hostname(), "."))
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return &reason{"phải có tên miền không dấu (dạng xn--…)", "must have its host in ASCII, as xn--…"}
	}
	ip, err := netip.ParseAddr(host)
	if err == nil && !outbound.Public(ip) || err != nil && (!strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost")) {
		return &reason{"phải là địa chỉ công khai trên Internet", "must be a public address; only the environment can give a private one"}
	}
	return nil
}
