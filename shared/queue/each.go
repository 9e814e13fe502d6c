package queue

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Each makes a Work that runs work on all tasks of a batch at once.
func Each(work func(context.Context, Task) Outcome) func(context.Context, []Task) []Outcome {
	return func(ctx context.Context, tasks []Task) []Outcome {
		outcomes := make([]Outcome, len(tasks))
		var running sync.WaitGroup
		for i, task := range tasks {
			running.Go(func() { outcomes[i] = guarded(ctx, task, work) })
		}
		running.Wait()
		return outcomes
	}
}

// InOrder makes a Work for wide batches. It starts tasks oldest first, with at
// most limit at work in a lane. It gives back the rest when the destination asks
// for a pause or seems down, or when half of the batch's time is gone.
func InOrder(limit int, work func(context.Context, Task) Outcome) func(context.Context, []Task) []Outcome {
	return func(ctx context.Context, tasks []Task) []Outcome {
		g := tasks[0].gate
		deadline, _ := ctx.Deadline()
		defer time.AfterFunc(time.Until(deadline)/2, g.close).Stop()

		outcomes := make([]Outcome, len(tasks))
		var running sync.WaitGroup
		g.starting.Lock()
		if g.slots == nil {
			g.slots = make(chan struct{}, limit)
		}
		for i, task := range tasks {
			g.slots <- struct{}{}
			if g.closed() {
				<-g.slots
				break
			}
			running.Go(func() {
				outcomes[i] = guarded(ctx, task, work)
				g.note(outcomes[i], limit)
				<-g.slots
			})
			if g.probing {
				running.Wait()
				g.probing = false
			}
		}
		g.starting.Unlock()
		running.Wait()
		return outcomes
	}
}

func guarded(ctx context.Context, task Task, work func(context.Context, Task) Outcome) (outcome Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome = panicked(cause)
		}
	}()
	return work(ctx, task)
}

// gate is what the batches of one turn share. Once it is closed, the turn starts nothing more.
type gate struct {
	starting   sync.Mutex // held by the batch that is starting its tasks
	slots      chan struct{}
	probing    bool         // the lane was blocked, so the first task goes by itself
	unanswered atomic.Int32 // in a row
	shut       atomic.Bool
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
