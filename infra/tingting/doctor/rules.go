package doctor

import (
	"context"
	"fmt"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/automation"
)

const rulesTopic = "Rules"

// Rules checks every connection that a rule uses. A fault of a rule that is off is only a note.
func (r *Report) Rules(ctx context.Context, a *app.App) {
	reading, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if pending, err := migrations.Pending(reading, a.DB); err != nil || pending > 0 {
		return // the check of the database reports this
	}
	rules, err := a.Rules()
	if err != nil {
		r.Fault(rulesTopic, err, "correct this in .env")
		return
	}
	all, err := rules.List(reading)
	if err != nil {
		r.Fault(rulesTopic, err, "check the database")
		return
	}
	if account := rules.GoogleAccount(); account != "" {
		r.Note(rulesTopic, "share each spreadsheet with %s as an Editor", account)
	}
	if len(all) == 0 {
		r.Note(rulesTopic, "none yet: pick a recipe in the console, or see docs/automations.md")
	}
	for _, one := range all {
		r.rule(ctx, rules, one)
	}
}

func (r *Report) rule(ctx context.Context, rules *automation.Rules, one automation.Stored) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, c := range rules.Connections(ctx, one.Rule) {
		place := one.Name + ", " + c.Place
		switch {
		case c.Err != nil && one.Enabled:
			r.Fault(rulesTopic, fmt.Errorf("%s: %w", place, c.Err), "put this right, or turn the rule off")
		case c.Err != nil:
			r.Note(rulesTopic, "%s (off): %v", place, c.Err)
		case c.Proven:
			r.OK(rulesTopic, "%s: %s", place, c.Found)
		default:
			r.Note(rulesTopic, "%s: %s", place, c.Found)
		}
	}
}
