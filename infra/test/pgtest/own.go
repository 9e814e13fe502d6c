package pgtest

import (
	"context"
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
	must(t, s.running.Crash())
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
