package rig

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
)

// PgBouncer starts a pooler in transaction mode before a database, with more lines for its settings. It returns the pooler's URL.
func (r *Rig) PgBouncer(t testing.TB, databaseURL string, more ...string) string {
	t.Helper()
	database, err := url.Parse(databaseURL)
	must(t, err)
	password, _ := database.User.Password()
	port, path := pgtest.QuietPort(t), filepath.Join(r.Dir, "pgbouncer.ini")
	if os.Geteuid() == 0 {
		more = append(more, "user = nobody")
	}
	settings := fmt.Sprintf(`[databases]
* = host=127.0.0.1 port=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
%s
`, database.Port(), database.User.Username(), password, port, strings.Join(more, "\n"))
	must(t, os.WriteFile(path, []byte(settings), 0o600))
	r.Spawn(t, exec.Command(Tool(t, "pgbouncer"), path)).Await(t, "process up")
	database.Host = fmt.Sprint("127.0.0.1:", port)
	return database.String()
}
