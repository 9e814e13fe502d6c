// Package embeddedpg runs the embedded database. Any number of processes may
// share the server of one folder; it stops when the last of them has gone,
// however that process ended, and its data stays.
package embeddedpg

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tingting/tingting/shared/base/clock"
)

// The files in a server's folder.
const (
	dataName     = "data"
	passwordName = "password"
	portName     = "port" // the last one, which the users of a server that has died still call
	logName      = "postgres.log"
	gateName     = "gate.lock"   // held by the one process that is starting, joining or leaving
	usersName    = "users.lock"  // shared by every process that uses the server
	serverName   = "server.lock" // held by the server's own processes
	lifelineName = "lifeline"    // a pipe that users hold open; the server stops at its end
)

// Options apply when Open has to start the server.
type Options struct {
	Port     int      // on loopback; zero picks a free one
	Settings []string // such as "fsync=off"
	Binaries string   // the folder of the server's programs; empty finds or downloads one
}

// Server is this process's share in a running server.
type Server struct {
	URL string

	dir             string
	options         Options
	users, lifeline *os.File
}

// Open starts the server of dir, creating its data if there is none, or joins
// the one that is running there.
func Open(ctx context.Context, dir string, options Options) (_ *Server, err error) {
	s := &Server{options: options}
	if s.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	gate, err := s.lock(ctx, gateName, syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	defer func() {
		if err != nil {
			s.letGo()
		}
	}()

	if s.users, err = s.lock(ctx, usersName, syscall.LOCK_SH); err != nil {
		return nil, err
	}
	switch {
	case s.alone():
		err = s.start(ctx, options)
	case s.dead():
		err = s.restart(ctx)
	default:
		s.lifeline, err = os.OpenFile(s.path(lifelineName), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("start the embedded Postgres in %s: %w", dir, err)
	}
	s.URL, err = s.address()
	return s, err
}

// Close gives up this process's share. If it was the last, Close returns when
// the server's processes have ended.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	defer s.letGo()
	gate, err := s.lock(ctx, gateName, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer gate.Close()
	last := s.alone()
	s.letGo()
	if !last {
		return nil
	}
	ended, err := s.lock(ctx, serverName, syscall.LOCK_EX)
	if err != nil {
		return fmt.Errorf("wait for the embedded Postgres to stop: %w", err)
	}
	return ended.Close()
}

func (s *Server) letGo() {
	_ = s.lifeline.Close() // either may be nil or closed already
	_ = s.users.Close()
}

// alone reports whether no other process uses the server. The caller holds the gate.
func (s *Server) alone() bool {
	fd := int(s.users.Fd())
	alone := syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) == nil
	_ = syscall.Flock(fd, syscall.LOCK_SH) // nobody else can hold it exclusively
	return alone
}

func (s *Server) path(name ...string) string { return filepath.Join(s.dir, filepath.Join(name...)) }

func (s *Server) lock(ctx context.Context, name string, how int) (*os.File, error) {
	file, err := os.OpenFile(s.path(name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = pause(ctx)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("lock %s: %w", file.Name(), err), file.Close())
		}
	}
}

func pause(ctx context.Context) error { return clock.Sleep(ctx, 10*time.Millisecond) }

// state returns the lines of the file in which the server keeps its process id, port and status.
func (s *Server) state() ([]string, error) {
	text, err := os.ReadFile(s.path(dataName, "postmaster.pid"))
	return strings.Split(string(text), "\n"), err
}

// address reads where the server listens.
func (s *Server) address() (string, error) {
	password, err := os.ReadFile(s.path(passwordName))
	if err != nil {
		return "", err
	}
	lines, err := s.state()
	if err != nil {
		return "", err
	}
	if len(lines) < 4 {
		return "", errors.New("the embedded Postgres has not written its port yet")
	}
	return (&url.URL{
		Scheme: "postgres", User: url.UserPassword("tingting", string(password)),
		Host: "127.0.0.1:" + lines[3], Path: "postgres", RawQuery: "sslmode=disable",
	}).String(), nil
}
