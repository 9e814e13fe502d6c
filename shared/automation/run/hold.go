package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

// Silence is never taken for "not paid". Before a rule that waited acts on an
// unpaid order, every place where a payment could still be is looked at.

// doubts is what says that a customer may have paid, although the order does not show it.
type doubts struct {
	spool      error // why the spool may hold a payment
	money      ledger.WaitingMoney
	lists      []intake.ListState
	likelyPaid map[string]find.LikelyMoney
}

// beginDoubts goes in the order in which a payment travels, so that one on its way shows somewhere.
func (p *present) beginDoubts(ctx context.Context, batch *pgx.Batch) {
	if spooled, err := p.Spooled(ctx); err != nil {
		p.spool = spoolUnreadable.With(err)
	} else if spooled {
		p.spool = moneyPending
	}
	p.Reconciler.Lists().In(batch, &p.lists)
	ledger.ReadWaitingMoney().In(batch, &p.money)
}

func (p *present) finishDoubts(ctx context.Context) (err error) {
	var unpaid []ledger.Order
	for _, order := range p.orders {
		if order.Owed > 0 {
			unpaid = append(unpaid, order.Order)
		}
	}
	for _, customer := range p.statements {
		unpaid = append(unpaid, customer.Bills...)
	}
	if len(unpaid) == 0 {
		return nil
	}
	if p.likelyPaid, err = find.LikelyPaid(ctx, p.Ledger, p.restore, unpaid...); err != nil {
		return err
	}
	// Money that was assigned between the two readings shows in neither.
	after, err := ledger.ReadWaitingMoney().From(ctx, p.DB)
	p.money.Pending = p.money.Pending || after != p.money
	return err
}

// doubting reports whether an action must first be sure that its order is unpaid.
func doubting(run *row, traits action.Traits) bool {
	return run.Origin != originTest && (run.Waits && !rule.IsReceipt(run.EventType) || traits.Audience == action.Books)
}

// listPatience is how long a failing list holds messages up. It holds cancellations for as long as it fails.
const listPatience = time.Hour

// hold says why an action must wait, or returns nil. The lists must have been read since the given time.
func (p *present) hold(run *row, a *actionRow, traits action.Traits, listsSince time.Time) error {
	if p.waitsForOwner(run, a, traits) {
		return afterRestore
	}
	if traits.MayLoop && p.rules[run.Rule].held {
		return hourlyLimit
	}
	owed, likely := p.debtOf(run)
	switch {
	case !doubting(run, traits) || owed == 0:
		return nil
	case likely.TransactionID != 0:
		return moneyWaits.With(fmt.Errorf(heldByTransaction, likely.TransactionID))
	case likely.SiblingCode != "" && run.AskedBy == "": // no act settles a sibling's money, so a person's word does
		return moneyWaits.With(fmt.Errorf(heldByOrder, likely.SiblingCode))
	case likely.CustomerCode != "" && run.AskedBy == "":
		return moneyWaits.With(fmt.Errorf(heldByCustomer, likely.CustomerCode))
	case likely.SaleID != 0 && p.mayCancel(run) && run.AskedBy == "": // too common to hold a reminder for
		return saleMayPay.With(fmt.Errorf(heldByTransaction, likely.SaleID))
	case p.spool != nil:
		return p.spool
	case p.money.Pending:
		return moneyPending
	case !run.Waits:
		return nil
	}
	for _, list := range p.lists {
		hopeless := list.FailingSince != nil && p.now.Sub(*list.FailingSince) > listPatience
		switch {
		case hopeless && p.mayCancel(run):
			return listFailing
		case !hopeless && (list.FailingSince != nil || list.ReadAt.Before(listsSince) || list.ReadAt.Before(p.restore.NoticedAt)):
			return listUnread
		}
	}
	return nil
}

// mayCancel reports whether a run's cancellation is still to come. What holds that holds its other actions, which may tell of it.
func (p *present) mayCancel(run *row) bool {
	return slices.ContainsFunc(run.Actions, func(a *actionRow) bool {
		return a.Status == Waiting && p.Kinds.Named(a.Kind).Traits().Audience == action.Books
	})
}

// The details of heldByMoney.
const heldByTransaction, heldByOrder, heldByCustomer = "transaction %d", "order %s", "customer %s"

// HeldBy returns the money that holds an action up, and false for any other reason.
func (w Why) HeldBy() (money find.LikelyMoney, held bool) {
	if !slices.Contains(heldByMoney, w.Code) {
		return money, false
	}
	if _, err := fmt.Sscanf(w.Detail, heldByTransaction, &money.TransactionID); err == nil {
		return money, true
	}
	if _, err := fmt.Sscanf(w.Detail, heldByCustomer, &money.CustomerCode); err == nil {
		return money, true
	}
	_, err := fmt.Sscanf(w.Detail, heldByOrder, &money.SiblingCode)
	return money, err == nil
}

// nextLook is when to look again at an action that is held, or nil to leave that
// to a change of the books, a person or the sweep. The longer it lasts, the rarer the looks.
func (p *present) nextLook(a *actionRow, heldBefore Reason) *time.Time {
	held, byMoney := p.now.Sub(a.QueuedAt), slices.Contains(heldByMoney, a.Code)
	switch {
	case byMoney && heldBefore.Code != a.Code:
		return &p.now // the books may have changed before it could be seen to be parked
	case byMoney, a.Code == hourlyLimit.Code, a.Code == afterRestore.Code, a.Code == listFailing.Code, held > listPatience+5*time.Minute:
		return nil
	}
	return new(p.now.Add(min(max(held/2, time.Second/4), 5*time.Minute)))
}

// lookAgain asks for a look at the runs whose parked actions meet a condition on code.
func lookAgain(condition string) string {
	return `UPDATE tingting.runs SET look_at = now() WHERE id = ANY (ARRAY(SELECT run_id FROM tingting.run_actions WHERE ` + isParked + ` AND ` + condition + `))`
}

func queueLookAtHeld(batch *pgx.Batch) {
	batch.Queue(lookAgain(`code <> ''`))
	queueTimer(batch)
}

// ResumeAll is queue.Resume, and a look at every action that is held, as after a setting has been corrected.
func ResumeAll(ctx context.Context, db *store.DB) error {
	if err := queue.Resume(ctx, db); err != nil {
		return err
	}
	return changeMany(ctx, db, queueLookAtHeld)
}

// changeMany sends a pipeline that changes many runs at once.
func changeMany(ctx context.Context, db *store.DB, fill func(*pgx.Batch)) error {
	return store.AgainIfDeadlocked(func() error {
		batch := &pgx.Batch{}
		fill(batch)
		return db.SendBatch(ctx, batch).Close()
	})
}
