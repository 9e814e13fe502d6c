package run

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/restored"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
)

// present is the rules and the books as they are now.
type present struct {
	*Runner
	now     time.Time // by the database's clock
	restore restored.Last
	rules   map[string]Active

	orders       map[string]ledger.PaidOrder
	transactions map[int64]ledger.Transaction
	customers
	doubts
}

// readRules sends a pipeline, with the reading of the rules added.
func (r *Runner) readRules(ctx context.Context, db store.Pipeline, batch *pgx.Batch) (*present, error) {
	p := &present{
		Runner: r, rules: map[string]Active{},
		orders: map[string]ledger.PaidOrder{}, transactions: map[int64]ledger.Transaction{},
	}
	r.queueActive(batch, p.rules)
	restored.Read().In(batch, &p.restore)
	store.Row(pgx.RowTo[time.Time], `SELECT clock_timestamp()`).In(batch, &p.now)
	return p, db.SendBatch(ctx, batch).Close()
}

// readBooks reads what runs are about. With doubting, it also reads whether their customers may have paid.
func (p *present) readBooks(ctx context.Context, runs []*row, doubting bool) error {
	if len(runs) == 0 {
		return nil
	}
	var ids []int64
	for _, run := range runs {
		if rule.IsOfTransaction(run.EventType) {
			ids = append(ids, run.TransactionID)
		}
	}
	transactions, err := p.Ledger.TransactionsByID(ctx, ids...)
	if err != nil {
		return err
	}
	for _, t := range transactions {
		p.transactions[t.ID] = t
	}
	var codes []string
	for _, run := range runs {
		codes = append(codes, p.orderCodeOf(run))
	}
	batch := &pgx.Batch{}
	if doubting {
		p.beginDoubts(ctx, batch)
	}
	p.Ledger.QueuePaidOrders(batch, func(o ledger.PaidOrder) { p.orders[o.Code] = o }, codes...)
	if err := p.DB.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	if err := p.readCustomers(ctx, runs); err != nil || !doubting {
		return err
	}
	return p.finishDoubts(ctx)
}

// orderCodeOf gives a transaction's run the order that the transaction has now.
func (p *present) orderCodeOf(run *row) string {
	if !rule.IsOfTransaction(run.EventType) {
		return run.OrderCode
	}
	if code := p.transactions[run.TransactionID].OrderCode; code != nil {
		return *code
	}
	return ""
}

func (p *present) subject(run *row) (s rule.Subject) {
	if run.CustomerCode != "" {
		return p.customerSubject(run)
	}
	if order, known := p.orders[p.orderCodeOf(run)]; known {
		s = rule.Subject{Order: &order.Order, Transaction: order.Payment(run.TransactionID)}
		// order.settled comes once, so other money that pays the order takes the place of money that has left.
		if payments := Payments(order.Order); run.EventType == ledger.OrderSettled && run.TransactionID != 0 && s.Transaction == nil && len(payments) > 0 && order.Paid >= order.Amount {
			s.Transaction = &payments[len(payments)-1]
		}
	}
	if t, known := p.transactions[run.TransactionID]; known && rule.IsOfTransaction(run.EventType) {
		s.Transaction = &t
	}
	return p.withCustomer(s)
}

// test asks a rule's condition.
func (p *present) test(a Active, run *row, s rule.Subject) (skip *cause.Cause, _ error) {
	data := p.See(run.event(), s)
	data.ByHand = strings.HasPrefix(run.EventID, handEvent)
	return a.Test(data)
}

// ruleOf returns a run's rule, or why the run is not to go on whatever its condition says.
func (p *present) ruleOf(run *row) (Active, *cause.Cause) {
	a, on := p.rules[run.Rule]
	order := p.orders[run.OrderCode]
	switch {
	case !on || !a.When.Has(run.EventType):
		return a, ruleOff
	case run.EventType == rule.Due && run.AskedBy == "" && (order.DueAt == nil || !order.DueAt.Equal(run.EventAt)):
		return a, dueMoved
	case run.EventType == rule.CustomerDue && run.AskedBy == "" && !p.isDueOn(run.CustomerCode, run.EventAt):
		return a, dueMoved
	}
	return a, nil
}

// outdated says why a message about what happened would now be wrong, or returns nil.
func outdated(run *row, s rule.Subject) *cause.Cause {
	if run.EventType == rule.CustomerReceipt && s.Transaction == nil && run.Origin != originTest {
		return moneyLeft
	}
	if s.Order == nil {
		return nil
	}
	status := ledger.OrderStatus(strings.TrimPrefix(run.EventType, "order."))
	inFull := status == ledger.OrderPaid || status == ledger.OrderOverpaid || run.EventType == ledger.OrderSettled
	inPart := status == ledger.OrderPartial || status == ledger.OrderDeposited
	switch {
	case run.TransactionID != 0 && s.Transaction == nil && (inFull || inPart || run.EventType == rule.Receipt):
		return moneyLeft
	case inFull && s.Order.Paid < s.Order.Amount && s.Order.Owed > 0, inPart && s.Order.Paid == 0,
		status == ledger.OrderCancelled && s.Order.Status != status:
		return noLongerTrue
	}
	return nil
}
