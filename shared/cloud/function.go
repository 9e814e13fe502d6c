package cloud

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
)

// Function is what one Lambda process keeps between invokes, which come one at
// a time. The zero Function is right for the product.
type Function struct {
	// Log receives the log. The default is standard output.
	Log io.Writer

	stack Stack
	app   *app.App
}

const (
	// Lambda kills at the deadline, so work ends this much sooner, to answer and tidy up.
	deadlineMargin = time.Second
	settingsLimit  = 8 * time.Second
	// keptConnections saves the next invoke seven round trips each. It is small
	// because one that died in a freeze costs half a second to find out.
	keptConnections = 3
)

// opener builds what a function uses.
type opener func(*config.Settings, *slog.Logger, app.Host) (*app.App, error)

func only(parts ...app.Part) opener {
	return func(settings *config.Settings, log *slog.Logger, host app.Host) (*app.App, error) {
		return app.Open(settings, log, host, parts...)
	}
}

// invoke runs work on the App, and leaves the process fit to be frozen.
func (f *Function) invoke(ctx context.Context, open opener, work func(context.Context, *app.App) error) error {
	ctx, cancel := endingEarly(ctx, deadlineMargin)
	defer cancel()
	defer outbound.CloseIdle()
	if f.app == nil {
		if err := f.load(ctx, open); err != nil {
			f.log().ErrorContext(ctx, "cannot start", "error", err)
			return err
		}
	}
	defer f.closeSpareConnections(ctx)
	if err := work(ctx, f.app); err != nil {
		// The runtime logs the error that it is given, past our logger's mask.
		return errors.New(plain.Mask(err.Error(), f.app.Latest().Settings.Secrets()...))
	}
	return nil
}

// endingEarly returns a context that ends this much before its parent.
func endingEarly(ctx context.Context, margin time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(ctx, deadline.Add(-margin))
	}
	return context.WithCancel(ctx)
}

// load reads the one version of the secret that was deployed with this code. A
// new one comes with a deployment, and so with a new process.
func (f *Function) load(ctx context.Context, open opener) error {
	ctx, cancel := context.WithTimeout(ctx, settingsLimit)
	defer cancel()
	f.stack = ownStack()
	if f.stack.SecretID == "" {
		return errors.New("TINGTING_SECRET_ID is not set")
	}
	secret, err := f.stack.ReadSecret(ctx, f.stack.SecretID, f.stack.SecretVersion)
	if err != nil {
		return err
	}
	settings, err := config.Read(nil, secret.Values)
	if err != nil {
		return err
	}
	log := app.NewLog(f.output(), settings, slog.LevelInfo)
	f.app, err = open(settings, log, f.stack.Host(log))
	return err
}

// closeSpareConnections leaves a small pool alone: taking a connection out and
// putting it back would make it look fresh, and spare it the check before its next use.
func (f *Function) closeSpareConnections(ctx context.Context) {
	if f.app.DB.Stat().IdleConns() <= keptConnections {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deadlineMargin/2)
	defer cancel()
	for i, conn := range f.app.DB.AcquireAllIdle(ctx) {
		if i < keptConnections {
			conn.Release()
		} else {
			_ = conn.Hijack().Close(ctx) // the socket is closed whatever the server says
		}
	}
}

func (f *Function) output() io.Writer { return cmp.Or[io.Writer](f.Log, os.Stdout) }

func (f *Function) log() *slog.Logger {
	if f.app == nil {
		return app.NewLog(f.output(), &config.Settings{}, slog.LevelInfo)
	}
	return f.app.Latest().Log
}
