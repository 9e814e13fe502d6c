// Package dotenv changes settings in a .env file, and leaves its other lines as a person wrote them.
package dotenv

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tingting/tingting/shared/config"
)

var (
	assignment = regexp.MustCompile(`^\s*(?:export\s+)?(\w+)\s*[=:]`)
	bare       = regexp.MustCompile(`^[\w@%+=:,./?&-]*$`)
	escapes    = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
)

// Set writes the changes, and makes the file if there is none. An empty value
// removes its line. The file may hold a shop's only key, so it is replaced whole
// or not at all, and only by one that reads back as intended.
func Set(path string, changes config.Values) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	before, err := config.ReadDotenv(path)
	if err != nil {
		return err
	}
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return err
	}
	changes = maps.Clone(changes)
	maps.DeleteFunc(changes, func(name, value string) bool { return before[name] == value })
	if len(changes) == 0 {
		return nil
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".env-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(edit(string(text), changes))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	after, err := config.ReadDotenv(draft.Name())
	for name, value := range changes {
		if err != nil || after[name] != value {
			return fmt.Errorf("the value of %s cannot be written to %s; change it by hand", name, path)
		}
	}
	return os.Rename(draft.Name(), path)
}

func edit(text string, changes config.Values) string {
	var edited strings.Builder
	added := maps.Clone(changes)
	for line := range strings.Lines(text) {
		if found := assignment.FindStringSubmatch(line); found != nil {
			if value, changed := changes[found[1]]; changed {
				edited.WriteString(assign(found[1], value))
				delete(added, found[1])
				continue
			}
		}
		edited.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		edited.WriteString(assign(name, added[name]))
	}
	return edited.String()
}

func assign(name, value string) string {
	switch {
	case value == "":
		return ""
	case bare.MatchString(value):
		return name + "=" + value + "\n"
	case !strings.ContainsAny(value, "'\n\r"):
		return name + "='" + value + "'\n"
	}
	return name + `="` + escapes.Replace(value) + "\"\n"
}
