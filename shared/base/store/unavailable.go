package store

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Unavailable reports whether err says that the database is down, silent,
// read-only, full or out of connections, and not that the statement is wrong.
func Unavailable(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Supavisor ends a session with XX000 when it has no server to give. From Postgres, that code is one statement's failure.
		return isOutage(refusal.Code) || refusal.Code == "XX000" && refusal.Severity == "FATAL"
	}
	if _, overHTTP := errors.AsType[*url.Error](err); overHTTP {
		return false
	}
	_, broken := errors.AsType[*net.OpError](err)
	// pgx gives the context's own error when time runs out in the wait for a connection.
	return broken || pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, errSilent) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

func isOutage(sqlState string) bool {
	switch sqlState {
	case "25006", // read-only
		"25P03", "25P04", "55P03": // the server's own timeouts
		return true
	}
	// The connection, the server's resources, its shutdown, its disk.
	for _, class := range []string{"08", "53", "57", "58"} {
		if strings.HasPrefix(sqlState, class) {
			return true
		}
	}
	return false
}
