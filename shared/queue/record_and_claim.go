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

// recordAndClaim is one round trip and one commit. It records the batches that have
// ended, renews the lanes that are still at work and releases the others, claims
// what is due, and learns when to look again. After an error it can be repeated.
func (loop *drainLoop) recordAndClaim(ctx context.Context, claim bool) ([]*batch, error) {
	kinds := slices.Collect(maps.Keys(loop.handlers))
	pipeline := &pgx.Batch{}
	loop.recordIn(pipeline)
	pipeline.Queue(lockLanes)
	for _, held := range loop.lanes {
		loop.reportIn(pipeline, held)
	}
	var tasks []Task
	if claim && (loop.suspectsLeft == 0 || loop.running == 0) {
		loop.takeIn(pipeline, kinds).Query(func(rows pgx.Rows) (err error) {
			tasks, err = readTasks(rows)
			return err
		})
	}
	var lanes []laneView
	pipeline.Queue(`SELECT * FROM tingting.survey_lanes($1, $2, $3)`, loop.id, kinds, loop.stay).Query(func(rows pgx.Rows) (err error) {
		lanes, err = pgx.CollectRows(rows, pgx.RowToStructByPos[laneView])
		return err
	})

	began := time.Now()
	err := loop.send(ctx, pipeline)
	loop.lastTrip = time.Now()
	loop.slowest = max(loop.lastTrip.Sub(began), loop.slowest-loop.slowest/16)
	if err != nil {
		return nil, err
	}
	loop.ended = nil
	for _, held := range loop.lanes {
		if held.newlyBlocked && loop.options.OnBlocked != nil {
			held.newlyBlocked = false
			loop.options.OnBlocked(ctx)
		}
	}
	maps.DeleteFunc(loop.lanes, func(_ string, held *heldLane) bool { return held.running == 0 })
	return loop.read(lanes, tasks), nil
}

// send outlasts ctx by a little, so that what has happened is still recorded.
func (loop *drainLoop) send(ctx context.Context, pipeline *pgx.Batch) error {
	patience := loop.options.Lease
	if len(loop.lanes) > 0 {
		ctx, patience = context.WithoutCancel(ctx), 10*time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return loop.db.SendBatch(ctx, pipeline).Close()
}

// reportIn renews or releases a lane, and stores how its destination is doing.
func (loop *drainLoop) reportIn(pipeline *pgx.Batch, held *heldLane) {
	keep, closedFor := held.running > 0, loop.laneLease()
	if !keep {
		closedFor = held.pause()
	}
	// A destination that asks for one short wait after another would also keep the database awake.
	ridesSweep := !keep && (closedFor > sweepAfter || held.failures >= downAfter)
	pipeline.Queue(`
		UPDATE tingting.task_lanes
		SET owner = CASE WHEN $3 THEN owner END, closed_until = clock_timestamp() + $4::interval,
		    rides_sweep = $5, failures = $6, problem = $7, cause = $8, code = $9
		WHERE kind = $1 AND owner = $2`,
		held.name, loop.id, keep, closedFor, ridesSweep, held.failures, held.problem, held.cause, held.code)
}

func (loop *drainLoop) takeIn(pipeline *pgx.Batch, kinds []string) *pgx.QueuedQuery {
	sizes, only := make([]int, len(kinds)), ""
	for i, kind := range kinds {
		sizes[i] = loop.handlers[kind].Batch * loop.freeWorkers(kind)
		if loop.suspectsLeft > 0 {
			sizes[i], only = min(max(loop.cleared, 1), loop.handlers[kind].Batch), loop.suspectLane
		}
	}
	var names, room []string
	for _, held := range loop.lanes {
		switch {
		case held.running == 0:
		case held.hasRoom():
			names, room = append(names, held.name), append(room, held.handler.Kind)
		default:
			names, room = append(names, held.name), append(room, "")
		}
	}
	return pipeline.Queue(`SELECT `+taskColumns+` FROM tingting.take_work($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		loop.id, loop.laneLease(), rand.Int64(), loop.options.Lease, kinds, sizes, names, room, only)
}

// freeWorkers is how many batches of a kind fit in every lane that may take one, so that one claim fills them all.
func (loop *drainLoop) freeWorkers(kind string) int {
	free := max(loop.handlers[kind].Workers, 1)
	for _, held := range loop.lanes {
		if held.handler.Kind == kind && held.hasRoom() {
			free = min(free, held.handler.Workers-held.running)
		}
	}
	return free
}

// read sorts the claimed tasks into batches, and notes when the other lanes need a look.
func (loop *drainLoop) read(lanes []laneView, tasks []Task) (batches []*batch) {
	loop.next, loop.nextOurs = time.Time{}, time.Time{}
	for _, l := range lanes {
		held := loop.lanes[l.Name]
		if held != nil && !l.Ours {
			held.throttle.stop() // another drainer took us for dead, and has our tasks
			continue
		}
		if l.Wait != nil {
			at := time.Now().Add(*l.Wait)
			loop.next = earlier(loop.next, at)
			if l.OursLast {
				loop.nextOurs = earlier(loop.nextOurs, at)
			}
		}
		claimed := slices.DeleteFunc(slices.Clone(tasks), func(task Task) bool { return task.Lane != l.Name })
		if len(claimed) == 0 {
			continue
		}
		if held == nil {
			held = &heldLane{name: l.Name, handler: loop.handlers[claimed[0].Kind], failures: l.Failures, problem: l.Problem}
			held.throttle.probing = l.Problem != ""
			loop.lanes[l.Name] = held
		}
		for tasks := range slices.Chunk(claimed, held.handler.Batch) {
			batches = append(batches, newBatch(held, tasks))
		}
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
