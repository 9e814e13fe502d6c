package queue

import (
	"cmp"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const taskColumns = `id, lane, kind, payload, created_at, retry_count, claim, crashes`

// readTasks returns rows of taskColumns, oldest first.
func readTasks(rows pgx.Rows) ([]Task, error) {
	var tasks []Task
	var t Task
	_, err := pgx.ForEachRow(rows, []any{&t.ID, &t.Lane, &t.Kind, &t.Payload, &t.CreatedAt, &t.RetryCount, &t.claim, &t.crashes},
		func() error { tasks = append(tasks, t); return nil })
	slices.SortFunc(tasks, func(a, b Task) int { return cmp.Compare(a.ID, b.ID) })
	return tasks, err
}

// CompleteIn adds a statement that completes tasks of one batch. If a claim was
// lost, the whole pipeline fails with an error for which ClaimLost is true.
func CompleteIn(batch *pgx.Batch, tasks []Task) {
	if len(tasks) > 0 {
		batch.Queue(`SELECT tingting.complete_all_tasks($1, $2)`, ids(tasks), tasks[0].claim)
	}
}

// ClaimLost reports whether err means that another worker now has one of the tasks.
func ClaimLost(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.ConstraintName == "claim_lost"
}

func ids(tasks []Task) []int64 {
	all := make([]int64, len(tasks))
	for i, task := range tasks {
		all[i] = task.ID
	}
	return all
}
