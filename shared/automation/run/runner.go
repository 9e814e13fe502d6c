// Package run does what the shop's rules say. A run is one rule's work on one
// event, and has an action for each item of the rule's do.
//
// An action's task holds only the intention: each attempt is worded from the rule
// as it is now, and its status is stored in the commit that records the attempt.
// An action that waits and has no task is parked. Whatever may let it go on, be
// that a timer, the books or a person, asks for a look at its run.
package run

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/queue"
)

// Runner starts, sends and lists the runs of one shop.
type Runner struct {
	rule.Books
	DB    *store.DB
	Log   *slog.Logger
	Kinds action.Kinds
	// HourlyLimit is how often in an hour a rule may do what could start it again.
	HourlyLimit int

	Reconciler *intake.Reconciler
	// Spooled reports whether webhooks wait outside the database.
	Spooled func(context.Context) (bool, error)
	// StartedAt is when this process started. A payment may have been missed just before.
	StartedAt time.Time
	Wake      func(context.Context) // wakes the drainer

	programs sync.Map // of compiled, by name
}

// Handlers work the looks, and the actions of every kind.
func (r *Runner) Handlers() []queue.Handler {
	handlers := []queue.Handler{{Kind: kindLook, Batch: 100, Workers: 1, Work: r.look}}
	for _, kind := range r.Kinds {
		traits, s := kind.Traits(), sender{r, kind}
		handlers = append(handlers, queue.Handler{
			Kind: actionTask + kind.Name(), Batch: traits.Batch, Workers: traits.Workers, Work: s.work, Record: s.record,
		})
	}
	return handlers
}

// actionTask starts the kind of an action's task.
const actionTask = "action."

// Whoever changes a rule takes this lock alone. Whoever acts on the rules as they are shares it.
const (
	LockRules  = `SELECT pg_advisory_xact_lock(hashtext('tingting.rules'))`
	shareRules = `SELECT pg_advisory_xact_lock_shared(hashtext('tingting.rules')), set_config('jit', 'off', true)`
)

// Active is a rule that is on.
type Active struct {
	*rule.Program
	// Slots has an id for each action, which stays with it when the rule is edited.
	Slots []int32
	since time.Time
	held  bool // at its hourly limit
}

type compiled struct {
	definition string
	program    *rule.Program
}

// queueActive adds the reading of the rules that are on to a pipeline.
func (r *Runner) queueActive(batch *pgx.Batch, into map[string]Active) {
	batch.Queue(`SELECT name, definition::text, slots, on_since, held_at IS NOT NULL FROM tingting.rules WHERE on_since IS NOT NULL`).Query(func(rows pgx.Rows) error {
		var name, definition string
		var a Active
		_, err := pgx.ForEachRow(rows, []any{&name, &definition, &a.Slots, &a.since, &a.held}, func() error {
			a.Program = r.compile(name, definition)
			into[name] = a
			return nil
		})
		return err
	})
}

func (r *Runner) compile(name, definition string) *rule.Program {
	if known, ok := r.programs.Load(name); ok && known.(compiled).definition == definition {
		return known.(compiled).program
	}
	program := r.Kinds.Language().Load(name, []byte(definition))
	r.programs.Store(name, compiled{definition, program})
	return program
}
