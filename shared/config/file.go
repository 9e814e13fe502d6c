package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// fileSettings hold a file's text, and may be given as its path under their name with fileSuffix.
var fileSettings = []string{"TINGTING_DATABASE_CA", "TINGTING_GOOGLE_KEY"}

const (
	fileSuffix  = "_FILE"
	largestFile = 1 << 20
)

// Inline returns the values with each _FILE setting replaced by its file's text,
// for a machine that does not have the files.
func Inline(values Values) (Values, error) {
	values = maps.Clone(values)
	unreadable := readFiles(values)
	for _, name := range fileSettings {
		delete(values, name+fileSuffix)
	}
	return values, join(unreadable)
}

// readFiles adds the text of each file that values name.
func readFiles(values Values) (unreadable []*Fault) {
	for _, name := range fileSettings {
		path := values[name+fileSuffix]
		if path == "" {
			continue
		}
		// Only the environment names a file, so only a terminal shows these.
		refuse := func(why string) {
			unreadable = append(unreadable, &Fault{Name: name + fileSuffix, reason: reason{why, why}})
		}
		if values[name] != "" {
			refuse("and " + name + " are both set; keep one")
			continue
		}
		text, err := readText(path)
		// The path is left out: it may be a key that was pasted into the wrong setting.
		if e, ok := errors.AsType[*fs.PathError](err); ok {
			err = e.Err
		}
		switch text = strings.TrimSpace(text); {
		case errors.Is(err, fs.ErrNotExist):
			refuse("names a file that does not exist")
		case err != nil:
			refuse("names a file that cannot be read: " + err.Error())
		case text == "":
			refuse("names an empty file")
		default:
			values[name] = text
		}
	}
	return unreadable
}

// readText reads UTF-8, or what a byte order mark says.
func readText(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > largestFile {
		return "", &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("it is larger than %d MiB", largestFile>>20)}
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(raw))
	return text, err
}
