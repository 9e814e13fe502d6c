package config

import (
	"errors"
	"fmt"
	"os"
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
