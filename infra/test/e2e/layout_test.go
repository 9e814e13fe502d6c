package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/config"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// layers are the folders of shared/. Each imports only from itself and those after it.
var layers = []string{"cloud", "app", "web", "alert", "automation", "backup", "books", "staff", "token", "queue", "service", "config", "vietnam", "base"}

func TestImportsPointDown(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./shared/...")
	list.Dir = rig.Root(t)
	packages, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/tingting/tingting/"
	layerOf := func(path string) string { return strings.Split(strings.TrimPrefix(path, module+"shared/"), "/")[0] }
	for line := range strings.Lines(string(packages)) {
		imports := strings.Fields(line)
		layer := layerOf(imports[0])
		if !slices.Contains(layers, layer) {
			t.Errorf("%s is in no layer", imports[0])
		}
		for _, path := range imports[1:] {
			upwards := strings.HasPrefix(path, module) && slices.Index(layers, layerOf(path)) < slices.Index(layers, layer)
			if upwards && path != module+"migrations" ||
				strings.HasPrefix(path, "github.com/aws/") && layer != "cloud" ||
				path == module+"shared/base/store" && layer == "service" {
				t.Errorf("%s imports %s", imports[0], path)
			}
		}
	}
}

func TestManualDescribesEverySetting(t *testing.T) {
	t.Parallel()
	page := readDoc(t, "docs/integrator/settings.md")
	for _, setting := range new(config.Settings).All() {
		if !strings.Contains(page, "`"+config.ShortName(setting.Name)+"`") {
			t.Errorf("docs/integrator/settings.md lacks %s", setting.Name)
		}
	}
}

func TestManualLinksToFilesThatExist(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob(filepath.Join(rig.Root(t), "docs", "*", "*.md"))
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	for _, page := range append(pages, filepath.Join(rig.Root(t), "README.md"), filepath.Join(rig.Root(t), "CHANGELOG.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(link[1]))); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			}
		}
	}
}
