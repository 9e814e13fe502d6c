package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/store"
)

// A history is one real day, copied to each of the days before it. Years of
// trade through the product would take longer than the whole benchmark.
const (
	firstID = 10_000_000
	idsADay = 5000
)

// copied is a table that grows, and the rows of it that each earlier day has.
type copied struct {
	table, rows string
	pruned      bool // it holds only 30 days
}

var growing = []copied{
	{"orders", "true", false},
	{"transactions", "true", false},
	{"sightings", "true", false},
	{"allocations", "true", false},
	{"audit_log", "true", false},
	{"reversals", "true", false},
	{"woo_orders", "true", false},
	{"zalo_token_events", "true", false},
	{"snapshots", "true", true},
	{"events", "true", true},
	{"runs", "state <> 'waiting'", true},
	{"run_actions", "true", true},
	{"task_queue", "finished_at IS NOT NULL AND idempotency_key ~ '^DH'", true},
}

type column struct{ Name, Type string }

func (c column) isText() bool {
	return strings.Contains(c.Type, "text") || strings.Contains(c.Type, "json")
}

// tagged puts the tag into order codes and run keys, which are random.
func (c column) tagged() string {
	if !c.isText() {
		return c.Name
	}
	return fmt.Sprintf(`regexp_replace(regexp_replace(%s::text, '\mTT([2-9][0-9A-Z]{6})\M', 'T%d\1', 'g'), '\m[0-9a-f]{5}([0-9a-f]{27})', 'x%[2]d\1', 'g')::%s AS %[1]s`,
		c.Name, tag, c.Type)
}

// earlier is the column's value, "ago" days before.
func (c column) earlier(table string) string {
	retag := fmt.Sprintf("replace(%s::text, '%d', (1000 + ago)::text)::%s", c.Name, tag, c.Type)
	switch {
	case table == "woo_orders" && c.Name == "read_at": // open orders are read again each day
		return c.Name
	case table == "events" && c.Name == "transaction_id": // it points into its snapshot, which is copied as it is
		return c.Name
	case c.Type == "uuid":
		return fmt.Sprintf("md5(%s::text || ago)::uuid", c.Name)
	case c.Name == "external_id" || c.Name == "entry_key":
		return c.Name + " || '-' || ago"
	case c.isText() || table == "woo_orders" && c.Name == "id":
		return retag
	case strings.HasPrefix(c.Type, "timestamp"):
		return c.Name + " - ago * interval '1 day'"
	case c.Name == "position": // tenths of a microsecond
		return c.Name + " - ago * 86400e7::bigint"
	case c.Type == "bigint" && (c.Name == "id" || c.Name == "fingerprint" || strings.HasSuffix(c.Name, "_id")):
		return fmt.Sprintf("%s - ago * %d", c.Name, idsADay)
	}
	return c.Name
}

func list(columns []column, each func(column) string) string {
	var parts []string
	for _, c := range columns {
		parts = append(parts, each(c))
	}
	return strings.Join(parts, ", ")
}

// addPast puts so many days before today, and writes each table oldest first, as it would have grown.
func (d database) addPast(t *testing.T, days int) {
	var keep, tables, fill, dropIndexes, makeIndexes []string
	for _, g := range growing {
		table, today := "tingting."+g.table, "today_"+g.table
		columns, err := store.All[column](t.Context(), d.DB, `
			SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute
			WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum`, table)
		must(t, err)
		back := days
		if g.pruned {
			back = 30
		}
		names := list(columns, func(c column) string { return c.Name })
		insert := fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE ", table, names)
		tables = append(tables, table)
		keep = append(keep, fmt.Sprintf("CREATE TEMP TABLE %s ON COMMIT DROP AS SELECT %s FROM %s ORDER BY 1", today, names, table))
		fill = append(fill,
			insert+fmt.Sprintf(`
				WITH day AS MATERIALIZED (SELECT %s FROM %s WHERE %s)
				SELECT past.* FROM generate_series(%d, 1, -1) ago, LATERAL (SELECT %s FROM day OFFSET 0) past`,
				list(columns, column.tagged), today, g.rows, back, list(columns, func(c column) string { return c.earlier(g.table) })),
			insert+"TABLE "+today)

		// Building an index at the end is several times quicker than adding to it.
		const indexes = " FROM pg_index WHERE indrelid = $1::regclass AND NOT indisunique"
		dropIndexes = append(dropIndexes, d.Strings(t, "SELECT 'DROP INDEX ' || indexrelid::regclass"+indexes, table)...)
		makeIndexes = append(makeIndexes, d.Strings(t, "SELECT pg_get_indexdef(indexrelid)"+indexes, table)...)
	}
	empty := []string{"TRUNCATE " + strings.Join(tables, ", ")}
	d.unguarded(t, slices.Concat(keep, empty, dropIndexes, fill, makeIndexes)...)
	d.Exec(t, "VACUUM ANALYZE")
}

// shopWithHistory has traded at the same daily volume until it has so many orders.
func (b *bench) shopWithHistory(t *testing.T, orders int) *busyShop {
	s := b.newBusyShop(t)
	day := timed(func() { s.trade(t) })
	past := timed(func() { s.db.addPast(t, orders/ordersADay-1) })
	s.db.expect(t, orders, "tingting.orders")
	say(t, "%d orders: today took %.0f s, and the past %.0f s", orders, day.Seconds(), past.Seconds())
	return s
}
