package queue

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/clock"
)

// drainLoop is one call of Drain or Serve. One goroutine does all of its talking to
// the database, one round trip at a time; each batch is worked in a
// goroutine of its own.
type drainLoop struct {
	*Drainer
	id   int64 // the owner of its lanes
	stay bool  // Serve

	lanes   map[string]*heldLane // by lane
	running int
	endings chan *batch
	ended   []*batch // and not yet recorded

	// The next suspectsLeft tasks of suspectLane run with nothing else claimed, because
	// whatever is claimed when a task kills the process is blamed along with it.
	suspectLane   string
	suspectsLeft  int
	suspectsUntil time.Time // the other lanes then go on
	// A batch of suspects holds as many as have been cleared, so it doubles while they do no harm.
	cleared int

	lastTrip time.Time
	slowest  time.Duration // of the recent round trips
	next     time.Time     // when a lane that we do not hold needs a drainer, or zero
	nextOurs time.Time     // the same, among the lanes that we were the last to hold
}

const (
	// idleLook is how soon a drainer that stays sees a task that came with no wake.
	idleLook = 10 * time.Second
	// busyLook spaces the looks that wakes ask for during a burst.
	busyLook = 20 * time.Millisecond
	// suspectTime is how long suspects may keep the other lanes waiting.
	suspectTime = time.Second
	// shortestLaneLease is how long a killed server's lanes stay taken.
	shortestLaneLease = 2 * time.Second
)

func (d *Drainer) newLoop(stay bool) *drainLoop {
	return &drainLoop{Drainer: d, id: rand.Int64(), stay: stay, lanes: map[string]*heldLane{}, endings: make(chan *batch)}
}

// laneLease is short for a server, which restarts at once, and grows when the
// database is slow, so that a late renewal does not look like a death. A
// function is not restarted within seconds, and saves the renewals.
func (loop *drainLoop) laneLease() time.Duration {
	if !loop.stay {
		return loop.options.Lease
	}
	return min(max(shortestLaneLease, 10*loop.slowest), loop.options.Lease)
}

// run claims until claiming or until ends or, unless it stays, until there is no more to
// do. It returns when every batch has ended. Handlers work under working.
func (loop *drainLoop) run(claiming, working, until context.Context) error {
	claiming, stop := context.WithCancel(claiming)
	defer stop()
	defer context.AfterFunc(until, stop)()
	var failed error
	for {
		claim := claiming.Err() == nil
		batches, err := loop.recordAndClaim(working, claim)
		switch {
		case err != nil && claim && loop.stay:
			// The outcomes are kept for the next try, so that no send is repeated.
			loop.log.ErrorContext(working, "drain failed", "error", err)
			_ = clock.Sleep(claiming, time.Second)
			loop.collect()
			continue
		case err != nil:
			failed = errors.Join(failed, err)
			stop()
		}
		more := loop.start(claiming, working, batches)
		switch {
		case loop.running > 0:
		case !claim, len(loop.lanes) == 0 && !more && !loop.stay && !loop.worthStaying():
			return failed
		case err != nil:
			continue // one more try to record
		}
		if !more {
			loop.await(claiming)
		}
		loop.collect()
	}
}

// worthStaying reports whether one of our lanes has work sooner than a schedule could bring a drainer.
func (loop *drainLoop) worthStaying() bool {
	return !loop.nextOurs.IsZero() && time.Until(loop.nextOurs) <= loop.options.Lease/2
}

// start works each batch, and reports whether to claim again at once.
func (loop *drainLoop) start(claiming, working context.Context, batches []*batch) (more bool) {
	alone := loop.suspectsLeft > 0
	if alone && loop.running == 0 && len(batches) == 0 {
		loop.suspectsLeft, more = 0, true
	}
	for _, b := range batches {
		held := b.lane
		held.running++
		loop.running++
		b.alone = alone
		giveBack := claiming.Err() != nil
		if suspects := b.crashedAtLeast(suspectAfter); suspects > 0 && !alone {
			loop.suspectLane, loop.suspectsLeft, loop.suspectsUntil = held.name, suspects, time.Now().Add(suspectTime)
			giveBack = true
		}
		if len(b.tasks) > 1 && b.crashedAtLeast(aloneAfter) > 0 {
			loop.cleared, giveBack = 0, true
		}
		go func() {
			if !giveBack {
				ctx, cancel := context.WithTimeout(working, loop.options.Lease*2/3)
				defer cancel()
				defer context.AfterFunc(claiming, held.throttle.stop)()
				b.work(ctx)
			}
			held.throttle.startOrder.leave(b.ticket)
			loop.endings <- b
		}()
	}
	return more || !alone && slices.ContainsFunc(batches, (*batch).leavesRoomAndWork)
}

// await returns when there is a reason for another round trip.
func (loop *drainLoop) await(claiming context.Context) {
	wait := idleLook
	if loop.running > 0 {
		wait = loop.laneLease() / 4
	}
	stopping, wakes := claiming.Done(), loop.wakes
	if claiming.Err() != nil && loop.running > 0 {
		stopping, wakes = nil, nil
	} else if !loop.next.IsZero() && loop.suspectsLeft == 0 {
		wait = min(wait, max(time.Until(loop.next), 0)+5*time.Millisecond)
	}
	timeUp := time.Now().Add(wait)
	for {
		select {
		case b := <-loop.endings:
			loop.end(b)
		case <-wakes:
			if soonest := loop.lastTrip.Add(busyLook); loop.running > 0 && soonest.Before(timeUp) {
				timeUp, wakes = soonest, nil
				continue
			}
		case <-time.After(time.Until(timeUp)):
		case <-stopping:
		}
		return
	}
}

// collect takes in the batches that have ended and the wake that has come, so
// that one round trip serves them all.
func (loop *drainLoop) collect() {
	for {
		select {
		case b := <-loop.endings:
			loop.end(b)
		default:
			select {
			case <-loop.wakes:
			default:
			}
			return
		}
	}
}

func (loop *drainLoop) end(b *batch) {
	loop.running--
	b.lane.running--
	if b.alone {
		loop.cleared += b.cleared()
		if loop.suspectsLeft -= len(b.tasks); loop.suspectsLeft < 0 || time.Now().After(loop.suspectsUntil) {
			loop.suspectsLeft = 0
		}
	}
	loop.learn(b)
	loop.ended = append(loop.ended, b)
}
