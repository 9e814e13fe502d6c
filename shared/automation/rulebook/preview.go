package rulebook

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Example says what to try a rule on. The zero Example is the newest order or
// transaction that the rule would act on, or else the newest of all.
type Example struct {
	EventID       string          `json:"event_id"`
	OrderCode     string          `json:"order_code"`
	TransactionID int64           `json:"transaction_id"`
	Data          json.RawMessage `json:"data"` // for a custom event
}

// Preview is what a rule would do.
type Preview struct {
	EventType     string `json:"event_type"`
	OrderCode     string `json:"order_code,omitempty"`
	TransactionID int64  `json:"transaction_id,omitempty"`
	// MadeUp is true if nothing recent in the books fits the rule.
	MadeUp bool `json:"made_up"`
	// WouldRun is the rule's condition. The actions are filled in either way.
	WouldRun bool `json:"would_run"`
	run.Why
	Actions []PreviewAction `json:"actions"`
}

// PreviewAction is an action with its values filled in. With a Reason, it would be skipped or fail.
type PreviewAction struct {
	Type string      `json:"type"`
	Sent rule.Action `json:"sent"`
	run.Why
}

// trial is a rule and what it is tried on.
type trial struct {
	program *rule.Program
	event   rule.Event
	rule.Subject
	madeUp bool
}

// Preview fills a rule in, and sends nothing.
func (b Book) Preview(ctx context.Context, one rule.Rule, example Example) (Preview, error) {
	t, err := b.try(ctx, one, example)
	if err != nil {
		return Preview{}, err
	}
	data := b.See(t.event, t.Subject)
	p := Preview{EventType: t.event.Type, MadeUp: t.madeUp, Why: whyNot(t.program.Test(data))}
	if t.event.Type == rule.Due && hasNoDueDate(t.Subject) {
		p.Why = run.WhyOf(noDueDate)
	}
	if p.WouldRun = p.Reason == ""; t.Order != nil && !t.madeUp {
		p.OrderCode = t.Order.Code
	}
	if t.Transaction != nil {
		p.TransactionID = t.Transaction.ID
	}
	for i, do := range t.program.Do {
		step := b.fitted(ctx, t.program.Fill(i, data))
		p.Actions = append(p.Actions, PreviewAction{do.Kind, step.Action, whyNot(step.Skip, step.Err)})
	}
	return p, nil
}

// fitted is a step as its kind would send it.
func (b Book) fitted(ctx context.Context, step rule.Step) rule.Step {
	if kind := b.Kinds.Named(step.Kind); !step.Stopped() && kind.Lacks() == "" {
		step.Err = kind.Fit(ctx, &step)
	}
	return step
}

func whyNot(skip *cause.Cause, err error) run.Why {
	if err == nil && skip != nil {
		err = skip
	}
	return run.WhyOf(err)
}

// SendTest runs a rule once, on or off and whatever its condition says. A message
// goes to the phone or address to, and never to the customer. It returns the run's id.
func (b Book) SendTest(ctx context.Context, one rule.Rule, example Example, to, nonce string) (int64, error) {
	t, err := b.try(ctx, one, example)
	if err != nil {
		return 0, err
	}
	data := b.See(t.event, t.Subject)
	data.Test = &rule.Test{To: to}
	var steps []rule.Step
	for i, do := range t.program.Do {
		step := t.program.Fill(i, data)
		if asks := b.Kinds.Named(do.Kind).Traits().TestAsks; asks != "" && step.Err != nil && !errors.Is(step.Err, rule.Broken) {
			return 0, fault.Invalid("test_"+asks, "%v", step.Err)
		}
		steps = append(steps, b.fitted(ctx, step))
	}
	if t.madeUp {
		t.Subject = rule.Subject{}
	}
	return b.Test(ctx, one.Name, nonce, t.event, t.Subject, steps)
}

func (b Book) try(ctx context.Context, one rule.Rule, example Example) (t trial, err error) {
	if t.program, err = b.Kinds.Language().Compile(one); err != nil {
		return t, err
	}
	if len(example.Data) > 0 && (len(example.Data) > 64<<10 || !json.Valid(example.Data)) {
		return t, fault.Invalid("invalid_data", "data must be JSON of at most 64 KiB")
	}
	t.event = rule.Event{ID: "evt_test", Type: one.When[0], Timestamp: time.Now(), Origin: "test"}
	switch {
	case example.EventID != "":
		e, err := b.Ledger.Event(ctx, example.EventID)
		if err != nil {
			return t, err
		}
		if !one.When.Has(e.Type) {
			return t, fault.Invalid("invalid_event_id", "that event is %s, which does not start this rule", e.Type)
		}
		t.event.ID, t.event.Type, t.event.Timestamp, t.event.Data = e.ID, e.Type, e.Timestamp, rule.DecodeData(e.Data())
		subjects, err := b.withCustomers(ctx, rule.SubjectOf(e))
		t.Subject = subjects[0]
		return t, err
	case rule.IsCustom(t.event.Type):
		if len(example.Data) == 0 {
			example.Data, err = b.Ledger.LatestData(ctx, t.event.Type)
		}
		t.event.Data = rule.DecodeData(example.Data)
		return t, err
	}
	subjects, err := b.subjects(ctx, t.event.Type, example)
	if err == nil {
		subjects, err = b.withCustomers(ctx, subjects...)
	}
	if t.Subject = madeUp(); rule.IsOfCustomer(t.event.Type) {
		t.Subject, subjects = madeUpCustomer(t.event.Type), asCustomers(subjects, t.event.Type)
	}
	if example.OrderCode == "" && rule.IsDue(t.event.Type) {
		subjects = slices.DeleteFunc(subjects, hasNoDueDate)
	}
	if t.madeUp = len(subjects) == 0; !t.madeUp {
		t.Subject = subjects[max(slices.IndexFunc(subjects, func(s rule.Subject) bool { return b.actsOn(t, s) }), 0)]
	}
	t.event = eventOn(t.event, t.Subject)
	return t, err
}

var noDueDate = cause.New("no_due_date", "đơn chưa có ngày hẹn", "the order has no due date")

// hasNoDueDate is true of an order, or a customer, that no reminder would be about.
func hasNoDueDate(s rule.Subject) bool {
	if s.Order != nil {
		return s.Order.DueAt == nil
	}
	return s.Customer == nil || !slices.ContainsFunc(s.Customer.Bills, func(o ledger.Order) bool { return o.DueAt != nil })
}

// actsOn reports whether a subject would show the rule at work.
func (b Book) actsOn(t trial, s rule.Subject) bool {
	data := b.See(eventOn(t.event, s), s)
	if skip, err := t.program.Test(data); skip != nil || err != nil {
		return false
	}
	for i := range t.program.Do {
		if t.program.Fill(i, data).Stopped() {
			return false
		}
	}
	return true
}

// subjects returns what an example names, or else the newest orders or transactions.
func (b Book) subjects(ctx context.Context, eventType string, example Example) (subjects []rule.Subject, err error) {
	const recent = 30
	switch {
	case example.OrderCode != "":
		order, err := b.Ledger.Order(ctx, example.OrderCode)
		return []rule.Subject{withLastPayment(order, eventType)}, err
	case example.TransactionID != 0:
		t, err := b.Ledger.Transaction(ctx, example.TransactionID)
		if err != nil {
			return nil, err
		}
		return b.withOrders(ctx, t)
	case rule.IsOfTransaction(eventType), eventType == rule.CustomerReceipt:
		newest, _, err := find.Transactions(ctx, b.Ledger, find.Filter{}, find.Page{Limit: recent})
		if err != nil {
			return nil, err
		}
		return b.withOrders(ctx, newest...)
	}
	orders, _, err := find.Orders(ctx, b.Ledger, find.OrderFilter{Limit: recent})
	for _, order := range orders {
		if s := withLastPayment(order, eventType); s.Transaction != nil || eventType != rule.Receipt {
			subjects = append(subjects, s)
		}
	}
	return subjects, err
}

func (b Book) withOrders(ctx context.Context, transactions ...ledger.Transaction) (subjects []rule.Subject, _ error) {
	var codes []string
	for _, t := range transactions {
		if t.OrderCode != nil {
			codes = append(codes, *t.OrderCode)
		}
	}
	orders, err := b.Ledger.OrdersByCode(ctx, codes...)
	for _, t := range transactions {
		s := rule.Subject{Transaction: &t}
		if i := slices.IndexFunc(orders, func(o ledger.Order) bool { return t.OrderCode != nil && o.Code == *t.OrderCode }); i >= 0 {
			s.Order = &orders[i]
		}
		subjects = append(subjects, s)
	}
	return subjects, err
}

func withLastPayment(order ledger.Order, eventType string) rule.Subject {
	if payments := run.Payments(order); len(payments) > 0 && eventType != rule.Due {
		return rule.Subject{Order: &order, Transaction: &payments[len(payments)-1]}
	}
	return rule.Subject{Order: &order}
}

// madeUp lets a new shop see its first rule at work.
func madeUp() rule.Subject {
	const code = "VIDU1"
	now := time.Now().In(bank.Vietnam)
	payment := ledger.Transaction{
		Gateway: "sepay", Amount: 500_000, Direction: bank.In, Memo: code, BookedAt: now, Status: ledger.Matched,
		OrderCode: new(code), Allocations: []ledger.Allocation{{OrderCode: code, Amount: 500_000}},
	}
	return rule.Subject{Order: &ledger.Order{
		Code: code, Reference: code, Title: "Đơn ví dụ", Customer: ledger.Customer{Name: "Nguyễn Thị Lan", Phone: "0900000000", Email: "lan@example.com"},
		Amount: 1_500_000, Deposit: 500_000, Paid: 500_000, Owed: 1_000_000, Status: ledger.OrderDeposited,
		CreatedAt: now, PlacedAt: now, UpdatedAt: now, DueAt: new(now.Add(3 * bank.Day)), PayURL: "https://example.com/pay/" + code,
	}, Transaction: &payment}
}
