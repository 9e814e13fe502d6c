package rig

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
)

// Command prepares the tingting command with the rig's settings and no others.
// It is killed when the test ends.
func (r *Rig) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Binary(t), args...)
	cmd.Dir, cmd.Env = r.Dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range r.Settings {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Run runs a command to its end, and returns all that it printed and its exit code.
func (r *Rig) Run(t testing.TB, stdin string, args ...string) (output string, code int) {
	t.Helper()
	cmd := r.Command(t, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Error(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// MustRun is Run for a command that must succeed.
func (r *Rig) MustRun(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	output, code := r.Run(t, stdin, args...)
	if code != 0 {
		t.Fatalf("tingting %v exited with %d: %s", args, code, output)
	}
	return output
}

// Process is a running command.
type Process struct {
	Output *Buffer
	cmd    *exec.Cmd
	ended  chan struct{}
}

// Spawn starts a command, and copies what it prints to the rig's Log.
func (r *Rig) Spawn(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Output: &Buffer{}, cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout = io.MultiWriter(p.Output, r.Log)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Signal reports the exit code
		close(p.ended)
	}()
	t.Cleanup(func() { p.Signal(syscall.SIGKILL) })
	return p
}

// Serve starts `tingting serve` and waits until it listens.
func (r *Rig) Serve(t testing.TB) *Process {
	t.Helper()
	p := r.Spawn(t, r.Command(t, "serve"))
	r.URL = "http://" + p.Await(t, `"listening","address":"([^"]+)"`)[1]
	return p
}

// Await waits until the process has printed a pattern, and returns the match and its groups.
func (p *Process) Await(t testing.TB, pattern string) (match []string) {
	t.Helper()
	expected := regexp.MustCompile(pattern)
	pgtest.Eventually(t, "the process prints "+pattern, func() bool {
		ended := p.Ended()
		if match = expected.FindStringSubmatch(p.Output.String()); match == nil && ended {
			t.Fatalf("the process ended without printing %s:\n%s", pattern, p.Output)
		}
		return match != nil
	})
	return match
}

// Ended reports whether the process has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Signal sends a signal, waits for the process to end, and returns its exit code.
func (p *Process) Signal(signal syscall.Signal) int {
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	<-p.ended
	return p.cmd.ProcessState.ExitCode()
}
