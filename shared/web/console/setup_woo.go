package console

import (
	"crypto/rand"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/books/woocommerce"
	"github.com/tingting/tingting/shared/config/evidence"
	client "github.com/tingting/tingting/shared/service/woocommerce"
)

// wooStep is proven by a poll that found the webhooks active. Saving sets them up, and polls.
func wooStep() step { return step{name: "woo", payments: optional, look: lookAtWoo, act: saveWoo} }

func lookAtWoo(v *visit, batch *pgx.Batch) func(evidence.Seen) stage {
	var h woocommerce.Health
	woocommerce.ReadHealth().In(batch, &h)
	return func(evidence.Seen) stage {
		polled := h.CheckedAt != nil && h.CheckedAt.After(v.changedAt("TINGTING_WOO_URL", "TINGTING_WOO_KEY", "TINGTING_WOO_SECRET"))
		return stageOf(v.console.Settings.WooURL != "", polled && h.FailingSince == nil && len(client.Stopped(h.Webhooks)) == 0)
	}
}

func saveWoo(v *visit) error {
	values := v.edited("WOO_URL", "WOO_KEY", "WOO_SECRET")
	if site := values["WOO_URL"]; site != "" {
		if !strings.Contains(site, "://") {
			values["WOO_URL"] = "https://" + site
		}
		values["WOO_WEBHOOK_SECRET"] = rand.Text() // only the website needs to know it, and the save tells it
	}
	return v.saveForm(values, wooStep().page, wooStep().path())
}
