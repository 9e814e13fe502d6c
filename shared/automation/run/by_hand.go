package run

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Request asks for a rule to be run on one order.
type Request struct {
	OrderCode string `json:"order_code"`
	Key       string `json:"idempotency_key"`
	// TransactionID is the payment, for a receipt. It may be left out if the order has only one.
	TransactionID int64 `json:"transaction_id"`
	// Confirm sends a receipt that has been sent.
	Confirm bool `json:"confirm"`
}

// handEvent starts the event id of a run by hand. A retry has AskedBy too, but keeps its event.
const handEvent = "hand_"

// EventByHand returns the event that a run by hand stands for, or "" if the rule has none with an order.
func EventByHand(r rule.Rule) string {
	if r.When.Has(rule.Receipt) {
		return rule.Receipt
	}
	if i := slices.IndexFunc(r.When, func(event string) bool { return strings.HasPrefix(event, "order.") }); i >= 0 {
		return r.When[i]
	}
	return ""
}

// ByHand runs a rule on an order now, if its condition holds. For a repeat of the key it returns the first run, and false.
func (r *Runner) ByHand(ctx context.Context, by, name string, request Request) (id int64, created bool, err error) {
	if request.Key == "" || len(request.Key) > 200 {
		return 0, false, fault.Invalid("invalid_idempotency_key", "idempotency_key must have 1 to 200 characters: it keeps a repeat from running twice")
	}
	if request.OrderCode == "" {
		return 0, false, fault.Invalid("invalid_order_code", "order_code is missing")
	}
	order, err := r.Ledger.Order(ctx, request.OrderCode)
	if err != nil {
		return 0, false, err
	}
	key := keyOf(name, "by hand "+request.Key)
	err = r.byPerson(ctx, func(tx pgx.Tx, p *present, write *pgx.Batch) error {
		first, err := readRow(ctx, tx, `key = $1`, key)
		switch created = first == nil; {
		case err != nil:
			return err
		case !created && first.OrderCode != order.Code:
			return fault.Conflict("idempotency_key_reused", "this idempotency key belongs to a run for another order")
		case !created:
			id = first.ID
			return nil
		}
		active, on := p.rules[name]
		if !on {
			return errRuleOff(name)
		}
		run := &row{
			Key: key, Rule: name, EventID: handEvent + key, EventType: EventByHand(active.Rule), EventAt: p.now, Origin: string(ledger.Live), OrderCode: order.Code,
			Waits: active.Offset != 0 || active.When.Has(rule.Due), AskedBy: by, StartAt: p.now, LookAt: &p.now, State: Waiting,
		}
		if run.EventType == "" {
			return fault.Invalid("invalid_rule", "the rule %q is not started by an event of an order", name)
		}
		if run.EventType == rule.Due && order.DueAt == nil {
			return fault.Conflict("no_due_date", "the rule %q is for a due date, and order %s has none", name, order.Code)
		}
		if err := p.readBooks(ctx, []*row{run}, false); err != nil {
			return err
		}
		if run.TransactionID, err = request.payment(p.orders[order.Code], run.EventType); err != nil {
			return err
		}
		if err := checkNoReceipt(ctx, tx, run, request.Confirm); err != nil {
			return err
		}
		// It takes the place of earlier tries.
		queueDismissal(write, `rule = $1 AND order_code = $2 AND coalesce(transaction_id, 0) = $3`, name, order.Code, run.TransactionID)
		queueNew(write, run)
		queueID(write, key, &id)
		return nil
	})
	return id, created, err
}

func queueID(batch *pgx.Batch, key string, id *int64) {
	store.Row(pgx.RowTo[int64], `SELECT id FROM tingting.runs WHERE key = $1`, key).In(batch, id)
}

// Payments returns the transactions of an order that can have a receipt.
func Payments(order ledger.Order) []ledger.Transaction {
	return slices.DeleteFunc(slices.Clone(order.Transactions), func(t ledger.Transaction) bool {
		return t.Direction != bank.In || t.Gateway == string(ledger.Opening)
	})
}

// payment returns the id under which the order first had the money that the request names, or zero for none.
func (request Request) payment(order ledger.PaidOrder, eventType string) (int64, error) {
	payments := Payments(order.Order)
	if request.TransactionID != 0 {
		payments = slices.DeleteFunc(payments, func(t ledger.Transaction) bool { return t.ID != request.TransactionID })
	} else if eventType != rule.Receipt {
		return 0, nil
	}
	if len(payments) != 1 {
		return 0, fault.Invalid("invalid_transaction_id", "transaction_id must be one of the payments that are on order %s", order.Code)
	}
	return order.PaidBy[payments[0].ID], nil
}

// Test sends some steps once, as a run of a rule that may be off. The same nonce starts no second test.
func (r *Runner) Test(ctx context.Context, name, nonce string, e rule.Event, about rule.Subject, steps []rule.Step) (id int64, err error) {
	key := keyOf(name, originTest+nonce)
	err = r.byPerson(ctx, func(tx pgx.Tx, p *present, write *pgx.Batch) error {
		first, err := readRow(ctx, tx, `key = $1`, key)
		if err == nil && first == nil {
			run := &row{Key: key, Rule: name, EventID: e.ID, EventType: e.Type, EventAt: e.Timestamp, Origin: originTest, StartAt: p.now, State: started}
			run.setSubject(about)
			for i, step := range steps {
				run.Actions = append(run.Actions, p.testAction(run, i, step))
			}
			queueNew(write, run)
		}
		queueID(write, key, &id)
		return err
	})
	return id, err
}

func (p *present) testAction(run *row, number int, step rule.Step) *actionRow {
	a := &actionRow{Number: number, Kind: step.Kind, Status: Waiting, QueuedAt: p.now, Sent: step.Action, changed: true}
	switch {
	case step.Err != nil:
		a.Status, a.Reason = Failed, reasonOf(step.Err)
	case step.Skip != nil:
		a.Status, a.Reason = Skipped, reasonOf(step.Skip)
	default:
		a.giveTask(run, p.Kinds.Named(a.Kind).Lane(step.Action), p.now)
	}
	return a
}
