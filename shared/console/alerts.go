package console

import (
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/staff"
)

func (c *Console) alertRoutes() {
	c.route("GET /console/alerts", staff.Viewer, c.alerts)
	c.route("POST /console/alerts/{id}/acknowledge", staff.Staff, c.acknowledge)
}

type openAlert struct {
	alert.Alert
	Paragraphs []string
	URL        string // where it is mended, if not here
}

func (c *Console) alerts(v *visit) error {
	alerts, err := c.Alerts.List(v.ctx)
	if err != nil {
		return err
	}
	var open []openAlert
	for _, a := range alerts {
		// Whoever reads it here has no use for a link to here.
		paragraphs := slices.DeleteFunc(strings.Split(a.Text, "\n"), func(line string) bool { return strings.HasPrefix(line, c.PublicURL+"/console") })
		open = append(open, openAlert{a, paragraphs, mendedAt(a.Key)})
	}
	return show(v, "alerts", open)
}

// mendedAt returns the page that deals with the problem of this key, or "".
func mendedAt(key string) string {
	switch {
	case strings.HasPrefix(key, "zalo"):
		return "/console/zalo"
	case strings.HasPrefix(key, "tasks-failed"):
		return "/console/queue"
	case strings.HasPrefix(key, "tasks"):
		return "/console/queue?show=pending"
	case key == "review":
		return "/console/review"
	}
	return ""
}

func (c *Console) acknowledge(v *visit) error {
	id, err := v.pathID()
	if err == nil {
		err = c.Alerts.Acknowledge(v.ctx, id)
	}
	if err != nil {
		return err
	}
	return v.done("/console/alerts", "acknowledged")
}
