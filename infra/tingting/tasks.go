package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

type tasksCmd struct {
	List   listTasksCmd  `cmd:"" default:"withargs" help:"List tasks, newest first, with the last error of each."`
	Show   showTaskCmd   `cmd:"" help:"Print a task's payload and its last ten errors."`
	Retry  retryTasksCmd `cmd:"" help:"Send a task now, or with --all everything that has failed or is held up."`
	Cancel cancelTaskCmd `cmd:"" help:"Dismiss a waiting or failed send."`
}

type listTasksCmd struct {
	Status string `placeholder:"STATUS" help:"Only those that are pending, processing, completed, failed or cancelled."`
	Limit  int    `default:"50" help:"The most to list, up to 10000."`
	Before int64  `placeholder:"ID" help:"Only those older than this task."`
}

func (c listTasksCmd) Run(ctx context.Context) error {
	if c.Limit < 1 || c.Limit > 10000 {
		return errors.New("--limit must be from 1 to 10000")
	}
	return withApp(ctx, func(a *app.App) error {
		tasks, err := queue.List(ctx, a.DB, queue.Filter{Status: c.Status, Before: c.Before, Limit: c.Limit + 1})
		if err != nil {
			return err
		}
		if err := printTasks(tasks[:min(len(tasks), c.Limit)]); err != nil {
			return err
		}
		if len(tasks) > c.Limit {
			fmt.Printf("There are more: add --before %d\n", tasks[c.Limit-1].ID)
		}
		lanes, err := queue.Health().From(ctx, a.DB)
		for _, lane := range lanes {
			printHold(lane)
		}
		return err
	})
}

// printHold explains why a lane's tasks wait with no error of their own.
func printHold(lane queue.LaneHealth) {
	switch {
	case lane.Blocked != "":
		fmt.Printf("\n%s is blocked, with %d waiting. %s.\nOnce that is fixed: tingting tasks retry --all\n", lane.Lane, lane.Waiting, lane.Blocked)
	case lane.Paused != "" && lane.Until != nil:
		fmt.Printf("\n%s is paused until %s, with %d waiting. %s.\nTo send them now: tingting tasks retry --all\n",
			lane.Lane, taskTime(*lane.Until), lane.Waiting, lane.Paused)
	}
}

func printTasks(tasks []queue.Record) error {
	if len(tasks) == 0 {
		fmt.Println("No tasks.")
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tKIND\tSTATUS\tRETRIES\tDUE (VIETNAM)\tLAST ERROR")
	for _, task := range tasks {
		var last queue.Failure
		if n := len(task.Errors); n > 0 {
			last = task.Errors[n-1]
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%d\t%s\t%s\n",
			task.ID, task.Kind, taskStatus(task), task.RetryCount, taskTime(task.RunAt), plain.Cut(cmp.Or(task.Held, last.Message), 100))
	}
	return table.Flush()
}

func taskStatus(task queue.Record) string {
	if task.Cancelled {
		return "cancelled"
	}
	return task.Status
}

func taskTime(t time.Time) string { return t.In(bank.Vietnam).Format(time.DateTime) }

type showTaskCmd struct {
	ID int64 `arg:"" help:"The task's id."`
}

func (c showTaskCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		task, err := queue.Get(ctx, a.DB, c.ID)
		if err != nil {
			return err
		}
		fmt.Printf("Task %d: %s, %s\nLane     %s\nCreated  %s\nDue      %s\nRetries  %d\nPayload  %s\n",
			task.ID, task.Kind, taskStatus(task), task.Lane, taskTime(task.CreatedAt), taskTime(task.RunAt), task.RetryCount, plain.Line(string(task.Payload)))
		if task.Held != "" {
			fmt.Printf("Held     %s\n", task.Held)
		}
		if task.Answer != "" {
			fmt.Printf("Answer   %s\n", task.Answer)
		}
		for _, failure := range task.Errors {
			fmt.Printf("Error    %s  %s\n", taskTime(failure.At), failure.Message)
		}
		return nil
	})
}

type retryTasksCmd struct {
	ID  *int64 `arg:"" optional:"" help:"A failed, cancelled or waiting task."`
	All bool   `help:"Every failed task that was not cancelled, and every task that a pause or an earlier error is holding up."`
}

func (c retryTasksCmd) Run(ctx context.Context) error {
	if c.All == (c.ID != nil) {
		return errors.New("give either a task's id or --all")
	}
	return withApp(ctx, func(a *app.App) error {
		said, err := c.retry(ctx, a)
		if err != nil {
			return err
		}
		a.WakeDrainer(ctx)
		fmt.Println(said + "\nAWS or `tingting serve` starts within seconds. To do it here and now: tingting run drain-queue")
		return nil
	})
}

func (c retryTasksCmd) retry(ctx context.Context, a *app.App) (string, error) {
	if !c.All {
		return "Tasks made due again: 1.", queue.RetryNow(ctx, a.DB, *c.ID)
	}
	retried, err := queue.RetryFailed(ctx, a.DB)
	return fmt.Sprintf("Tasks made due again: %d. Every paused or blocked destination is open, and what waited for it goes, oldest first.", retried), err
}

type cancelTaskCmd struct {
	ID int64 `arg:"" help:"The task's id."`
}

func (c cancelTaskCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		if err := run.CancelTask(ctx, a.DB, c.ID); err != nil {
			return err
		}
		fmt.Printf("Task %d is cancelled.\n", c.ID)
		return nil
	})
}
