package app

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
)

// NewLog returns a JSON logger that masks the settings' secrets. No package
// should hand it one; this is for the day that one does.
func NewLog(w io.Writer, settings *config.Settings, level slog.Level) *slog.Logger {
	secrets := settings.Secrets()
	return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{
		Level: level,
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
				text := fmt.Sprint(attr.Value.Any())
				if masked := plain.Mask(text, secrets...); masked != text {
					return slog.String(attr.Key, masked)
				}
			}
			return attr
		},
	}))
}
