package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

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
	pem := filepath.Join(s.db.server.dir, "server.pem")
	pooler := s.PgBouncer(t, s.db.URL, "client_tls_sslmode = require", "client_tls_cert_file = "+pem, "client_tls_key_file = "+pem)
	return strings.Replace(pooler, "sslmode=disable", "sslmode=verify-full", 1)
}
