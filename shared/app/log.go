package app

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
)

// NewLog returns a JSON logger that masks the settings' secrets. No package
// should hand it one; this is for the day that one does.
func NewLog(w io.Writer, settings *config.Settings, level slog.Level) *slog.Logger {
	return masking(slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level})), settings.Secrets())
}

func masking(log *slog.Logger, secrets []string) *slog.Logger {
	return slog.New(masker{log.Handler(), secrets})
}

// masker is a slog.Handler that takes secrets out of what it passes on.
type masker struct {
	slog.Handler
	secrets []string
}

func (m masker) Handle(ctx context.Context, record slog.Record) error {
	masked := slog.NewRecord(record.Time, record.Level, plain.Mask(record.Message, m.secrets...), record.PC)
	for attr := range record.Attrs {
		masked.AddAttrs(m.mask(attr))
	}
	return m.Handler.Handle(ctx, masked)
}

func (m masker) WithAttrs(attrs []slog.Attr) slog.Handler {
	for i, attr := range attrs {
		attrs[i] = m.mask(attr)
	}
	return masker{m.Handler.WithAttrs(attrs), m.secrets}
}

func (m masker) WithGroup(name string) slog.Handler {
	return masker{m.Handler.WithGroup(name), m.secrets}
}

func (m masker) mask(attr slog.Attr) slog.Attr {
	value := attr.Value.Resolve()
	if kind := value.Kind(); kind == slog.KindString || kind == slog.KindAny || kind == slog.KindGroup {
		text := fmt.Sprint(value.Any())
		if masked := plain.Mask(text, m.secrets...); masked != text {
			return slog.String(attr.Key, masked)
		}
	}
	return attr
}
