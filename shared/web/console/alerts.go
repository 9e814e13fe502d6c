package console

import (
	"cmp"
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
	alert.Parts
}

func (c *Console) alerts(v *visit) error {
	alerts, err := c.Alerts.List(v.ctx)
	if err != nil {
		return err
	}
	var fresh, acknowledged []openAlert
	for _, a := range alerts {
		open := openAlert{a, c.Alerts.Split(a.Text)}
		open.Path = cmp.Or(open.Path, mendedAt(a.Key))
		if !v.mayOpen(open.Path) {
			open.Path = ""
		}
		if a.AcknowledgedAt == nil {
			fresh = append(fresh, open)
		} else {
			acknowledged = append(acknowledged, open)
		}
	}
	return show(v, "alerts", slices.Concat(fresh, acknowledged))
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
	case strings.HasPrefix(key, "woocommerce"):
		return "/console/woocommerce"
	case key == "backup", key == alert.RestoreKey, key == alert.UnfetchedKey:
		return backupsPath
	case key == "settings":
		return settingsPath
	case key == "runs":
		return "/console/rules/runs"
	case key == reviewAlert:
		return "/console/review"
	}
	return ""
}

func (c *Console) acknowledge(v *visit) error {
	id, err := v.pathID()
	if err != nil {
		return err
	}
	if err := c.Alerts.AcknowledgeSeen(v.ctx, id, v.postedInt("round")); err != nil {
		return v.again(err, c.alerts)
	}
	return v.done("/console/alerts", "acknowledged")
}
