package automation

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// subject is what a run is about. Either may be nil.
type subject struct {
	order       *ledger.Order
	transaction *ledger.Transaction
}

func (s subject) name(run *runRow) {
	if s.order != nil {
		run.OrderCode = s.order.Code
	}
	if s.transaction != nil {
		run.TransactionID = s.transaction.ID
	}
}

func (r *Rules) dataOf(run runRow, s subject) rule.Data {
	d := rule.Data{Event: rule.Event{ID: run.EventID, Type: run.EventType, Timestamp: run.EventAt.In(bank.Vietnam), Origin: run.Origin}}
	if rule.IsCustom(run.EventType) {
		d.Event.Data = rule.DecodeData(run.Data)
	}
	if o := s.order; o != nil {
		d.Order = &rule.Order{
			Code: o.Code, Reference: o.Reference, Title: o.Title, Customer: rule.Customer(o.Customer),
			Amount: o.Amount, Deposit: o.Deposit, Paid: o.Paid, Returned: o.Returned, Owed: o.Owed, DueNow: o.DueNow(),
			Status: string(o.Status), Version: o.Version, CreatedAt: o.CreatedAt, PlacedAt: o.PlacedAt, UpdatedAt: o.UpdatedAt, DueAt: o.DueAt,
			Metadata: o.Metadata, Account: o.Account, QR: o.QR, PayURL: o.PayURL, PayToken: r.PayLinks.Token(o.Code),
			Transactions: collect(o.Transactions, func(t ledger.Transaction) rule.Transaction { return transactionOf(t, o.Code) }),
		}
		d.Order.Memo, _ = r.Books.PayeeOf(*o).Memo(o.Code) // empty if the code no longer fits beside the prefix, as the QR is
	}
	if s.transaction != nil {
		d.Transaction = new(transactionOf(*s.transaction, run.OrderCode))
	}
	return d
}

func transactionOf(t ledger.Transaction, orderCode string) rule.Transaction {
	return rule.Transaction{
		ID: t.ID, Gateway: t.Gateway, Amount: t.Amount, Direction: string(t.Direction), Memo: t.Memo, BookedAt: t.BookedAt,
		Status: string(t.Status), OrderCode: t.OrderCode, ReviewReason: string(t.Reason), Account: t.Account, VirtualAccount: t.VirtualAccount,
		BankReference: t.Reference, Unallocated: t.Unallocated, Label: string(t.Label), Version: t.Version, Share: t.ShareOf(orderCode),
		Allocations: collect(t.Allocations, func(a ledger.Allocation) rule.Allocation { return rule.Allocation(a) }),
	}
}

// present is the rules and the books as they are now, for runs that did not go at once.
type present struct {
	*Rules
	rules        map[string]active
	orders       map[string]*ledger.Order
	transactions map[int64]*ledger.Transaction
	doubts       ledger.Doubts
}

// readActive runs a pipeline, with the reading of the rules added.
func (r *Rules) readActive(ctx context.Context, batch *pgx.Batch) (*present, error) {
	p := &present{Rules: r, rules: map[string]active{}, orders: map[string]*ledger.Order{}, transactions: map[int64]*ledger.Transaction{}}
	r.queueActive(batch, func(a active) { p.rules[a.Name] = a })
	return p, r.DB.SendBatch(ctx, batch).Close()
}

// readBooks reads what runs are about. A transaction's run takes the order that it has now.
func (p *present) readBooks(ctx context.Context, runs []runRow) error {
	ids := slices.DeleteFunc(collect(runs, func(run runRow) int64 { return run.TransactionID }), func(id int64) bool { return id == 0 })
	transactions, err := p.Books.TransactionsByID(ctx, ids...)
	if err != nil {
		return err
	}
	for i, t := range transactions {
		p.transactions[t.ID] = &transactions[i]
	}
	for i, run := range runs {
		if t := p.transactions[run.TransactionID]; t != nil && isOfTransaction(run.EventType) {
			runs[i].OrderCode = orderCodeOf(*t)
		}
	}
	orders, doubts, err := p.Books.OrdersWithDoubts(ctx, collect(runs, func(run runRow) string { return run.OrderCode })...)
	for i, order := range orders {
		p.orders[order.Code] = &orders[i]
	}
	p.doubts = doubts
	return err
}

func orderCodeOf(t ledger.Transaction) string {
	if t.OrderCode == nil {
		return ""
	}
	return *t.OrderCode
}

func (p *present) data(run runRow) rule.Data {
	return p.dataOf(run, subject{p.orders[run.OrderCode], p.transactions[run.TransactionID]})
}

// objection says why a run is not to go ahead, before its own condition is asked.
func (p *present) objection(run runRow) rule.Reason {
	order := p.orders[run.OrderCode]
	switch a, on := p.rules[run.Rule]; {
	case !on || !a.When.Has(run.EventType):
		return rule.TurnedOff
	case run.EventType == rule.Due && (order == nil || order.DueAt == nil || !order.DueAt.Equal(run.EventAt)):
		return rule.DueMoved
	case run.Waits && slices.Contains(p.doubts.InReview, run.OrderCode):
		return rule.InReview
	}
	return ""
}

func (p *present) evaluate(run runRow, budget budget) rule.Result {
	if reason := p.objection(run); reason != "" {
		return rule.Result{Skip: reason}
	}
	return budget.evaluate(p.rules[run.Rule].Program, p.data(run))
}

// budget is the time that each rule has spent on slow evaluations in one batch.
type budget map[string]time.Duration

const (
	slowEvaluation = 50 * time.Millisecond
	slowPerBatch   = 2 * time.Second
)

// evaluate cuts off a rule that is slow for event after event, so that the batch ends in time for the others.
func (b budget) evaluate(program *rule.Program, data rule.Data) rule.Result {
	if b[program.Name] > slowPerBatch {
		return rule.Result{Err: rule.ErrTooSlow}
	}
	start := time.Now()
	result := program.Evaluate(data)
	if spent := time.Since(start); spent > slowEvaluation || errors.Is(result.Err, rule.ErrTooSlow) {
		b[program.Name] += spent
	}
	return result
}
