package pgtest

import (
	"context"
	"net"
	"os/exec"
	"strconv"
	"sync"
	"testing"
)

func TestNoPortIsGivenTwiceBeforeItsServerListens(t *testing.T) {
	given := map[int]bool{}
	for range 500 { // by chance alone, some twenty would come twice
		port := QuietPort(t)
		if given[port] {
			t.Fatalf("port %d was given twice", port)
		}
		given[port] = true
	}
}

func TestAQuietPortIsFreeAtOnceWhileOtherTestsStartProcesses(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var others sync.WaitGroup
	defer others.Wait()
	defer stop()
	for range 4 {
		others.Go(func() {
			for ctx.Err() == nil {
				_ = exec.Command("true").Run() // only its fork matters
			}
		})
	}
	for range 500 {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(QuietPort(t)))
		must(t, err)
		must(t, listener.Close())
	}
}
