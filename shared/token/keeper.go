// Package token keeps each Zalo OA's chain of single-use refresh tokens alive.
//
// A refresh token is sent only under the row's lease, and again only when the
// last send is known not to have landed or an operator says so. A pair that Zalo
// has given is never dropped while its process lives. Whatever stops a chain
// leaves a dead letter. Every write is one statement, timed by the database's
// clock, so a process may die between any two.
//
// What readers get is also published in the store, so that they need no database.
// It is withdrawn from there before any act that ends a token.
package token

import (
	"cmp"
	"context"
	"log/slog"
	"regexp"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/base/blob"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/service/zalo"
)

const leaseLife = 60 * time.Second

// timeouts bound each wait of a Keeper.
type timeouts struct {
	call    time.Duration // a token request: well inside the lease
	probe   time.Duration
	save    time.Duration // all tries to store one answer of Zalo's
	escrow  time.Duration
	publish time.Duration
	look    time.Duration // a reader's, at one source while there is another to ask
	change  time.Duration // a reader's, for the token that is replacing the stored one
}

var standardTimeouts = timeouts{
	call: 30 * time.Second, probe: 8 * time.Second, save: 8 * time.Second, escrow: 5 * time.Second,
	publish: 5 * time.Second, look: 2 * time.Second, change: 5 * time.Second,
}

// keeping is the time that a run needs to put a pair somewhere safe.
func (t timeouts) keeping() time.Duration { return t.save + t.escrow }

// Options is what a Keeper works with. The read models need only DB.
type Options struct {
	DB   store.Querier
	Key  seal.Key
	Zalo *zalo.Client // nil if Zalo is not set up
	// Store holds the escrow and the published answers. It is required with Zalo,
	// and every Keeper of one database must have the same.
	Store blob.Store
	// StoreFirst makes Current leave a database that sleeps alone.
	StoreFirst bool

	Every  time.Duration // a pair's age at which it is rotated
	Settle time.Duration // how long an unanswered refresh may still land

	CallbackURL string // where Zalo sends the browser after consent
	PKCE        PKCE
	Verifier    string // for PKCEFixed

	// WakeAlert, if set, is called after a run that left something to report.
	WakeAlert func(context.Context)
	// WakeRefresh, if set, is called when a pair was put in escrow. Readers get
	// no live token until a refresh run has stored it.
	WakeRefresh func(context.Context)
	// RetryPause is the first of five doubling pauses between tries to store what
	// Zalo answered. The default of 150 ms makes about five seconds in all.
	RetryPause time.Duration
	Log        *slog.Logger
	// Now judges the published answers, which are read without the database's clock. The default is time.Now.
	Now func() time.Time
}

// Keeper is the only writer of the Zalo tables. It is safe for concurrent use,
// and any number may run against one database.
type Keeper struct {
	opts    Options
	db      store.Querier
	log     *slog.Logger
	escrow  Escrow
	timeout timeouts

	republished sync.Map // by OA, the mark of the row that a reader last passed on to the store

	mu      sync.Mutex
	carried []receipt // pairs that neither Postgres nor the escrow would take
}

// New returns a Keeper. It does no I/O.
func New(opts Options) *Keeper {
	opts.RetryPause = cmp.Or(opts.RetryPause, 150*time.Millisecond)
	if opts.WakeAlert == nil {
		opts.WakeAlert = func(context.Context) {}
	}
	if opts.WakeRefresh == nil {
		opts.WakeRefresh = func(context.Context) {}
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Keeper{opts: opts, db: opts.DB, escrow: EscrowIn(opts.Store), timeout: standardTimeouts, log: cmp.Or(opts.Log, slog.Default())}
}

// Enabled reports whether the Zalo app is set up.
func (k *Keeper) Enabled() bool { return k.opts.Zalo != nil }

func (k *Keeper) requireZalo() error {
	if !k.Enabled() {
		return fault.NotFound("zalo_off", "Zalo is not set up: set TINGTING_ZALO_APP_ID and TINGTING_ZALO_APP_SECRET")
	}
	return nil
}

var oaIDShape = regexp.MustCompile(`^[0-9A-Za-z_-]{1,64}$`)

func unknownOA(oaID string) error {
	if !oaIDShape.MatchString(oaID) {
		return fault.NotFound("unknown_oa", "that is not the id of a Zalo OA")
	}
	return fault.NotFound("unknown_oa", "OA %s is not connected", oaID)
}

// oneLine is an error's text, fit for a dead letter.
func oneLine(err error) string { return plain.Cut(plain.Line(err.Error()), 300) }

// callContext bounds a token request. The request ignores cancellation, since
// hanging up would lose the pair, and ends early enough to leave time to store it.
func (k *Keeper) callContext(ctx context.Context) (context.Context, context.CancelFunc, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	timeout := k.timeout.call
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)-k.timeout.keeping())
	}
	// A request with less time, after its withdrawal, would mostly buy doubt.
	if timeout < k.timeout.publish+5*time.Second {
		return nil, nil, fault.Unavailable("out_of_time", "too little time is left to call Zalo and store its answer; nothing was sent")
	}
	call, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	return call, cancel, nil
}
