package banktest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Vectors returns a vendor's own examples to a test. Some carry no
// licence, so they are kept beside the repository; without them the test is skipped.
func Vectors[T any](t *testing.T, name string) []T {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(besideRepository(t), "shared", "data", name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the vendor's %s is not beside the repository", name)
	}
	var file struct{ Vectors []T }
	if err := errors.Join(err, json.Unmarshal(data, &file)); err != nil || len(file.Vectors) == 0 {
		t.Fatalf("no vectors in %s: %v", name, err)
	}
	return file.Vectors
}

func besideRepository(t *testing.T) string {
	t.Helper()
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(filepath.Dir(string(module)))
}
