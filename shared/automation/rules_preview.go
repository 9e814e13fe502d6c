package automation

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/phone"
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
	// MadeUp is true if the books have nothing to try the rule on yet.
	MadeUp bool `json:"made_up"`
	// WouldRun is the rule's condition. The actions are filled in either way.
	WouldRun bool            `json:"would_run"`
	Reason   string          `json:"reason"`
	Actions  []PreviewAction `json:"actions"`
}

// PreviewAction is an action with its values filled in. With a Reason, it would be skipped or fail.
type PreviewAction struct {
	Type   string      `json:"type"`
	Sent   rule.Action `json:"sent"`
	Reason string      `json:"reason"`
}

// trial is a rule and what it is tried on.
type trial struct {
	program *rule.Program
	run     runRow
	data    rule.Data
	madeUp  bool
}

// Preview fills a rule in, and sends nothing.
func (r *Rules) Preview(ctx context.Context, one rule.Rule, example Example) (Preview, error) {
	t, err := r.try(ctx, one, example)
	if err != nil {
		return Preview{}, err
	}
	result := t.program.Evaluate(t.data)
	p := Preview{EventType: t.run.EventType, OrderCode: t.run.OrderCode, TransactionID: t.run.TransactionID, MadeUp: t.madeUp}
	_, p.Reason = ending(result.Skip, result.Err)
	p.WouldRun = p.Reason == ""
	for _, step := range t.program.Fill(t.data) {
		if step.Action.Zalo != nil && step.Skip == "" && step.Err == nil {
			step.Err = r.fit(ctx, step)
		}
		_, reason := ending(step.Skip, step.Err)
		p.Actions = append(p.Actions, PreviewAction{step.Action.Kind(), step.Action, reason})
	}
	return p, nil
}

// fit makes a step's message what the sender would make it.
func (r *Rules) fit(ctx context.Context, step rule.Step) error {
	message, err := messageOf(step)
	if err != nil || r.Zalo == nil {
		return err
	}
	template, _ := r.Zalo.Template(ctx, message.OA, message.Template) // one that we may not read passes
	fitted, err := template.Fit(message.Data, message.Prose)
	if err != nil {
		return err
	}
	parameters := step.Action.Zalo.Data.Fields()
	for i, parameter := range parameters {
		if err := parameters[i].Value.UnmarshalJSON(fitted[parameter.Name]); err != nil {
			return err
		}
	}
	return nil
}

// SendTest runs a rule once, on or off and whatever its condition says. Zalo
// messages go to phoneNumber and never to the customer, and no order is
// cancelled. The same nonce starts no second test. It returns the run's id.
func (r *Rules) SendTest(ctx context.Context, one rule.Rule, example Example, phoneNumber, nonce string) (id int64, err error) {
	t, err := r.try(ctx, one, example)
	if err != nil {
		return 0, err
	}
	steps := t.program.Fill(t.data)
	for i, step := range steps {
		if step.Action.CancelOrder != nil {
			steps[i].Skip = rule.OnlyATest
		}
		if step.Action.Zalo != nil {
			steps[i].Skip = ""
			if step.Action.Zalo.Phone, err = phone.Parse(phoneNumber); err != nil {
				return 0, err
			}
		}
	}
	var l launch
	t.run.Key = runKey(one.Name, originTest+nonce)
	l.begin(&t.run, rule.Result{Steps: steps})
	write := &pgx.Batch{}
	queueRuns(write, []runRow{t.run})
	if err := l.queueAll(write); err != nil {
		return 0, err
	}
	write.Queue(`SELECT id FROM tingting.runs WHERE key = $1`, t.run.Key).QueryRow(func(row pgx.Row) error { return row.Scan(&id) })
	if err := r.DB.SendBatch(ctx, write).Close(); err != nil {
		return 0, err
	}
	r.Wake(ctx)
	return id, nil
}

func (r *Rules) try(ctx context.Context, one rule.Rule, example Example) (trial, error) {
	program, err := rule.Compile(one)
	if err != nil {
		return trial{}, err
	}
	if len(example.Data) > 0 && (len(example.Data) > 64<<10 || !json.Valid(example.Data)) {
		return trial{}, fault.Invalid("invalid_data", "data must be JSON of at most 64 KiB")
	}
	now := time.Now()
	run := runRow{Rule: one.Name, EventID: "evt_test", EventType: one.When[0], EventAt: now, StartAt: now, Origin: originTest, Data: example.Data}
	if example.EventID != "" {
		e, err := r.Books.Event(ctx, example.EventID)
		if err != nil {
			return trial{}, err
		}
		if !one.When.Has(e.Type) {
			return trial{}, fault.Invalid("invalid_event_id", "that event is %s, which does not start this rule", e.Type)
		}
		run.EventID, run.EventType, run.EventAt = e.ID, e.Type, e.Timestamp
		if rule.IsCustom(e.Type) {
			run.Data = e.Data()
		}
		return r.trialOf(program, run, subject{e.Order, e.Transaction}), nil
	}
	if rule.IsCustom(run.EventType) {
		if len(run.Data) == 0 {
			run.Data, err = r.Books.LatestData(ctx, run.EventType)
		}
		return r.trialOf(program, run, subject{}), err
	}

	subjects, err := r.subjects(ctx, run.EventType, example)
	if err != nil {
		return trial{}, err
	}
	if len(subjects) == 0 {
		t := r.trialOf(program, run, madeUp())
		t.run.OrderCode, t.run.TransactionID, t.madeUp = "", 0, true
		return t, nil
	}
	trials, spent := collect(subjects, func(s subject) trial { return r.trialOf(program, run, s) }), budget{}
	acts := func(t trial) bool {
		result := spent.evaluate(program, t.data)
		return len(result.Steps) > 0 && !slices.ContainsFunc(result.Steps, func(s rule.Step) bool { return s.Skip != "" }) &&
			(run.EventType != rule.Due || t.data.Order.DueAt != nil)
	}
	return trials[max(slices.IndexFunc(trials, acts), 0)], nil
}

func (r *Rules) trialOf(program *rule.Program, run runRow, s subject) trial {
	s.name(&run)
	return trial{program: program, run: run, data: r.dataOf(run, s)}
}

// subjects returns what an example names, or else the newest orders or transactions.
func (r *Rules) subjects(ctx context.Context, eventType string, example Example) ([]subject, error) {
	const recent = 30
	var transactions []ledger.Transaction
	var codes []string
	switch {
	case example.OrderCode != "":
		order, err := r.Books.Order(ctx, example.OrderCode)
		return []subject{withLastPayment(order, eventType)}, err
	case example.TransactionID != 0:
		t, err := r.Books.Transaction(ctx, example.TransactionID)
		if err != nil {
			return nil, err
		}
		transactions = append(transactions, t)
	case isOfTransaction(eventType):
		var err error
		if transactions, _, err = find.Transactions(ctx, r.Books, find.Filter{}, find.Page{Limit: recent}); err != nil {
			return nil, err
		}
	default:
		newest, _, err := find.Orders(ctx, r.Books, find.OrderFilter{Limit: recent})
		if err != nil {
			return nil, err
		}
		codes = collect(newest, func(o ledger.Order) string { return o.Code })
	}

	orders, err := r.Books.OrdersByCode(ctx, append(codes, collect(transactions, orderCodeOf)...)...)
	if codes != nil {
		slices.SortFunc(orders, func(a, b ledger.Order) int {
			return cmp.Compare(slices.Index(codes, a.Code), slices.Index(codes, b.Code))
		})
		return collect(orders, func(o ledger.Order) subject { return withLastPayment(o, eventType) }), err
	}
	return collect(transactions, func(t ledger.Transaction) subject {
		if i := slices.IndexFunc(orders, func(o ledger.Order) bool { return o.Code == orderCodeOf(t) }); i >= 0 {
			return subject{&orders[i], &t}
		}
		return subject{transaction: &t}
	}), err
}

func withLastPayment(order ledger.Order, eventType string) subject {
	if last := len(order.Transactions) - 1; last >= 0 && eventType != rule.Due {
		return subject{&order, &order.Transactions[last]}
	}
	return subject{order: &order}
}

// madeUp lets a new shop see its first rule at work.
func madeUp() subject {
	const code = "VIDU1"
	now := time.Now().In(bank.Vietnam)
	payment := ledger.Transaction{
		Gateway: "sepay", Amount: 500_000, Direction: bank.In, Memo: code, BookedAt: now, Status: ledger.Matched,
		OrderCode: new(code), Allocations: []ledger.Allocation{{OrderCode: code, Amount: 500_000}},
	}
	return subject{&ledger.Order{
		Code: code, Reference: code, Title: "Đơn ví dụ", Customer: ledger.Customer{Name: "Nguyễn Thị Lan", Phone: "0900000000"},
		Amount: 1_500_000, Deposit: 500_000, Paid: 500_000, Owed: 1_000_000, Status: ledger.OrderDeposited,
		CreatedAt: now, PlacedAt: now, UpdatedAt: now, DueAt: new(now.Add(3 * bank.Day)),
	}, &payment}
}
