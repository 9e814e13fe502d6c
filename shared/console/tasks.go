package console

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/store"
)

func (c *Console) queueRoutes() {
	c.route("GET /console/queue", staff.Viewer, c.tasks)
	c.route("POST /console/queue/retry", staff.Staff, c.retryFailed)
	c.route("POST /console/queue/{id}/retry", staff.Staff, c.retryTask)
	c.route("POST /console/queue/{id}/cancel", staff.Staff, c.cancelTask)
}

type task struct {
	queue.Record
	Title, Content string
}

type tasksView struct {
	listing[task]
	Blocked []queue.KindHealth
}

func (c *Console) tasks(v *visit) error {
	filter := queue.Filter{Status: cmp.Or(v.query("show"), "failed"), Before: v.before(), Limit: pageSize + 1}
	records, err := queue.List(v.ctx, c.DB, filter)
	if err != nil {
		return err
	}
	records, next := store.Page(records, pageSize, func(r queue.Record) int64 { return r.ID })
	var tasks []task
	for _, record := range records {
		slices.Reverse(record.Errors)
		title, _ := c.site.Find("task." + record.Kind)
		tasks = append(tasks, task{record, cmp.Or(title, record.Kind), content(record)})
	}
	kinds, err := queue.Health(v.ctx, c.DB)
	if err != nil {
		return err
	}
	blocked := slices.DeleteFunc(kinds, func(k queue.KindHealth) bool { return k.Blocked == "" })
	return show(v, "queue", tasksView{list(v, tasks, next, "failed", "pending", "completed", "cancelled"), blocked})
}

// content is a notice's text, or any other payload as it is stored.
func content(record queue.Record) string {
	var message queue.Message
	if json.Unmarshal(record.Payload, &message) == nil && message.Text != "" {
		return message.Text
	}
	return string(record.Payload)
}

func (c *Console) retryTask(v *visit) error {
	id, err := v.pathID()
	if err == nil {
		err = queue.RetryNow(v.ctx, c.DB, id)
	}
	if err != nil {
		return v.again(err, c.tasks)
	}
	c.Wake(v.ctx)
	return v.done(v.back("/console/queue"), "retried")
}

func (c *Console) retryFailed(v *visit) error {
	if _, err := queue.RetryFailed(v.ctx, c.DB); err != nil {
		return err
	}
	c.Wake(v.ctx)
	return v.done(v.back("/console/queue"), "retried")
}

func (c *Console) cancelTask(v *visit) error {
	id, err := v.pathID()
	if err == nil {
		err = queue.Cancel(v.ctx, c.DB, id)
	}
	if err != nil {
		return v.again(err, c.tasks)
	}
	return v.done(v.back("/console/queue"), "task_cancelled")
}
