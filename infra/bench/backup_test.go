package bench

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/backup"
)

// backup has the drainer's own binary back up 200,000 orders through PgBouncer, while a webhook comes every 50 ms.
func (b *bench) backup(t *testing.T) {
	s := b.shopWithHistory(t, 200_000)
	s.Settings["TINGTING_DATABASE_URL"] = s.startPgBouncer(t)
	webhook, drainer := s.httpFunction(t, "webhook"), s.function(t, "drain-queue")

	paying, stop := context.WithCancel(t.Context())
	var payer sync.WaitGroup
	var answers []time.Duration
	payer.Go(func() {
		for ; paying.Err() == nil; time.Sleep(50 * time.Millisecond) {
			answers = append(answers, timed(func() {
				if err := webhook.pay(s.transfer("chuyen tien", 50_000)); err != nil {
					t.Error(err)
				}
			}))
		}
	})
	took := timed(func() { drainer.invoke(`{"backup":true}`) })
	stop()
	payer.Wait()
	median(t, "a webhook meanwhile", answers)
	report(t, "backup_memory_mb", peakMB(t, drainer.cmd.Process.Pid))
	drainer.stop()
	report(t, "backup_cpu_s", (drainer.cmd.ProcessState.UserTime() + drainer.cmd.ProcessState.SystemTime()).Seconds())

	made, err := s.backstage.Backups().Find(t.Context(), backup.Latest)
	must(t, err)
	say(t, "%.0f s for a file of %s, from %d MB of traffic", took.Seconds(), made.Size(), s.db.Int(t, "SELECT traffic FROM tingting.backups")/1e6)
	restored := b.newDatabase(t)
	took = timed(func() { s.run(t, "", "restore", "latest", "--into", restored.URL) })
	restored.expect(t, 200_000, "tingting.orders")
	say(t, "its restore: %.0f s", took.Seconds())
}

// peakMB is the most memory that a running process has had.
func peakMB(t *testing.T, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(t, err)
	kB, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	must(t, err)
	return kB / 1024
}

// startPgBouncer returns the URL of a pooler in transaction mode, which speaks TLS.
func (s *shop) startPgBouncer(t *testing.T) string {
	database, err := url.Parse(s.db.URL)
	must(t, err)
	password, _ := database.User.Password()
	port, path := pgtest.QuietPort(t), filepath.Join(s.Dir, "pgbouncer.ini")
	settings := fmt.Sprintf(`[databases]
* = host=127.0.0.1 port=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
client_tls_sslmode = require
client_tls_cert_file = %s
client_tls_key_file = %[5]s
`, database.Port(), database.User.Username(), password, port, filepath.Join(s.db.server.dir, "server.pem"))
	if os.Geteuid() == 0 {
		settings += "user = nobody\n"
	}
	must(t, os.WriteFile(path, []byte(settings), 0o600))
	s.Spawn(t, exec.Command(rig.Tool(t, "pgbouncer"), path)).Await(t, "process up")
	database.Host = fmt.Sprint("127.0.0.1:", port)
	return strings.Replace(database.String(), "sslmode=disable", "sslmode=verify-full", 1)
}
