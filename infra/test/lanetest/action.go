package lanetest

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/queue"
)

// job is the payload of a task that stands for a run's action.
type job struct {
	ID     string
	Action string // as JSON, whose order jsonb would lose
}

// Job drafts an action that has been filled in.
func Job(kind action.Kind, id string, fields ...rule.Field) queue.Draft {
	filled := rule.Action{Kind: kind.Name(), Fields: rule.Object(fields...)}
	encoded, _ := filled.MarshalJSON() // it cannot fail
	return queue.NewSend(kind.Name(), job{id, string(encoded)}).In(kind.Lane(filled))
}

// Sending works what Job drafts with a kind's Send, and none of a run's guards.
func Sending(kind action.Kind) queue.Handler {
	traits := kind.Traits()
	return queue.Handler{Kind: kind.Name(), Batch: traits.Batch, Workers: traits.Workers, Work: func(ctx context.Context, tasks []queue.Task) (outcomes []queue.Outcome) {
		if traits.Pace != nil {
			if wait := traits.Pace(tasks); wait > 0 {
				return []queue.Outcome{queue.Wait(wait, nil)}
			}
		}
		batch := &action.Batch{Reserve: func(context.Context) {}}
		for _, task := range tasks {
			var given job
			one := &action.Job{Task: task}
			if err := errors.Join(json.Unmarshal(task.Payload, &given), one.UnmarshalJSON([]byte(given.Action))); err != nil {
				one.End(queue.Fail(err))
			}
			one.ID, batch.Jobs = given.ID, append(batch.Jobs, one)
		}
		kind.Send(ctx, batch)
		for _, one := range batch.Jobs {
			outcomes = append(outcomes, one.Outcome)
		}
		return outcomes
	}}
}

// Field is a field of an action, with any value that JSON has.
func Field[T any](name string, value T) (field rule.Field) {
	encoded, err := json.Marshal(value)
	if err := errors.Join(err, field.Value.UnmarshalJSON(encoded)); err != nil {
		panic(err)
	}
	field.Name = name
	return field
}
