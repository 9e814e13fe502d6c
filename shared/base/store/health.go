package store

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const pingTimeout = 500 * time.Millisecond

var errSilent = errors.New("the database has stopped answering")

// dropBadConnections keeps a connection that is dead, silent or left read-only from being used for long.
func (db *DB) dropBadConnections(config *pgxpool.Config) {
	// Set for each connection, so that migrations, which copy ConnConfig, may take their time.
	config.BeforeConnect = func(_ context.Context, c *pgx.ConnConfig) error {
		dial := c.DialFunc
		c.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &watchedConn{Conn: conn, limit: db.timing.longestSilence}, nil
		}
		return nil
	}

	// Idle connections die together, and finding each dead by its own ping would
	// outlast a gateway's patience. So the first failure drops them all.
	timeout := cmp.Or(config.PingTimeout, pingTimeout)
	config.PingTimeout = timeout
	config.ShouldPing = func(ctx context.Context, p pgxpool.ShouldPingParams) bool {
		if p.IdleDuration < db.timing.idleBeforePing {
			return false
		}
		if skip, ok := ctx.Value(skipPingKey{}).(skipPing); ok {
			skip(timeout)
			return false
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		if p.Conn.Ping(ctx) != nil {
			db.Reset()
		}
		return false
	}

	// A session that began during a read-only spell stays read-only after it, so it serves once.
	config.PrepareConn = func(_ context.Context, conn *pgx.Conn) (usable bool, _ error) {
		session := conn.PgConn()
		if session.ParameterStatus("default_transaction_read_only") != "on" && session.ParameterStatus("in_hot_standby") != "on" {
			return !conn.IsClosed(), nil
		}
		_, served := session.CustomData()["served"]
		session.CustomData()["served"] = true
		return !served && !conn.IsClosed(), nil
	}
}

// watchedConn closes itself when a read has waited for limit. It cannot use the
// connection's deadline, which pgx sets and clears.
type watchedConn struct {
	net.Conn
	limit  time.Duration
	silent atomic.Bool
}

func (c *watchedConn) Read(p []byte) (int, error) {
	timer := time.AfterFunc(c.limit, func() {
		c.silent.Store(true)
		_ = c.Close() // the read reports the failure
	})
	n, err := c.Conn.Read(p)
	timer.Stop()
	if err != nil && c.silent.Load() {
		return n, errSilent
	}
	return n, err
}
