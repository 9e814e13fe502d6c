package dotenv_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/tingting/dotenv"
	"github.com/tingting/tingting/shared/config"
)

func TestSetChangesOnlyWhatItIsGiven(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte("\uFEFFA=old\r\n# A=a note\nexport GONE=1\nA=older\nKEPT='x y' # why"), 0o644); err != nil {
		t.Fatal(err)
	}
	want := config.Values{"A": "0011", "URL": "postgres://a:p$w%23@h/d?x=1&y=2", "PEM": "-----BEGIN\nb'c\"d\\e\n-----END", "NAME": `Tiệm "May" #1`}
	changes := maps.Clone(want)
	changes["GONE"], want["KEPT"] = "", "x y"
	if err := dotenv.Set(path, changes); err != nil {
		t.Fatal(err)
	}
	got, err := config.ReadDotenv(path)
	text, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	if err != nil || !maps.Equal(got, want) || !strings.Contains(string(text), "# A=a note\n") || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v:\n%s", err, info.Mode(), text)
	}
}

func TestAFileIsReplacedOnlyByOneThatReadsBack(t *testing.T) {
	t.Parallel()
	const utf16 = "\xff\xfeA\x00=\x001\x00\n\x00"
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(utf16), 0o600); err != nil {
		t.Fatal(err)
	}
	err := dotenv.Set(path, config.Values{"B": "not UTF-8: \xff"})
	if text, _ := os.ReadFile(path); err == nil || string(text) != utf16 {
		t.Errorf("%v: %q", err, text)
	}
	err = dotenv.Set(path, config.Values{"B": "2"})
	if text, _ := os.ReadFile(path); err != nil || string(text) != "A=1\nB=2\n" {
		t.Errorf("%v: %q", err, text)
	}
}
