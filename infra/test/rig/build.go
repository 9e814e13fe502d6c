package rig

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Root returns the top folder of the repository.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	must(t, err)
	return dir
}

var root = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/tingting/tingting").Output()
	return strings.TrimSpace(string(out)), err
})

// Tool finds a program that `make test` installs.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{filepath.Join(Root(t), ".tools", "bin", name), name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not installed: run make test", name)
	return ""
}

// Binary returns the tingting command, built from the source as it stands.
func Binary(t testing.TB) string {
	t.Helper()
	out, err := command()
	must(t, err)
	return filepath.Join(out, "dist", "tingting")
}

// Functions returns the folder in which each CodeUri of the template holds a build for this machine.
func Functions(t testing.TB) string {
	t.Helper()
	out, err := functions()
	must(t, err)
	return out
}

var (
	command   = sync.OnceValues(func() (string, error) { return build("dist/tingting") })
	functions = sync.OnceValues(func() (string, error) { return build("functions") })
)

// build runs the Makefile's own recipe, so that what is tested is what ships.
func build(target string) (out string, _ error) {
	dir, err := root()
	if err != nil {
		return "", err
	}
	// One place per checkout, so that go build finds it up to date and nothing piles up.
	out = filepath.Join(os.TempDir(), fmt.Sprintf("tingting-test-%d-%.4x", os.Getuid(), sha256.Sum256([]byte(dir))))
	if err := os.MkdirAll(out, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(out)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	// The strict umask shows that the recipe itself makes a function readable for Lambda.
	recipe := exec.Command("sh", "-c", `umask 077 && exec make "$@"`, "make", "-C", dir, target, "OUT="+out, "ARCH="+runtime.GOARCH)
	if printed, err := recipe.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, printed)
	}
	return out, nil
}
