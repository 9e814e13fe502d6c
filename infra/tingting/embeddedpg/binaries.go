package embeddedpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

// downloads are the releases to fetch when none is installed, by major version.
var downloads = map[string]embedded.PostgresVersion{
	"": embedded.V17, "15": embedded.V15, "16": embedded.V16, "17": embedded.V17, "18": embedded.V18,
}

const oldestMajor = "14"

// binaries returns the folder of a Postgres that can open the data in dir.
func binaries(ctx context.Context, dir string) (string, error) {
	stored, err := os.ReadFile(filepath.Join(dir, dataName, "PG_VERSION"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	major := strings.TrimSpace(string(stored))
	if bin := Installed(major); bin != "" {
		return bin, nil
	}
	version, ok := downloads[major]
	if !ok {
		return "", fmt.Errorf("the data in %s needs Postgres %s, which is not installed", dir, major)
	}
	bin, err := download(ctx, dir, version)
	if err != nil {
		return "", fmt.Errorf("no Postgres %s is installed and the download failed; install it, or set TINGTING_DATABASE_URL: %w", major, err)
	}
	return bin, nil
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d\d)`)

// Installed returns the folder of an installed server of that major version,
// or of any supported one if major is empty. It returns "" if there is none.
func Installed(major string) string {
	var found []string
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin/initdb", "/usr/pgsql-*/bin/initdb",
		"/opt/homebrew/opt/postgresql@*/bin/initdb", "/usr/local/opt/postgresql@*/bin/initdb",
	} {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		slices.Reverse(matches)
		found = append(found, matches...)
	}
	if path, err := exec.LookPath("initdb"); err == nil {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			found = append(found, target)
		}
	}
	for _, initdb := range found {
		bin := filepath.Dir(initdb)
		probe := exec.Command(filepath.Join(bin, "postgres"), "--version")
		probe.SysProcAttr = detached()
		out, _ := probe.Output() // one that does not run prints no version
		if m := versionLine.FindStringSubmatch(string(out)); m != nil && (m[1] == major || major == "" && m[1] >= oldestMajor) {
			return bin
		}
	}
	return ""
}

func download(ctx context.Context, dir string, version embedded.PostgresVersion) (string, error) {
	fetched, err := embedded.DownloadProvider{}.Acquire(ctx,
		embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	defer fetched.Release() //nolint:errcheck // it only guards against a pruning that nothing here does
	if !isRoot() {
		return filepath.Join(fetched.Dir, "bin"), nil
	}
	// The server's account cannot enter root's cache, so it gets a copy.
	copied := filepath.Join("/var/lib/tingting", "postgres-"+string(version))
	if _, err := os.Stat(copied); err == nil {
		return filepath.Join(copied, "bin"), nil
	}
	partial := fmt.Sprintf("%s.%d", copied, os.Getpid())
	if err := os.CopyFS(partial, os.DirFS(fetched.Dir)); err != nil {
		return "", fmt.Errorf("copy Postgres for %s: %w", dir, err)
	}
	return filepath.Join(copied, "bin"), os.Rename(partial, copied)
}
