// Package destination lists the places that tasks are sent to. Each is a package
// that holds its payloads, their checks and its handlers. A task goes only to a
// host from the settings; no payload can name its own.
package destination

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/automation/sheet"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
)

// Destination is one line of the registry.
type Destination struct {
	Name  string
	Kinds []string
	// Lacks returns the setting without which it is off, or "" if it is on.
	Lacks func(*config.Settings) string
	// Handlers returns a handler for each of Kinds. It does no I/O.
	Handlers func(*config.Settings, *store.DB, *slog.Logger) ([]queue.Handler, error)
	// Check is what doctor says of it when it is on. It is nil if doctor has a longer check of its own.
	Check func(context.Context, *config.Settings) (string, error)
}

// All is the registry.
var All = []Destination{
	{"Telegram", telegram.Kinds, telegram.Lacks, telegram.Handlers, nil},
	{"Forwarding", endpoint.ForwardKinds, endpoint.ForwardLacks, endpoint.ForwardHandlers, endpoint.ForwardCheck},
	{"Endpoints", endpoint.CallKinds, endpoint.CallLacks, endpoint.CallHandlers, endpoint.CallCheck},
	{"Google Sheets", sheet.Kinds, sheet.Lacks, sheet.Handlers, nil},
}

// Submittable are the kinds that POST /v1/tasks and tingting.enqueue take.
var Submittable = []string{telegram.KindSend, endpoint.KindSend}

// KindsOff returns each kind of task that has no destination, with the setting that it lacks.
func KindsOff(s *config.Settings) map[string]string {
	off := map[string]string{}
	for _, d := range All {
		if setting := d.Lacks(s); setting != "" {
			for _, kind := range d.Kinds {
				off[kind] = setting
			}
		}
	}
	return off
}

// Handlers returns the handlers of every destination, on or off.
func Handlers(s *config.Settings, db *store.DB, log *slog.Logger) ([]queue.Handler, error) {
	var all []queue.Handler
	for kind, setting := range KindsOff(s) {
		all = append(all, Off(kind, setting))
	}
	for _, d := range All {
		if d.Lacks(s) != "" {
			continue
		}
		handlers, err := d.Handlers(s, db, log)
		if err != nil {
			return nil, err
		}
		all = append(all, handlers...)
	}
	return all, nil
}

// Off handles a kind whose destination is not set. Its tasks fail, so that
// they are reported and can be retried, where they would otherwise wait unseen.
func Off(kind, setting string) queue.Handler {
	outcome := queue.Fail(fmt.Errorf("%s is off: set %s, then retry this task", kind, setting))
	return queue.Handler{Kind: kind, Batch: 100, Workers: 1, Work: func(_ context.Context, tasks []queue.Task) []queue.Outcome {
		return slices.Repeat([]queue.Outcome{outcome}, len(tasks))
	}}
}
