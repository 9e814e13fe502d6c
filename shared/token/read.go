package token

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/base/fault"
)

const readerPoll = 50 * time.Millisecond

// Read returns an OA's access token from Postgres alone, for callers that are at
// work there anyway. It never calls Zalo. During a rotation, which is about to
// kill the stored token, it waits a moment for the new one.
func (k *Keeper) Read(ctx context.Context, oaID string) (Access, error) {
	if !oaIDShape.MatchString(oaID) {
		return Access{}, unknownOA(oaID)
	}
	stored, err := awaitChange(ctx, oaID, k.timeout.change, k.readRows, rows.changing)
	if err != nil {
		return Access{}, err
	}
	return k.access(oaID, stored.answers[oaID], stored.at)
}

func (r rows) changing(oaID string) bool { return r.answers[oaID].LeasedUntil.After(r.at) }

// Current is Read for programs that call all day. It asks the store when Postgres
// is away, or with StoreFirst, asks Postgres only when the store cannot vouch.
func (k *Keeper) Current(ctx context.Context, oaID string) (Access, error) {
	if !oaIDShape.MatchString(oaID) || !k.publishes() {
		return k.Read(ctx, oaID)
	}
	if !k.opts.StoreFirst {
		stored, err := awaitChange(ctx, oaID, k.timeout.change, within(k.timeout.look, k.readRows), rows.changing)
		if err == nil && k.isPublished(oaID, stored.answers[oaID]) {
			return k.access(oaID, stored.answers[oaID], stored.at)
		}
		if err == nil {
			return k.republish(ctx, oaID, stored)
		}
	}

	p, err := awaitChange(ctx, oaID, k.timeout.change,
		within(k.timeout.look, func(ctx context.Context, _ string) (publication, error) {
			p, _, err := k.readPublication(ctx)
			return p, err
		}),
		func(p publication, oaID string) bool { return p.changing(oaID, k.opts.Now()) })
	if err != nil {
		k.log.WarnContext(ctx, "published zalo tokens not read; asking the database", "error", err)
		return k.Read(ctx, oaID)
	}
	if now := k.opts.Now(); p.vouches(oaID, now) {
		if access, err := k.access(oaID, p.Answers[oaID], now); fault.Code(err) != "token_unreadable" {
			return access, err
		}
	}
	return k.askPostgres(ctx, oaID)
}

// Newer returns the token that has replaced one that Zalo refused, if there is one.
func (k *Keeper) Newer(ctx context.Context, oaID string, refused Access) (_ Access, exists bool) {
	access, err := k.Current(ctx, oaID)
	if err == nil && access.Token == refused.Token && k.opts.StoreFirst {
		// A command that was not given this store may have replaced it.
		access, err = k.askPostgres(ctx, oaID)
	}
	return access, err == nil && access.Token != refused.Token
}

func (k *Keeper) askPostgres(ctx context.Context, oaID string) (Access, error) {
	stored, err := k.readRows(ctx, oaID)
	if err != nil {
		return Access{}, err
	}
	return k.republish(ctx, oaID, stored)
}

// republish passes on to the store what a reader has seen in Postgres, and gives the newer of their answers.
func (k *Keeper) republish(ctx context.Context, oaID string, stored rows) (Access, error) {
	row := stored.answers[oaID]
	p, err := k.publish(ctx, nil)
	k.warnUnpublished(ctx, err)
	if published := p.Answers[oaID]; published.supersedes(row) {
		return k.access(oaID, published, stored.at)
	}
	if row.State == "" {
		k.republished.Delete(oaID)
	} else {
		k.republished.Store(oaID, row.mark())
	}
	return k.access(oaID, row, stored.at)
}

func (a answer) mark() string { return string(a.State) + a.Sealed }

// isPublished reports whether this process has passed the row on, or has tried to.
func (k *Keeper) isPublished(oaID string, row answer) bool {
	mark, known := k.republished.Load(oaID)
	return row.settled() && (mark == row.mark() || !known && row.State == "")
}

type look[T any] func(ctx context.Context, oaID string) (T, error)

func within[T any](timeout time.Duration, read look[T]) look[T] {
	return func(ctx context.Context, oaID string) (T, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return read(ctx, oaID)
	}
}

// awaitChange reads again, for at most wait, while the OA's token is being replaced.
func awaitChange[T any](ctx context.Context, oaID string, wait time.Duration, read look[T], changing func(T, string) bool) (T, error) {
	for patience := time.Now().Add(wait); ; {
		seen, err := read(ctx, oaID)
		if err != nil || !changing(seen, oaID) || time.Now().After(patience) {
			return seen, err
		}
		if err := clock.Sleep(ctx, readerPoll); err != nil {
			return seen, err
		}
	}
}
