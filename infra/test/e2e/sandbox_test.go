package e2e_test

import (
	"crypto/rand"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

// sandboxPostgres returns the id of its server once that is ready, or else zero.
func sandboxPostgres(dir string) (pid int) {
	if state, _ := os.ReadFile(filepath.Join(dir, ".tingting-sandbox", "postgres", "data", "postmaster.pid")); strings.Contains(string(state), "\nready") {
		pid, _ = strconv.Atoi(strings.Fields(string(state))[0])
	}
	return pid
}

func TestSandboxPlaysItsStoryApartFromTheRealShopAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t)) // the real shop, whose settings the sandbox is given
	if err := os.WriteFile(filepath.Join(r.Dir, ".env"), []byte("this would not even parse"), 0o600); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		sandbox := r.Spawn(t, r.Command(t, "serve", "--sandbox")) // the rig's TINGTING_LISTEN is any free port
		sandbox.Await(t, `Ctrl-C`)
		story := sandbox.Output.String()
		for _, want := range []string{
			"SANDBOX", "[200 200 200]", "hold 1 transaction", `"deposited"`, "got 1 notice", "500000 | 1000000", "amount: 500000", "amount: 1000000", "saw 0 refresh tokens twice",
		} {
			if !strings.Contains(story, want) {
				t.Errorf("the story lacks %q:\n%s", want, story)
			}
		}
		r.URL = sandbox.Await(t, `Received +(\S+)/sandbox`)[1]
		received := string(r.Call(t, http.MethodGet, "/sandbox", "").Body)
		if strings.HasSuffix(r.URL, ":8080") || strings.Count(received, "Nguyễn Thị Lan") < 3 {
			t.Errorf("%s/sandbox shows:\n%s", r.URL, received)
		}
		joined := exec.Command(rig.Binary(t), "rules", "preview", "homestay-receipt")
		joined.Dir, joined.Env = filepath.Join(r.Dir, ".tingting-sandbox"), []string{"HOME=" + os.Getenv("HOME")}
		if out, err := joined.CombinedOutput(); err != nil {
			t.Errorf("a command cannot join the sandbox: %v: %s", err, out)
		}
		suggested := regexp.MustCompile(`(?m)^  curl .*`).FindAllString(story, -1)
		for _, line := range suggested {
			line = strings.Replace(line, "name=Mai", "name=Mai"+rand.Text(), 1) // the last run's form would be a repeat
			if out, err := exec.Command("sh", "-c", line+" --fail-with-body").CombinedOutput(); err != nil {
				t.Errorf("%s: %v: %s", line, err, out)
			}
		}
		sandbox.Await(t, `Telegram \(stand-in\):\n.*\+1\.000\.000đ`)
		pgtest.Eventually(t, "the form's guest has her pay link", func() bool {
			received := string(r.Call(t, http.MethodGet, "/sandbox", "").Body)
			return strings.Contains(received, "mai@example.com") && strings.Contains(received, standin.ZaloBotChat)
		})

		dead := sandboxPostgres(r.Dir)
		if dead == 0 || syscall.Kill(dead, syscall.SIGQUIT) != nil {
			t.Fatal("the sandbox's Postgres is not running")
		}
		var postmaster int
		pgtest.Eventually(t, "the sandbox has started its Postgres again", func() bool {
			postmaster = sandboxPostgres(r.Dir)
			return postmaster != 0 && postmaster != dead
		})
		if code := sandbox.Signal(syscall.SIGINT); code != 0 || syscall.Kill(postmaster, 0) == nil {
			t.Errorf("after Ctrl-C: exit code %d, and Postgres: %v", code, syscall.Kill(postmaster, 0))
		}
	}
	if r.PG.Int(t, `SELECT count(*) FROM tingting.orders`) != 0 || r.Telegram.Requests() != 0 || r.Zalo.Counts().Refreshes != 0 {
		t.Error("the sandbox touched the real shop")
	}
}
