package hook

import (
	_ "embed"
	"fmt"
)

//go:embed google_form.js
var googleForm string

// AppsScript returns the script that has a Google Form call a hook. It sends no id
// of the response, so that a guest who submits twice makes one order, as a retry does.
func AppsScript(address, key string) string {
	return fmt.Sprintf("const ADDRESS = %q;\nconst KEY = %q;\n\n%s", address, key, googleForm)
}
