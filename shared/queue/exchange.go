package queue

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// lockLanes makes drainers change lanes one at a time. So a drainer that is
// woken for a task either finds its lane open, or the lane's holder sees the
// task before it lets go: no task is left with nobody coming for it.
const lockLanes = `SELECT pg_advisory_xact_lock(hashtext('tingting.task_lanes'))`

// laneView is a row of tingting.survey_lanes.
type laneView struct {
	Name           string
	Ours, OursLast bool
	Failures       int
	Problem        string
	Wait           *time.Duration
}

// exchange is one round trip and one commit. It records the batches that have
// ended, renews the lanes that are still at work and releases the others, claims
// what is due, and learns when to look again. After an error it can be repeated.
func (s *shift) exchange(ctx context.Context, claim bool) ([]*batch, error) {
	kinds := slices.Collect(maps.Keys(s.handlers))
	pipeline := &pgx.Batch{}
	s.recordIn(pipeline)
	pipeline.Queue(lockLanes)
	for _, t := range s.turns {
		s.reportIn(pipeline, t)
	}
	var tasks []Task
	if claim && (s.soloLeft == 0 || s.running == 0) {
		s.takeIn(pipeline, kinds).Query(func(rows pgx.Rows) (err error) {
			tasks, err = readTasks(rows)
			return err
		})
	}
	var lanes []laneView
	pipeline.Queue(`SELECT * FROM tingting.survey_lanes($1, $2, $3)`, s.id, kinds, s.stay).Query(func(rows pgx.Rows) (err error) {
		lanes, err = pgx.CollectRows(rows, pgx.RowToStructByPos[laneView])
		return err
	})

	began := time.Now()
	err := s.send(ctx, pipeline)
	s.lastExchange = time.Now()
	s.slowest = max(s.lastExchange.Sub(began), s.slowest-s.slowest/16)
	if err != nil {
		return nil, err
	}
	s.ended = nil
	maps.DeleteFunc(s.turns, func(_ string, t *turn) bool { return t.running == 0 })
	return s.read(lanes, tasks), nil
}

// send outlasts ctx by a little, so that what has happened is still recorded.
func (s *shift) send(ctx context.Context, pipeline *pgx.Batch) error {
	patience := s.options.Lease
	if len(s.turns) > 0 {
		ctx, patience = context.WithoutCancel(ctx), 10*time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return s.db.SendBatch(ctx, pipeline).Close()
}

// reportIn renews or releases a lane, and stores how its destination is doing.
func (s *shift) reportIn(pipeline *pgx.Batch, t *turn) {
	keep, closedFor := t.running > 0, s.laneLease()
	if !keep {
		closedFor = t.pause()
	}
	// A destination that asks for one short wait after another would also keep the database awake.
	ridesSweep := !keep && (closedFor > sweepAfter || t.failures >= downAfter)
	pipeline.Queue(`
		UPDATE tingting.task_lanes
		SET owner = CASE WHEN $3 THEN owner END, closed_until = clock_timestamp() + $4::interval,
		    rides_sweep = $5, failures = $6, problem = $7, cause = $8
		WHERE kind = $1 AND owner = $2`,
		t.lane, s.id, keep, closedFor, ridesSweep, t.failures, t.problem, t.cause)
}

func (s *shift) takeIn(pipeline *pgx.Batch, kinds []string) *pgx.QueuedQuery {
	sizes, only := make([]int, len(kinds)), ""
	for i, kind := range kinds {
		sizes[i] = s.handlers[kind].Batch
		if s.soloLeft > 0 {
			sizes[i], only = 1, s.soloLane
		}
	}
	var held, room []string
	for _, t := range s.turns {
		switch {
		case t.running == 0:
		case t.hasRoom():
			held, room = append(held, t.lane), append(room, t.handler.Kind)
		default:
			held, room = append(held, t.lane), append(room, "")
		}
	}
	return pipeline.Queue(`SELECT `+taskColumns+` FROM tingting.take_work($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		s.id, s.laneLease(), rand.Int64(), s.options.Lease, kinds, sizes, held, room, only)
}

// read sorts the claimed tasks into batches, and notes when the other lanes need a look.
func (s *shift) read(lanes []laneView, tasks []Task) (batches []*batch) {
	s.next, s.nextOurs = time.Time{}, time.Time{}
	for _, l := range lanes {
		t := s.turns[l.Name]
		if t != nil && !l.Ours {
			t.gate.close() // another drainer took us for dead, and has our tasks
			continue
		}
		if l.Wait != nil {
			at := time.Now().Add(*l.Wait)
			s.next = earlier(s.next, at)
			if l.OursLast {
				s.nextOurs = earlier(s.nextOurs, at)
			}
		}
		claimed := slices.DeleteFunc(slices.Clone(tasks), func(task Task) bool { return task.Lane != l.Name })
		if len(claimed) == 0 {
			continue
		}
		if t == nil {
			t = &turn{lane: l.Name, handler: s.handlers[claimed[0].Kind], failures: l.Failures, problem: l.Problem}
			t.gate.probing = l.Problem != ""
			s.turns[l.Name] = t
		}
		batches = append(batches, newBatch(t, claimed))
	}
	return batches
}

// earlier takes the zero time for none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}
