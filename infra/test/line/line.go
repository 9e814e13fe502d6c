// Package line is the network between the product and Postgres in a test. It
// can be slow, be cut or go silent, and it notes each round trip.
package line

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Line carries connections to one database.
type Line struct {
	URL string // the database's, through the line
	now func() time.Time

	delay atomic.Int64 // a time.Duration

	mu       sync.Mutex
	refusals int // connections still to turn away
	silent   bool
	open     map[net.Conn]bool
	uses     []time.Time
}

// Start opens a line until the test ends. Uses are noted by the clock now.
func Start(t testing.TB, databaseURL string, now func() time.Time) *Line {
	t.Helper()
	address, err := url.Parse(databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	postgres := address.Host
	address.Host = listener.Addr().String()
	l := &Line{URL: address.String(), now: now, open: map[net.Conn]bool{}}
	t.Cleanup(func() {
		listener.Close()
		l.Cut(0)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.carry(client, postgres)
		}
	}()
	return l
}

func (l *Line) carry(client net.Conn, postgres string) {
	defer client.Close()
	if !l.admit(client) {
		return
	}
	defer l.with(func() { delete(l.open, client) })
	server, err := net.Dial("tcp", postgres)
	if err != nil {
		return
	}
	defer server.Close()
	var asking atomic.Bool // the client spoke last
	go func() {
		defer client.Close()
		for part := range l.answers(server) {
			time.Sleep(time.Until(part.due))
			asking.Store(false)
			_, _ = client.Write(part.bytes) // the reader below notices a client that has gone
		}
	}()
	_, _ = io.Copy(writer(func(p []byte) (int, error) { // either end may hang up
		var silent bool
		l.with(func() {
			if silent = l.silent; !asking.Swap(true) {
				l.uses = append(l.uses, l.now())
			}
		})
		if silent {
			return len(p), nil
		}
		return server.Write(p)
	}), client)
}

type answer struct {
	bytes []byte
	due   time.Time
}

// answers reads ahead, so that a long answer is delayed once and not for each of its parts.
func (l *Line) answers(server net.Conn) <-chan answer {
	parts := make(chan answer, 256)
	go func() {
		defer close(parts)
		_, _ = io.Copy(writer(func(p []byte) (int, error) { // until either end hangs up
			parts <- answer{bytes.Clone(p), time.Now().Add(time.Duration(l.delay.Load()))}
			return len(p), nil
		}), server)
	}()
	return parts
}

// Delay makes each round trip take this much longer, on open connections too.
func (l *Line) Delay(by time.Duration) { l.delay.Store(int64(by)) }

type writer func([]byte) (int, error)

func (w writer) Write(p []byte) (int, error) { return w(p) }

func (l *Line) admit(client net.Conn) (admitted bool) {
	l.with(func() {
		if admitted = l.refusals == 0; admitted {
			l.open[client] = true
		} else {
			l.refusals--
		}
	})
	return admitted
}

func (l *Line) with(use func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	use()
}

// Cut ends every connection, and turns away so many new ones. It also ends a silence.
func (l *Line) Cut(refusals int) {
	l.with(func() {
		l.refusals, l.silent = refusals, false
		for conn := range l.open {
			conn.Close()
		}
	})
}

// Admit lets new connections through again, and leaves the open ones alone.
func (l *Line) Admit() { l.with(func() { l.refusals = 0 }) }

// Silence makes the line drop all that clients send, on open connections too.
func (l *Line) Silence() { l.with(func() { l.silent = true }) }

// Open counts the connections that are open.
func (l *Line) Open() (n int) {
	l.with(func() { n = len(l.open) })
	return n
}

// Trips returns when each round trip since the last call began.
func (l *Line) Trips() (trips []time.Time) {
	l.with(func() { trips, l.uses = l.uses, nil })
	return trips
}
