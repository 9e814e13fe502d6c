package standin

import (
	"cmp"
	"net"
	"net/http"
	"strconv"
	"sync"
)

// Mishap is what Telegram or Shop does in place of taking a request. The zero
// Mishap is none.
type Mishap struct {
	Hang       bool // until the caller gives up, or Recover; the request is then served as usual
	Reset      bool // the connection
	Status     int  // answer with this; a 3xx points to Location, or to /elsewhere
	Location   string
	RetryAfter int // seconds, with Status
	Body       string
}

// Mishaps makes a stand-in misbehave on demand.
type Mishaps struct {
	mu        sync.Mutex
	next      []Mishap
	always    Mishap
	recovered chan struct{}
	requests  int
}

// FailNext gives the next requests one of these each.
func (m *Mishaps) FailNext(mishaps ...Mishap) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.next = append(m.next, mishaps...)
}

// FailAlways gives every request this, until Recover.
func (m *Mishaps) FailAlways(mishap Mishap) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.always = mishap
}

// Recover ends all mishaps, and lets hanging requests go on.
func (m *Mishaps) Recover() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recovered != nil {
		close(m.recovered)
	}
	m.next, m.always, m.recovered = nil, Mishap{}, nil
}

// Requests counts all that have come, taken or not.
func (m *Mishaps) Requests() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

// strike plays the request's mishap, and reports whether that has ended it.
// The body must have been read, or a hang would not see its caller leave.
func (m *Mishaps) strike(w http.ResponseWriter, r *http.Request, refuse func(Mishap)) bool {
	m.mu.Lock()
	m.requests++
	mishap := m.always
	if len(m.next) > 0 {
		mishap, m.next = m.next[0], m.next[1:]
	}
	if m.recovered == nil {
		m.recovered = make(chan struct{})
	}
	recovered := m.recovered
	m.mu.Unlock()

	switch {
	case mishap.Hang:
		select {
		case <-recovered:
			return false
		case <-r.Context().Done():
		}
	case mishap.Reset:
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			if tcp, ok := conn.(*net.TCPConn); ok {
				_ = tcp.SetLinger(0) // without it the caller sees a plain close, which will do
			}
			conn.Close()
		}
	case mishap.Status != 0:
		if mishap.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(mishap.RetryAfter))
		}
		if mishap.Status/100 == 3 {
			w.Header().Set("Location", cmp.Or(mishap.Location, "/elsewhere"))
		}
		refuse(mishap)
	default:
		return false
	}
	return true
}
