package config

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryTagNamesSomethingThatExists(t *testing.T) {
	t.Parallel()
	all := settingsOf()
	_, families := catalogue()
	for _, f := range families {
		all = append(slices.Clip(all), f.settings("A")...)
	}
	for _, s := range all {
		if _, known := checks[s.check]; !known && s.check != "" {
			t.Errorf("%s has the check %q", s.Name, s.check)
		}
		for _, name := range append([]string{s.with, s.awaits}, s.needs...) {
			if _, known := Describe(name); !known && name != "" {
				t.Errorf("%s names %s", s.Name, name)
			}
		}
		if _, why := s.read(s.Default); why != nil {
			t.Errorf("the default of %s %s", s.Name, why.english)
		}
		if s.Group != "" && !strings.Contains(s.label, "|") || s.Address && !s.Guarded {
			t.Errorf("%s lacks a label, or is an address that is not guarded", s.Name)
		}
	}
}
