package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrBadURL stands in for the parser's error, which may quote the password.
var ErrBadURL = errors.New("not a Postgres URL such as postgres://user:password@host/database (percent-encode @ : / ? # % in the password)")

// Options say which database to open, and how.
type Options struct {
	URL string
	// CA holds the certificates, in PEM, that may have signed the server's. Empty means the system's.
	CA string
}

// Open is OpenWith for a URL alone.
func Open(url string) (*DB, error) { return OpenWith(Options{URL: url}) }

// OpenWith prepares a pool without connecting: a request that is refused for its
// key never wakes the database.
func OpenWith(opts Options) (*DB, error) {
	config, err := pgxpool.ParseConfig(opts.URL)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("names the file %s, which cannot be read (%w); give a CA certificate as TINGTING_DATABASE_CA_FILE", file.Path, file.Err)
	}
	if err != nil {
		return nil, ErrBadURL
	}
	if err := verifyServer(&config.ConnConfig.Config, opts); err != nil {
		return nil, err
	}
	// This mode costs one round trip even the first time. Named prepared statements
	// collide behind PgBouncer before 1.21, so they must be asked for.
	if !strings.Contains(opts.URL, "default_query_exec_mode=cache_statement") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec
	}
	if !strings.Contains(opts.URL, "pool_max_conns=") {
		config.MaxConns = 8
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		addParameterTypes(conn.TypeMap())
		return nil
	}
	db := &DB{timing: standardTiming}
	db.dropBadConnections(config)
	if db.Pool, err = pgxpool.NewWithConfig(context.Background(), config); err != nil {
		return nil, fmt.Errorf("open database: %w", err)
	}
	return db, nil
}

// Close does not wait long for a silent server to confirm that its connections have ended.
func (db *DB) Close() {
	closed := make(chan struct{})
	go func() {
		db.Pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(2 * time.Second):
	}
}
