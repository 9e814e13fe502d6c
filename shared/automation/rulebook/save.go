package rulebook

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

// Change is what saving did to one rule.
type Change string

const (
	Created   Change = "created"
	Updated   Change = "updated"
	Unchanged Change = "unchanged"
	Deleted   Change = "deleted"
)

// Edit is a rule to save.
type Edit struct {
	rule.Rule
	// Seen is the version that the editor was shown: zero for a new rule, nil to replace any.
	Seen   *int
	Recipe *recipe.Answers
}

// Save checks and stores one rule.
func (b Book) Save(ctx context.Context, by string, edit Edit) (change Change, err error) {
	program, err := b.accept(ctx, edit.Rule)
	if err != nil {
		return "", err
	}
	err = b.edit(ctx, by, func(e *editor) (err error) {
		change, err = e.save(program, edit)
		return err
	})
	return change, err
}

// Apply stores all of the rules or none. With prune, it deletes every other. It returns the changes by name.
func (b Book) Apply(ctx context.Context, by string, rules []rule.Rule, prune bool) (changes map[string]Change, err error) {
	programs := make([]*rule.Program, len(rules))
	for i, one := range rules {
		if programs[i], err = b.accept(ctx, one); err != nil {
			return nil, fmt.Errorf("rule %q: %w", one.Name, err)
		}
	}
	err = b.edit(ctx, by, func(e *editor) (err error) {
		changes = map[string]Change{}
		for _, program := range programs {
			if changes[program.Name], err = e.save(program, Edit{Rule: program.Rule}); err != nil {
				return err
			}
		}
		for name := range e.stored {
			if prune && changes[name] == "" {
				changes[name] = Deleted
				e.delete(name)
			}
		}
		return nil
	})
	return changes, err
}

// Turn turns a rule on or off. Only the version that was seen is turned on; any can be turned off.
func (b Book) Turn(ctx context.Context, by, name string, seen int, on bool) error {
	stored, err := b.Rule(ctx, name)
	if err != nil || stored.Enabled == on {
		return err
	}
	stored.Enabled = on
	if !on {
		seen = stored.Version
	}
	_, err = b.Save(ctx, by, Edit{stored.Rule, &seen, stored.Recipe})
	return err
}

// Delete removes a rule and drops what waits. Its runs stay.
func (b Book) Delete(ctx context.Context, by, name string) error {
	return b.edit(ctx, by, func(e *editor) error {
		if _, known := e.stored[name]; !known {
			return errUnknownRule(name)
		}
		e.delete(name)
		return nil
	})
}

// editor gathers one commit's changes to the rules.
type editor struct {
	Book
	by      string
	stored  map[string]Stored
	batch   pgx.Batch
	changed []string
}

func (b Book) edit(ctx context.Context, by string, change func(*editor) error) error {
	var e *editor
	try := func(tx pgx.Tx) error {
		e = &editor{Book: b, by: by, stored: map[string]Stored{}}
		if _, err := tx.Exec(ctx, run.LockRules); err != nil {
			return err
		}
		all, err := listRules(ctx, tx, ``)
		if err != nil {
			return err
		}
		for _, stored := range all {
			e.stored[stored.Name] = stored
		}
		if err := change(e); err != nil || e.batch.Len() == 0 {
			return err
		}
		if len(e.stored) > rule.MaxRules {
			return rule.Invalid("", "a shop may have at most %d rules", rule.MaxRules)
		}
		return tx.SendBatch(ctx, &e.batch).Close()
	}
	err := store.AgainIfDeadlocked(func() error { return b.DB.Tx(ctx, try) })
	if err == nil && len(e.changed) > 0 {
		b.Log.InfoContext(ctx, "rules changed", "rules", e.changed, "by", by)
		b.Wake(ctx)
	}
	return err
}

func (e *editor) save(program *rule.Program, edit Edit) (Change, error) {
	old, existed := e.stored[edit.Name]
	definition, err := json.Marshal(program.Rule)
	if err != nil {
		return "", err
	}
	if before, _ := json.Marshal(old.Rule); existed && bytes.Equal(before, definition) {
		return Unchanged, nil
	}
	if edit.Seen != nil && *edit.Seen != old.Version {
		if *edit.Seen == 0 {
			return "", fault.Conflict("rule_exists", "there is already a rule %q", edit.Name)
		}
		return "", fault.Conflict("rule_changed", "the rule %q has been changed or deleted since it was shown", edit.Name)
	}
	e.stored[edit.Name], e.changed = Stored{Rule: program.Rule}, append(e.changed, edit.Name)
	slots := slotsAfter(old, program.Do)
	e.batch.Queue(`
		INSERT INTO tingting.rules AS r (name, definition, on_since, events, delay, recipe, updated_by, slots)
		VALUES ($1, $2, CASE WHEN $3::boolean THEN clock_timestamp() END, $4, $5, $6, $7, $8)
		ON CONFLICT (name) DO UPDATE
		SET definition = excluded.definition, on_since = CASE WHEN $3 THEN coalesce(r.on_since, excluded.on_since) END,
		    held_at = CASE WHEN $3 THEN r.held_at END, events = excluded.events, delay = excluded.delay, recipe = excluded.recipe,
		    slots = excluded.slots, version = r.version + 1, updated_at = now(), updated_by = excluded.updated_by`,
		edit.Name, json.RawMessage(definition), edit.Enabled, []string(edit.When), program.Offset, edit.Recipe, e.by, slots)
	e.QueueEdit(&e.batch, runsEdit(program, slots))
	if existed {
		return Updated, nil
	}
	return Created, nil
}

func runsEdit(program *rule.Program, slots []int32) run.Edit {
	if !program.Enabled {
		return run.Edit{Name: program.Name}
	}
	return run.Edit{Name: program.Name, To: run.Active{Program: program, Slots: slots}}
}

func (e *editor) delete(name string) {
	delete(e.stored, name)
	e.changed = append(e.changed, name)
	e.batch.Queue(`DELETE FROM tingting.rules WHERE name = $1`, name)
	e.QueueEdit(&e.batch, run.Edit{Name: name, Deleted: true})
}

// Impact says what saving a rule would do to the runs that wait. It changes nothing.
func (b Book) Impact(ctx context.Context, edited rule.Rule) (run.Impact, error) {
	if !edited.Enabled {
		return b.ImpactOf(ctx, run.Edit{Name: edited.Name})
	}
	program, err := b.Kinds.Language().Compile(edited)
	if err != nil {
		return run.Impact{}, err
	}
	old, err := b.Rule(ctx, edited.Name)
	if fault.Code(err) == "unknown_rule" {
		return run.Impact{}, nil
	}
	if err != nil {
		return run.Impact{}, err
	}
	return b.ImpactOf(ctx, runsEdit(program, slotsAfter(old, program.Do)))
}
