package token

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/fault"
)

const (
	publicationName = "token/answers.sealed"

	// lastCall is the life left at which a rotation can wait for no further hourly run.
	lastCall = time.Hour + shortestLife + 5*time.Minute
	// lastStretch is the life left at which a published token is no longer relied
	// on, so that it needs no withdrawal by lastCall. The gap allows for two clocks.
	lastStretch = lastCall + 15*time.Minute
	// withdrawalLife is longer than any run that can have made a withdrawal.
	withdrawalLife = 10 * time.Minute
)

// A publication is every OA's answer, as one sealed entry in the store, so that
// an OA that it lacks is known to be unknown.
//
// A writer reads the entry, then Postgres, and writes only over the entry that it
// read. So what is written is never older than what it replaces, whatever that
// is: no clock or counter has to agree between two databases.
type publication struct {
	Answers map[string]answer `json:"answers"`
	At      time.Time         `json:"at"` // when they were read
	// Withdrawals are the acts that may have ended a token, by when they began. Each
	// withdraws every answer, because only getoa says whose an imported token is.
	// A rotation needs none: its lease is in its answer.
	Withdrawals map[string]time.Time `json:"withdrawals"`

	version string // the store's
	opened  bool   // false if there is no entry, or one that our keys do not open
}

// vouches reports whether an OA's answer may be given without asking Postgres.
func (p publication) vouches(oaID string, now time.Time) bool {
	a := p.Answers[oaID]
	if !p.opened || len(p.Withdrawals) > 0 || !a.settled() {
		return false
	}
	return a.Sealed == "" || a.ExpiresAt.Sub(now) > lastStretch || a.expiring(p.At)
}

// changing reports whether an act that withdrew the OA's answer may still be at work.
func (p publication) changing(oaID string, now time.Time) bool {
	for _, began := range p.Withdrawals {
		if now.Sub(began) < leaseLife {
			return true
		}
	}
	return p.Answers[oaID].LeasedUntil.After(now)
}

// gist is equal for publications that tell readers the same.
func (p publication) gist() string {
	expiring := map[string]bool{}
	for oaID, a := range p.Answers {
		expiring[oaID] = a.expiring(p.At)
	}
	encoded, _ := json.Marshal([]any{p.opened, p.Answers, expiring, p.Withdrawals}) // the database's times always encode
	return string(encoded)
}

// publishes is false for a Keeper that only lists, and for a shop with no key.
func (k *Keeper) publishes() bool { return k.opts.Store != nil && !k.opts.Key.IsZero() }

// readPublication also reports whether the entry needs the old key.
func (k *Keeper) readPublication(ctx context.Context) (p publication, underOldKey bool, err error) {
	sealed, version, err := k.opts.Store.Read(ctx, publicationName)
	if err != nil && !errors.Is(err, blob.ErrNotFound) {
		return publication{}, false, err
	}
	encoded, err := k.opts.Key.Open(string(sealed), publicationName)
	if p.opened = err == nil && json.Unmarshal([]byte(encoded), &p) == nil; !p.opened {
		p = publication{Withdrawals: map[string]time.Time{}}
	}
	p.version = version
	return p, k.opts.Key.SealedWithOld(string(sealed)), nil
}

// revise changes the publication, and starts again if another writer came between.
// It follows acts that cannot be taken back, so it goes on when its run is cancelled.
func (k *Keeper) revise(ctx context.Context, change func(context.Context, *publication) error) (publication, error) {
	if !k.publishes() {
		return publication{}, nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), k.timeout.publish)
	defer cancel()
	for {
		p, underOldKey, err := k.readPublication(ctx)
		if err != nil {
			return publication{}, err
		}
		before := p.gist()
		if err := change(ctx, &p); err != nil {
			return publication{}, err
		}
		if p.gist() == before && !underOldKey {
			return p, nil
		}
		encoded, _ := json.Marshal(p) // the database's times always encode
		err = k.opts.Store.Replace(ctx, publicationName, []byte(k.opts.Key.Seal(string(encoded), publicationName)), p.version)
		if !errors.Is(err, blob.ErrChanged) {
			return p, err
		}
	}
}

// publish brings the answers up to date with Postgres. Edit may change the withdrawals.
func (k *Keeper) publish(ctx context.Context, edit func(withdrawals map[string]time.Time, stored rows)) (publication, error) {
	p, err := k.revise(ctx, func(ctx context.Context, p *publication) error {
		stored, err := k.readRows(ctx, "")
		if err != nil {
			return err
		}
		for oaID, row := range stored.answers {
			if published := p.Answers[oaID]; published.supersedes(row) {
				stored.answers[oaID] = published
			}
		}
		p.Answers, p.At, p.opened = stored.answers, stored.at, true
		if edit != nil {
			edit(p.Withdrawals, stored)
		}
		return nil
	})
	if err != nil {
		return publication{}, fmt.Errorf("publish the tokens: %w", err)
	}
	return p, nil
}

// withdraw sends readers to Postgres until reinstate is given the same act.
func (k *Keeper) withdraw(ctx context.Context, act string) error {
	_, err := k.publish(ctx, func(withdrawals map[string]time.Time, stored rows) { withdrawals[act] = stored.at })
	if err != nil {
		return notWithdrawn(err)
	}
	return nil
}

func notWithdrawn(why error) error {
	return fault.Unavailable("not_withdrawn", "the published token could not be withdrawn, so nothing was spent or changed (%s)", oneLine(why))
}

// reinstate ends an act's withdrawal. If it fails, readers ask Postgres until a refresh run does that.
func (k *Keeper) reinstate(ctx context.Context, act string) {
	_, err := k.publish(ctx, func(withdrawals map[string]time.Time, _ rows) { delete(withdrawals, act) })
	k.warnUnpublished(ctx, err)
}

// whileWithdrawn runs a statement that ends a token, only if the token can be withdrawn first.
func (k *Keeper) whileWithdrawn(ctx context.Context, end func() error) error {
	act := rand.Text()
	if err := k.withdraw(ctx, act); err != nil {
		return err
	}
	defer k.reinstate(ctx, act)
	return end()
}

// publishRun ends a refresh run. If the run left no pair behind, it also ends the
// withdrawals whose acts had died before it began.
func (k *Keeper) publishRun(ctx context.Context, began time.Time, pairsLeft bool) error {
	_, err := k.publish(ctx, func(withdrawals map[string]time.Time, stored rows) {
		if !pairsLeft && !stored.pairsWait {
			maps.DeleteFunc(withdrawals, func(_ string, at time.Time) bool { return began.Sub(at) > withdrawalLife })
		}
	})
	return err
}

// publishRotation needs no database, so readers get the new token even while its pair is in escrow.
func (k *Keeper) publishRotation(ctx context.Context, r receipt) {
	rotated := answer{
		State: Active, Sealed: k.opts.Key.Seal(r.Pair.Access, r.OAID, accessField), ExpiresAt: r.expiresAt(),
		Generation: r.Replaces + 1, ConnectedAt: r.ConnectedAt,
	}
	_, err := k.revise(ctx, func(_ context.Context, p *publication) error {
		if rotated.supersedes(p.Answers[r.OAID]) {
			p.Answers[r.OAID] = rotated
		}
		return nil
	})
	k.warnUnpublished(ctx, err)
}

func (k *Keeper) warnUnpublished(ctx context.Context, err error) {
	if err != nil {
		k.log.WarnContext(ctx, "zalo tokens not published; the next refresh run tries again", "error", err)
	}
}
