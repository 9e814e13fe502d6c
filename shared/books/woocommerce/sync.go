package woocommerce

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/woocommerce"
)

// batchSize keeps one read of the shop quick.
const batchSize = 50

// Handler works the tasks of Kind. It has one worker, so that an older reading
// of an order is never written over a newer one.
func (s *Shop) Handler() queue.Handler {
	return queue.Handler{Kind: Kind, Batch: batchSize, Workers: 1, Work: s.work}
}

func (s *Shop) work(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	orders := make([]int64, len(tasks))
	var ids []int64
	for i, task := range tasks {
		var p payload
		if json.Unmarshal(task.Payload, &p) == nil && p.Order > 0 {
			orders[i] = p.Order
			if !slices.Contains(ids, p.Order) {
				ids = append(ids, p.Order)
			}
		}
	}
	byOrder := map[int64]queue.Outcome{0: queue.Fail(errors.New("the task names no order"))}
	if err := s.sync(ctx, ids, byOrder); err != nil {
		return slices.Repeat([]queue.Outcome{queue.Retry(err)}, len(tasks))
	}
	outcomes := make([]queue.Outcome, len(tasks))
	for i, id := range orders {
		outcomes[i] = byOrder[id]
	}
	return outcomes
}

// sync makes orders agree, and fills in their outcomes. One that it had no time
// for has none, and is given back. Its error is the database's.
func (s *Shop) sync(ctx context.Context, ids []int64, outcomes map[int64]queue.Outcome) error {
	deadline, _ := ctx.Deadline()
	left := time.Until(deadline)
	// A slow shop must leave time to save what was done.
	shopCtx, cancel := context.WithTimeout(ctx, left*7/8)
	defer cancel()
	pace := pace{lastStart: time.Now().Add(left / 3)}

	pairs := s.readThere(shopCtx, ids, pace, outcomes)
	if len(pairs) == 0 {
		return nil
	}
	if err := cmp.Or(s.readHere(ctx, pairs), s.findLost(ctx, pairs)); err != nil {
		return fmt.Errorf("read our orders: %w", err)
	}
	if err := s.follow(ctx, pairs); err != nil {
		return fmt.Errorf("change our orders: %w", err)
	}
	for _, p := range pairs {
		switch err := s.writeBack(shopCtx, p, &pace); {
		case errors.Is(err, errNoTime):
		case err != nil:
			outcomes[p.there.ID] = outcomeOf(err)
			pace.note(err)
		default:
			outcomes[p.there.ID] = queue.Done()
		}
	}
	return s.save(ctx, pairs)
}

// pace lets a batch start on the shop order by order: always on one, and on
// more while there is time and the shop answers.
type pace struct {
	lastStart time.Time
	started   int64 // the order that it is working on
}

var errNoTime = errors.New("no time is left in this batch")

func (p *pace) start(id int64) error {
	if p.started != 0 && p.started != id && time.Now().After(p.lastStart) {
		return errNoTime
	}
	p.started = id
	return nil
}

func (p *pace) note(err error) {
	if errors.Is(err, woocommerce.ErrNoAnswer) {
		p.lastStart = time.Time{}
	}
}

func (s *Shop) readThere(ctx context.Context, ids []int64, pace pace, outcomes map[int64]queue.Outcome) (pairs []*pair) {
	var listed map[int64]woocommerce.Order
	if len(ids) > 1 {
		var err error
		if listed, err = s.client.Orders(ctx, ids); err != nil {
			for _, id := range ids {
				outcomes[id] = outcomeOf(err)
			}
			return nil
		}
	}
	for _, id := range ids {
		if there, ok := listed[id]; ok {
			pairs = append(pairs, &pair{methods: s.methods, there: there})
			continue
		}
		if pace.start(id) != nil {
			continue
		}
		p := &pair{methods: s.methods, there: woocommerce.Order{ID: id}}
		if err := s.readOne(ctx, p); err != nil {
			outcomes[id] = outcomeOf(err)
			pace.note(err)
			continue
		}
		pairs = append(pairs, p)
	}
	return pairs
}

// readOne reads the shop's side of a pair that has only its id.
func (s *Shop) readOne(ctx context.Context, p *pair) error {
	switch there, err := s.client.Order(ctx, p.there.ID); {
	case errors.Is(err, woocommerce.ErrNoOrder):
		p.there.Status, p.deleted = woocommerce.Trash, true
	case err != nil:
		return err
	default:
		p.there = there
	}
	return nil
}

func (s *Shop) readHere(ctx context.Context, pairs []*pair) error {
	var ids []int64
	var references []string
	for _, p := range pairs {
		ids, references = append(ids, p.there.ID), append(references, Reference(p.there.ID))
	}
	links, err := s.readLinks(ctx, ids)
	if err != nil {
		return err
	}
	for _, l := range links {
		p := pairs[slices.Index(ids, l.ID)]
		p.before, p.link = l, l
	}
	orders, err := s.books.OrdersByReference(ctx, references...)
	for _, order := range orders {
		pairs[slices.Index(references, order.Reference)].here = &order
	}
	return err
}

// save keeps what was seen and tells the team, in one commit, so that each trouble is told once.
func (s *Shop) save(ctx context.Context, pairs []*pair) error {
	var links []link
	var notices []queue.Draft
	for _, p := range pairs {
		if p.here == nil && p.link.Trouble == "" && p.before.ID == 0 {
			continue // not of our methods, or over before we heard of it
		}
		links = append(links, p.link)
		if p.link.Trouble != "" && p.link.Trouble != p.before.Trouble {
			notices = append(notices, s.tell(p.notice(s.language))...)
		}
	}
	batch := &pgx.Batch{}
	saveSeenMethods(batch, pairs)
	if len(links) > 0 {
		saveLinks(batch, links)
	}
	if err := queue.AddTo(batch, notices...); err != nil {
		return err
	}
	return s.db.SendBatch(ctx, batch).Close()
}

func outcomeOf(err error) queue.Outcome {
	refusal, refused := errors.AsType[*woocommerce.Refusal](err)
	switch {
	case errors.Is(err, woocommerce.ErrUnreadable):
		return queue.Fail(err)
	case errors.Is(err, woocommerce.ErrNoAnswer):
		return queue.Unreachable(err)
	case !refused:
		return queue.Retry(err)
	case refusal.NeedsPerson():
		return queue.Blocked(err)
	case refusal.Code == "" || refusal.Status == http.StatusTooManyRequests:
		return queue.Unreachable(err).NotBefore(refusal.RetryAfter)
	}
	return queue.Retry(err)
}
