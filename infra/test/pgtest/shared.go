package pgtest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/tingting/embeddedpg"
)

// role has the rights that a provider gives: it owns its database, and can make others.
const role = "shop"

// binaries is the folder of the Postgres 18 that .ci/tools installs, or of any
// installed one. It is empty if one must be downloaded.
var binaries = sync.OnceValue(func() string {
	_, source, _, _ := runtime.Caller(0)
	home := filepath.Join(filepath.Dir(source), "../../../.tools/postgresql-18")
	if os.Geteuid() == 0 {
		home = "/opt/tingting-postgresql-18"
	}
	if _, err := os.Stat(filepath.Join(home, "bin/postgres")); err == nil {
		return filepath.Join(home, "bin")
	}
	return embeddedpg.Installed("")
})

// Program returns the path of a client, such as pg_dump, that is as new as the shared server.
func Program(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(binaries(), name)
}

var sharedServer = sync.OnceValues(func() (*embeddedpg.Server, error) {
	// Data opens only with the version that made it, so each has its own folder.
	version := filepath.Base(filepath.Dir(binaries()))
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("tingting-test-%d-%s", os.Getuid(), version))
	server, err := embeddedpg.Open(context.Background(), dir, embeddedpg.Options{
		Binaries: binaries(), Settings: []string{"max_connections=500", "synchronous_commit=off", "fsync=off"},
	})
	if err != nil {
		return nil, err
	}
	return server, addRole(server)
})

// addRole also hashes both passwords once, and not 4,096 times: under the race detector, each connection paid for that.
func addRole(server *embeddedpg.Server) error {
	address, err := url.Parse(server.URL)
	if err != nil {
		return err
	}
	password, _ := address.User.Password()
	return execOn(server.URL, fmt.Sprintf(`
		DO $$ BEGIN
			PERFORM set_config(name, '1', true) FROM pg_settings WHERE name = 'scram_iterations';
			CREATE ROLE %[1]s LOGIN CREATEDB CREATEROLE PASSWORD '%[2]s';
			ALTER ROLE CURRENT_USER PASSWORD '%[2]s';
		EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
		END $$`, role, password))
}

func superURLOf(server *embeddedpg.Server, database string) string {
	return strings.Replace(server.URL, "/postgres?", "/"+database+"?", 1)
}

func urlOf(server *embeddedpg.Server, database string) string {
	return strings.Replace(superURLOf(server, database), "//tingting:", "//"+role+":", 1)
}
