// Package backup copies a shop into one sealed file, and back.
//
// A backup is one snapshot of every table of the schema, but for a short list.
// A restore is one transaction, which commits only once the file's last byte has
// proved whole. What must follow it is the same for every kind of restore, and so is not here: see package restored.
package backup

import (
	"context"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config/saved"
)

// Shop is what is backed up, and where to.
type Shop struct {
	DB    *store.DB
	Key   seal.Key
	Store blob.Store
	Plan  store.Plan
	// InEnvironment reports whether the environment gives a setting.
	InEnvironment func(name string) bool
	// Secrets are masked in the cause of a failure.
	Secrets []string
}

func (s Shop) settings() saved.File { return saved.File{Store: s.Store, Key: s.Key} }

// exactText makes every value's text read back the same on any server, and keeps it short. The
// timeouts are lifted because providers set them for queries.
const exactText = `
	SET LOCAL client_encoding = 'UTF8'; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL TimeZone = 'UTC';
	SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = escape;
	SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '5min'`

// Write streams a backup to w, while the shop goes on. It works on any version of the
// schema. It returns how many bytes the database sent, after a failure too.
func (s Shop) Write(ctx context.Context, w io.Writer) (traffic int64, err error) {
	if s.Key.IsZero() {
		return 0, errNoKey
	}
	settings, err := s.settings().Read(ctx)
	if err != nil {
		return 0, err
	}
	tables, err := tablesOf(ctx, s.DB)
	if err != nil {
		return 0, err
	}
	if len(tables) == 0 {
		return 0, errEmpty
	}
	var rows meter
	err = pgx.BeginTxFunc(ctx, s.DB, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		// Before the snapshot, in which a table that a migration then rewrote would look empty.
		if _, err := tx.Exec(ctx, exactText+`; LOCK `+namesOf(tables)+` IN ACCESS SHARE MODE`); err != nil {
			return err
		}
		m, err := describe(ctx, tx)
		if err != nil {
			return err
		}
		m.Settings = settings.Values
		file, err := create(w, s.Key, m)
		if err != nil {
			return err
		}
		rows.Writer = file
		for _, t := range m.Tables {
			if _, err := tx.Conn().PgConn().CopyTo(ctx, &rows, `COPY `+t.withColumns()+` TO STDOUT`); err != nil {
				return fmt.Errorf("copy %s: %w", t.Name, err)
			}
			if err := file.endTable(); err != nil {
				return err
			}
		}
		return file.Close()
	})
	return rows.bytes, err
}

func describe(ctx context.Context, tx pgx.Tx) (m manifest, err error) {
	if m.Tables, err = tablesOf(ctx, tx); err != nil {
		return m, err
	}
	err = tx.QueryRow(ctx, `
		SELECT now(), (SELECT max(version_id) FROM tingting.migrations),
		       (SELECT coalesce(json_object_agg(sequencename, last_value), '{}') FROM pg_sequences
		        WHERE schemaname = 'tingting' AND last_value IS NOT NULL AND sequencename <> 'migrations_id_seq')`).Scan(&m.TakenAt, &m.Schema, &m.Sequences)
	return m, err
}

// meter counts rows as they came over the network, each in a message of its own.
type meter struct {
	io.Writer
	bytes int64
}

func (m *meter) Write(row []byte) (int, error) {
	const messageHeader = 5
	m.bytes += messageHeader + int64(len(row))
	return m.Writer.Write(row)
}
