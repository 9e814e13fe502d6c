// Package migrations holds the schema as numbered SQL files. A released file
// is never edited. Rolling back a deployment does not roll back its SQL, so the
// last release must still store or spool a webhook on a newer schema.
package migrations

import (
	"context"
	"embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/tingting/tingting/shared/base/store"
)

// Files are the migrations.
//
//go:embed *.sql
var Files embed.FS

// Apply brings the schema up to date and returns how many files it applied.
// Any number of processes may call it at once.
func Apply(ctx context.Context, db *store.DB) (int, error) {
	// IF NOT EXISTS alone fails when two processes race.
	err := db.Tx(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, Lock+`; CREATE SCHEMA IF NOT EXISTS tingting`)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("create the schema: %w", err)
	}

	// Connections of its own: goose's lock needs a second one, whatever the pool's size.
	conns := stdlib.OpenDB(*db.Config().ConnConfig)
	defer conns.Close()
	locker, err := lock.NewPostgresTableLocker(
		lock.WithTableName("tingting.migration_lock"),
		lock.WithTableLockTimeout(250*time.Millisecond, 480),
	)
	if err != nil {
		return 0, err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, conns, Files,
		goose.WithTableName("tingting.migrations"), goose.WithLocker(locker))
	if err != nil {
		return 0, err
	}
	applied, err := provider.Up(ctx)
	if err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
	}
	return len(applied), nil
}

// ApplyIfNew is Apply for a database that has no schema, and leaves any other as it is.
// Callers take turns, so that none sees half of the schema that another is making.
func ApplyIfNew(ctx context.Context, db *store.DB) (applied int, err error) {
	err = db.Tx(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('tingting.new'))`); err != nil {
			return err
		}
		has, err := hasSchema(ctx, db)
		if err == nil && !has {
			applied, err = Apply(ctx, db)
		}
		return err
	})
	return applied, err
}

func hasSchema(ctx context.Context, db *store.DB) (has bool, err error) {
	err = db.QueryRow(ctx, `SELECT to_regclass('tingting.migrations') IS NOT NULL`).Scan(&has)
	return has, err
}

// Pending returns how many files Apply would apply, and changes nothing.
func Pending(ctx context.Context, db *store.DB) (int, error) {
	files, err := Files.ReadDir(".")
	if err != nil {
		return 0, err
	}
	if begun, err := hasSchema(ctx, db); err != nil || !begun {
		return len(files), err
	}
	var applied int
	err = db.QueryRow(ctx, `SELECT count(*) FROM tingting.migrations WHERE version_id > 0`).Scan(&applied)
	return max(len(files)-applied, 0), err
}
