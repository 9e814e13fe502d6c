package embeddedpg

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/tingting/tingting/shared/base/clock"
)

// KeepAlive starts the server again, at the same URL, whenever it has died. Call stop before Close.
func (s *Server) KeepAlive(ctx context.Context, log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var keeper sync.WaitGroup
	keeper.Go(func() {
		for clock.Sleep(ctx, 2*time.Second) == nil {
			if err := s.revive(ctx, log); err != nil && ctx.Err() == nil {
				log.ErrorContext(ctx, "the embedded Postgres does not start", "error", err)
			}
		}
	})
	return func() {
		cancel()
		keeper.Wait()
	}
}

func (s *Server) revive(ctx context.Context, log *slog.Logger) error {
	gate, err := s.lock(ctx, gateName, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer gate.Close()
	if !s.dead() {
		return s.hurry()
	}
	log.ErrorContext(ctx, "starting the embedded Postgres again", "error", s.withLog(errors.New("it has died")))
	return s.restart(ctx)
}

// hurry ends a server that was told to stop: it takes no new connection, and would wait for ever for ours.
func (s *Server) hurry() error {
	state, err := s.state()
	if err != nil || len(state) < 8 || strings.TrimSpace(state[7]) != "stopping" {
		return nil //nolint:nilerr // it has just gone, and the next look finds it dead
	}
	pid, err := strconv.Atoi(state[0])
	if err != nil {
		return err
	}
	return syscall.Kill(pid, syscall.SIGINT)
}

// dead reports whether all of the server's processes have ended. The caller holds the gate.
func (s *Server) dead() bool {
	running, err := os.Open(s.path(serverName))
	if err != nil {
		return false
	}
	defer running.Close()
	return syscall.Flock(int(running.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// restart is start, for a server that has died under its users.
func (s *Server) restart(ctx context.Context) error {
	_ = s.lifeline.Close() // it may be nil
	options := s.options
	if port, err := os.ReadFile(s.path(portName)); err == nil {
		options.Port, _ = strconv.Atoi(string(port)) // zero picks another
	}
	return s.start(ctx, options)
}
