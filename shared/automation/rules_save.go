package automation

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/queue"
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
	Recipe *Answers
}

// Save checks and stores one rule.
func (r *Rules) Save(ctx context.Context, by string, edit Edit) (change Change, err error) {
	program, err := r.accept(ctx, edit.Rule)
	if err != nil {
		return "", err
	}
	err = r.edit(ctx, by, func(e *editor) (err error) {
		change, err = e.save(program, edit)
		return err
	})
	return change, err
}

// Apply stores all of the rules or none. With prune, it deletes every other. It returns the changes by name.
func (r *Rules) Apply(ctx context.Context, by string, rules []rule.Rule, prune bool) (changes map[string]Change, err error) {
	programs := make([]*rule.Program, len(rules))
	for i, one := range rules {
		if programs[i], err = r.accept(ctx, one); err != nil {
			return nil, fmt.Errorf("rule %q: %w", one.Name, err)
		}
	}
	changes = map[string]Change{}
	err = r.edit(ctx, by, func(e *editor) (err error) {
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
func (r *Rules) Turn(ctx context.Context, by, name string, seen int, on bool) error {
	stored, err := r.Get(ctx, name)
	if err != nil || stored.Enabled == on {
		return err
	}
	stored.Enabled = on
	if !on {
		seen = stored.Version
	}
	_, err = r.Save(ctx, by, Edit{stored.Rule, &seen, stored.Recipe})
	return err
}

// Delete removes a rule and drops its waits. Its runs stay.
func (r *Rules) Delete(ctx context.Context, by, name string) error {
	return r.edit(ctx, by, func(e *editor) error {
		if _, known := e.stored[name]; !known {
			return errUnknownRule(name)
		}
		e.delete(name)
		return nil
	})
}

// editor gathers one commit's changes to the rules.
type editor struct {
	by      string
	stored  map[string]Stored
	batch   pgx.Batch
	changed []string
}

func (r *Rules) edit(ctx context.Context, by string, change func(*editor) error) error {
	e := &editor{by: by, stored: map[string]Stored{}}
	err := r.DB.Tx(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, lockRules); err != nil {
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
	})
	if err == nil && len(e.changed) > 0 {
		r.Log.InfoContext(ctx, "rules changed", "rules", e.changed, "by", by)
		r.Wake(ctx)
	}
	return err
}

// lockRules makes changes to rules, and the placing of their waits, take turns.
const lockRules = `SELECT pg_advisory_xact_lock(hashtext('tingting.rules'))`

func (e *editor) save(program *rule.Program, edit Edit) (Change, error) {
	old, existed := e.stored[edit.Name]
	definition, err := json.Marshal(edit.Rule)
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

	e.stored[edit.Name], e.changed = Stored{Rule: edit.Rule}, append(e.changed, edit.Name)
	e.batch.Queue(`
		INSERT INTO tingting.rules AS r (name, definition, on_since, events, delay, recipe, updated_by)
		VALUES ($1, $2, CASE WHEN $3::boolean THEN clock_timestamp() END, $4, $5, $6, $7)
		ON CONFLICT (name) DO UPDATE
		SET definition = excluded.definition, on_since = CASE WHEN $3 THEN coalesce(r.on_since, excluded.on_since) END,
		    events = excluded.events, delay = excluded.delay, recipe = excluded.recipe,
		    version = r.version + 1, updated_at = now(), updated_by = excluded.updated_by`,
		edit.Name, json.RawMessage(definition), edit.Enabled, []string(edit.When), program.Offset, edit.Recipe, e.by)
	e.realignWaits(edit.Name)
	if edit.Enabled && slices.Contains(edit.When, rule.Due) {
		err = queue.AddTo(&e.batch, planning{Rule: edit.Name, At: time.Now()}.draft())
	}
	if existed {
		return Updated, err
	}
	return Created, err
}

func (e *editor) delete(name string) {
	delete(e.stored, name)
	e.changed = append(e.changed, name)
	e.batch.Queue(`DELETE FROM tingting.rules WHERE name = $1`, name)
	// A new rule of this name starts at version 1 again.
	e.batch.Queue(`UPDATE tingting.runs SET rule_version = 0 WHERE rule = $1 AND key = ANY (ARRAY(`+troubledKeys+`))`, name)
	e.realignWaits(name)
}

// realignWaits drops the waits that the rule no longer wants, and moves the others to its present delay.
func (e *editor) realignWaits(name string) {
	e.batch.Queue(`
		UPDATE tingting.runs w SET state = 'skipped', reason = $2, key = NULL, start_at = now()
		WHERE state = 'waiting' AND rule = $1
		  AND NOT EXISTS (SELECT FROM tingting.rules WHERE name = $1 AND on_since IS NOT NULL AND w.event_type = ANY (events))`, name, rule.TurnedOff)
	e.batch.Queue(`
		UPDATE tingting.runs w SET start_at = greatest(w.event_at + r.delay, now()) FROM tingting.rules r
		WHERE w.state = 'waiting' AND w.rule = $1 AND r.name = $1 AND w.start_at <> w.event_at + r.delay`, name)
}
