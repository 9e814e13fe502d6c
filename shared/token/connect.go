package token

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/service/zalo"
)

// Connection is a chain that has just been started.
type Connection struct {
	OAID      string // whose the pair is, which need not be the OA that was named
	Name      string
	Confirmed bool // false if getoa gave no answer; later runs ask again
}

func (c Connection) String() string {
	if c.Name == "" {
		return "OA " + c.OAID
	}
	return "OA " + c.OAID + " (" + c.Name + ")"
}

var tokenShape = regexp.MustCompile(`^[!#-&(-z|~]+$`) // printable ASCII, less quotes and braces

// Import spends a refresh token at once, which starts a chain that only we hold.
// If that fails, the stored chain stays as it was.
func (k *Keeper) Import(ctx context.Context, oaID, refreshToken string) (Connection, error) {
	if err := k.requireZalo(); err != nil {
		return Connection{}, err
	}
	refreshToken = strings.TrimSpace(refreshToken)
	switch {
	case !oaIDShape.MatchString(oaID):
		return Connection{}, fault.Invalid("invalid_oa_id", "an OA's id is a number of about 19 digits, shown in its management page")
	case refreshToken == "":
		return Connection{}, fault.Invalid("invalid_token", "the refresh token is empty")
	case !tokenShape.MatchString(refreshToken):
		return Connection{}, fault.Invalid("invalid_token", "give the refresh token alone, on one line, without quotes, spaces or JSON")
	}
	return k.connect(ctx, receipt{ID: rand.Text(), OAID: oaID, Cause: CauseImported}, func(ctx context.Context) (zalo.Pair, *zalo.Failure) {
		return k.opts.Zalo.Refresh(ctx, refreshToken)
	})
}

// connect gets a new chain's first pair, saves it, and only then asks whose it is.
func (k *Keeper) connect(ctx context.Context, r receipt, ask func(context.Context) (zalo.Pair, *zalo.Failure)) (Connection, error) {
	oaID := r.OAID
	// This also shows, before anything is spent, that the database is there.
	var now time.Time
	var foreign *string
	err := k.db.QueryRow(ctx, `
		SELECT now(), min(oa_id) FROM tingting.zalo_oa_token WHERE NOT refresh_token ^@ ANY ($1::text[])`,
		k.opts.Key.Prefixes()).Scan(&now, &foreign)
	if err != nil {
		return Connection{}, fmt.Errorf("check the stored tokens: %w", err)
	}
	if foreign != nil {
		return Connection{}, unreadable(*foreign, seal.ErrWrongKey)
	}

	call, cancel, err := k.callContext(ctx)
	if err != nil {
		return Connection{}, err
	}
	defer cancel()
	// Once Zalo has given a pair, the withdrawal stands until that is filed, by whichever process.
	if err := k.withdraw(ctx, r.ID); err != nil {
		return Connection{}, err
	}
	pair, failure := ask(call)
	if failure != nil {
		defer k.reinstate(ctx, r.ID)
		err := errors.Join(refreshFault(oaID, failure), k.recordFailedConnect(ctx, oaID, failure))
		if failure.Class == zalo.NoAnswer {
			_ = k.recheck(ctx, oaID) // Zalo may have made a pair all the same; a loss leaves its own dead letter
		}
		return Connection{}, err
	}

	r.Pair, r.AskedAt, r.ConnectedAt = pair, now, now
	if err := k.keep(ctx, r); err != nil {
		return Connection{}, err
	}
	filed, err := k.identify(ctx, r)
	if err != nil || filed.waits {
		k.log.ErrorContext(ctx, "zalo pair saved but not filed", "oa_id", oaID, "error", err)
		k.opts.WakeRefresh(context.WithoutCancel(ctx))
		return Connection{}, fault.Unavailable("pair_waiting", "OA %s: the new pair is saved, and the next refresh run puts it to use", oaID)
	}
	// Another consent, or another system, has already replaced the pair.
	if filed.dead {
		return filed.Connection, k.recheck(ctx, filed.OAID)
	}
	return filed.Connection, nil
}

// recordFailedConnect writes the dead letter as handled: a person was watching.
func (k *Keeper) recordFailedConnect(ctx context.Context, oaID string, f *zalo.Failure) error {
	_, err := k.db.Exec(ctx, `
		INSERT INTO tingting.zalo_token_events (oa_id, status, cause, zalo_code, detail, raw_response, handled_at)
		VALUES ($1, 'dead', $2, $3, $4, $5, now())`,
		oaID, CauseConnectFailed, f.Code, f.Detail, f.Reply)
	return err
}
