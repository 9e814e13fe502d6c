package store

import "time"

// BePatient lengthens the timing until no slow machine reaches it. The others
// each set one part, for a test that lets it run out. Call them before the first use.
func (db *DB) BePatient() {
	db.timing = timing{wake: time.Minute, rest: time.Hour, idleBeforePing: time.Hour, longestSilence: time.Minute}
}

func (db *DB) SetWake(wake, rest time.Duration)  { db.timing.wake, db.timing.rest = wake, rest }
func (db *DB) SetIdleBeforePing(d time.Duration) { db.timing.idleBeforePing = d }
func (db *DB) SetLongestSilence(d time.Duration) { db.timing.longestSilence = d }
