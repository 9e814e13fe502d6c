package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/tingting/tingting/infra/tingting/embeddedpg"
	"github.com/tingting/tingting/migrations"
)

// Server is a whole Postgres, with stock durability, that one test may crash.
type Server struct {
	*Database
	dir     string
	port    int
	running *embeddedpg.Server
}

// Own starts a migrated server for this test alone.
func Own(t testing.TB) *Server {
	t.Helper()
	s := &Server{dir: t.TempDir(), port: QuietPort(t)}
	s.Restart(t)
	t.Cleanup(func() {
		if s.running != nil {
			must(t, s.running.Close())
		}
	})
	s.Database = open(t, s.running.URL)
	_, err := migrations.Apply(t.Context(), s.DB)
	must(t, err)
	return s
}

// Crash ends the server without warning. It returns when the server is gone.
func (s *Server) Crash(t testing.TB) {
	t.Helper()
	state, err := os.ReadFile(filepath.Join(s.dir, "data", "postmaster.pid"))
	must(t, err)
	var pid int
	_, err = fmt.Sscan(string(state), &pid)
	must(t, err)
	must(t, errors.Join(syscall.Kill(pid, syscall.SIGQUIT), s.running.Close())) // with no checkpoint
	s.running = nil
	s.DB.Reset()
}

// Restart brings a crashed server back at the same URL.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	var err error
	s.running, err = embeddedpg.Open(context.Background(), s.dir, embeddedpg.Options{Port: s.port})
	must(t, err)
}
