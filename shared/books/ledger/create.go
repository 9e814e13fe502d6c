package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
}

// CreateOrder makes an order and gives it the money that came before it. For
// a repeat it returns the order as it now stands, and false. With the zero Actor, a program's, the audit log gets no line.
func (l *Ledger) CreateOrder(ctx context.Context, by Actor, request NewOrder) (_ Order, created bool, err error) {
	result := l.CreateOrders(ctx, by, request)[0]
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

// CreateOrders is CreateOrder for several requests, in one commit. One that is refused stops no other.
func (l *Ledger) CreateOrders(ctx context.Context, by Actor, requests ...NewOrder) []CreatedOrder {
	orders, results := make([]*orderRow, len(requests)), make([]CreatedOrder, len(requests))
	unlessAllRefused := func() error {
		if slices.ContainsFunc(results, func(r CreatedOrder) bool { return r.Err == nil }) {
			return nil
		}
		return errAllRefused
	}
	_, err := l.changeAndWake(ctx, by, func(b *books) error {
		for i, request := range requests {
			orders[i], results[i].Err = l.draftOf(request)
		}
		if err := unlessAllRefused(); err != nil {
			return err
		}
		if err := b.readAboutDrafts(ctx, orders...); err != nil {
			return err
		}
		for i, draft := range orders {
			if draft != nil {
				orders[i], results[i].Err = b.findOrInsert(draft)
				results[i].Created = orders[i] == draft
			}
		}
		return unlessAllRefused()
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

// readAboutDrafts reads the orders that drafts may repeat or collide with, and the waiting
// money that may name them or a new customer. A draft that was refused is nil.
func (b *books) readAboutDrafts(ctx context.Context, drafts ...*orderRow) (err error) {
	drafts = slices.DeleteFunc(slices.Clone(drafts), func(o *orderRow) bool { return o == nil })
	b.early = b.earlyMoneyOf(drafts)
	q := question{early: b.early}
	for _, o := range drafts {
		q.codes, q.references = append(q.codes, o.Code), append(q.references, o.Reference)
		if o.CustomerCode != "" && b.payers[o.CustomerCode] == nil {
			q.codes = append(q.codes, o.CustomerCode)
		}
		if o.RequestKey != "" {
			q.requestKeys = append(q.requestKeys, o.RequestKey)
		}
	}
	b.early.found, err = b.read(ctx, q)
	for err == nil {
		if q = b.renewTakenCodes(drafts); !q.any() {
			break
		}
		_, err = b.read(ctx, q)
	}
	return err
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
	return b.byRequestKey[draft.RequestKey]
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
	o.CreatedAt, o.place = b.now.In(bank.Vietnam), len(b.orders)
	if o.PlacedAt.IsZero() || o.PlacedAt.After(b.now) {
		o.PlacedAt = o.CreatedAt
	}
	o.inVietnam()
	o.recount()
	b.addOrder(o)
	b.madeCodes = true
	return nil
}
