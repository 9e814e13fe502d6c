package queue

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/base/store"
)

// Together makes a Work of a function that commits a whole batch, with
// CompleteIn. If that fails, the halves are tried, so that one task's trouble
// holds up no other.
func Together(commit func(context.Context, []Task) error) func(context.Context, []Task) []Outcome {
	var work func(context.Context, []Task) []Outcome
	work = func(ctx context.Context, tasks []Task) []Outcome {
		err := commit(ctx, tasks)
		switch {
		case err == nil:
			return slices.Repeat([]Outcome{Committed()}, len(tasks))
		case len(tasks) == 1 || ctx.Err() != nil || store.Unavailable(err):
			return slices.Repeat([]Outcome{Retry(err)}, len(tasks))
		}
		half := len(tasks) / 2
		return append(work(ctx, tasks[:half]), work(ctx, tasks[half:])...)
	}
	return work
}
