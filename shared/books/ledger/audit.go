package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// Actor is who changed the books.
type Actor struct {
	// Via is auto, api, console, telegram, command, rule or woocommerce.
	Via string `json:"actor"`
	// Person is a person's name, or a rule's. It is empty where a key or the owner's password was used.
	Person string `json:"person,omitempty"`
}

var (
	ByMatching = Actor{Via: "auto"}
	ByAPI      = Actor{Via: "api"}
	ByConsole  = Actor{Via: "console"}
	ByCommand  = Actor{Via: "command"}
)

// IsPerson reports whether somebody decided the change, and may yet take it back.
func (a Actor) IsPerson() bool {
	return slices.Contains([]string{"api", "console", "telegram", "command"}, a.Via)
}

// Act is a line of the audit log.
type Act struct {
	ID int64     `json:"id"`
	At time.Time `json:"at"`
	Actor
	// Act is create, change, cancel, reopen, keep, erase, cash, refund, opening, match, unmatch, assign, move, unassign, ignore, label,
	// credit or plan, or returned or still_owed, which say anew what a refund is for.
	Act           string   `json:"act"`
	OrderCode     string   `json:"order_code,omitempty"`
	FromOrderCode string   `json:"from_order_code,omitempty"`
	CustomerCode  string   `json:"customer_code,omitempty"` // of an act on a customer, or on their credit
	TransactionID int64    `json:"transaction_id,omitempty"`
	Amount        int64    `json:"amount,omitempty"` // the money that it moved
	Fee           int64    `json:"fee,omitempty"`    // and the fee that went with it
	Undo          bool     `json:"undo,omitempty"`   // it takes back the act before it
	Detail        string   `json:"detail,omitempty"` // a label, the fields that changed, or FromCredit
	Before        *Amounts `json:"before,omitempty"`
	After         *Amounts `json:"after,omitempty"`
}

// FromCredit is the Detail of a match of money that its customer had paid before.
const FromCredit = "credit"

// auditMoney logs what became of a transaction, with a line for each order that lost or gained.
func (b *books) auditMoney(t *moneyRow, actor Actor, lost, gained []Allocation) {
	log := func(act Act) {
		act.Actor, act.TransactionID = actor, t.ID
		b.acts = append(b.acts, act)
	}
	if t.byPerson && len(lost) == 1 && len(gained) == 1 && lost[0].Amount > 0 && lost[0].Amount == gained[0].Amount && lost[0].Fee+gained[0].Fee == 0 {
		log(Act{Act: "move", FromOrderCode: lost[0].OrderCode, OrderCode: gained[0].OrderCode, Amount: gained[0].Amount})
		return
	}
	off, on := "unassign", "assign"
	switch {
	case t.before == nil:
		on = t.Gateway
	case !t.byPerson:
		off, on = "unmatch", "match"
	case t.Status == Ignored:
		off = "ignore"
	}
	for _, share := range lost {
		if share.Pays() == 0 {
			log(Act{Act: "still_owed", OrderCode: share.OrderCode, Amount: share.Returned})
			continue
		}
		log(Act{Act: off, FromOrderCode: share.OrderCode, Amount: share.Amount, Fee: share.Fee})
	}
	for _, share := range gained {
		if share.Pays() == 0 {
			log(Act{Act: "returned", OrderCode: share.OrderCode, Amount: share.Returned})
			continue
		}
		act := Act{Act: on, OrderCode: share.OrderCode, Amount: share.Amount, Fee: share.Fee}
		if on == "match" && t.before.Status == Matched && b.orders[share.OrderCode].CustomerCode != "" {
			act.Detail = FromCredit
		}
		log(act)
	}
	switch {
	case t.Unallocated > 0 && t.CustomerCode != "" && (t.before == nil || t.CustomerCode != t.before.CustomerCode || t.Unallocated > t.before.Unallocated):
		log(Act{Act: "credit", CustomerCode: t.CustomerCode, Amount: t.Unallocated})
	case len(lost)+len(gained) > 0, !t.byPerson && t.Label == t.before.Label:
	case t.Label != "", t.Status == Matched, !t.byPerson:
		log(Act{Act: "label", Amount: t.Unallocated, Detail: string(t.Label)})
	default:
		log(Act{Act: off})
	}
}

// AuditFilter picks acts. A zero field does not filter.
type AuditFilter struct {
	OrderCode     string
	CustomerCode  string // acts on the customer and their credit, and not those on their orders
	TransactionID int64
	Before        int64 // only smaller ids: the cursor
	Limit         int
}

// Audit returns a page of acts, newest first, and the Before of the next page or zero.
func (l *Ledger) Audit(ctx context.Context, f AuditFilter) (page []Act, next int64, err error) {
	page, err = store.ReadJSON[Act](ctx, l.db, `
		SELECT to_json(x) FROM (
			SELECT a.id, a.at, a.actor, a.person, a.act, a.customer_code, a.transaction_id, a.fee, a.undo, a.detail, a.before, a.after,
			       (SELECT code FROM tingting.orders WHERE id = a.order_id) AS order_code,
			       (SELECT code FROM tingting.orders WHERE id = a.from_order_id) AS from_order_code,
			       coalesce(a.amount, (SELECT amount FROM tingting.transactions WHERE id = a.transaction_id AND a.fee IS NULL)) AS amount
			FROM tingting.audit_log a
			WHERE ($1::text = '' OR a.order_id = (SELECT id FROM tingting.orders WHERE code = $1)
			                     OR a.from_order_id = (SELECT id FROM tingting.orders WHERE code = $1))
			  AND ($2::bigint = 0 OR a.transaction_id = $2) AND ($3::bigint = 0 OR a.id < $3) AND ($5::text = '' OR a.customer_code = $5)
			ORDER BY a.id DESC LIMIT $4) x`,
		memo.Compact(f.OrderCode), f.TransactionID, f.Before, f.Limit+1, memo.Compact(f.CustomerCode))
	for i := range page {
		page[i].At = page[i].At.In(bank.Vietnam)
	}
	page, next = store.Page(page, f.Limit, func(a Act) int64 { return a.ID })
	return page, next, err
}
