package lambda_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/base/outbound"
)

// awsEnv leaves a program no way to a real account.
func awsEnv(key, endpoint string) []string {
	return []string{
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=" + key, "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=" + region,
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_CONFIG_FILE=/dev/null", "AWS_SHARED_CREDENTIALS_FILE=/dev/null",
	}
}

func loopback(t *testing.T) string { return fmt.Sprint("127.0.0.1:", pgtest.QuietPort(t)) }

// launch starts a server, and returns its output and the way to end it.
func launch(t *testing.T, env []string, program string, args ...string) (output *rig.Buffer, stop func()) {
	t.Helper()
	cmd, output := exec.Command(rig.Tool(t, program), args...), &rig.Buffer{}
	cmd.Env = append(append(awsEnv("test", "http://127.0.0.1:9"), "PATH="+os.Getenv("PATH"), "HOME="+os.Getenv("HOME")), env...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, output, time.Second
	must(t, cmd.Start())
	return output, func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // the emulator then ends its function
		stubborn := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait() // it was told to end
		stubborn.Stop()
	}
}

func awaitListening(t *testing.T, address string) {
	t.Helper()
	pgtest.Eventually(t, address+" listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// emulator is one instance of a function, under AWS's runtime interface emulator.
type emulator struct {
	url string
	log *rig.Buffer
	mu  sync.Mutex // overlapping invokes crash it
}

func startEmulator(t *testing.T, f properties, awsURL string) *emulator {
	env := append(awsEnv(shortName(f.FunctionName), awsURL), fmt.Sprint("AWS_LAMBDA_FUNCTION_TIMEOUT=", f.Timeout))
	for name, value := range f.Environment.Variables {
		env = append(env, name+"="+value)
	}
	if !filepath.IsAbs(f.CodeURI) {
		f.CodeURI = filepath.Join(rig.Functions(t), f.CodeURI)
	}
	// Without both addresses it would listen on every interface.
	address := loopback(t)
	log, stop := launch(t, env, "aws-lambda-rie", "--runtime-interface-emulator-address", address,
		"--runtime-api-address", loopback(t), filepath.Join(f.CodeURI, f.Handler))
	t.Cleanup(func() {
		stop()
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(log.String())), func(line string) bool { return !strings.HasPrefix(line, "{") })
		if t.Failed() {
			t.Logf("%s:\n%s", f.FunctionName, strings.Join(lines[max(0, len(lines)-8):], ""))
		}
	})
	awaitListening(t, address)
	return &emulator{url: "http://" + address + "/2015-03-31/functions/function/invocations", log: log}
}

// invoke returns the function's result. The emulator answers 200 for an error and a timeout too.
func (e *emulator) invoke(event string) ([]byte, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	request, err := http.NewRequest(http.MethodPost, e.url, strings.NewReader(event))
	if err != nil {
		return nil, err
	}
	reply, err := outbound.Do(http.DefaultClient, request, 6<<20)
	if text := string(reply.Body); err == nil && (reply.Status != http.StatusOK || strings.HasPrefix(text, `{"errorMessage"`) || strings.HasPrefix(text, "Task timed out")) {
		err = fmt.Errorf("HTTP %d: %s", reply.Status, text)
	}
	return reply.Body, err
}
