package bench

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/rig"
)

// run runs a command that must succeed, and returns what it printed.
func (s *shop) run(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := s.Command(t, args...)
	cmd.Stdin = strings.NewReader(stdin)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("tingting %v: %v: %.2000s", args, err, printed)
	}
	return string(printed)
}

// serve starts `tingting serve`, and returns when it listens.
func (s *shop) serve(t *testing.T) (caller, *rig.Process) {
	server := s.Spawn(t, s.Command(t, "serve"))
	address := server.Await(t, `"listening","address":"([^"]+)"`)[1]
	return s.callerAt("http://"+address, &http.Transport{MaxIdleConnsPerHost: 32}), server
}
