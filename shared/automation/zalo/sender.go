package zalo

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
)

const (
	// A batch is sent side by side, so a crash leaves at most this many unknown.
	batchSize   = 4
	sendTimeout = 10 * time.Second
	heldAfter   = time.Second
)

// Sender sends messages for one app.
type Sender struct {
	DB         *store.DB
	Tokens     *token.Keeper
	Business   zalo.Business
	DailyLimit int
	// Review may change messages that are about to be sent, or End them.
	Review func(context.Context, []*Pending) error
	// OverPhoneLimit is the outcome of a message to a phone that has had its five for the day.
	OverPhoneLimit queue.Outcome

	templates templates
}

// Handler works Kind.
func (s *Sender) Handler() queue.Handler {
	return queue.Handler{Kind: Kind, Batch: batchSize, Workers: 1, Work: s.work}
}

func (s *Sender) work(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	all := make([]*Pending, len(tasks))
	for i, task := range tasks {
		all[i] = &Pending{Held: task.RetryCount > 0 || time.Since(task.CreatedAt) > heldAfter}
		if err := json.Unmarshal(task.Payload, &all[i].Message); err != nil || all[i].ID == "" {
			all[i].End(queue.Fail(errors.New("the payload is not a Zalo message")))
		}
	}

	var access token.Access
	prepare := func(ctx context.Context, open []*Pending) (err error) {
		access, err = s.prepare(ctx, open)
		return err
	}
	send := func(ctx context.Context, open []*Pending) error { return s.sendAll(ctx, access, open) }
	for _, step := range []func(context.Context, []*Pending) error{s.recall, s.Review, prepare, s.reserve, send} {
		open := slices.DeleteFunc(slices.Clone(all), func(p *Pending) bool { return p.Outcome != nil })
		if len(open) == 0 {
			break
		}
		if err := step(ctx, open); err != nil {
			endAll(open, outcomeOfError(err))
		}
	}

	outcomes := make([]queue.Outcome, len(tasks))
	for i, p := range all {
		outcomes[i] = *p.Outcome
	}
	return outcomes
}

func endAll(messages []*Pending, outcome queue.Outcome) {
	for _, p := range messages {
		if p.Outcome == nil {
			p.End(outcome)
		}
	}
}

func outcomeOfError(err error) queue.Outcome {
	switch fault.Code(err) {
	case "":
		return queue.Retry(err)
	case codeSeveralOAs:
		return queue.Fail(err)
	}
	return queue.Blocked(err) // no OA is connected, or its token is lost
}

// prepare reads the token, and fits each message to its template.
func (s *Sender) prepare(ctx context.Context, open []*Pending) (token.Access, error) {
	access, err := s.access(ctx, open[0].OA)
	if err != nil {
		return access, err
	}
	for _, p := range open {
		template, _ := s.templates.read(ctx, s.Business, access, p.Template) // Zalo checks what we may not
		if p.Data, err = template.Fit(p.Data, p.Prose); err != nil {
			p.End(queue.Fail(err))
		}
	}
	// Better not to start than to be cut off, which would leave the messages unknown.
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < time.Second {
		return access, context.DeadlineExceeded
	}
	return access, nil
}

func (s *Sender) sendAll(ctx context.Context, access token.Access, open []*Pending) error {
	attempts := make([]attempt, len(open))
	var running sync.WaitGroup
	for i, p := range open {
		running.Go(func() { attempts[i] = s.send(ctx, access, p.Message) })
	}
	running.Wait()

	err := s.settle(ctx, attempts)
	for i, p := range open {
		// A message that Zalo took is done even if its row cannot say so.
		if err == nil || attempts[i].failure == nil {
			p.End(attempts[i].outcome(time.Now()))
		}
	}
	return err
}

func (s *Sender) send(ctx context.Context, access token.Access, m Message) attempt {
	first := s.request(ctx, access, m)
	if first.failure == nil || zalo.RemedyFor(first.failure) != zalo.ReadToken {
		return first
	}
	newer, err := s.access(ctx, m.OA)
	if err != nil || newer.Token == access.Token {
		return first
	}
	return s.request(ctx, newer, m)
}
