package config

import (
	"slices"
	"strings"
)

// Pages returns the console's pages of settings, in the order of Settings. A family has one for each member.
func (s *Settings) Pages() (pages []string) {
	for _, setting := range s.All() {
		if setting.Group != "" && !slices.Contains(pages, setting.Page()) {
			pages = append(pages, setting.Page())
		}
	}
	return pages
}

// Families returns the groups to which a shop adds members.
func Families() (groups []string) {
	_, families := catalogue()
	for _, f := range families {
		groups = append(groups, f.settings("")[0].Group)
	}
	return groups
}

// OnPage returns the settings of a page, such as "bank" or "endpoint-crm", whether they are set or not.
func OnPage(page string) []Setting {
	fixed, families := catalogue()
	group, member, _ := strings.Cut(page, "-")
	for _, f := range families {
		if settings := f.settings(strings.ToUpper(member)); settings[0].Group == group && memberShape.MatchString(settings[0].Member) && len(member) <= 40 {
			return settings
		}
	}
	return slices.DeleteFunc(slices.Clone(fixed), func(s Setting) bool { return s.Group == "" || s.Group != page })
}
