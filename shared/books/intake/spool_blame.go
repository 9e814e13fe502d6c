package intake

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/shared/base/store"
)

var errUnread = errors.New("its reader failed")

// inClass reports whether err is Postgres's, with a code that starts with one of classes.
func inClass(err error, classes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc(classes, func(class string) bool { return strings.HasPrefix(refusal.Code, class) })
}

// blamesEntry reports that the same body would fail again, and another would not:
// for bad data, a constraint, a size limit or a RAISE, or because it cannot be read.
func blamesEntry(err error) bool {
	return errors.Is(err, errUnread) || isAnswer(err) || !store.Unavailable(err) && inClass(err, "22", "23", "54", "P0")
}

// DatabaseAway reports whether any other write would fail as this one did. When
// the error does not say, as after a timeout, it asks the database.
func DatabaseAway(ctx context.Context, db *store.DB, err error) bool {
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	_, refused := errors.AsType[*pgconn.PgError](err)
	oldSchema := inClass(err, "3F", "42")
	if unreachable || oldSchema || refused && store.Unavailable(err) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	return db.Ping(ctx) != nil
}
