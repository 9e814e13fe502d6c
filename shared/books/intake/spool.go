package intake

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
)

const (
	// commitLimit leaves half of Casso's five seconds to a cold start, the spool and the wake.
	commitLimit = 2500 * time.Millisecond
	// keepLimit is past Casso's patience: a late entry is still better than none.
	keepLimit = 10 * time.Second
	// restAfterFailure is how long webhooks go straight to the spool after the database failed one.
	restAfterFailure = 10 * time.Second
)

// SpoolOptions are what a Spool works with.
type SpoolOptions struct {
	Store blob.Store
	DB    *store.DB
	Log   *slog.Logger
	// Wake starts a replay soon.
	Wake func(context.Context)
	// Reader returns the way to store the entries of one source.
	Reader func(source string) (Reader, error)
	// Recorder tells the team of an entry that cannot be stored.
	Recorder *Recorder
}

// Spool keeps the authentic webhooks that Postgres did not take. An entry is
// deleted only after its commit.
type Spool struct {
	opts SpoolOptions
	// restUntil is in Unix nanoseconds: only the wall clock is sure to run while Lambda freezes a process.
	restUntil atomic.Int64
}

// NewSpool returns a Spool. It does no I/O.
func NewSpool(opts SpoolOptions) *Spool { return &Spool{opts: opts} }

// CommitOrKeep gives commit a short time to store an authentic body, and spools
// the body if that fails. A fault.Error from commit is its answer to the sender,
// and is returned. If the body is stored nowhere, the error is fault.Unavailable.
func (s *Spool) CommitOrKeep(ctx context.Context, source string, body []byte, commit func(context.Context) error) error {
	ctx = context.WithoutCancel(ctx) // a sender that has hung up may never call again
	entry := Entry{Source: source, Body: body, ReceivedAt: time.Now()}
	if entry.ReceivedAt.UnixNano() < s.restUntil.Load() && s.keep(ctx, entry) == nil {
		return nil
	}

	bounded, cancel := context.WithTimeout(ctx, commitLimit)
	defer cancel()
	err := commit(bounded)
	if err == nil || isAnswer(err) {
		return err
	}
	s.opts.Log.WarnContext(ctx, "the database did not take a webhook", "source", source, "error", err)
	if !blamesEntry(err) {
		s.restUntil.Store(time.Now().Add(restAfterFailure).UnixNano())
	}
	if keepErr := s.keep(ctx, entry); keepErr != nil {
		s.opts.Log.ErrorContext(ctx, "nor did the spool take it", "source", source, "error", keepErr)
		return fault.Unavailable("database_unavailable", "neither the database nor the spool took the webhook; it is safe to send it again")
	}
	return nil
}

func isAnswer(err error) bool {
	answer, ok := errors.AsType[*fault.Error](err)
	return ok && answer.Kind != fault.KindUnavailable
}

func (s *Spool) keep(ctx context.Context, entry Entry) error {
	bounded, cancel := context.WithTimeout(ctx, keepLimit)
	defer cancel()
	name := entry.name()
	if err := s.opts.Store.Put(bounded, name, entry.Body); err != nil {
		return err
	}
	s.opts.Log.InfoContext(ctx, "webhook spooled", "entry", name)
	s.opts.Wake(ctx)
	return nil
}
