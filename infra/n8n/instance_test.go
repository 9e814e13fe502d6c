//go:build n8n

// Package n8n_test runs the workflows of this folder in a real n8n, against the
// real product and stand-ins. `make n8n` installs n8n and runs it.
package n8n_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/infra/test/pgtest"
)

// instance is an n8n with a database and a home of its own.
type instance struct {
	url, home string
	env       []string
	db        *pgtest.Database
}

func newInstance(t *testing.T) *instance {
	t.Helper()
	port := pgtest.QuietPort(t)
	n := &instance{url: fmt.Sprint("http://127.0.0.1:", port), home: t.TempDir(), db: pgtest.Empty(t)}
	db, err := pgconn.ParseConfig(n.db.URL)
	if err != nil {
		t.Fatal(err)
	}
	// Whatever n8n would still fetch from outside ends here.
	deadEnd := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(deadEnd.Close)
	n.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + n.home, "N8N_USER_FOLDER=" + n.home,
		"DB_TYPE=postgresdb", "DB_POSTGRESDB_HOST=" + db.Host, fmt.Sprint("DB_POSTGRESDB_PORT=", db.Port),
		"DB_POSTGRESDB_DATABASE=" + db.Database, "DB_POSTGRESDB_USER=" + db.User, "DB_POSTGRESDB_PASSWORD=" + db.Password,
		"N8N_LISTEN_ADDRESS=127.0.0.1", fmt.Sprint("N8N_PORT=", port),
		"N8N_RUNNERS_BROKER_LISTEN_ADDRESS=127.0.0.1", fmt.Sprint("N8N_RUNNERS_BROKER_PORT=", pgtest.QuietPort(t)),
		"N8N_RUNNERS_GRANT_TOKEN_TTL=300",
		"N8N_DISABLED_MODULES=mcp-registry,instance-ai,community-packages,otel",
		"HTTP_PROXY=" + deadEnd.URL, "HTTPS_PROXY=" + deadEnd.URL, "NO_PROXY=127.0.0.1",
		"AWS_EC2_METADATA_DISABLED=true",
	}
	for _, feature := range []string{
		"DIAGNOSTICS", "VERSION_NOTIFICATIONS", "TEMPLATES", "COMMUNITY_PACKAGES", "LICENSE_AUTO_RENEW", "DYNAMIC_BANNERS", "PYTHON",
	} {
		n.env = append(n.env, "N8N_"+feature+"_ENABLED=false")
	}
	return n
}

func (n *instance) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "n8n", args...)
	cmd.Env, cmd.Dir = n.env, n.home
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Minute
	return cmd
}

func (n *instance) run(t *testing.T, args ...string) {
	t.Helper()
	if out, err := n.command(t.Context(), args...).CombinedOutput(); err != nil {
		t.Fatalf("n8n %s: %v (run this test with `make n8n`)\n%s", args[0], err, out)
	}
}

// load imports files of one kind, "workflow" or "credentials", after the edits
// that a user would make by hand.
func (n *instance) load(t *testing.T, kind string, edits *strings.Replacer, files ...string) {
	t.Helper()
	dir := t.TempDir()
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, filepath.Base(file)), []byte(edits.Replace(string(content))), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	n.run(t, "import:"+kind, "--separate", "--input="+dir)
}

// start publishes every workflow and serves until the test ends.
func (n *instance) start(t *testing.T, webhooks ...string) {
	t.Helper()
	for _, id := range n.db.Strings(t, `SELECT id::text FROM workflow_entity`) {
		n.run(t, "publish:workflow", "--id="+id)
	}
	var log bytes.Buffer
	cmd := n.command(t.Context(), "start")
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait() // it was told to stop
		if t.Failed() {
			t.Logf("n8n's log:\n%s", &log)
		}
	})
	for _, path := range webhooks {
		pgtest.Eventually(t, "n8n serves "+path, func() bool {
			response, err := http.Get(n.url + "/webhook/" + path)
			if err != nil {
				return false
			}
			defer response.Body.Close()
			said, _ := io.ReadAll(response.Body)
			return bytes.Contains(said, []byte("Did you mean to make a POST request"))
		})
	}
}

func (n *instance) post(t *testing.T, path string, header http.Header, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, n.url+"/webhook/"+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	said, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(said)
}
