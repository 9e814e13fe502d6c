package e2e_test

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/books/ledger"
)

// behindPgBouncer gives the shop a pooler in transaction mode, with fewer
// connections than it wants, and a different one for each transaction.
func behindPgBouncer(t *testing.T, r *rig.Rig) {
	t.Helper()
	database, err := url.Parse(r.PG.URL)
	if err != nil {
		t.Fatal(err)
	}
	password, _ := database.User.Password()
	port, path := pgtest.QuietPort(t), filepath.Join(r.Dir, "pgbouncer.ini")
	settings := fmt.Sprintf(`[databases]
* = host=127.0.0.1 port=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`, database.Port(), database.User.Username(), password, port)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n"
	}
	if err := os.WriteFile(path, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	r.Spawn(t, exec.Command(rig.Tool(t, "pgbouncer"), path)).Await(t, "process up")
	database.Host = net.JoinHostPort("127.0.0.1", fmt.Sprint(port))
	r.Settings["TINGTING_DATABASE_URL"] = database.String()
}

func TestBothJobsWorkBehindPgBouncer(t *testing.T) {
	t.Parallel()
	s := zaloShop{rig.New(t, pgtest.Empty(t)), t}
	behindPgBouncer(t, s.Rig)
	s.Serve(t) // which migrates

	var codes []string
	var paying sync.WaitGroup
	for i := range int64(20) {
		code := s.NewOrder(t, fmt.Sprintf(`{"reference":"pooled-%d","amount":250000}`, i)).Code
		codes = append(codes, code)
		for range 3 {
			paying.Go(func() { s.Pay(t, standin.Payment{ID: i + 1, Amount: 250_000, Memo: code}) })
		}
	}
	paying.Wait()
	s.Settle(t)
	for _, code := range codes {
		if order := s.Order(t, code); order.Status != ledger.OrderPaid || strings.Count(s.Telegram.Transcript(), code) != 1 {
			t.Errorf("%+v was announced %d times", order, strings.Count(s.Telegram.Transcript(), code))
		}
	}
	if n := s.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE retry_count > 0`); n != 0 || len(s.Shop.Events("order.paid")) != 20 {
		t.Errorf("%d tasks met an error; %d order.paid events", n, len(s.Shop.Events("order.paid")))
	}

	s.Zalo.AddOA(zaloOA, "Tiệm bánh")
	s.say(0, s.Zalo.Mint(zaloOA).Refresh, "zalo import "+zaloOA)
	s.PG.Exec(t, `UPDATE tingting.zalo_oa_token SET updated_at = now() - interval '6 hours'`)
	var refreshing sync.WaitGroup
	for range 5 {
		refreshing.Go(func() {
			if output, code := s.Run(t, "", "run", "refresh"); code != 0 {
				t.Errorf("a refresher exited with %d: %s", code, output)
			}
		})
	}
	refreshing.Wait()
	if n := s.Zalo.Counts().Rotations; n != 2 {
		t.Errorf("%d rotations, want the import's and one more", n)
	}
	s.wantLiveTokenStored()
	s.wantNoLeakOrReuse()
}
