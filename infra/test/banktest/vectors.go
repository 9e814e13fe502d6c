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
	var file struct{ Vectors []T }
	if err := json.Unmarshal(Outside(t, name), &file); err != nil || len(file.Vectors) == 0 {
		t.Fatalf("no vectors in %s: %v", name, err)
	}
	return file.Vectors
}

// Outside returns a file that is kept beside the repository, or skips the test.
func Outside(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(besideRepository(t), "shared", "data", name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s is not beside the repository", name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func besideRepository(t *testing.T) string {
	t.Helper()
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(filepath.Dir(string(module)))
}
