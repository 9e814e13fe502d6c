package action

import (
	"context"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Job is one attempt at one action, worded from the rule as it is now.
type Job struct {
	rule.Step
	Task queue.Task
	// ID is the same at every attempt and retry, for a receiver that drops repeats.
	ID        string
	Rule      string
	OrderCode string
	// Earlier is what an earlier attempt sent, if that may have arrived.
	Earlier rule.Action
	// FoundAgain is its money, if the database that was lost before a restore may have had that under another id.
	FoundAgain *ledger.Transaction

	// Send sets these. Recipient is whom the daily limits count, and is set before Reserve.
	Recipient      string
	MayHaveArrived bool
	// Made is the code of the order that the job has made. Erasing its customer clears the event too.
	Made string

	Outcome queue.Outcome
	ended   bool
}

// End ends this attempt, unless it has ended.
func (j *Job) End(outcome queue.Outcome) {
	if !j.ended {
		j.Outcome, j.ended = outcome, true
	}
}

// Ended reports whether End has been called.
func (j *Job) Ended() bool { return j.ended }

// Batch is the jobs of one lane.
type Batch struct {
	Jobs []*Job
	// Reserve commits that the open jobs may be about to arrive. It ends those that are past a
	// limit, or all if it cannot commit. A kind with AtMostOnce, MayLoop or a daily limit calls it last before it sends.
	Reserve func(context.Context)
	// MoneySeen is the money that waited when the jobs were found safe, for an action on the books.
	MoneySeen ledger.WaitingMoney
}

// Open returns the jobs that have not ended.
func (b *Batch) Open() []*Job {
	return slices.DeleteFunc(slices.Clone(b.Jobs), func(j *Job) bool { return j.ended })
}

// EndAll ends every open job alike.
func (b *Batch) EndAll(outcome queue.Outcome) {
	for _, job := range b.Jobs {
		job.End(outcome)
	}
}

// EndOpen gives the first of the open jobs these outcomes, in order.
func (b *Batch) EndOpen(outcomes []queue.Outcome) {
	for i, job := range b.Open()[:len(outcomes)] {
		job.End(outcomes[i])
	}
}

// TimeIsShort reports whether a message that started now might be cut off, and so be unknown or arrive twice.
func TimeIsShort(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ok && time.Until(deadline) < 5*time.Second
}

// UntilMorning is the time to the next 07:00 in Vietnam, from which a customer may be written to.
func UntilMorning(now time.Time) time.Duration {
	morning := bank.StartOfDay(now).Add(7 * time.Hour)
	if !morning.After(now) {
		morning = morning.Add(bank.Day)
	}
	return morning.Sub(now)
}
