package token

import "time"

// NewPatient is New with timeouts that a slow machine does not reach.
func NewPatient(opts Options) *Keeper {
	const long = 2 * time.Minute
	k := New(opts)
	k.timeout = timeouts{call: 2 * long, probe: long, save: long, escrow: long, publish: long, look: long, change: long}
	return k
}

// GiveUpLookingAfter and GiveUpWaitingAfter each shorten one timeout, for a test that lets it run out.
func (k *Keeper) GiveUpLookingAfter(d time.Duration) { k.timeout.look = d }
func (k *Keeper) GiveUpWaitingAfter(d time.Duration) { k.timeout.change = d }
