package automation

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/zalo"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/paylink"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Rules keeps the shop's rules and their runs.
type Rules struct {
	DB       *store.DB
	Log      *slog.Logger
	Settings *config.Settings
	Books    *ledger.Ledger
	PayLinks paylink.Links
	Zalo     *zalo.Sender // nil if the shop has no Zalo app
	// Spooled reports whether webhooks wait outside the database.
	Spooled func(context.Context) (bool, error)
	Wake    func(context.Context) // wakes the drainer

	programs sync.Map // of compiled, by name
}

// Handlers work the rules' own tasks, and their Zalo messages.
func (r *Rules) Handlers() []queue.Handler {
	return []queue.Handler{
		{Kind: kindPlan, Batch: 100, Workers: 1, Work: queue.Together(r.plan)},
		{Kind: kindStart, Batch: 200, Workers: 1, Work: r.startWaiting},
		{Kind: kindCancel, Batch: 200, Workers: 1, Work: r.cancelOrders},
		r.zaloHandler(),
	}
}

// Stored is a rule as it is kept.
type Stored struct {
	rule.Rule
	Version   int
	OnSince   *time.Time // nil while it is off
	UpdatedAt time.Time
	UpdatedBy string
	Recipe    *Answers // nil unless a recipe made it as it is
}

// storedRow is a row of tingting.rules.
type storedRow struct {
	Name       string
	Definition json.RawMessage
	Version    int
	OnSince    *time.Time
	UpdatedAt  time.Time
	UpdatedBy  string
	Recipe     *Answers
}

const selectRules = `SELECT name, definition, version, on_since, updated_at, updated_by, recipe FROM tingting.rules `

// List returns every rule, by name.
func (r *Rules) List(ctx context.Context) ([]Stored, error) {
	return listRules(ctx, r.DB, `ORDER BY name`)
}

// Definitions is List as the rules were written.
func (r *Rules) Definitions(ctx context.Context) ([]rule.Rule, error) {
	all, err := r.List(ctx)
	return collect(all, func(s Stored) rule.Rule { return s.Rule }), err
}

// Get returns one rule.
func (r *Rules) Get(ctx context.Context, name string) (Stored, error) {
	found, err := listRules(ctx, r.DB, `WHERE name = $1`, plain.Text(name))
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

func listRules(ctx context.Context, q store.Querier, clauses string, args ...any) ([]Stored, error) {
	rows, err := store.All[storedRow](ctx, q, selectRules+clauses, args...)
	if err != nil {
		return nil, err
	}
	all := make([]Stored, len(rows))
	for i, row := range rows {
		all[i] = Stored{Version: row.Version, OnSince: row.OnSince, UpdatedAt: row.UpdatedAt.In(bank.Vietnam), UpdatedBy: row.UpdatedBy, Recipe: row.Recipe}
		if err := json.Unmarshal(row.Definition, &all[i].Rule); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// active is a rule that is on.
type active struct {
	*rule.Program
	version int
	since   time.Time
}

type compiled struct {
	definition string
	program    *rule.Program
}

// queueActive adds the reading of the rules that are on to a pipeline.
func (r *Rules) queueActive(batch *pgx.Batch, each func(active)) {
	batch.Queue(selectRules + `WHERE on_since IS NOT NULL ORDER BY name`).Query(func(rows pgx.Rows) error {
		found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[storedRow])
		for _, row := range found {
			each(active{r.compile(row), row.Version, *row.OnSince})
		}
		return err
	})
}

func (r *Rules) compile(row storedRow) *rule.Program {
	if known, ok := r.programs.Load(row.Name); ok && known.(compiled).definition == string(row.Definition) {
		return known.(compiled).program
	}
	program := rule.Load(row.Name, row.Definition)
	r.programs.Store(row.Name, compiled{string(row.Definition), program})
	return program
}

// NoticesOn reports whether the team gets the built-in notices of money.
func (r *Rules) NoticesOn(ctx context.Context) (on bool, err error) {
	err = r.DB.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM tingting.notices_off)`).Scan(&on)
	return on, err
}

// SetNotices turns the built-in notices on or off. Alerts and the daily summary go on.
func (r *Rules) SetNotices(ctx context.Context, by string, on bool) error {
	statement := `INSERT INTO tingting.notices_off DEFAULT VALUES ON CONFLICT DO NOTHING`
	if on {
		statement = `DELETE FROM tingting.notices_off`
	}
	_, err := r.DB.Exec(ctx, statement)
	if err == nil {
		r.Log.InfoContext(ctx, "notices changed", "on", on, "by", by)
	}
	return err
}
