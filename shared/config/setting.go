package config

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tingting/tingting/shared/base/i18n"
)

const namePrefix = "TINGTING_"

// Setting is what the tags of Settings say of one setting.
type Setting struct {
	Name    string // in full, such as TINGTING_BANK
	Group   string // empty if only the environment gives it
	Member  string // of a family: CRM in TINGTING_ENDPOINT_CRM_URL
	Secret  bool
	Guarded bool
	Address bool
	Choices []string
	Default string

	label        string
	check        string
	with, awaits string
	needs        []string
	kind         reflect.Type
	field        int // of Settings
	part         int // the field of a family's member
}

// FullName returns a name with its prefix, however it was typed.
func FullName(name string) string {
	return namePrefix + strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(name)), namePrefix)
}

// ShortName returns a name without its prefix.
func ShortName(name string) string { return strings.TrimPrefix(name, namePrefix) }

// Label is the setting's name for a shop's owner.
func (s Setting) Label(language i18n.Language) string {
	vietnamese, english, _ := strings.Cut(s.label, "|")
	label := cmp.Or(language.Say(vietnamese, english), s.Name)
	if s.Member != "" {
		label += " (" + strings.ToLower(s.Member) + ")"
	}
	return label
}

// Page names the console's page that has the setting: its group, and its member if it has one.
func (s Setting) Page() string { return strings.TrimSuffix(s.Group+"-"+strings.ToLower(s.Member), "-") }

// head is the setting whose layer this one shares; for most, itself.
func (s Setting) head() string { return cmp.Or(s.with, s.Name) }

// TiedTo reports whether a value for one setting was chosen with the other's in mind. The
// guarded ones of a page describe one account, bot or address, but two keys may each stand alone.
func (s Setting) TiedTo(other Setting) bool {
	return s.head() == other.head() || s.Page() == other.Page() && s.Guarded && other.Guarded && (!s.Secret || !other.Secret)
}

// Twin returns the name under which a key goes on working once it is replaced, or "".
func (s Setting) Twin() string {
	twin, _ := Describe(namePrefix + "OLD_" + ShortName(s.Name))
	return twin.Name
}

// IsTwin reports whether the setting holds a key that was replaced.
func (s Setting) IsTwin() bool { return strings.HasPrefix(s.Name, namePrefix+"OLD_") }

// describeField reads a field's tags. The names in them lack stem.
func describeField(field reflect.StructField, stem string) Setting {
	tag := field.Tag.Get
	names := func(key string) (full []string) {
		for name := range strings.FieldsSeq(tag(key)) {
			full = append(full, stem+name)
		}
		return full
	}
	return Setting{
		Name: stem + ShortName(tag("envconfig")), Group: tag("group"), Choices: strings.Fields(tag("oneof")), Default: tag("else"),
		Secret: tag("secret") != "", Guarded: tag("secret")+tag("guarded") != "", Address: tag("address") != "",
		label: tag("label"), check: tag("check"), with: cmp.Or(names("with")...), awaits: cmp.Or(names("awaits")...), needs: names("needs"),
		kind: field.Type, field: field.Index[0],
	}
}

// family is a map in Settings, whose members the shop names.
type family struct {
	prefix string // such as TINGTING_ENDPOINT_
	field  reflect.StructField
}

func (f family) settings(member string) (all []Setting) {
	for field := range f.field.Type.Elem().Fields() {
		setting := describeField(field, f.prefix+member+"_")
		setting.Member, setting.field, setting.part = member, f.field.Index[0], setting.field
		all = append(all, setting)
	}
	return all
}

var catalogue = sync.OnceValues(func() (fixed []Setting, families []family) {
	for field := range reflect.TypeFor[Settings]().Fields() {
		if field.Tag.Get("envconfig") != "" {
			fixed = append(fixed, describeField(field, namePrefix))
		} else if name := field.Tag.Get("family"); name != "" {
			families = append(families, family{namePrefix + name + "_", field})
		}
	}
	return fixed, families
})

var memberShape = regexp.MustCompile(`^[A-Z0-9]+(_[A-Z0-9]+)*$`)

// Describe returns the setting of a full name, if there is one.
func Describe(name string) (Setting, bool) {
	fixed, _ := catalogue()
	named := func(s Setting) bool { return s.Name == name }
	if i := slices.IndexFunc(fixed, named); i >= 0 {
		return fixed[i], true
	}
	if member := memberOf(name); member != nil {
		return member[slices.IndexFunc(member, named)], true
	}
	return Setting{}, false
}

// memberOf returns all settings of the family's member that has this one, or nil.
func memberOf(name string) []Setting {
	_, families := catalogue()
	for _, f := range families {
		rest, ours := strings.CutPrefix(name, f.prefix)
		if !ours {
			continue
		}
		for part := range f.field.Type.Elem().Fields() {
			if member, ok := strings.CutSuffix(rest, "_"+part.Tag.Get("envconfig")); ok && memberShape.MatchString(member) {
				return f.settings(member)
			}
		}
	}
	return nil
}

// settingsOf returns every fixed setting, and those of each family's member that a layer names.
func settingsOf(layers ...Values) []Setting {
	fixed, _ := catalogue()
	all := slices.Clip(fixed)
	for _, layer := range layers {
		for _, name := range slices.Sorted(maps.Keys(layer)) {
			if !slices.ContainsFunc(all, func(s Setting) bool { return s.Name == name }) {
				all = append(all, memberOf(name)...)
			}
		}
	}
	return all
}
