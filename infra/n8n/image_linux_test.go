//go:build n8n

package n8n_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"go.yaml.in/yaml/v3"

	"github.com/tingting/tingting/infra/test/line"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

const imageUser = 65532

// No engine builds the image here. The command runs as the Dockerfile's last stage
// and compose.yaml say, in a root that holds only what that stage copies.
func TestTheCommandRunsInTheImagesEmptyRoot(t *testing.T) {
	r := rig.New(t, pgtest.Empty(t))
	database := line.Start(t, r.PG.URL, time.Now)
	root, env := imageRoot(t)
	env = append(env, composeEnvironment(t, database.URL)...)
	for _, name := range []string{"ENCRYPTION_KEY", "ZALO_READ_KEY", "ADMIN_PASSWORD", "ZALO_APP_ID", "ZALO_APP_SECRET", "ZALO_OAUTH_URL", "ZALO_API_URL"} {
		env = append(env, "TINGTING_"+name+"="+r.Settings["TINGTING_"+name])
	}
	address := fmt.Sprint("127.0.0.1:", pgtest.QuietPort(t))
	r.URL, env = "http://"+address, append(env, "TINGTING_LISTEN="+address)
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "/bin/tingting", args...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = "/data", env, r.Log, r.Log, confinedTo(root)
		return cmd
	}

	server := command("serve")
	must(t, server.Start())
	pgtest.Eventually(t, "it listens", func() bool { return strings.Contains(r.Log.String(), "listening") })
	connect := command("zalo", "import", oaID)
	connect.Stdin = strings.NewReader(r.Zalo.Mint(oaID).Refresh)
	must(t, connect.Run())
	expectIn(t, string(r.CallWith(t, "", http.MethodGet, "/console/login", "").Body), "password")

	database.Cut(1 << 30)
	key := r.Settings["TINGTING_ZALO_READ_KEY"]
	expectIn(t, string(r.CallWith(t, key, http.MethodPost, "/v1/zalo/"+oaID+"/proxy/v3.0/oa/message/cs", consultation("hi")).Body), "message_id")
	must(t, server.Process.Signal(syscall.SIGTERM))
	must(t, server.Wait())
}

// imageRoot plays the COPY and ENV lines of the Dockerfile's last stage.
func imageRoot(t *testing.T) (root string, env []string) {
	dockerfile, err := os.ReadFile("../../Dockerfile")
	must(t, err)
	_, stage, _ := strings.Cut(string(dockerfile), "FROM scratch")
	root = t.TempDir()
	for instruction := range strings.Lines(stage) {
		words := strings.Fields(instruction)
		if len(words) > 0 && words[0] == "ENV" {
			env = append(env, words[1:]...)
		}
		if len(words) == 0 || words[0] != "COPY" {
			continue
		}
		from, to := words[len(words)-2], filepath.Join(root, words[len(words)-1])
		must(t, os.MkdirAll(filepath.Dir(to), 0o755))
		if from == "/empty" {
			must(t, os.Mkdir(to, 0o755))
		} else {
			content, err := os.ReadFile(strings.Replace(from, "/src/dist/tingting", rig.Binary(t), 1))
			must(t, errors.Join(err, os.WriteFile(to, content, 0o755)))
		}
		if strings.Contains(instruction, fmt.Sprint("--chown=", imageUser)) && os.Getuid() == 0 {
			must(t, os.Chown(to, imageUser, imageUser))
		}
	}
	must(t, os.Chmod(root, 0o755))
	return root, env
}

// composeEnvironment is the service's, with this database for the host postgres.
func composeEnvironment(t *testing.T, databaseURL string) (env []string) {
	db, err := pgconn.ParseConfig(databaseURL)
	must(t, err)
	text, err := os.ReadFile("compose.yaml")
	must(t, err)
	var compose struct {
		Services map[string]struct{ Environment map[string]string }
	}
	must(t, yaml.Unmarshal(text, &compose))
	fill := strings.NewReplacer("postgres:5432", fmt.Sprint(db.Host, ":", db.Port),
		"${POSTGRES_USER}", db.User, "${POSTGRES_PASSWORD}", db.Password, "${POSTGRES_DB}", db.Database)
	for name, value := range compose.Services["tingting"].Environment {
		env = append(env, name+"="+fill.Replace(value))
	}
	return env
}

func confinedTo(root string) *syscall.SysProcAttr {
	if os.Getuid() == 0 {
		return &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: imageUser, Gid: imageUser}}
	}
	return &syscall.SysProcAttr{
		Chroot: root, Cloneflags: syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: imageUser, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: imageUser, HostID: os.Getgid(), Size: 1}},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
