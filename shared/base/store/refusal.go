package store

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/shared/base/fault"
)

// Refusal turns the error of an SQL function that checks outside input into a
// fault. Such a function puts the fault's code where a constraint's name goes.
// JSON that Postgres cannot hold gets the code unstorable.
func Refusal(err error, unstorable string) error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		return err
	case refusal.Code == "23505":
		return fault.Conflict(refusal.ConstraintName, "%s", refusal.Message)
	case refusal.Code == "22023":
		return fault.Invalid(refusal.ConstraintName, "%s", refusal.Message)
	case strings.HasPrefix(refusal.Code, "22"), refusal.Code == "54001": // NUL, half a surrogate pair, endless nesting
		return fault.Invalid(unstorable, "it cannot be stored: %s", strings.TrimSpace(refusal.Message+". "+refusal.Detail))
	}
	return err
}
