package embeddedpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// watchdog runs the server until its standard input, the lifeline, ends. Being
// a process apart, it also stops the server when the last user was killed.
// Its watcher lets go of server.lock, descriptor 4, since it outlives a watchdog that is killed.
const watchdog = `
exec 5<&0 </dev/null
"$@" 5<&- &
server=$!
{ read -r _ <&5; kill -INT "$server"; } 4<&- &
watcher=$!
exec 5<&-
wait "$server"
kill "$watcher" 2>/dev/null
wait`

// nobody is the account of the server when we are root, which Postgres refuses to be.
const nobody = 65534

func isRoot() bool { return os.Geteuid() == 0 }

// detached keeps a child out of reach of the terminal's Ctrl-C, so that the
// database outlasts the work that is being finished.
func detached() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setsid: true}
	if isRoot() {
		attr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attr
}

func (s *Server) start(ctx context.Context, options Options) error {
	running, err := s.lock(ctx, serverName, syscall.LOCK_EX) // waits for a server that is still stopping
	if err != nil {
		return err
	}
	defer running.Close()
	bin := options.Binaries
	if bin == "" {
		if bin, err = binaries(ctx, s.dir); err != nil {
			return err
		}
	}
	folder, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	log, err := os.OpenFile(s.path(logName), os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	// The server's account may have no right to cross the folders above ours
	// (/root, say), so on Linux it reaches ours through an open descriptor.
	reach := s.dir
	if isRoot() && runtime.GOOS == "linux" {
		reach = "/proc/self/fd/3"
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(name, args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}, detached()
		cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{folder, running}
		return cmd
	}
	// Until initdb has finished, its work has another name: half a cluster is never taken for one.
	initdb := command(filepath.Join(bin, "initdb"), "-D", reach+"/new", "-U", "tingting", "--pwfile", reach+"/"+passwordName,
		"--auth", "scram-sha-256", "--locale", "C", "--encoding", "UTF8")
	if err := s.create(initdb); err != nil {
		return s.withLog(err)
	}

	if options.Port == 0 {
		if options.Port, err = freePort(); err != nil {
			return err
		}
	}
	if err := os.WriteFile(s.path(portName), []byte(strconv.Itoa(options.Port)), 0o600); err != nil {
		return err
	}
	name, err := s.folderName()
	if err != nil {
		return err
	}
	args := []string{"-c", watchdog, "tingting-postgres", filepath.Join(bin, "postgres"), "-D", reach + "/" + dataName,
		"-h", "127.0.0.1", "-p", strconv.Itoa(options.Port), "-k", "", "-c", "tingting.folder=" + name}
	for _, setting := range options.Settings {
		args = append(args, "-c", setting)
	}
	return s.withLog(s.launch(ctx, command("/bin/sh", args...)))
}

func (s *Server) create(initdb *exec.Cmd) error {
	if _, err := os.Stat(s.path(dataName)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	err := errors.Join(os.RemoveAll(s.path("new")), os.WriteFile(s.path(passwordName), []byte(rand.Text()), 0o600))
	if isRoot() {
		err = errors.Join(err, os.Chown(s.dir, nobody, nobody), os.Chown(s.path(passwordName), nobody, nobody))
	}
	if err != nil {
		return err
	}
	if err := initdb.Run(); err != nil {
		return fmt.Errorf("initdb: %w", err)
	}
	return os.Rename(s.path("new"), s.path(dataName))
}

func (s *Server) launch(ctx context.Context, server *exec.Cmd) (err error) {
	// No server holds server.lock, so a pid file is stale, even if its number is in use again.
	for _, stale := range []string{s.path(lifelineName), s.path(dataName, "postmaster.pid")} {
		if err := os.RemoveAll(stale); err != nil {
			return err
		}
	}
	if err := syscall.Mkfifo(s.path(lifelineName), 0o600); err != nil {
		return err
	}
	// Open for reading too, or this would wait for a reader.
	if s.lifeline, err = os.OpenFile(s.path(lifelineName), os.O_RDWR, 0); err != nil {
		return err
	}
	end, err := os.Open(s.path(lifelineName))
	if err != nil {
		return err
	}
	defer end.Close()
	server.Stdin = end
	if err := server.Start(); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeoutCause(ctx, 3*time.Minute, errors.New("it did not answer in three minutes"))
	defer cancel()
	ctx, ended := context.WithCancelCause(ctx)
	go func() { ended(errors.Join(errors.New("it ended"), server.Wait())) }()
	for pause(ctx) == nil {
		address, err := s.address()
		if err != nil {
			continue
		}
		if conn, err := pgconn.Connect(ctx, address); err == nil {
			return conn.Close(ctx)
		}
	}
	return context.Cause(ctx)
}

func (s *Server) withLog(err error) error {
	if err == nil {
		return nil
	}
	log, _ := os.ReadFile(s.path(logName)) // the error stands without it
	return fmt.Errorf("%w\n%s", err, log[max(0, len(log)-2000):])
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
