package intake

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/service/gateway"
)

// Backlog counts the spool's bodies. A webhook that was delivered again counts once.
type Backlog struct {
	Waiting        int // for the database
	Payments       int // those of Waiting that a gateway sent
	Refused        int // by a database that works, or by their reader
	Oldest, Newest time.Time
}

// Backlog reads the spool's names, and never the database.
func (s *Spool) Backlog(ctx context.Context) (Backlog, error) {
	found, err := s.list(ctx)
	return found.backlog(), err
}

func (l listing) backlog() (b Backlog) {
	gateways := gateway.IDs()
	for _, entry := range l.entries {
		switch {
		case entry.refused:
			b.Refused++
		case slices.Contains(gateways, entry.Source):
			b.Waiting++
			b.Payments++
		default:
			b.Waiting++
		}
		if b.Oldest.IsZero() {
			b.Oldest = entry.ReceivedAt
		}
		b.Newest = entry.ReceivedAt
	}
	return b
}

// NextTry returns when to replay again. It is zero for an empty spool, and when
// every entry is over a day old: the hourly run is then enough. Times are whole
// steps, so that replays which overlap agree on one.
func (b Backlog) NextTry(now time.Time) time.Time {
	var step time.Duration
	switch age := now.Sub(b.Newest); {
	case b.Waiting+b.Refused == 0 || age > 24*time.Hour:
		return time.Time{}
	case age < time.Minute:
		step = 2 * time.Second
	case age < 10*time.Minute:
		step = 30 * time.Second
	default:
		step = 4 * time.Minute // and AWS's schedules may come a minute late
	}
	return now.Truncate(step).Add(step)
}

// TellOnce calls tell if payments are waiting and the team has not heard of it
// since the spool was last cleared. The mark lies in the spool, as the database is away.
func (s *Spool) TellOnce(ctx context.Context, tell func(context.Context, Backlog) error) error {
	found, err := s.list(ctx)
	if err != nil || len(found.told) > 0 || found.backlog().Payments == 0 {
		return err
	}
	mark := toldPrefix + rand.Text()
	if err := s.opts.Store.Put(ctx, mark, nil); err != nil {
		return err
	}
	// Of two that mark at once, at least one sees the other and steps back. If both do, the next replay tells.
	found, err = s.list(ctx)
	if err == nil && len(found.told) == 1 && found.backlog().Payments > 0 {
		if err = tell(ctx, found.backlog()); err == nil {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keepLimit)
	defer cancel()
	return errors.Join(err, s.opts.Store.Delete(ctx, mark))
}
