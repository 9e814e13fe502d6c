package store

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tingting/tingting/shared/base/clock"
)

// outage is a run of failed connects.
type outage struct {
	mu           sync.Mutex
	began, known time.Time
}

// failed returns how long the outage has lasted. After a quiet minute nothing is
// known of it, and the database may be asleep again.
func (o *outage) failed() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	now := time.Now()
	if now.Sub(o.known) > time.Minute {
		o.began = now
	}
	o.known = now
	return now.Sub(o.began)
}

func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.known = time.Time{}
}

// connected repeats use while it fails to get a connection. Nothing was sent, so that is safe.
func connected[T any](ctx context.Context, db *DB, use func() (T, error)) (T, error) {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 400*time.Millisecond) {
		var result T
		err := db.connectInTime(ctx)
		if err == nil {
			result, err = use()
		}
		if err == nil {
			db.outage.end()
		}
		if _, ok := errors.AsType[*pgconn.ConnectError](err); !ok {
			return result, err
		}
		if advice := tlsAdvice(err); advice != "" {
			return result, fmt.Errorf("%w; %s", err, advice)
		}
		if !mayBeWaking(err) || db.outage.failed() >= db.timing.wake || clock.Sleep(ctx, pause) != nil {
			return result, err
		}
	}
}

// mayBeWaking is false for a refusal that waiting does not change, such as a wrong password.
func mayBeWaking(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return !ok || refusal.Code == "XX000" || isOutage(refusal.Code) // Neon's proxy says XX000
}

func tlsAdvice(err error) string {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown || unverified {
		return "if the provider signs its own certificates, as Supabase and RDS do, set TINGTING_DATABASE_CA_FILE"
	}
	if strings.Contains(err.Error(), "server refused TLS") && !strings.Contains(err.Error(), "SQLSTATE") {
		return "for a database without TLS on a private network, add sslmode=disable to TINGTING_DATABASE_URL"
	}
	return ""
}

// Acquire implements pgxpool.Pool's method.
func (db *DB) Acquire(ctx context.Context) (*pgxpool.Conn, error) {
	return connected(ctx, db, func() (*pgxpool.Conn, error) { return db.Pool.Acquire(ctx) })
}

// Ping makes one round trip.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.Exec(ctx, "-- ping")
	return err
}

// Exec implements Querier.
func (db *DB) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return connected(ctx, db, func() (pgconn.CommandTag, error) { return db.Pool.Exec(ctx, sql, args...) })
}

// Query implements Querier.
func (db *DB) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return connected(ctx, db, func() (pgx.Rows, error) { return db.Pool.Query(ctx, sql, args...) })
}

// QueryRow implements Querier.
func (db *DB) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	rows, err := db.Query(ctx, sql, args...)
	return firstRow{rows, err}
}

type firstRow struct {
	rows pgx.Rows
	err  error
}

func (r firstRow) Scan(into ...any) error {
	if r.err != nil {
		return r.err
	}
	_, err := pgx.CollectOneRow(r.rows, func(row pgx.CollectableRow) (struct{}, error) { return struct{}{}, row.Scan(into...) })
	return err
}

// Begin starts a transaction. Tx is usually the better choice.
func (db *DB) Begin(ctx context.Context) (pgx.Tx, error) { return db.BeginTx(ctx, pgx.TxOptions{}) }

// BeginTx starts a transaction with these options.
func (db *DB) BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error) {
	return connected(ctx, db, func() (pgx.Tx, error) { return db.Pool.BeginTx(ctx, options) })
}

// SendBatch sends the statements in one round trip, with one Sync.
func (db *DB) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	// The pool hides a failed connect in the results, so connect first, unless others already have.
	if db.Stat().AcquiredConns() == 0 {
		conn, err := db.Acquire(ctx)
		if err != nil {
			return pgx.FailedBatchResults(batch, err)
		}
		conn.Release()
	}
	return db.Pool.SendBatch(ctx, batch)
}
