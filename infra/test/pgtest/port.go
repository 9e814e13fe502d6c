package pgtest

import (
	"math/rand/v2"
	"net"
	"strconv"
	"syscall"
	"testing"
)

// QuietPort returns a free loopback port that nobody else takes until the test ends, even while its
// server is starting or down. It is below the range that a kernel hands out, and
// the UDP port of the same number is held, as a sign to the tests of every process.
func QuietPort(t testing.TB) int {
	t.Helper()
	for {
		port := 10000 + rand.IntN(6000)
		address := "127.0.0.1:" + strconv.Itoa(port)
		sign, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { sign.Close() })
		if isFree(address) {
			return port
		}
	}
}

// isFree lets no process start meanwhile: until its exec it would have a copy of the socket, and go on listening.
func isFree(address string) bool {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	listener, err := net.Listen("tcp", address)
	return err == nil && listener.Close() == nil
}
