// Package rulebook stores, checks and tries the shop's rules. An edit reaches the runs that wait in the same commit.
package rulebook

import (
	"github.com/jackc/pgx/v5"

	"context"
	"time"

	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Book keeps the shop's rules.
type Book struct{ *run.Runner }

// Stored is a rule as it is kept.
type Stored struct {
	rule.Rule
	Facts
}

// Facts are what is kept about a rule, beside what it says.
type Facts struct {
	Version   int             `json:"version"`
	Slots     []int32         `json:"slots"`
	HeldAt    *time.Time      `json:"held_at"` // set while it is past its hourly limit
	UpdatedAt time.Time       `json:"updated_at"`
	UpdatedBy string          `json:"updated_by"`
	Recipe    *recipe.Answers `json:"recipe"` // nil unless a recipe made it as it is
}

// Rules returns every rule, by name.
func (b Book) Rules(ctx context.Context) ([]Stored, error) {
	return listRules(ctx, b.DB, `ORDER BY name`)
}

// Definitions is Rules as the rules were written.
func (b Book) Definitions(ctx context.Context) ([]rule.Rule, error) {
	all, err := b.Rules(ctx)
	rules := make([]rule.Rule, len(all))
	for i, stored := range all {
		rules[i] = stored.Rule
	}
	return rules, err
}

// Rule returns one rule.
func (b Book) Rule(ctx context.Context, name string) (Stored, error) {
	found, err := listRules(ctx, b.DB, `WHERE name = $1`, plain.Text(name))
	if err != nil {
		return Stored{}, err
	}
	if len(found) == 0 {
		return Stored{}, errUnknownRule(name)
	}
	return found[0], nil
}

func errUnknownRule(name string) error {
	return fault.NotFound("unknown_rule", "there is no rule %q", plain.Quote(name, 64))
}

// RunsAndRules is List, with every rule.
func (b Book) RunsAndRules(ctx context.Context, f run.Filter) (runs []run.Run, next int64, rules []Stored, err error) {
	batch := &pgx.Batch{}
	queueRules(batch, &rules, `ORDER BY name`)
	runs, next, err = b.ListAfter(ctx, batch, f)
	return runs, next, rules, err
}

func listRules(ctx context.Context, db store.Pipeline, clauses string, args ...any) (all []Stored, err error) {
	batch := &pgx.Batch{}
	queueRules(batch, &all, clauses, args...)
	err = db.SendBatch(ctx, batch).Close()
	return all, err
}

func queueRules(batch *pgx.Batch, into *[]Stored, clauses string, args ...any) {
	type row struct {
		Definition rule.Rule `json:"definition"`
		Facts
	}
	store.QueueJSON(batch, func(r row) {
		r.UpdatedAt = r.UpdatedAt.In(bank.Vietnam)
		*into = append(*into, Stored{r.Definition, r.Facts})
	}, `SELECT to_json(r) FROM tingting.rules r `+clauses, args...)
}
