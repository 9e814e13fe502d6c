package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/config/saved"
)

// Restored is what a restore brought back.
type Restored struct {
	TakenAt  time.Time
	Rows     map[string]int64 // by table
	Settings []string         // the names of those that the shop lacked
	// Foreign are the tables that somebody had added to the schema. A backup has their rows but not their shapes, so they are left out.
	Foreign []string
	OldKey  bool // the key that was replaced opened it
}

// Restore fills a database that has no shop data, and migrates it. It takes all or nothing.
func (s Shop) Restore(ctx context.Context, r io.Reader) (Restored, error) {
	file, err := open(r, s.Key)
	if err != nil {
		return Restored{}, err
	}
	if file.Schema > migrations.Newest() {
		return Restored{}, errNewer
	}
	// The pool waits for a database that is waking, but would take the building of an index for an outage.
	if err := s.DB.Ping(ctx); err != nil {
		return Restored{}, err
	}
	conn, err := pgx.ConnectConfig(ctx, s.DB.Config().ConnConfig)
	if err != nil {
		return Restored{}, err
	}
	defer conn.Close(ctx)

	done := Restored{TakenAt: file.TakenAt, Rows: map[string]int64{}, OldKey: file.oldKey}
	err = pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if err := takeEmpty(ctx, tx); err != nil {
			return err
		}
		if err := migrations.Rebuild(ctx, tx, file.Schema, func() error { return done.load(ctx, tx, file) }); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE tingting.restores SET whole_until = $1 WHERE NOT held`, file.TakenAt); err != nil {
			return err
		}
		if err := Declare(ctx, tx); err != nil {
			return err
		}
		done.Settings, err = s.addSettings(ctx, file.Settings)
		return err
	})
	return done, err
}

// Declare has the database take itself for restored at its next use. Not at once,
// because the shop may go on sending from another database until it is pointed at this one.
func Declare(ctx context.Context, q store.Querier) error {
	_, err := q.Exec(ctx, `
		WITH forgotten AS (UPDATE tingting.restores SET identity = 'restored', checked_for = NULL)
		SELECT tingting.ensure_task($1, now(), false)`, restored.KindRecover)
	return err
}

// takeEmpty locks the database's tables, if they hold no shop data.
func takeEmpty(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, exactText+`; `+migrations.Lock); err != nil {
		return err
	}
	// Once without the lock, which would stop a shop that is at work.
	if err := refuseShopData(ctx, tx); err != nil {
		return err
	}
	tables, err := tablesOf(ctx, tx)
	if err != nil || len(tables) == 0 {
		return err
	}
	if _, err := tx.Exec(ctx, `LOCK `+namesOf(tables)); err != nil {
		return err
	}
	return refuseShopData(ctx, tx)
}

func refuseShopData(ctx context.Context, tx pgx.Tx) error {
	data, err := shopData(ctx, tx)
	if err != nil || len(data) == 0 {
		return err
	}
	var held []string
	for _, h := range data {
		held = append(held, fmt.Sprint(h.Table, " ", h.Rows))
	}
	return fault.Conflict("has_shop_data", "the database already holds shop data (%s), and a restore needs one with none", strings.Join(held, ", "))
}

// guard is a trigger, a foreign key or an index: what would refuse, change or slow rows that come table by table.
type guard struct{ Lift, PutBack string }

const guards = `
	SELECT format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
	FROM pg_index JOIN pg_class c ON c.oid = indrelid WHERE relnamespace = 'tingting'::regnamespace AND NOT indisunique AND NOT indisexclusion
	UNION ALL
	SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
	       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
	FROM pg_constraint WHERE connamespace = 'tingting'::regnamespace AND contype = 'f'
	UNION ALL
	SELECT format('ALTER TABLE %s DISABLE TRIGGER USER', oid::regclass), format('ALTER TABLE %s ENABLE TRIGGER USER; ANALYZE %1$s', oid::regclass)
	FROM pg_class WHERE relnamespace = 'tingting'::regnamespace AND relkind = 'r'`

// load fills a schema that is as the file's was.
func (done *Restored) load(ctx context.Context, tx pgx.Tx, file *reader) error {
	ours, err := tablesOf(ctx, tx)
	if err != nil {
		return err
	}
	all, err := store.All[guard](ctx, tx, guards)
	if err != nil {
		return err
	}
	var lift, putBack []string
	for _, g := range all {
		lift, putBack = append(lift, g.Lift), append(putBack, g.PutBack)
	}
	if _, err := tx.Exec(ctx, strings.Join(lift, ";")); err != nil {
		return err
	}
	for _, t := range file.Tables {
		if !slices.ContainsFunc(ours, func(own table) bool { return own.Name == t.Name }) {
			done.Foreign = append(done.Foreign, t.Name)
			_, err = io.Copy(io.Discard, &rows{file: file})
		} else {
			done.Rows[t.Name], err = loadTable(ctx, tx, t, &rows{file: file})
		}
		if err != nil {
			return err
		}
	}
	if err := file.end(); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `SET CONSTRAINTS ALL IMMEDIATE;`+strings.Join(putBack, ";")+`; SET CONSTRAINTS ALL DEFERRED`); err != nil {
		return err
	}
	var names []string
	var values []int64
	for name, value := range file.Sequences {
		names, values = append(names, name), append(values, value)
	}
	_, err = tx.Exec(ctx, `SELECT setval(to_regclass(format('tingting.%I', name)), value) FROM unnest($1::text[], $2::bigint[]) AS s (name, value)`, names, values)
	return err
}

func loadTable(ctx context.Context, tx pgx.Tx, t table, from *rows) (int64, error) {
	// A migration may have put a first row in it.
	if _, err := tx.Exec(ctx, `DELETE FROM `+t.quoted()); err != nil {
		return 0, err
	}
	copied, err := tx.Conn().PgConn().CopyFrom(ctx, from, `COPY `+t.withColumns()+` FROM STDIN`)
	if from.err != nil && !errors.Is(from.err, io.EOF) {
		return 0, from.err
	}
	if err != nil {
		return 0, fmt.Errorf("restore %s: %w", t.Name, err)
	}
	return copied.RowsAffected(), nil
}

// addSettings saves those that the shop has in neither layer.
func (s Shop) addSettings(ctx context.Context, earlier config.Values) (added []string, err error) {
	earlier = maps.Clone(earlier)
	maps.DeleteFunc(earlier, func(name, _ string) bool { return s.InEnvironment(name) })
	before, after, err := s.settings().Update(ctx, saved.ByCommand, func(present config.Values) (config.Values, error) {
		return config.Over(present, earlier), nil
	})
	for _, edit := range saved.Edits(before.Values, after.Values) {
		added = append(added, edit.Name)
	}
	return added, err
}
