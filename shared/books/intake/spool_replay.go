package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	replayBatch = 100
	replayLimit = 15 * time.Second // for one batch
	storeCalls  = 16               // at once
)

// Reader commits entries of one source, oldest first. It may be given an entry
// again, or after a newer one, and that must change nothing.
type Reader func(context.Context, []Entry) error

// Replayed is what came of a replay.
type Replayed struct {
	Stored int
	Left   Backlog
	Away   bool // the database is, so the replay stopped
}

// Replay commits the spool's entries and deletes them. It stops when the
// database is away. An entry that fails by itself is kept and reported, and
// stops no other. Any number of replays may run at once.
func (s *Spool) Replay(ctx context.Context) (Replayed, error) {
	found, err := s.list(ctx)
	if err != nil {
		return Replayed{}, err
	}
	r := replay{Spool: s}
	for _, batch := range batches(found.entries) {
		if err = r.batch(ctx, batch); err != nil {
			break
		}
	}
	found.entries = slices.DeleteFunc(found.entries, func(e *spooled) bool { return len(e.names) == 0 })
	left := found.backlog()
	if left.Waiting == 0 {
		err = errors.Join(err, s.delete(ctx, found.told))
	}
	return Replayed{r.stored, left, r.away}, errors.Join(append(r.failures, err)...)
}

// batches gives each batch one source. An entry that was refused before comes last, and alone.
func batches(entries []*spooled) (all [][]*spooled) {
	var refused [][]*spooled
	filling := map[string]int{} // by source, an index in all
	for _, entry := range entries {
		i, begun := filling[entry.Source]
		switch {
		case entry.refused:
			refused = append(refused, []*spooled{entry})
		case begun && len(all[i]) < replayBatch:
			all[i] = append(all[i], entry)
		default:
			filling[entry.Source] = len(all)
			all = append(all, []*spooled{entry})
		}
	}
	return append(all, refused...)
}

// replay is one pass over the spool. An entry that is gone has no names left.
type replay struct {
	*Spool
	stored   int
	away     bool
	failures []error // that stop no other entry
}

// batch returns an error only if the pass cannot go on.
func (r *replay) batch(ctx context.Context, batch []*spooled) error {
	batch = r.fetch(ctx, batch)
	if len(batch) == 0 {
		return ctx.Err()
	}
	return r.store(ctx, batch)
}

// fetch reads the bodies, and returns the entries that have one.
func (r *replay) fetch(ctx context.Context, batch []*spooled) (fetched []*spooled) {
	ctx, cancel := context.WithTimeout(ctx, replayLimit)
	defer cancel()
	errs := make([]error, len(batch))
	var calls errgroup.Group
	calls.SetLimit(storeCalls)
	for i, entry := range batch {
		calls.Go(func() error {
			entry.Body, errs[i] = r.opts.Store.Get(ctx, entry.names[0])
			return nil
		})
	}
	_ = calls.Wait() // each error is in errs
	for i, entry := range batch {
		switch {
		case errs[i] == nil:
			fetched = append(fetched, entry)
		case errors.Is(errs[i], blob.ErrNotFound): // another replay has taken it, and any other delivery is a repeat
			entry.names = entry.names[1:]
		default:
			r.failures = append(r.failures, fmt.Errorf("read %s: %w", entry.names[0], errs[i]))
		}
	}
	return fetched
}

// store halves a batch that fails, to find the entry at fault.
func (r *replay) store(ctx context.Context, batch []*spooled) error {
	err := r.commit(ctx, batch)
	switch {
	case err == nil:
		r.restUntil.Store(0)
		r.stored += len(batch)
		r.remove(ctx, batch)
	case ctx.Err() != nil:
		return fmt.Errorf("the replay ran out of time: %w", err)
	case !blamesEntry(err) && DatabaseAway(ctx, r.opts.DB, err):
		r.away = true
		return fmt.Errorf("replay the spool: %w", err)
	case len(batch) > 1:
		if err := r.store(ctx, batch[:len(batch)/2]); err != nil {
			return err
		}
		return r.store(ctx, batch[len(batch)/2:])
	case blamesEntry(err):
		r.setAside(ctx, batch[0], err)
	default:
		r.failures = append(r.failures, fmt.Errorf("store %s: %w", batch[0].names[0], err))
	}
	return nil
}

func (r *replay) commit(ctx context.Context, batch []*spooled) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: panic: %v", errUnread, cause)
		}
	}()
	read, err := r.opts.Reader(batch[0].Source)
	if err != nil {
		return fmt.Errorf("%w: %w", errUnread, err)
	}
	entries := make([]Entry, len(batch))
	for i, entry := range batch {
		entries[i] = entry.Entry
	}
	ctx, cancel := context.WithTimeout(ctx, replayLimit)
	defer cancel()
	return read(ctx, entries)
}

func (r *replay) remove(ctx context.Context, batch []*spooled) {
	var names []string
	for _, entry := range batch {
		names, entry.Body = append(names, entry.names...), nil
	}
	if err := r.delete(ctx, names); err != nil {
		r.failures = append(r.failures, err)
		return
	}
	for _, entry := range batch {
		entry.names = nil
	}
}

// setAside renames an entry, so that it no longer counts as waiting. The books
// first get a copy as an unreadable body, for which there is an alert.
func (r *replay) setAside(ctx context.Context, entry *spooled, cause error) {
	r.opts.Log.ErrorContext(ctx, "a spooled webhook is refused", "entry", entry.names[0], "error", cause)
	if entry.refused {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, replayLimit)
	defer cancel()
	name := entry.names[0] + refusedSuffix
	var note bank.Batch
	note.Add(bank.Transfer{Raw: entry.Body}, fmt.Errorf("it stays in %s and is tried again: %w", name, cause))
	_, err := r.opts.Recorder.Record(ctx, entry.Source, note)
	if err == nil {
		err = r.opts.Store.Put(ctx, name, entry.Body)
	}
	if err == nil {
		entry.refused = true
		err = r.delete(ctx, entry.names)
	}
	if err != nil {
		r.failures = append(r.failures, fmt.Errorf("set %s aside: %w", entry.names[0], err))
	}
}

func (s *Spool) delete(ctx context.Context, names []string) error {
	ctx, cancel := context.WithTimeout(ctx, replayLimit)
	defer cancel()
	var calls errgroup.Group
	calls.SetLimit(storeCalls)
	for _, name := range names {
		calls.Go(func() error { return s.opts.Store.Delete(ctx, name) })
	}
	if err := calls.Wait(); err != nil {
		return fmt.Errorf("clear the spool: %w", err)
	}
	return nil
}
