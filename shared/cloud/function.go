package cloud

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/clock"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/outbound"
	"github.com/tingting/tingting/shared/plain"
)

// Function is what one Lambda process keeps between invokes, which come one at
// a time. The zero Function is right for the product.
type Function struct {
	// SettingsLife is how long settings are used before the secret is read
	// again. The default is two minutes.
	SettingsLife time.Duration
	// Log receives the log. The default is standard output.
	Log io.Writer

	stack    Stack
	channels func(Stack) []alert.Channel
	app      *app.App
	version  string    // of the secret that app was built from
	readAt   time.Time // by the wall clock, the only one sure to run during a freeze
}

const (
	// Lambda kills at the deadline, so work ends this much sooner, to answer and tidy up.
	deadlineMargin = time.Second
	firstReadLimit = 8 * time.Second
	// A request that has settings to go on with waits only this long for newer ones.
	rereadLimit = time.Second
)

// invoke runs work on the current App, and leaves the process fit to be frozen.
func (f *Function) invoke(ctx context.Context, part app.Part, work func(context.Context, *app.App) error) error {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-deadlineMargin))
		defer cancel()
	}
	if err := f.keepCurrent(ctx, part); err != nil {
		f.log().ErrorContext(ctx, "cannot start", "error", err)
		return err
	}
	defer f.hangUp(ctx)
	if err := work(ctx, f.app); err != nil {
		// The runtime logs the error that it is given, past our logger's mask.
		return errors.New(plain.Mask(err.Error(), f.app.Settings.Secrets()...))
	}
	return nil
}

// keepCurrent fails only if there have never been good settings.
func (f *Function) keepCurrent(ctx context.Context, part app.Part) error {
	if f.app == nil {
		return f.load(ctx, part, firstReadLimit)
	}
	if time.Since(f.readAt) >= cmp.Or(f.SettingsLife, 2*time.Minute) {
		if err := f.load(ctx, part, rereadLimit); err != nil {
			f.log().ErrorContext(ctx, "going on with the last good settings", "error", err)
		}
	}
	return nil
}

func (f *Function) load(ctx context.Context, part app.Part, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	f.readAt = time.Now().Round(0)
	f.stack = ownStack()
	id := config.SecretID(nil)
	if id == "" {
		return errors.New("TINGTING_SECRET_ID is not set")
	}
	secret, err := f.stack.ReadSecret(ctx, id)
	if err != nil || f.app != nil && secret.Version == f.version {
		return err
	}
	settings, err := config.Read(nil, secret.Values)
	if err != nil {
		return err
	}
	log := app.NewLog(f.output(), settings)
	host := f.stack.Host(log)
	if f.channels != nil {
		host.Channels = f.channels(f.stack)
	}
	next, err := app.Open(settings, log, host, part)
	if err != nil {
		return err
	}
	if f.app != nil {
		if next.Tokens != nil {
			next.Tokens.Inherit(f.app.Tokens)
		}
		f.app.Close()
	}
	f.app, f.version = next, secret.Version
	return nil
}

// hangUp closes every connection. One that is left open keeps some databases
// awake, and after a freeze it may be dead without a sign.
func (f *Function) hangUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deadlineMargin/2)
	defer cancel()
	// Reset alone closes in the background, which the freeze would stop.
	for _, conn := range f.app.DB.AcquireAllIdle(ctx) {
		_ = conn.Hijack().Close(ctx) // the socket is closed whatever the server says
	}
	f.app.DB.Reset()
	outbound.CloseIdle()
}

func (f *Function) output() io.Writer { return cmp.Or[io.Writer](f.Log, os.Stdout) }

func (f *Function) log() *slog.Logger {
	if f.app == nil {
		return app.NewLog(f.output(), &config.Settings{})
	}
	return f.app.Log
}

// persist calls try until it reports success or patience would run out.
func persist(ctx context.Context, patience time.Duration, try func() bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for pause := 100 * time.Millisecond; !try() && ctx.Err() == nil; pause = min(2*pause, time.Second) {
		if clock.Sleep(ctx, pause) != nil {
			return
		}
	}
}
