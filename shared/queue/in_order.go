package queue

import (
	"context"
	"sync"
	"time"
)

// InOrder makes a Work for wide batches. It starts tasks oldest first, with at
// most limit at work in a lane. It gives back the rest when the destination asks
// for a pause or seems down, or when half of the batch's time is gone.
func InOrder(limit int, work func(context.Context, Task) Outcome) func(context.Context, []Task) []Outcome {
	return func(ctx context.Context, tasks []Task) []Outcome {
		g, ticket := tasks[0].throttle, tasks[0].ticket
		deadline, _ := ctx.Deadline()
		defer time.AfterFunc(time.Until(deadline)/2, g.stop).Stop()

		outcomes := make([]Outcome, len(tasks))
		var running sync.WaitGroup
		<-ticket.front
		if g.slots == nil {
			g.slots = make(chan struct{}, limit)
		}
		for i, task := range tasks {
			g.slots <- struct{}{}
			if g.stopped() {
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
		g.startOrder.leave(ticket)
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
