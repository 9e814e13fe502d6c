package token

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/service/zalo"
)

// Refresh is one scheduled run: it stores pairs left over from earlier runs, then
// probes every OA and rotates those that are due, each on its own, and publishes
// the result. It returns the OAs that it rotated.
// Losing a lease, or an OA that waits, is no error.
func (k *Keeper) Refresh(ctx context.Context) (rotated []string, err error) {
	if !k.Enabled() {
		return nil, nil
	}
	// Going on without the leftovers is safe: the row of a pair in escrow is
	// leased or in doubt, and its probe cannot pass.
	began := k.opts.Now()
	leftovers := k.takeUp(ctx)

	chains, pairsWait, err := k.survey(ctx, "")
	if pairsWait {
		leftovers = errors.Join(leftovers, k.fileWaiting(ctx))
		chains, _, err = k.survey(ctx, "")
	}
	if err != nil {
		return nil, errors.Join(leftovers, err)
	}

	done, errs := make([]bool, len(chains)), make([]error, len(chains))
	var wg sync.WaitGroup
	for i, c := range chains {
		wg.Go(func() { done[i], errs[i] = k.tend(ctx, c) })
	}
	wg.Wait()

	for i, c := range chains {
		if done[i] {
			rotated = append(rotated, c.oaID)
		}
	}
	if err = errors.Join(errs...); err != nil {
		k.opts.WakeAlert(ctx)
	}
	return rotated, errors.Join(leftovers, err, k.publishRun(ctx, began, leftovers != nil))
}

func (k *Keeper) tend(ctx context.Context, c chain) (rotated bool, err error) {
	if c.state == Exported && !k.opts.Key.SealedWithOld(c.sealedRefresh) {
		return false, nil
	}
	if c, err = k.opened(c); err != nil {
		return false, err
	}
	if err := k.reseal(ctx, c); err != nil {
		return false, err
	}
	c, reclaimed, err := k.reclaim(ctx, c)
	if err != nil {
		return false, err
	}
	rotated, err = k.advance(ctx, c)
	if reclaimed && !rotated && err == nil {
		err = fault.Unavailable("zalo_no_answer", "OA %s: an earlier refresh stopped half way, and its outcome is not known yet", c.oaID)
	}
	return rotated, err
}

// advance does the one thing, if any, that the chain's state allows.
func (k *Keeper) advance(ctx context.Context, c chain) (rotated bool, err error) {
	if c.leased() || c.state == Lost || c.state == Exported {
		return false, nil
	}
	if c.state == InDoubt && c.expired() {
		return false, k.holdUnprovable(ctx, c)
	}
	found, err := k.probe(ctx, c)
	if err != nil || found == gone {
		return false, err
	}
	switch {
	case c.state == Active && c.due(k.opts.Every):
		return k.rotate(ctx, c)
	// seenAt is from before the probe, so the probe ran after the send had settled.
	case c.state == InDoubt && found == alive && c.seenAt.Sub(*c.doubtSince) >= k.opts.Settle:
		return k.rotate(ctx, c)
	}
	return false, nil
}

// rotate spends the chain's refresh token, if it gets the lease.
func (k *Keeper) rotate(ctx context.Context, c chain) (rotated bool, err error) {
	// The call's clock starts before the lease's, so a process that stalls in
	// between finds its time used up and sends nothing.
	call, cancel, err := k.callContext(ctx)
	if err != nil {
		return false, fmt.Errorf("OA %s: %w", c.oaID, err)
	}
	defer cancel()

	owner := rand.Text()
	leasedAt, leased, err := k.lease(call, c, owner)
	if !leased {
		return false, err
	}
	// Publishing the lease withdraws the token. By the last call it has lapsed by itself.
	if _, err := k.publish(ctx, nil); err != nil && c.expiresAt.Sub(leasedAt) > lastCall {
		unsent := &zalo.Failure{Class: zalo.NotSent, Detail: oneLine(err), Reply: oneLine(err)}
		return false, errors.Join(fmt.Errorf("OA %s: %w", c.oaID, notWithdrawn(err)), k.recordFailure(ctx, c, owner, CauseNotWithdrawn, unsent))
	}
	// The store took its time, in which the chain may have passed to another.
	if leasedAt, leased, err = k.lease(call, c, owner); !leased {
		return false, err
	}

	pair, failure := k.opts.Zalo.Refresh(call, c.refresh)
	if failure != nil {
		return false, errors.Join(refreshFault(c.oaID, failure), k.recordFailure(ctx, c, owner, causeOf[failure.Class], failure))
	}
	r := receipt{
		ID: owner, OAID: c.oaID, Pair: pair, Cause: CauseRotated,
		AskedAt: leasedAt, ConnectedAt: c.connectedAt, Replaces: c.generation,
	}
	err = k.keep(ctx, r)
	k.publishRotation(ctx, r)
	if err != nil {
		return false, err
	}
	k.log.InfoContext(ctx, "zalo token rotated", "oa_id", c.oaID)
	return true, nil
}

// lease takes the lease of a chain that is still as it was read, or renews the owner's own.
func (k *Keeper) lease(ctx context.Context, c chain, owner string) (at time.Time, leased bool, err error) {
	err = k.db.QueryRow(ctx, `
		UPDATE tingting.zalo_oa_token
		SET lock_owner = $3, lock_until = now() + $4::interval, revision = revision + 1
		WHERE oa_id = $1 AND (revision = $2 AND lock_owner IS NULL OR lock_owner = $3)
		RETURNING now()`,
		c.oaID, c.revision, owner, leaseLife,
	).Scan(&at)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return at, false, fmt.Errorf("lease OA %s: %w", c.oaID, err)
	}
	return at, err == nil, nil
}

var causeOf = map[zalo.Class]Cause{zalo.NotSent: CauseNotSent, zalo.Refused: CauseRefused, zalo.NoAnswer: CauseNoAnswer}

// recordFailure writes the dead letter. The row changes only while the writer
// still owns the lease, and a lost chain stays lost whatever a retry meets.
func (k *Keeper) recordFailure(ctx context.Context, c chain, owner string, cause Cause, f *zalo.Failure) error {
	next := InDoubt
	switch f.Class {
	case zalo.NotSent:
		next = c.state
		if c.state == InDoubt {
			next = Active // the probe that let this run go ahead ended the doubt
		}
	case zalo.Refused:
		next = Held
	}
	if c.state == Lost {
		next = Lost
	}
	return k.insist(ctx, func(ctx context.Context) error {
		_, err := k.db.Exec(ctx, `
			WITH released AS (
				UPDATE tingting.zalo_oa_token
				SET state = $4, doubt_since = CASE WHEN $4 = 'doubt' THEN now() END,
				    lock_owner = NULL, lock_until = NULL, revision = revision + 1
				WHERE oa_id = $1 AND lock_owner = $3
			)
			INSERT INTO tingting.zalo_token_events (oa_id, status, cause, generation, zalo_code, detail, raw_response, handled_at)
			VALUES ($1, 'dead', $5, $2, $6, $7, $8,
			        (SELECT now() FROM tingting.zalo_oa_token WHERE oa_id = $1 AND generation > $2))`,
			c.oaID, c.generation, owner, next, cause, f.Code, f.Detail, f.Reply)
		if err != nil {
			return fmt.Errorf("record the failure of OA %s: %w", c.oaID, err)
		}
		return nil
	})
}

func refreshFault(oaID string, f *zalo.Failure) error {
	switch f.Class {
	case zalo.NotSent:
		return fault.Unavailable("zalo_unreachable", "OA %s: Zalo could not be reached, and nothing was spent (%s)", oaID, f.Detail)
	case zalo.Refused:
		return fault.Conflict("zalo_refused", "OA %s: Zalo refused (%s)", oaID, f.Detail)
	default:
		return fault.Unavailable("zalo_no_answer", "OA %s: Zalo gave no clear answer, so what was sent may be spent (%s)", oaID, f.Detail)
	}
}
