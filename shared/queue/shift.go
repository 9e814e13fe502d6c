package queue

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/tingting/tingting/shared/base/clock"
)

// shift is one call of Drain or Serve. One goroutine does all of its talking to
// the database, in exchanges of one round trip; each batch is worked in a
// goroutine of its own.
type shift struct {
	*Drainer
	id   int64 // the owner of its lanes
	stay bool  // Serve

	turns   map[string]*turn // by lane
	running int
	endings chan *batch
	ended   []*batch // and not yet recorded

	// The next soloLeft tasks of soloLane run with nothing else claimed, because
	// whatever is claimed when a task kills the process is blamed along with it.
	soloLane string
	soloLeft int
	soloEnds time.Time // the other lanes then get their turn

	lastExchange time.Time
	slowest      time.Duration // of the recent exchanges
	next         time.Time     // when a lane that we do not hold needs a drainer, or zero
	nextOurs     time.Time     // the same, among the lanes that we were the last to hold
}

const (
	// idleLook is how soon a drainer that stays sees a task that came with no wake.
	idleLook = 10 * time.Second
	// busyLook spaces the looks that wakes ask for during a burst.
	busyLook = 20 * time.Millisecond
	// soloTime is how long suspects may keep the other lanes waiting.
	soloTime = time.Second
	// shortestLaneLease is how long a killed server's lanes stay taken.
	shortestLaneLease = 2 * time.Second
)

func (d *Drainer) newShift(stay bool) *shift {
	return &shift{Drainer: d, id: rand.Int64(), stay: stay, turns: map[string]*turn{}, endings: make(chan *batch)}
}

// laneLease is short for a server, which restarts at once, and grows when the
// database is slow, so that a late renewal does not look like a death. A
// function is not restarted within seconds, and saves the renewals.
func (s *shift) laneLease() time.Duration {
	if !s.stay {
		return s.options.Lease
	}
	return min(max(shortestLaneLease, 10*s.slowest), s.options.Lease)
}

// run claims until claiming ends or, unless it stays, until there is no more to
// do. It returns when every batch has ended. Handlers work under working.
func (s *shift) run(claiming, working context.Context) error {
	claiming, stop := context.WithCancel(claiming)
	defer stop()
	var failed error
	for {
		claim := claiming.Err() == nil
		batches, err := s.exchange(working, claim)
		switch {
		case err != nil && claim && s.stay:
			// The outcomes are kept for the next try, so that no send is repeated.
			s.log.ErrorContext(working, "drain failed", "error", err)
			_ = clock.Sleep(claiming, time.Second)
			s.collect()
			continue
		case err != nil:
			failed = errors.Join(failed, err)
			stop()
		}
		more := s.start(claiming, working, batches)
		switch {
		case s.running > 0:
		case !claim, len(s.turns) == 0 && !more && !s.stay && !s.worthStaying():
			return failed
		case err != nil:
			continue // one more try to record
		}
		if !more {
			s.await(claiming)
		}
		s.collect()
	}
}

// worthStaying reports whether one of our lanes has work sooner than a schedule could bring a drainer.
func (s *shift) worthStaying() bool {
	return !s.nextOurs.IsZero() && time.Until(s.nextOurs) <= s.options.Lease/2
}

// start works each batch, and reports whether to claim again at once.
func (s *shift) start(claiming, working context.Context, batches []*batch) (more bool) {
	alone := s.soloLeft > 0
	if alone && s.running == 0 && len(batches) == 0 {
		s.soloLeft, more = 0, true
	}
	for _, b := range batches {
		t := b.turn
		t.running++
		s.running++
		b.alone = alone
		suspects := b.suspects()
		if suspects > 0 && !alone {
			s.soloLane, s.soloLeft, s.soloEnds = t.lane, suspects, time.Now().Add(soloTime)
		}
		giveBack := suspects > 0 && !alone || claiming.Err() != nil
		more = more || !alone && len(b.tasks) == t.handler.Batch && t.hasRoom()
		go func() {
			if !giveBack {
				ctx, cancel := context.WithTimeout(working, s.options.Lease*2/3)
				defer cancel()
				defer context.AfterFunc(claiming, t.gate.close)()
				b.work(ctx)
			}
			t.gate.line.leave(b.place)
			s.endings <- b
		}()
	}
	return more
}

// await returns when there is a reason for another exchange.
func (s *shift) await(claiming context.Context) {
	wait := idleLook
	if s.running > 0 {
		wait = s.laneLease() / 4
	}
	stopping, wakes := claiming.Done(), s.wakes
	if claiming.Err() != nil && s.running > 0 {
		stopping, wakes = nil, nil
	} else if !s.next.IsZero() && s.soloLeft == 0 {
		wait = min(wait, max(time.Until(s.next), 0)+5*time.Millisecond)
	}
	timeUp := time.Now().Add(wait)
	for {
		select {
		case b := <-s.endings:
			s.end(b)
		case <-wakes:
			if soonest := s.lastExchange.Add(busyLook); s.running > 0 && soonest.Before(timeUp) {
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
// that one exchange serves them all.
func (s *shift) collect() {
	for {
		select {
		case b := <-s.endings:
			s.end(b)
		default:
			select {
			case <-s.wakes:
			default:
			}
			return
		}
	}
}

func (s *shift) end(b *batch) {
	s.running--
	b.turn.running--
	if b.alone {
		if s.soloLeft--; time.Now().After(s.soloEnds) {
			s.soloLeft = 0
		}
	}
	s.learn(b)
	s.ended = append(s.ended, b)
}
