package queue

import (
	"slices"
	"sync"
	"sync/atomic"
)

// throttle is what the batches of one held lane share. Once it is stopped, they start nothing more.
type throttle struct {
	startOrder startOrder
	unanswered atomic.Int32 // in a row
	shut       atomic.Bool

	// These belong to the batch at the front of the order.
	slots   chan struct{}
	probing bool // the lane was blocked, so the first task goes by itself
}

func (g *throttle) stop()         { g.shut.Store(true) }
func (g *throttle) stopped() bool { return g.shut.Load() }

func (g *throttle) note(o Outcome, limit int) {
	switch {
	case o.pausesLane():
		g.stop()
	case o.result != destinationDown:
		g.unanswered.Store(0)
	case int(g.unanswered.Add(1)) >= limit:
		g.stop()
	}
}

// startOrder holds the batches that may still start tasks, in the order in which they
// were claimed. Their goroutines begin in any order.
type startOrder struct {
	mu      sync.Mutex
	tickets []*ticket
}

// ticket is one batch's place in a startOrder.
type ticket struct {
	front chan struct{} // closed when no batch is ahead
}

func (l *startOrder) join() *ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := &ticket{front: make(chan struct{})}
	if len(l.tickets) == 0 {
		close(p.front)
	}
	l.tickets = append(l.tickets, p)
	return p
}

// leave does nothing the second time.
func (l *startOrder) leave(p *ticket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.tickets, p)
	if i < 0 {
		return
	}
	l.tickets = slices.Delete(l.tickets, i, i+1)
	if i == 0 && len(l.tickets) > 0 {
		close(l.tickets[0].front)
	}
}
