package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
)

// books is a working copy of the rows that one change needs. The change reads
// them, decides in memory, and commits in one round trip, which first checks
// that they are still as they were read. So the books' lock is never held while
// anybody waits for the network, and a burst holds up nobody for long.
type books struct {
	*Ledger
	db     store.Pipeline
	actor  Actor
	origin Origin
	// runRules lets the events of an import start rules.
	runRules bool

	// These come with the first read.
	now          time.Time
	leastVersion int
	newestOrder  int64
	anyCustomers bool
	restore      restored.Last // only for counter sales

	orders       map[string]*orderRow // by code
	byReference  map[string]*orderRow
	byRequestKey map[string]*orderRow
	money        map[int64]*moneyRow
	links        []accountLink
	linksRead    bool
	asked        asked
	// early has been read if madeCodes is set: the change has made an order or a customer.
	early     *earlyMoney
	madeCodes bool

	payers       map[string]*payerRow // by code
	payersOrders belongings[*orderRow]
	payersMoney  belongings[*moneyRow]
	askedPayers  asked
	// skims leaves customers' open orders unread until the commit, which reads them only where money may move.
	// A list of thousands of customers has no room for them all.
	skims bool

	// What the commit holds besides the rows that changed.
	acts      []Act
	drafts    []queue.Draft
	completes []queue.Task
	more      []func(*pgx.Batch)
	discard   bool // a dry run
	// A person can undo an act through the transaction or the order that it was on.
	actedOn      *moneyRow
	actedOnOrder *orderRow
	undoing      bool
}

// lockBooks makes commits take turns. A client that stops half way must not keep the lock.
const lockBooks = `
	SELECT set_config('idle_in_transaction_session_timeout', '20s', true), set_config('jit', 'off', true),
	       pg_advisory_xact_lock(0, hashtext('tingting.ledger'))`

const (
	// After this many tries, a change takes the lock before it reads, so that a large one cannot lose to small ones for ever.
	triesWithoutLock = 3
	maxTries         = 10
)

var errStale = errors.New("the books changed while they were read")

// change runs work on a working copy and commits what it did. If another commit
// came between, work runs again on fresh rows. It returns the books as committed.
func (l *Ledger) change(ctx context.Context, actor Actor, work func(*books) error) (b *books, err error) {
	attempt := func(db store.Pipeline) error {
		b = &books{
			Ledger: l, db: db, actor: actor, origin: Live,
			orders: map[string]*orderRow{}, byReference: map[string]*orderRow{}, byRequestKey: map[string]*orderRow{},
			money:  map[int64]*moneyRow{},
			payers: map[string]*payerRow{}, payersOrders: belongings[*orderRow]{}, payersMoney: belongings[*moneyRow]{},
		}
		if err := work(b); err != nil {
			return err
		}
		return b.commit(ctx)
	}
	for try := 1; ; try++ {
		if try <= triesWithoutLock {
			err = attempt(l.db)
		} else {
			err = l.db.Tx(ctx, func(tx pgx.Tx) error {
				if _, err := tx.Exec(ctx, lockBooks); err != nil {
					return err
				}
				return attempt(tx)
			})
		}
		if !isStale(err) || try == maxTries {
			return b, err
		}
	}
}

// changeAndWake is change for a caller outside the drainer. It wakes after a
// repeat too, whose first call may have died between its commit and its wake.
func (l *Ledger) changeAndWake(ctx context.Context, actor Actor, work func(*books) error) (*books, error) {
	b, err := l.change(ctx, actor, work)
	if err == nil && !b.discard {
		l.wake(ctx)
	}
	return b, err
}

func isStale(err error) bool {
	if queue.ClaimLost(err) {
		return false
	}
	const serializationFailure = "40001"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return errors.Is(err, errStale) || store.Deadlocked(err) || ok && refusal.Code == serializationFailure
}
