// Package doctor prints what the shop's checks find, and adds those that need the
// rights of an AWS administrator. It only reads.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
	checks "github.com/tingting/tingting/shared/web/doctor"
)

// patience bounds each call to a service.
const patience = 15 * time.Second

// Report prints findings as they are made.
type Report struct {
	Out     io.Writer
	Secrets []string // masked in all that is printed
	faults  int
}

// OK reports something that works.
func (r *Report) OK(topic, format string, args ...any) { r.print("ok", topic, format, args...) }

// Note reports something that is off or unproven, which may be as intended.
func (r *Report) Note(topic, format string, args ...any) { r.print("note", topic, format, args...) }

// Fault reports something broken, and how to mend it.
func (r *Report) Fault(topic string, cause error, fix string) {
	r.faults++
	r.print("FAULT", topic, "%v\nFix: %s", cause, fix)
}

// Add reports what the checks that the console has too have found.
func (r *Report) Add(findings []checks.Finding) {
	for _, f := range findings {
		text, fix := strings.TrimSuffix(f.Text+": "+f.Detail, ": "), cmp.Or(f.Terminal, f.Advice)
		switch f.Verdict {
		case checks.OK:
			r.OK(f.Topic, "%s", text)
		case checks.Note:
			r.Note(f.Topic, "%s", strings.TrimSuffix(text+": "+fix, ": "))
		case checks.Fault:
			r.Fault(f.Topic, errors.New(text), fix)
		}
	}
}

// Destinations checks the settings of each destination that is on.
func (r *Report) Destinations(ctx context.Context, s *config.Settings) {
	r.Add(checks.Shop{Settings: s}.CheckOnly(ctx, i18n.English, checks.Destinations))
}

// Forward checks that the forward URL answers.
func (r *Report) Forward(ctx context.Context, s *config.Settings) {
	r.Add(checks.Shop{Settings: s}.CheckOnly(ctx, i18n.English, checks.Forward))
}

func (r *Report) print(mark, topic, format string, args ...any) {
	text := plain.Mask(fmt.Sprintf(format, args...), r.Secrets...)
	fmt.Fprintf(r.Out, "%-6s%-11s %s\n", mark, topic, strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", 18)))
}

// Err is nil unless there was a fault.
func (r *Report) Err() error {
	if r.faults > 0 {
		return fmt.Errorf("%d of the checks failed", r.faults)
	}
	return nil
}
