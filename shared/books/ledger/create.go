package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// NewOrder asks for an order.
type NewOrder struct {
	// Reference is the shop's name for the order, and makes a repeat harmless.
	Reference string            `json:"reference"`
	Amount    int64             `json:"amount"`
	Deposit   int64             `json:"deposit"`
	Code      string            `json:"code"` // empty: one is generated
	Title     string            `json:"title"`
	Customer  Customer          `json:"customer"`
	DueAt     string            `json:"due_at"`
	Metadata  map[string]string `json:"metadata"`
	Account   string            `json:"account"`
	ReturnURL string            `json:"return_url"`
	// CustomerCode makes it one of a customer's orders. Where Customer is blank, it has their details.
	CustomerCode string `json:"customer_code"`
	// Key makes a repeat harmless when Reference is blank; the code then serves as the reference.
	Key string `json:"-"`
	// By is the person who makes it, for the audit log. A program's orders get no line there.
	By Actor `json:"-"`
}

// CreateOrder makes an order and gives it the money that came before it. For
// a repeat it returns the order as it now stands, and false.
func (l *Ledger) CreateOrder(ctx context.Context, request NewOrder) (_ Order, created bool, err error) {
	result := l.CreateOrders(ctx, request.By, request)[0]
	return result.Order, result.Created, result.Err
}

// CreatedOrder is what became of one NewOrder.
type CreatedOrder struct {
	Order   Order
	Created bool
	Err     error
}

// errAllRefused ends a change that has nothing to commit.
var errAllRefused = errors.New("every order was refused")

// CreateOrders is CreateOrder for several requests of one actor, in one commit. One that is refused stops no other.
func (l *Ledger) CreateOrders(ctx context.Context, by Actor, requests ...NewOrder) []CreatedOrder {
	orders, results := make([]*orderRow, len(requests)), make([]CreatedOrder, len(requests))
	_, err := l.changeAndWake(ctx, by, func(b *books) error {
		for i, request := range requests {
			results[i] = CreatedOrder{}
			orders[i], results[i].Err = l.draftOf(request)
		}
		drafts := slices.DeleteFunc(slices.Clone(orders), func(o *orderRow) bool { return o == nil })
		if len(drafts) == 0 {
			return errAllRefused
		}
		early, err := b.readAboutDrafts(ctx, drafts...)
		if err != nil {
			return err
		}
		for i, draft := range orders {
			if draft != nil {
				orders[i], results[i].Err = b.findOrInsert(draft)
				results[i].Created = results[i].Err == nil && orders[i] == draft
			}
		}
		switch {
		case slices.ContainsFunc(results, func(r CreatedOrder) bool { return r.Created }):
			return b.takeEarlyMoney(ctx, early)
		case slices.ContainsFunc(results, func(r CreatedOrder) bool { return r.Err == nil }):
			return nil
		}
		return errAllRefused
	})
	for i := range results {
		switch {
		case err != nil && !errors.Is(err, errAllRefused):
			results[i] = CreatedOrder{Err: err}
		case results[i].Err == nil:
			results[i].Order = l.Show(orders[i].whole())
		}
	}
	return results
}

func (b *books) findOrInsert(draft *orderRow) (*orderRow, error) {
	if known := b.knownAs(draft); known != nil {
		return known, known.checkRepeat(draft)
	}
	if err := b.insert(draft); err != nil {
		return nil, err
	}
	if b.actor != (Actor{}) {
		b.acts = append(b.acts, Act{Actor: b.actor, Act: "create", OrderCode: draft.Code})
	}
	return draft, nil
}

// CheckOrder says what is wrong with a request in itself. It reads nothing.
func (l *Ledger) CheckOrder(request NewOrder) error {
	_, err := l.draftOf(request)
	return err
}

func (l *Ledger) draftOf(request NewOrder) (*orderRow, error) {
	customer := CustomerChange{&request.Customer.Name, &request.Customer.Phone, &request.Customer.Email}
	change := Change{
		Amount: &request.Amount, Deposit: &request.Deposit, Title: &request.Title, Customer: customer, CustomerCode: &request.CustomerCode,
		DueAt: DueOn(request.DueAt), Metadata: request.Metadata, Account: &request.Account, ReturnURL: &request.ReturnURL,
	}
	return l.draft(request.Reference, request.Key, request.Code, change)
}

// draft checks and returns an order that is not in the books yet.
func (l *Ledger) draft(reference, key, code string, change Change) (_ *orderRow, err error) {
	o := &orderRow{Generated: code == ""}
	if o.Reference = plain.Line(reference); o.Reference == "" {
		o.RequestKey = key
	}
	if o.Reference == "" && key == "" {
		return nil, fault.Invalid("invalid_reference", "reference is missing: give the shop's own name for the order")
	}
	if err := cmp.Or(checkLength("reference", o.Reference), checkLength("key", o.RequestKey)); err != nil {
		return nil, err
	}
	if o.Order, err = l.apply(change, o.Order); err != nil {
		return nil, err
	}
	if o.Generated {
		o.Code = l.generateCode(o.Reference)
	} else if o.Code, err = l.ownCode(code, o.Order); err != nil {
		return nil, err
	}
	o.Reference, o.FirstAmount, o.FirstDeposit = cmp.Or(o.Reference, o.Code), o.Amount, o.Deposit
	return o, nil
}

// generateCode gives a reference the same code each time. An order that a restore has lost
// is then made again as it was: its QR code and pay link work, and its money finds it.
func (l *Ledger) generateCode(reference string) string {
	if reference == "" || l.options.Codes.IsZero() {
		return memo.NewCode()
	}
	return memo.CodeFrom(l.options.Codes.Sign(reference))
}

func (l *Ledger) ownCode(typed string, order Order) (string, error) {
	code, err := memo.ParseCode(typed)
	if err == nil {
		_, err = l.PayeeOf(order).Memo(code)
	}
	if err != nil {
		return "", fault.Invalid("invalid_code", "%v", err)
	}
	return code, nil
}

// With more codes than this, reading all the waiting money is cheaper than searching it for each.
const maxPatterns = 20

// readAboutDrafts reads the orders that drafts may repeat or collide with, and
// returns the waiting money that may name them.
func (b *books) readAboutDrafts(ctx context.Context, drafts ...*orderRow) ([]*moneyRow, error) {
	q := question{early: &earlyMoney{bookedSince: time.Now().Add(-earlyLimit)}}
	for _, c := range b.payers {
		if c.before == nil {
			q.early.patterns = append(q.early.patterns, "%"+c.Code+"%")
		}
	}
	for _, o := range drafts {
		q.codes, q.references = append(q.codes, o.Code), append(q.references, o.Reference)
		if o.CustomerCode != "" {
			q.codes = append(q.codes, o.CustomerCode)
		}
		if o.RequestKey != "" {
			q.requestKeys = append(q.requestKeys, o.RequestKey)
		}
		q.early.patterns = append(q.early.patterns, "%"+o.Code+"%")
		if since := o.PlacedAt.Add(-earlyLimit); !o.PlacedAt.IsZero() && since.Before(q.early.bookedSince) {
			q.early.bookedSince = since
		}
	}
	if q.early.references = q.references; len(q.early.patterns) > maxPatterns {
		q.early.patterns = []string{"%"}
	}
	b.early = q.early
	early, err := b.read(ctx, q)
	for err == nil {
		if q = b.renewTakenCodes(drafts); !q.any() {
			break
		}
		_, err = b.read(ctx, q)
	}
	return early, err
}

// renewTakenCodes gives another code to each draft whose generated one is in use, and asks about the new ones.
func (b *books) renewTakenCodes(drafts []*orderRow) (q question) {
	taken := map[string]bool{}
	for _, o := range drafts {
		if o.Generated && (taken[o.Code] || b.hasCode(o.Code)) && b.knownAs(o) == nil {
			if o.Code = b.generateCode(o.Reference + " " + o.Code); o.RequestKey != "" {
				o.Reference = o.Code
			}
			q.codes, q.references = append(q.codes, o.Code), append(q.references, o.Reference)
		}
		taken[o.Code] = true
	}
	return q
}

// knownAs returns the order that the same request has made before, or nil.
func (b *books) knownAs(draft *orderRow) *orderRow {
	if draft.RequestKey == "" {
		return b.byReference[draft.Reference]
	}
	for _, order := range b.orders {
		if order.RequestKey == draft.RequestKey {
			return order
		}
	}
	return nil
}

func (o *orderRow) checkRepeat(draft *orderRow) error {
	asked := Amounts{draft.Amount, draft.Deposit}
	sameAmounts := asked == Amounts{o.FirstAmount, o.FirstDeposit} || asked == Amounts{o.Amount, o.Deposit}
	if draft.CustomerCode != "" && draft.CustomerCode != o.CustomerCode {
		return fault.Conflict("reference_taken", "this reference belongs to order %s, which is not this customer's", o.Code)
	}
	if sameAmounts && (o.Code == draft.Code || o.Generated && draft.Generated) {
		return nil
	}
	return fault.Conflict("reference_taken", "this reference belongs to order %s, which has another amount, deposit or code", o.Code)
}

func (b *books) insert(o *orderRow) (err error) {
	if b.hasCode(o.Code) {
		return errCodeTaken(o.Code)
	}
	if o.Order, err = b.asCustomersOrder(o.Order, ""); err != nil {
		return err
	}
	b.payersOrders.add(o.CustomerCode, o)
	o.CreatedAt, o.place = b.now.In(bank.Vietnam), len(b.orders)
	if o.PlacedAt.IsZero() || o.PlacedAt.After(b.now) {
		o.PlacedAt = o.CreatedAt
	}
	o.inVietnam()
	o.recount()
	b.orders[o.Code], b.byReference[o.Reference] = o, o
	return nil
}

// takeEarlyMoney decides again on the waiting money that names a new order or customer, or the customer of a new order.
// Pending money needs nothing: its own commit checks for new orders.
func (b *books) takeEarlyMoney(ctx context.Context, waiting []*moneyRow) error {
	isNew := func(o *orderRow) bool { return o != nil && o.before == nil }
	namesNew := func(m memo.Mention) bool {
		return isNew(b.orders[m.Code]) || b.payers[m.Code] != nil && b.payers[m.Code].before == nil
	}
	var seen []int64
	var early []*moneyRow
	for _, c := range b.sortedPayers() {
		if slices.ContainsFunc(b.payersOrders[c.Code], isNew) {
			early = append(early, c.inReview...)
		}
	}
	for _, t := range waiting {
		seen = append(seen, t.ID)
		if isNew(b.byReference[t.OrderReference]) || slices.ContainsFunc(b.mentionsOf(t), namesNew) {
			early = append(early, t)
		}
	}
	// What has begun to wait since it was read is left to the drainer.
	b.more = append(b.more, func(batch *pgx.Batch) {
		batch.Queue(matchAgain+isEarlyMoney+` AND t.id <> ALL (coalesce($5::bigint[], '{}'))`, append(b.early.args(), seen)...)
	})
	return b.decide(ctx, early...)
}
