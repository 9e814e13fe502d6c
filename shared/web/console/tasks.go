package console

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web/page"
)

func (c *Console) queueRoutes() {
	c.route("GET /console/queue", staff.Viewer, c.tasks)
	c.route("GET /console/queue/state", staff.Viewer, c.queueState)
	c.route("POST /console/queue/retry", staff.Staff, c.retryFailed)
	c.route("POST /console/queue/resume", staff.Staff, c.resumeLanes)
	c.route("POST /console/queue/{id}/retry", staff.Staff, c.retryTask)
	c.route("POST /console/queue/{id}/cancel", staff.Staff, c.cancelTask)
}

type task struct {
	queue.Record
	Title, Content string
}

// Long reports whether the content is folded until it is asked for.
func (t task) Long() bool { return len([]rune(t.Content)) > 300 }

// heldLane is a destination that takes nothing for now.
type heldLane struct {
	queue.LaneHealth
	Name string
}

type tasksView struct {
	listing[task]
	Held        []heldLane
	Waiting     int64  // for a result, and not for a time that is still to come
	LastFailure string // the newest failure that the page knows of
	Watch       page.Watch
}

func (c *Console) tasks(v *visit) error {
	// The lanes first: whatever changes after this makes the page reload.
	health, err := c.queueHealth(v.ctx)
	if err != nil {
		return err
	}
	filter := queue.Filter{Status: cmp.Or(v.query("show"), "failed"), Before: v.before(), Limit: pageSize + 1}
	records, err := queue.List(v.ctx, c.DB, filter)
	if err != nil {
		return err
	}
	records, next := store.Page(records, pageSize, func(r queue.Record) int64 { return r.ID })
	var tasks []task
	for _, record := range records {
		slices.Reverse(record.Errors)
		tasks = append(tasks, task{record, alert.LaneName(c.Language, record.Lane), content(record)})
	}
	view := tasksView{
		listing: list(v, tasks, next, "failed", "pending", "completed", "cancelled"),
		Watch:   page.Watch{URL: "/console/queue/state", Version: health.version()}, LastFailure: strconv.FormatInt(health.lastFailure, 10),
	}
	var held []queue.LaneHealth
	for _, lane := range health.lanes {
		view.Waiting += lane.Waiting - lane.Scheduled
		if lane.Blocked != "" || lane.Paused != "" {
			held = append(held, lane)
		}
	}
	for _, lane := range alert.OnePerOutage(held) {
		view.Held = append(view.Held, heldLane{lane, alert.LaneName(c.Language, lane.Lane)})
	}
	return show(v, "queue", view)
}

func (c *Console) queueState(v *visit) error {
	health, err := c.queueHealth(v.ctx)
	if err != nil {
		return err
	}
	page.State(v.w, health.version())
	return nil
}

type queueHealth struct {
	lanes       []queue.LaneHealth
	lastFailure int64
}

func (c *Console) queueHealth(ctx context.Context) (h queueHealth, err error) {
	batch := &pgx.Batch{}
	queue.LastFailure().In(batch, &h.lastFailure)
	queue.Health().In(batch, &h.lanes)
	err = c.DB.SendBatch(ctx, batch).Close()
	return h, err
}

// version changes when a lane fills, empties, fails or is held, but not with each task of a busy one.
func (h queueHealth) version() string {
	sum := sha256.New()
	for _, l := range h.lanes {
		fmt.Fprintln(sum, l.Lane, l.Waiting > l.Scheduled, l.Failed, l.Blocked != "", l.Paused != "")
	}
	return fmt.Sprintf("%.6x-%d", sum.Sum(nil), h.lastFailure)
}

// content is a message's text, or any other send's payload laid out for reading.
func content(record queue.Record) string {
	if !record.Send {
		return "" // the program's own work, whose payload is ids
	}
	var message telegram.Message
	if json.Unmarshal(record.Payload, &message) == nil && message.Text != "" {
		return message.Text
	}
	var laidOut bytes.Buffer
	_ = json.Indent(&laidOut, record.Payload, "", "  ") // the column is jsonb
	return laidOut.String()
}

func (c *Console) retryTask(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	if err := queue.RetryAsSeen(v.ctx, c.DB, id, v.posted.Has("cancelled")); err != nil {
		return v.again(err, c.tasks)
	}
	return c.queued(v, v.back("/console/queue"))
}

// retryFailed sends nothing that failed after the page was drawn, since nobody has looked at that.
func (c *Console) retryFailed(v *visit) error {
	last, err := queue.LastFailure().From(v.ctx, c.DB)
	if err != nil {
		return err
	}
	if last > v.postedInt("last_failure") {
		return v.again(errMoreFailed, c.tasks)
	}
	if _, err := queue.RetryFailed(v.ctx, c.DB); err != nil {
		return err
	}
	return c.queued(v, "/console/queue")
}

var errMoreFailed = fault.Conflict("more_failed", "another task has failed since the page was drawn")

func (c *Console) resumeLanes(v *visit) error {
	if err := run.ResumeAll(v.ctx, c.DB); err != nil {
		return err
	}
	return c.queued(v, v.back("/console/queue"))
}

// queued wakes the drainer, and does not claim to know how the sending will end.
func (c *Console) queued(v *visit, to string) error {
	c.Wake(v.ctx)
	return v.confirm(to, confirmation{Act: "retried", Pending: true})
}

func (c *Console) cancelTask(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	if err := run.CancelTask(v.ctx, c.DB, id); err != nil {
		return v.again(err, c.tasks)
	}
	return v.done(v.back("/console/queue"), "task_cancelled", strconv.FormatInt(id, 10))
}
