package alert

import (
	"context"
	"slices"
)

// Tell sends news that is no alert to every channel, and to more. It is tried once, and needs no database.
func (w *Watcher) Tell(ctx context.Context, subject, text string, more ...Channel) error {
	opts := w.opts
	opts.LastResort = nil // the caller names it among more, if it is to hear
	if opts.Channels = slices.Concat(opts.Channels, more); len(opts.Channels) == 0 {
		return nil
	}
	_, err := New(opts).send(ctx, subject, text)
	return err
}
