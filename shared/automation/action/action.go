// Package action is what a rule can do. Each kind is a package that implements
// Kind, and one line of the registry in app/actions.go. Nothing else knows the kinds.
package action

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/queue"
)

// Kind is one kind of action. Embed Defaults for the methods that it has no use for.
type Kind interface {
	rule.Verb
	Traits() Traits
	// Describe takes an action apart for a person, filled in or not.
	Describe(rule.Action) Outline
	// Lane names an action's destination in the queue. It reads only literal fields.
	Lane(rule.Action) string

	// Lacks returns the setting without which nothing of this kind can be sent, or "".
	Lacks() string
	// Accept refuses an action of a rule that is being turned on, and names the field at fault.
	Accept(context.Context, rule.Action) (field string, _ error)
	// Probe asks the service whether an action would work. It sends and changes nothing.
	Probe(context.Context, rule.Action) (Finding, error)
	// Fit makes a step what Send would make it, for a preview.
	Fit(context.Context, *rule.Step) error

	// Send works the jobs of one lane, oldest first. A job that it does not end is given back.
	Send(context.Context, *Batch)
}

// Audience is whom an action concerns. It decides which guards a run gives it.
type Audience int

const (
	// Team and Program get the event's data.
	Team Audience = iota
	Program
	// Customer and Books get the order as it is now, and only if the rule's condition still holds.
	Customer
	Books
)

// ActsOnOrder is true for Customer and Books.
func (a Audience) ActsOnOrder() bool { return a == Customer || a == Books }

// Traits are what a run must know of a kind.
type Traits struct {
	Title    string // in the shop's language
	Audience Audience
	// Batch and Workers are those of its queue.Handler.
	Batch, Workers int
	// Pace may ask for a wait before a batch is read and worded. It may be nil.
	Pace func([]queue.Task) time.Duration

	// AtMostOnce makes a job that may have arrived unknown, where it would be sent again.
	AtMostOnce bool
	// MayLoop counts its jobs towards the rule's hourly limit, as they can start the rule again.
	MayLoop bool
	// MayMirror says that the Outline of some of its actions Mirrors.
	MayMirror bool
	// DailyLimit and DailyLimitEach bound a day's jobs, in all and to one recipient. Zero is no limit.
	DailyLimit, DailyLimitEach int
	// TestAsks is the type of the input, tel or email, into which a person types where a test goes.
	TestAsks string
	// NoTest says that a test would do nothing, and so is not offered.
	NoTest bool
}

// Outline is an action as a person reads it: where it goes, and what it says.
type Outline struct {
	To     string
	Text   string
	Values []rule.Field
	// Mirrors says that it keeps a copy of the books, so that it takes today's values when it is retried, or has been overtaken.
	Mirrors bool
	// Inputs are the values that a person may correct for a retry. Fill gets them as Data.Corrections.
	Inputs []Input
}

// Input is a value as it was tried.
type Input struct {
	Name, Label, Value string
	// Unreadable says that Value could never be used. If a person leaves it, the rule gives it anew.
	Unreadable bool
}

// Finding is what a Probe saw.
type Finding struct {
	Text string
	// Proven is false if the service does not let us look.
	Proven bool
}

// Defaults accepts every action, and has nothing to ask or to fit.
type Defaults struct{}

func (Defaults) Lacks() string                                       { return "" }
func (Defaults) Accept(context.Context, rule.Action) (string, error) { return "", nil }
func (Defaults) Probe(context.Context, rule.Action) (Finding, error) { return Finding{}, nil }
func (Defaults) Fit(context.Context, *rule.Step) error               { return nil }

// NotSetUp is the error of a kind that Lacks a setting, and nil for one that does not.
func NotSetUp(kind Kind) error {
	if setting := kind.Lacks(); setting != "" {
		return queue.NotSetUp.With(fmt.Errorf("set %s", setting))
	}
	return nil
}

// Kinds is the registry.
type Kinds []Kind

// Named returns nil for a kind that this version does not have.
func (all Kinds) Named(name string) Kind {
	if i := slices.IndexFunc(all, func(k Kind) bool { return k.Name() == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Describe is empty for an action that has not been worded.
func (all Kinds) Describe(a rule.Action) Outline {
	if kind := all.Named(a.Kind); kind != nil {
		return kind.Describe(a)
	}
	return Outline{}
}

// Language is the rules that can be written with these kinds.
func (all Kinds) Language() (verbs rule.Language) {
	for _, kind := range all {
		verbs = append(verbs, kind)
	}
	return verbs
}
