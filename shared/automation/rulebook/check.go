package rulebook

import (
	"context"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
)

// accept checks a rule that is being saved. One that is off may be ahead of its settings.
func (b Book) accept(ctx context.Context, one rule.Rule) (*rule.Program, error) {
	program, err := b.Kinds.Language().Compile(one)
	if err != nil || !one.Enabled {
		return program, err
	}
	for i, do := range program.Do {
		if field, err := b.Accepts(ctx, do); err != nil {
			return nil, rule.Refuse(one.Place(i, field), err)
		}
	}
	return program, nil
}

// Accepts says why an action could not be sent with today's settings, and names the field at fault.
func (b Book) Accepts(ctx context.Context, do rule.Action) (field string, _ error) {
	kind := b.Kinds.Named(do.Kind)
	if err := action.NotSetUp(kind); err != nil {
		return "", err
	}
	return kind.Accept(ctx, do)
}

// Connection is what asking an action's service showed.
type Connection struct {
	Place string
	action.Finding
	Err error
}

// Connections asks each service that a rule uses whether the rule would work. It sends and changes nothing.
func (b Book) Connections(ctx context.Context, one rule.Rule) (all []Connection) {
	for i, do := range one.Do {
		c, kind := Connection{Place: one.Place(i, "")}, b.Kinds.Named(do.Kind)
		if c.Err = action.NotSetUp(kind); c.Err == nil {
			c.Finding, c.Err = kind.Probe(ctx, do)
		}
		if c.Text != "" || c.Err != nil {
			all = append(all, c)
		}
	}
	return all
}
