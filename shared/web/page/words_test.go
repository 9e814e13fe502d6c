package page

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestEveryPhraseHasOneHomeAndTheSameBlanksInBothLanguages(t *testing.T) {
	blanks := regexp.MustCompile(`%[sd]`)
	shared := os.DirFS("..")
	for _, site := range []string{"console", "paypage"} {
		own := glob(shared, site+"/phrases/*.json")
		if len(own) == 0 {
			t.Errorf("%s has no phrases", site)
		}
		home := map[string]string{}
		for _, file := range append(glob(shared, "page/phrases/*.json"), own...) {
			for key, both := range readPhrases(shared, file) {
				if both[0] == "" || both[1] == "" || !slices.Equal(blanks.FindAllString(both[0], -1), blanks.FindAllString(both[1], -1)) {
					t.Errorf("%s: %s: %q", file, key, both)
				}
				if home[key] != "" {
					t.Errorf("%s is in both %s and %s", key, home[key], file)
				}
				home[key] = file
			}
		}
	}
}
