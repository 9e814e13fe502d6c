package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// batch is tasks of one lane and kind, under one claim.
type batch struct {
	turn     *turn
	place    *place
	tasks    []Task
	outcomes []Outcome
	alone    bool // nothing else is claimed
	// recovered is set when this batch showed that its destination is back.
	recovered bool
}

func newBatch(t *turn, tasks []Task) *batch {
	place := t.gate.line.join()
	for i := range tasks {
		tasks[i].gate, tasks[i].place = &t.gate, place
	}
	return &batch{turn: t, place: place, tasks: tasks, outcomes: make([]Outcome, len(tasks))}
}

// suspects counts the tasks that must run alone.
func (b *batch) suspects() (n int) {
	for _, task := range b.tasks {
		if task.crashes >= suspectAfter {
			n++
		}
	}
	return n
}

func (b *batch) work(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil && len(b.tasks) == 1 {
			b.outcomes[0] = panicked(cause)
		} else if cause != nil {
			b.outcomes = slices.Repeat([]Outcome{{verdict: suspect}}, len(b.tasks))
		}
	}()
	gate := &b.turn.gate
	if gate.closed() {
		return
	}
	if crashes := b.tasks[0].crashes; crashes >= maxCrashes {
		b.outcomes[0] = Fail(fmt.Errorf("its worker died or hung %d times in a row", crashes))
		return
	}
	copy(b.outcomes, b.turn.handler.Work(ctx, b.tasks))
	if !gate.closed() && !slices.ContainsFunc(b.outcomes, func(o Outcome) bool { return o.verdict != unstarted }) {
		// Giving back the whole batch would claim it again, for ever.
		b.outcomes[0] = Retry(errors.New("the handler started nothing"))
	}
	if slices.ContainsFunc(b.outcomes, Outcome.pausesLane) {
		gate.close()
	}
}

func panicked(cause any) Outcome { return Fail(fmt.Errorf("panic: %v", cause)) }
