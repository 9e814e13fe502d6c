package token

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/service/zalo"
)

// A receipt is a pair that Zalo has given, with all that is needed to store it
// later, from another process, any number of times.
type receipt struct {
	ID          string    `json:"id"`
	OAID        string    `json:"oa_id"`
	Pair        zalo.Pair `json:"pair"`
	Cause       Cause     `json:"cause"`
	AskedAt     time.Time `json:"asked_at"`     // before the request, so the expiry errs early
	ConnectedAt time.Time `json:"connected_at"` // names the chain
	Replaces    int64     `json:"replaces"`     // the generation that was spent; zero starts a chain
}

func (r receipt) expiresAt() time.Time { return r.AskedAt.Add(cmp.Or(r.Pair.Life, zalo.AccessLife)) }
func (r receipt) statedLife() int      { return int(r.Pair.Life.Seconds()) }

func (k *Keeper) sealReceipt(r receipt) string {
	encoded, _ := json.Marshal(r) // strings, numbers and the database's times always encode
	return k.opts.Key.Seal(string(encoded), "receipt", r.ID)
}

func (k *Keeper) openReceipt(id, sealed string) (receipt, error) {
	encoded, err := k.opts.Key.Open(sealed, "receipt", id)
	if err != nil {
		return receipt{}, fault.Unavailable("token_unreadable", "the waiting pair %s is %v; it was left as it is", id, err)
	}
	var r receipt
	return r, json.Unmarshal([]byte(encoded), &r)
}

// keep does not give up on a pair: it tries Postgres, then the escrow, and both
// again until the run ends, when the pair stays in memory for the next run. It
// returns nil only if Postgres has the pair.
func (k *Keeper) keep(ctx context.Context, r receipt) error {
	for {
		dbErr := k.insist(ctx, func(ctx context.Context) error { return k.commit(ctx, r) })
		if dbErr == nil {
			return nil
		}
		escrowErr := k.putInEscrow(ctx, r)
		if escrowErr == nil {
			k.log.ErrorContext(ctx, "zalo pair put in escrow", "oa_id", r.OAID, "error", dbErr)
			k.opts.WakeRefresh(context.WithoutCancel(ctx))
			return fault.Unavailable("pair_in_escrow",
				"OA %s: the database would not take the new pair; it is safe in escrow, and the next refresh run stores it", r.OAID)
		}
		err := errors.Join(dbErr, escrowErr)
		k.log.ErrorContext(ctx, "zalo pair is only in this process's memory", "oa_id", r.OAID, "error", err)
		if deadline, ok := ctx.Deadline(); ctx.Err() != nil || ok && time.Until(deadline) < k.timeout.keeping() {
			k.carry(r)
			return fmt.Errorf("OA %s: neither the database nor the escrow took the new pair: %w", r.OAID, err)
		}
	}
}

// insist repeats a write for some seconds, even if the run has been cancelled.
func (k *Keeper) insist(ctx context.Context, write func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), k.timeout.save)
	defer cancel()
	for tries := 0; ; tries++ {
		// One connection that hangs must not use up every try.
		try, cancelTry := context.WithTimeout(ctx, k.timeout.save/2)
		err := write(try)
		cancelTry()
		if err == nil || tries == 5 || clock.Sleep(ctx, k.opts.RetryPause<<tries) != nil {
			return err
		}
	}
}

// commit puts a pair in Postgres, and changes nothing the second time.
//
// A rotation is guarded by the generation that it spent, not by the lease: a
// writer that outlived its lease still holds the only live pair. Only a newer
// chain makes it worthless.
func (k *Keeper) commit(ctx context.Context, r receipt) error {
	var err error
	if r.Replaces == 0 {
		_, err = k.db.Exec(ctx, `
			INSERT INTO tingting.zalo_new_pair (id, sealed) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING`,
			r.ID, k.sealReceipt(r))
	} else {
		_, err = k.db.Exec(ctx, `
			WITH stored AS (
				UPDATE tingting.zalo_oa_token
				SET access_token = $4, refresh_token = $5, access_expires_at = $6, updated_at = now(),
				    generation = generation + 1, revision = revision + 1,
				    state = CASE WHEN state = 'exported' THEN state ELSE 'active' END,
				    doubt_since = NULL, lock_owner = NULL, lock_until = NULL
				WHERE oa_id = $1 AND connected_at = $2 AND generation = $3
				RETURNING oa_id, generation
			), resolved AS (
				UPDATE tingting.zalo_token_events SET handled_at = now()
				WHERE oa_id = (SELECT oa_id FROM stored) AND status = 'dead' AND handled_at IS NULL
			)
			INSERT INTO tingting.zalo_token_events (oa_id, status, cause, generation, expires_in)
			SELECT oa_id, 'ok', $7, generation, nullif($8, 0) FROM stored`,
			r.OAID, r.ConnectedAt, r.Replaces,
			k.opts.Key.Seal(r.Pair.Access, r.OAID, accessField), k.opts.Key.Seal(r.Pair.Refresh, r.OAID, refreshField),
			r.expiresAt(), r.Cause, r.statedLife())
	}
	if err != nil {
		return fmt.Errorf("store the pair of OA %s: %w", r.OAID, err)
	}
	return nil
}
