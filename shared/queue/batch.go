package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// batch is tasks of one lane and kind, under one claim.
type batch struct {
	lane     *heldLane
	ticket   *ticket
	tasks    []Task
	outcomes []Outcome
	alone    bool // nothing else is claimed
	// recovered is set when this batch showed that its destination is back.
	recovered bool
}

func newBatch(held *heldLane, tasks []Task) *batch {
	ticket := held.throttle.startOrder.join()
	for i := range tasks {
		tasks[i].throttle, tasks[i].ticket = &held.throttle, ticket
	}
	return &batch{lane: held, ticket: ticket, tasks: tasks, outcomes: make([]Outcome, len(tasks))}
}

// leavesRoomAndWork reports whether its lane could take another batch, and probably has one.
func (b *batch) leavesRoomAndWork() bool {
	return len(b.tasks) == b.lane.handler.Batch && b.lane.hasRoom()
}

// crashedAtLeast counts the tasks that were in flight at so many crashes in a row.
func (b *batch) crashedAtLeast(times int) (n int) {
	for _, task := range b.tasks {
		if task.crashes >= times {
			n++
		}
	}
	return n
}

// blamedTogether reports whether several of its tasks have counted a death that only a task that ran alone should.
func (b *batch) blamedTogether() bool { return b.crashedAtLeast(aloneAfter+1) > 1 }

// cleared counts the suspects that ended without harm, among those that may share a batch.
func (b *batch) cleared() (n int) {
	for i, task := range b.tasks {
		if task.crashes == suspectAfter && b.outcomes[i].IsFinal(task) {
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
			b.outcomes = slices.Repeat([]Outcome{{result: batchPanicked}}, len(b.tasks))
		}
	}()
	throttle := &b.lane.throttle
	if throttle.stopped() {
		return
	}
	if crashes := b.tasks[0].crashes; crashes >= maxCrashes {
		b.outcomes[0] = Fail(fmt.Errorf("its worker died or hung %d times in a row", crashes))
		return
	}
	copy(b.outcomes, b.lane.handler.Work(ctx, b.tasks))
	if !throttle.stopped() && !slices.ContainsFunc(b.outcomes, func(o Outcome) bool { return o.result != notStarted }) {
		// Giving back the whole batch would claim it again, for ever.
		b.outcomes[0] = Retry(errors.New("the handler started nothing"))
	}
	if slices.ContainsFunc(b.outcomes, Outcome.pausesLane) {
		throttle.stop()
	}
}

func panicked(cause any) Outcome { return Fail(fmt.Errorf("panic: %v", cause)) }
