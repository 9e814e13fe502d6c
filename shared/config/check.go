package config

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/i18n"
)

// Fault is what is wrong with one setting.
type Fault struct {
	Name string
	reason
	other string // the setting that it is at odds with, if there is one
}

// reason completes a sentence that starts with a setting's name. In it, %s is the other setting.
type reason struct{ vietnamese, english string }

// Unusable is the Fault of a setting that the package which uses it has refused, in English.
func Unusable(name, why string) *Fault {
	return &Fault{Name: name, reason: reason{"không dùng được (" + why + ")", "cannot be used: " + why}}
}

// Refused is the Fault of a setting that its service does not take. The words follow the setting's name.
func Refused(name, vietnamese, english string) *Fault {
	return &Fault{Name: name, reason: reason{vietnamese, english}}
}

func (f *Fault) Error() string { return f.Name + " " + strings.Replace(f.english, "%s", f.other, 1) }

// Say words the fault for a shop's owner.
func (f *Fault) Say(language i18n.Language) string {
	label := func(name string) string {
		if setting, ok := Describe(name); ok {
			return "“" + setting.Label(language) + "”"
		}
		return name
	}
	return label(f.Name) + " " + strings.Replace(language.Say(f.vietnamese, f.english), "%s", label(f.other), 1) + "."
}

func join(faults []*Fault) error {
	var errs []error
	for _, f := range faults {
		errs = append(errs, f)
	}
	return errors.Join(errs...)
}

var (
	noSuchSetting = reason{"không phải là một cài đặt", "is not a setting; see docs/integrator/settings.md for the names"}
	needed        = reason{"cần được điền khi đã có %s", "is needed when %s is set"}
)

// Check reports every fault of the settings whose names, after TINGTING_, start
// with one of the prefixes; with none, of all settings. What only the package
// that uses a setting can judge, such as the form of a chat, is left to it.
func (s *Settings) Check(prefixes ...string) error {
	faults := slices.DeleteFunc(slices.Clone(s.faults), func(f *Fault) bool {
		asked := func(prefix string) bool { return strings.HasPrefix(f.Name, namePrefix+prefix) }
		return len(prefixes) > 0 && !slices.ContainsFunc(prefixes, asked)
	})
	// A misspelt name would silently turn its feature off. It is no function's
	// own fault, and may be a setting of the next version.
	if len(prefixes) == 0 {
		for _, name := range slices.Sorted(maps.Keys(s.environment)) {
			if _, known := Describe(name); !known {
				faults = append(faults, &Fault{Name: name, reason: noSuchSetting})
			}
		}
	}
	return join(faults)
}

func (s *Settings) findFaults() []*Fault {
	faults, all := slices.Clone(s.unreadable), s.All()
	for _, setting := range all {
		text := s.Text(setting.Name)
		if text == "" {
			continue
		}
		if why := s.judge(setting, text); why != nil {
			faults = append(faults, &Fault{Name: setting.Name, reason: *why})
		}
		needs := setting.needs
		if setting.awaits != "" && !s.IsSaved(setting.Name) {
			needs = append(slices.Clip(needs), setting.awaits)
		}
		for _, name := range needs {
			if s.Text(name) == "" {
				faults = append(faults, &Fault{name, needed, setting.Name})
			}
		}
	}
	if s.ZaloPKCE == "fixed" && s.ZaloCodeVerifier == "" {
		faults = append(faults, &Fault{namePrefix + "ZALO_CODE_VERIFIER", reason{"cần được điền khi %s là fixed", "is needed when %s is fixed"}, namePrefix + "ZALO_PKCE"})
	}
	return slices.Concat(faults, s.sharedKeys(all), s.ownHooks(all))
}

// ownHooks finds an address or a header with the key of one of the shop's hooks. What is sent there would come back as an event.
func (s *Settings) ownHooks(all []Setting) (faults []*Fault) {
	for _, hook := range all {
		key := s.Text(hook.Name)
		if hook.Group != "hook" || len(key) < minKeyLength {
			continue
		}
		for _, setting := range all {
			if text := s.Text(setting.Name); (setting.Address || setting.check == "header") && (strings.Contains(text, key) || strings.Contains(text, url.QueryEscape(key))) {
				why := reason{"không được chứa %s: quy tắc có thể tự gọi lại chính nó mãi", "must not hold %s, with which a rule could start itself without end"}
				faults = append(faults, &Fault{setting.Name, why, hook.Name})
			}
		}
	}
	return faults
}

func (s *Settings) judge(setting Setting, text string) *reason {
	if _, why := setting.read(text); why != nil {
		return why
	}
	if s.IsSaved(setting.Name) {
		if why := setting.judgeSaved(text); why != nil {
			return why
		}
	}
	if check := checks[setting.check]; check != nil {
		return check(s, text)
	}
	return nil
}

// sharedKeys finds a key with two uses. Other services hold their own keys, and must not thereby hold ours.
func (s *Settings) sharedKeys(all []Setting) (faults []*Fault) {
	ours := []string{"API_KEY", "ZALO_READ_KEY", "ADMIN_PASSWORD", "ENCRYPTION_KEY", "OLD_API_KEY", "OLD_ZALO_READ_KEY", "OLD_ENCRYPTION_KEY"}
	var theirs []string
	for _, setting := range all {
		if name := ShortName(setting.Name); setting.check == "key" && !slices.Contains(ours, name) {
			theirs = append(theirs, name)
			if twin := setting.Twin(); twin != "" {
				theirs = append(theirs, ShortName(twin))
			}
		}
	}
	for i, name := range ours {
		text := s.Text(namePrefix + name)
		for _, other := range slices.Concat(ours[i+1:], theirs) {
			if twins := other == "OLD_"+name; !twins && text != "" && text == s.Text(namePrefix+other) {
				why := reason{"phải khác %s: mỗi khoá chỉ dùng cho một việc", "must differ from %s: each key has one use"}
				faults = append(faults, &Fault{namePrefix + name, why, namePrefix + other})
			}
		}
	}
	return faults
}
