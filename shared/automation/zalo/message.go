// Package zalo sends ZBS templates to phones, each at most once: a row is
// committed before the request leaves, and only Zalo's clear refusal removes it.
// A message whose row is already there is never sent. The token is only ever read.
package zalo

import (
	"encoding/json"
	"time"

	"github.com/tingting/tingting/shared/queue"
)

// Kind is the task of one Message.
const Kind = "zalo.template"

// Message is the payload of Kind.
type Message struct {
	// ID is letters and digits. No ID is sent twice.
	ID       string                     `json:"id"`
	OA       string                     `json:"oa,omitempty"` // empty for the shop's only one
	Template string                     `json:"template"`
	Phone    string                     `json:"phone"`
	Data     map[string]json.RawMessage `json:"data"`
	// Prose lists the parameters that may be shortened to fit.
	Prose []string `json:"prose,omitempty"`
	// Since is when it could first have been sent, by this database or the one that it was restored from.
	Since time.Time `json:"since"`
}

// Draft drafts the message, in its OA's lane.
func (m Message) Draft() queue.Draft {
	lane := "zalo"
	if m.OA != "" {
		lane += ":" + m.OA
	}
	return queue.NewSend(Kind, m).In(lane)
}

// Pending is a message that is about to be sent.
type Pending struct {
	Message
	// Held is true if it did not go at once, so that what it says may be out of date.
	Held bool
	// Outcome, once set, ends this attempt.
	Outcome *queue.Outcome
}

// End ends this attempt with an outcome.
func (p *Pending) End(outcome queue.Outcome) { p.Outcome = &outcome }
