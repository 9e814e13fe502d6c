package run

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// A restored database has forgotten which messages went, and who paid in cash. So
// what the lost one may have sent is unknown, and what comes later waits for the owner.

// lostBooksMayHaveSent reports whether a message's first chance came before the last restore.
// A test is new whatever its example's age, and reaches no customer.
func (p *present) lostBooksMayHaveSent(run *row, a *actionRow, about rule.Subject) bool {
	if run.Origin == originTest || p.Kinds.Named(a.Kind).Traits().Audience != action.Customer {
		return false
	}
	if a.Retries > 0 || run.AskedBy != "" {
		return a.QueuedAt.Before(p.restore.NoticedAt)
	}
	wait := run.StartAt.Sub(run.EventAt)
	return run.StartAt.Before(p.restore.NoticedAt) || p.firstHappened(run, about).Add(wait).Before(p.restore.NoticedAt)
}

// lacksAddress are the codes with which a message to a customer is skipped for want of an address.
var lacksAddress = []string{"no_email", "no_phone"}

// doubted ends a message that the lost database may have sent. One with nowhere to go is skipped, so that it hides no real doubt.
// Its address may have been lost too, which its reason says to whoever would retry it: nothing else sends it.
func (p *present) doubted(run *row, a *actionRow, about rule.Subject) (Status, *cause.Cause) {
	if _, skip := p.wanted(run, a); skip == nil && a.AttemptedAt == nil {
		step := p.fill(run, a, p.Kinds.Named(a.Kind).Traits(), about)
		// An address that is blank for want of an order says nothing of the order that was lost.
		if step.Skip != nil && step.Lacks == nil && slices.Contains(lacksAddress, step.Skip.Code) {
			return Skipped, noAddressRestored
		}
		if step.Skip == rule.ToldAsCustomer { // the customer's own run has the doubt
			return Skipped, step.Skip
		}
	}
	return Unknown, beforeRestore
}

// firstHappened is when the lost database would have had the same event: for what is found or done again, that is long before ours.
func (p *present) firstHappened(run *row, about rule.Subject) time.Time {
	t, order := about.Transaction, about.Order
	switch {
	case order != nil && run.EventType == ledger.OrderCreated && p.restore.MayHaveLost(order.PlacedAt):
		return order.PlacedAt
	case p.mayRepeatAnAct(run, about):
		return p.restore.WholeUntil
	case t != nil && t.DateOnly && !p.restore.Held: // by now the list has been read, so that day's money is new
		return t.BookedAt.Add(bank.Day)
	case t != nil:
		return t.BookedAt
	}
	return run.EventAt
}

// mayRepeatAnAct reports whether an event may come of doing again what the lost database had: an order, an entry, a change or a cancellation.
func (p *present) mayRepeatAnAct(run *row, about rule.Subject) bool {
	held := p.restore.WhileHeld(run.EventAt)
	switch {
	case run.EventType == ledger.OrderCreated:
		return p.mayBeMadeAgain(p.orders[run.OrderCode])
	case about.Transaction != nil:
		return held && about.Transaction.IsEntry()
	case about.Order == nil || !strings.HasPrefix(run.EventType, "order.") || rule.IsDue(run.EventType):
		return false
	case run.EventType == "order."+string(ledger.OrderCancelled) && about.Order.PlacedAt.Before(p.restore.NoticedAt):
		return p.restore.MayBeRedone(run.EventAt) // a rule repeats its cancellation only after the owner has resumed
	}
	return held
}

// mayBeMadeAgain reports whether the lost database may have told a customer of the same order.
func (p *present) mayBeMadeAgain(o ledger.PaidOrder) bool {
	if dated := !o.PlacedAt.Equal(o.CreatedAt); dated { // by its plan, its file or its store
		return o.PlacedAt.Before(p.restore.NoticedAt) && p.restore.MayBeRedone(o.CreatedAt)
	}
	return p.restore.WhileHeld(o.CreatedAt) && !o.RandomCode // a new link is news, even of an old order
}

// waitsForOwner leaves out a test, and what a person has asked for again since.
func (p *present) waitsForOwner(run *row, a *actionRow, traits action.Traits) bool {
	asked := a.Retries > 0 && a.QueuedAt.After(p.restore.NoticedAt)
	return p.restore.Held && traits.Audience.ActsOnOrder() && run.Origin != originTest && !asked
}

// foundAgain returns a run's money if the lost database may have had it, under another id.
func (p *present) foundAgain(about rule.Subject) *ledger.Transaction {
	t := about.Transaction
	if t == nil || t.ID < p.restore.LeastID {
		return nil
	}
	if reentered := t.IsEntry() && p.restore.MayBeRedone(t.BookedAt); t.BookedAt.After(p.restore.NoticedAt) && !reentered {
		return nil
	}
	return t
}

// HeldAfterRestore counts the actions that wait for ResumeAfterRestore.
func HeldAfterRestore() store.Reading[int64] {
	return store.Row(pgx.RowTo[int64], `SELECT count(*) FROM tingting.run_actions WHERE `+isParked+` AND code = $1`, afterRestore.Code)
}

// ResumeAfterRestore is the owner's word that the books are whole again. It reports whether anything was held
// for it, and the recovered money that goes on holding the orders which were made meanwhile.
func (r *Runner) ResumeAfterRestore(ctx context.Context, by string) (wasHeld bool, waiting find.Recovered, err error) {
	err = r.byPerson(ctx, func(_ pgx.Tx, p *present, write *pgx.Batch) error {
		wasHeld = p.restore.Held
		write.Queue(`UPDATE tingting.restores SET held = false, resumed_at = clock_timestamp() WHERE held`)
		find.RecoveredMoney().In(write, &waiting)
		write.Queue(lookAgain(`code = $1`), afterRestore.Code)
		return nil
	})
	if err == nil && wasHeld {
		r.Log.InfoContext(ctx, "rules resumed after a restore", "by", by)
	}
	return wasHeld, waiting, err
}
