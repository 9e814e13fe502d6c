package console

import (
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/base/plain"
)

const (
	freeGuesses = 5
	guessEvery  = time.Minute
	maxGuessers = 10_000
	// wrongGuessPause is the limit that needs no memory: a Lambda instance serves
	// one request at a time, so the account's concurrency bounds the guesses per second.
	wrongGuessPause = 500 * time.Millisecond
)

var (
	errTooManyGuesses = fault.Unauthorized("too_many_guesses", "too many wrong passwords")
	errWrongPassword  = fault.Unauthorized("wrong_password", "the password is wrong")
)

// checkPassword reads the form's field "password". A wrong one costs the guesser a guess.
func (v *visit) checkPassword(guesser string) error {
	c := v.console
	if !c.guesses.take(guesser) {
		return errTooManyGuesses
	}
	// Keyboards differ in how they compose accents, and some add a space after a paste.
	even := func(password string) string { return strings.TrimSpace(plain.Text(password)) }
	if !inbound.SameSecret(even(v.posted.Get("password")), even(c.Password)) {
		c.Log.WarnContext(v.ctx, "wrong console password", "person", v.who.Name, "from", network(v.r))
		time.Sleep(wrongGuessPause)
		return errWrongPassword
	}
	c.guesses.giveBack(guesser)
	return nil
}

// guesses gives each guesser an allowance of its own, so that a stranger can
// use up nobody else's. It is kept in memory, or a stranger could wake the database.
type guesses struct {
	mu      sync.Mutex
	wholeAt map[string]time.Time // when each allowance will have grown back
}

// take spends a guess before it is checked, so that guesses sent at once all count.
func (g *guesses) take(guesser string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	owed := max(g.wholeAt[guesser].Sub(now), 0) + guessEvery
	if owed > freeGuesses*guessEvery {
		return false
	}
	if len(g.wholeAt) >= maxGuessers {
		maps.DeleteFunc(g.wholeAt, func(_ string, at time.Time) bool { return at.Before(now) })
	}
	if g.wholeAt == nil || len(g.wholeAt) >= maxGuessers {
		g.wholeAt = map[string]time.Time{}
	}
	g.wholeAt[guesser] = now.Add(owed)
	return true
}

// giveBack undoes take, for a guess that was right.
func (g *guesses) giveBack(guesser string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if at, ok := g.wholeAt[guesser]; ok {
		g.wholeAt[guesser] = at.Add(-guessEvery)
	}
}

// network names where a request came from. Only a proxy on our own network is
// believed about that, and only in the entry that it added itself.
func network(r *http.Request) string {
	from := address(r.RemoteAddr)
	if from.IsLoopback() || from.IsPrivate() {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if last := address(hops[strings.LastIndex(hops, ",")+1:]); last.IsValid() {
			from = last
		}
	}
	if from.Is6() { // one subscriber has a whole /64
		return netip.PrefixFrom(from, 64).Masked().String()
	}
	return from.String()
}

// address reads an IP address, with or without a port.
func address(text string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}
	bare, _ := netip.ParseAddr(strings.TrimSpace(text))
	return bare.Unmap()
}
