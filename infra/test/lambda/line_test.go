package lambda_test

import (
	"io"
	"net"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/pgtest"
)

// line is the network between the functions and Postgres. It notes when it is in use, and can be cut.
type line struct {
	URL string
	now func() time.Time

	mu       sync.Mutex
	refusals int // connections still to turn away
	open     map[net.Conn]bool
	spells   []spell
}

// spell is the life of one connection, on the simulated clock.
type spell struct{ from, to time.Time }

func startLine(t *testing.T, databaseURL string, now func() time.Time) *line {
	address, err := url.Parse(databaseURL)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	postgres := address.Host
	address.Host = listener.Addr().String()
	l := &line{URL: address.String(), now: now, open: map[net.Conn]bool{}}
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

func (l *line) carry(client net.Conn, postgres string) {
	defer client.Close()
	from := l.now()
	l.mu.Lock()
	refused := l.refusals > 0
	l.refusals, l.open[client] = max(l.refusals-1, 0), true
	l.mu.Unlock()
	if !refused {
		if server, err := net.Dial("tcp", postgres); err == nil {
			go func() { _, _ = io.Copy(client, server); client.Close() }()
			_, _ = io.Copy(server, client) // either end may hang up
			server.Close()
		}
	}
	to := l.now()
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, client)
	l.spells = append(l.spells, spell{from, to})
}

// cut ends every connection, and turns away so many new ones.
func (l *line) cut(refusals int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refusals = refusals
	for conn := range l.open {
		conn.Close()
	}
}

// awaitQuiet fails if a function left a connection open for its freeze.
func (l *line) awaitQuiet(t *testing.T) {
	t.Helper()
	pgtest.Eventually(t, "no connection is open", func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.open) == 0
	})
}

// awake returns when, since the last call, a database that sleeps after five quiet minutes was up.
func (l *line) awake() (wakes []spell) {
	l.mu.Lock()
	defer l.mu.Unlock()
	slices.SortFunc(l.spells, func(a, b spell) int { return a.from.Compare(b.from) })
	for _, s := range l.spells {
		s.to = s.to.Add(5 * time.Minute)
		if last := len(wakes) - 1; last < 0 || s.from.After(wakes[last].to) {
			wakes = append(wakes, s)
		} else if s.to.After(wakes[last].to) {
			wakes[last].to = s.to
		}
	}
	l.spells = nil
	return wakes
}
