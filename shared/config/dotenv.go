package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/joho/godotenv"
)

// dollar stands in for "$" while a line is parsed: godotenv would expand it,
// and quietly cut a password short.
const dollar = "\uE000"

// ReadDotenv reads a .env file. A file that does not exist is empty.
func ReadDotenv(path string) (Values, error) {
	text, err := readText(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	values := Values{}
	// Line by line, because godotenv's error quotes the rest of its input, secrets and all.
	for i, line := range strings.Split(text, "\n") {
		if strings.ContainsAny(line, "\uFFFD\x00") && !strings.HasPrefix(line, "#") {
			return nil, fmt.Errorf("%s line %d is not UTF-8; save the file as UTF-8", path, i+1)
		}
		parsed, err := godotenv.Unmarshal(strings.ReplaceAll(line, "$", dollar))
		if _, nameless := parsed[""]; err != nil || nameless {
			return nil, fmt.Errorf("%s line %d is not NAME=value; check its equals sign and quotes", path, i+1)
		}
		for name, value := range parsed {
			if strings.HasPrefix(name, "TINGTING_") && strings.IndexAny(value, "“”‘’") == 0 {
				return nil, fmt.Errorf("%s line %d: %s has curly quotes; use straight ones or none", path, i+1, name)
			}
			values[name] = strings.ReplaceAll(value, dollar, "$")
		}
	}
	return values, nil
}

// Misnamed describes the lines of a .env that look like ours but for their prefix. They stop nothing, as they may be another program's.
func Misnamed(dotenv Values) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(dotenv)) {
		// Beside the right name, it is another program's copy.
		if meant := meantBy(name); meant != "" && dotenv[name] != "" && dotenv[meant] == "" {
			lines = append(lines, fmt.Sprintf("%s is not a setting, and is ignored; if it is for Tingting, write %s", name, meant))
		}
	}
	return lines
}

// anybodys are short names that other programs use too, as are those of a family, and those that only the environment gives.
var anybodys = []string{"API_KEY", "EMAIL_FROM", "GOOGLE_KEY", "LANGUAGE", "PURPOSE", "SMTP_URL"}

// meantBy returns the setting that a name plainly is but for a missing or misspelt prefix, or "".
func meantBy(name string) string {
	name = strings.ToUpper(name)
	if strings.HasPrefix(name, namePrefix) {
		return "" // Check judges these
	}
	if setting, _ := Describe(namePrefix + name); setting.Group != "" && setting.Member == "" && !slices.Contains(anybodys, name) {
		return setting.Name
	}
	for end := range min(len(name), len(namePrefix)+2) {
		var right int // of the eight letters of TINGTING
		for _, letter := range "TING" {
			right += min(strings.Count(name[:end], string(letter)), 2)
		}
		if setting, known := Describe(namePrefix + name[end:]); known && right >= 7 {
			return setting.Name
		}
	}
	return ""
}
