package backup

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
)

// leftOut are the only tables that a backup lacks. They are about one database or account, and not about the shop.
var leftOut = []string{"migrations", "migration_lock", "write_probe", "awake_time", "aws_free_plan", "backups", "logins"}

// fillsByItself are the tables that Tingting writes even for a shop that does nothing, each with the
// condition of the rows that are the shop's all the same. Every row of any other table is shop data.
var fillsByItself = map[string]string{
	"people": "NOT by_password", "task_queue": "kind IN ('telegram.send', 'webhook.send')",
	"alerts": "false", "evidence": "false", "reconciliations": "false", "replaced_keys": "false", "restores": "false", "sweeps": "false",
	"task_lanes": "false", "telegram_chats": "false", "telegram_webhooks": "false", "woo_poll": "false",
}

// table has the columns that are stored, and not worked out from others.
type table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

// tablesOf asks the database, so that a new table is in every backup without a word here.
func tablesOf(ctx context.Context, q store.Querier) ([]table, error) {
	return store.All[table](ctx, q, `
		SELECT relname::text, ARRAY(SELECT attname::text FROM pg_attribute
		                            WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum)
		FROM pg_class c WHERE relnamespace = to_regnamespace('tingting') AND relkind = 'r' AND relname <> ALL ($1::text[]) ORDER BY relname`, leftOut)
}

func (t table) quoted() string { return pgx.Identifier{"tingting", t.Name}.Sanitize() }

func (t table) withColumns() string {
	var columns []string
	for _, column := range t.Columns {
		columns = append(columns, pgx.Identifier{column}.Sanitize())
	}
	return t.quoted() + " (" + strings.Join(columns, ", ") + ")"
}

func namesOf(tables []table) string {
	var names []string
	for _, t := range tables {
		names = append(names, t.quoted())
	}
	return strings.Join(names, ", ")
}

// holding is a table that has shop data. Any insert, update or delete changes Rows or Writers.
type holding struct {
	Table   string
	Rows    int64
	Writers string // the sum of the ids of the transactions that last wrote each row
}

// shopData reads every table in the database, and has it send one row for each.
func shopData(ctx context.Context, q store.Querier) ([]holding, error) {
	tables, err := tablesOf(ctx, q)
	if err != nil || len(tables) == 0 {
		return nil, err
	}
	var counts, names []string
	for i, t := range tables {
		condition, partly := fillsByItself[t.Name]
		if !partly {
			condition = "true"
		}
		names = append(names, t.Name)
		counts = append(counts, fmt.Sprintf(
			`SELECT ($1::text[])[%d], count(*), sum(xmin::text::bigint)::text FROM %s WHERE %s HAVING count(*) > 0`, i+1, t.quoted(), condition))
	}
	return store.All[holding](ctx, q, strings.Join(counts, " UNION ALL ")+" ORDER BY 1", names)
}

// digest changes with the shop's data and its saved settings. It is empty if there is no shop data.
func (s Shop) digest(ctx context.Context) (string, error) {
	data, err := shopData(ctx, s.DB)
	if err != nil || len(data) == 0 {
		return "", err
	}
	settings, err := s.settings().Read(ctx)
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, data, settings.Revision))), err
}
