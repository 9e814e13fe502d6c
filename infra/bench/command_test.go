package bench

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/test/rig"
)

var (
	building sync.Mutex
	built    = map[string]bool{}
)

// build runs the Makefile's own recipe, once, so that what is measured is what ships.
func build(t *testing.T, output string, recipe ...string) string {
	building.Lock()
	defer building.Unlock()
	if !built[output] {
		if printed, err := exec.Command("make", append([]string{"-C", rig.Root(t)}, recipe...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, printed)
		}
		built[output] = true
	}
	return filepath.Join(rig.Root(t), output)
}

func commandBinary(t *testing.T) string { return build(t, "dist/tingting", "dist/tingting") }

func functionBinary(t *testing.T, name string) string {
	return build(t, "dist/native/dist/"+name+"/bootstrap", "functions", "FUNCTIONS="+name, "OUT=dist/native", "ARCH="+runtime.GOARCH)
}

func (s *shop) command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), commandBinary(t), args...)
	cmd.Dir = s.Dir
	for name, value := range s.Settings {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// run runs a command that must succeed, and returns what it printed.
func (s *shop) run(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := s.command(t, args...)
	cmd.Stdin = strings.NewReader(stdin)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("tingting %v: %v: %.2000s", args, err, printed)
	}
	return string(printed)
}

// serve starts `tingting serve`, and returns when it listens.
func (s *shop) serve(t *testing.T) (caller, *rig.Process) {
	server := s.Spawn(t, s.command(t, "serve"))
	address := server.Await(t, `"listening","address":"([^"]+)"`)[1]
	return s.callerAt("http://"+address, &http.Transport{MaxIdleConnsPerHost: 32}), server
}
