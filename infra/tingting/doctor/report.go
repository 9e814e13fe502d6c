// Package doctor checks a shop's set-up against the real services, and gives
// each fault its fix. It only reads: no message is sent and no refresh token spent.
package doctor

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/plain"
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
