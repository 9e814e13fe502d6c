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

func TestImportsPointDownTheTableInTheManual(t *testing.T) {
	t.Parallel()
	_, table, _ := strings.Cut(readDoc(t, "docs/architecture.md"), "| Layer |")
	table, _, _ = strings.Cut(table, "\n\n")
	layer := map[string]int{}
	for i, row := range strings.Split(table, "\n")[2:] {
		for _, name := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(strings.Split(row, "|")[2], -1) {
			layer[name[1]] = i + 1
		}
	}
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./shared/...")
	list.Dir = rig.Root(t)
	packages, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/tingting/tingting/"
	for line := range strings.Lines(string(packages)) {
		imports := strings.Fields(line)
		name, _, _ := strings.Cut(strings.TrimPrefix(imports[0], module+"shared/"), "/")
		if layer[name] == 0 {
			t.Errorf("%s is not in the table", name)
		}
		for _, path := range imports[1:] {
			other, ours := strings.CutPrefix(path, module+"shared/")
			other, _, _ = strings.Cut(other, "/")
			if ours && layer[other] < layer[name] ||
				strings.HasPrefix(path, module+"infra/") ||
				strings.HasPrefix(path, "github.com/aws/") && name != "cloud" ||
				other == "store" && slices.Contains([]string{"gateway", "zalo", "telegram", "sheets", "woocommerce"}, name) {
				t.Errorf("%s imports %s", name, path)
			}
		}
	}
}

func TestManualDescribesEverySetting(t *testing.T) {
	t.Parallel()
	page := readDoc(t, "docs/settings.md")
	for _, name := range config.Names() {
		if !strings.Contains(page, "`"+strings.TrimPrefix(name, "TINGTING_")+"`") {
			t.Errorf("docs/settings.md lacks %s", name)
		}
	}
}

func TestManualLinksToFilesThatExist(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob(filepath.Join(rig.Root(t), "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(rig.Root(t), "README.md")) {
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
