package queue

import (
	"slices"
	"sync"
	"sync/atomic"
)

// gate is what the batches of one turn share. Once it is closed, the turn starts nothing more.
type gate struct {
	line       line
	unanswered atomic.Int32 // in a row
	shut       atomic.Bool

	// These belong to the batch at the front of the line.
	slots   chan struct{}
	probing bool // the lane was blocked, so the first task goes by itself
}

func (g *gate) close()       { g.shut.Store(true) }
func (g *gate) closed() bool { return g.shut.Load() }

func (g *gate) note(o Outcome, limit int) {
	switch {
	case o.pausesLane():
		g.close()
	case o.verdict != unreachable:
		g.unanswered.Store(0)
	case int(g.unanswered.Add(1)) >= limit:
		g.close()
	}
}

// line holds the batches that may still start tasks, in the order in which they
// were claimed. Their goroutines begin in any order.
type line struct {
	mu     sync.Mutex
	places []*place
}

// place is one batch's place in a line.
type place struct {
	front chan struct{} // closed when no batch is ahead
}

func (l *line) join() *place {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := &place{front: make(chan struct{})}
	if len(l.places) == 0 {
		close(p.front)
	}
	l.places = append(l.places, p)
	return p
}

// leave does nothing the second time.
func (l *line) leave(p *place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.places, p)
	if i < 0 {
		return
	}
	l.places = slices.Delete(l.places, i, i+1)
	if i == 0 && len(l.places) > 0 {
		close(l.places[0].front)
	}
}
