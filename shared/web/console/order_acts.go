package console

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// actor is who the audit log will name.
func (v *visit) actor() ledger.Actor {
	return ledger.Actor{Via: ledger.ByConsole.Via, Person: v.who.Name}
}

// seen returns the version that a field of the form carries.
func (v *visit) seen(field string) int { return readVersion(v.posted.Get(field)) }

// readVersion never returns zero, which the ledger takes for any version.
func readVersion(text string) int {
	version, err := strconv.Atoi(text)
	if err != nil || version < 1 {
		return -1
	}
	return version
}

// amendment is an act on the order or the customer that has this code.
type amendment func(v *visit, code string) (confirmation, error)

func (c *Console) onOrder(act amendment) route { return amend(act, orderPath, c.orderPage) }

// amend runs an act, and returns to the page of what it acted on.
func amend(act amendment, pathOf func(code string) string, page route) route {
	return func(v *visit) error {
		code := v.r.PathValue("code")
		done, err := act(v, code)
		if err != nil {
			return v.again(err, page)
		}
		to := pathOf(code)
		if v.here.EscapedPath() == to {
			to = v.here.String() // its query says where the back arrow leads
		}
		return v.confirm(to+"#top", done)
	}
}

// entry reads a form of cash or of a refund, whose fields are named for its kind.
func (v *visit) entry(kind ledger.EntryKind) (ledger.Entry, error) {
	field := string(kind)
	amount, err := v.amount(field)
	return ledger.Entry{
		Kind: kind, Amount: amount, Note: v.posted.Get(field + "_note"), Key: v.posted.Get("key"),
		BookedAt: v.posted.Get(field + "_day"), StillOwed: v.posted.Has("still_owed"), ForGoods: v.posted.Has("for_goods"), Version: v.seen("version"),
	}, err
}

func blameEntryField(err error, field string) error {
	err = blame(blame(err, "refund_exceeds_paid", field), "refund_exceeds_credit", field)
	return blame(blame(err, "invalid_note", field+"_note"), "invalid_booked_at", field+"_day")
}

func (c *Console) entry(kind ledger.EntryKind) amendment {
	field := string(kind)
	return func(v *visit, code string) (confirmation, error) {
		entry, err := v.entry(kind)
		if err != nil {
			return confirmation{}, err
		}
		order, created, err := c.Ledger.AddEntry(v.ctx, v.actor(), code, entry)
		if err != nil {
			return confirmation{}, blameEntryField(err, field)
		}
		if !created {
			return confirmation{Act: "entry_repeated"}, nil
		}
		booked := order.Transactions[len(order.Transactions)-1]
		done := confirmation{Act: field, Args: []string{bank.Format(entry.Amount), order.Code}, Undo: undoOf(booked)}
		if booked.DateOnly {
			done.Act, done.Args = field+"_earlier", append(done.Args, booked.BookedAt.Format("02/01/2006"))
		}
		if kind == ledger.Cash {
			done.Caveat, err = c.caveatOf(order)
		}
		return done, err
	}
}

func (c *Console) changeOrder(v *visit, code string) (confirmation, error) {
	before, err := c.Ledger.Order(v.ctx, code)
	if err != nil {
		return confirmation{}, err
	}
	change, err := v.orderChange(before)
	if err != nil {
		return confirmation{}, blameOrderField(err)
	}
	if before.Version == v.seen("version") || v.posted.Has("total") { // or else it is refused as stale, or is a second tap
		if err := v.settleTotal(before, &change); err != nil {
			return confirmation{}, err
		}
	}
	after, err := c.Ledger.ChangeOrder(v.ctx, v.actor(), code, v.seen("version"), change)
	switch {
	case err != nil:
		return confirmation{}, blameOrderField(err)
	case after.Version == v.seen("version"):
		return confirmation{Act: "unchanged", Pending: true}, nil
	case before.QR != "" && after.QR != before.QR:
		return confirmation{Act: "changed_qr", Args: []string{after.Code}}, nil
	}
	return confirmation{Act: "changed", Args: []string{after.Code}}, nil
}

// orderAct is the amendment that cancels an order, reopens it or keeps its money.
func orderAct(act func(ctx context.Context, by ledger.Actor, code string, version int) (ledger.Order, error)) amendment {
	return func(v *visit, code string) (confirmation, error) {
		order, err := act(v.ctx, v.actor(), code, v.seen("version"))
		done := describeOrder(order)
		if order.Version != v.seen("version") {
			done.Undo = undo{orderPath(order.Code) + "/undo", url.Values{"version": {strconv.Itoa(order.Version)}}}
		}
		return done, err
	}
}

func (c *Console) undoOnOrder(v *visit, code string) (confirmation, error) {
	order, err := c.Ledger.UndoOnOrder(v.ctx, v.actor(), code, v.seen("version"))
	done := describeOrder(order)
	done.Undone = true
	return done, err
}

func describeOrder(order ledger.Order) confirmation {
	switch {
	case order.Status != ledger.OrderCancelled:
		return confirmation{Act: "reopened", Args: []string{order.Code, bank.Format(order.Paid), bank.Format(order.Owed)}}
	case order.Holds() > 0:
		return confirmation{Act: "cancelled_holding", Args: []string{order.Code, bank.Format(order.Holds())}}
	case order.Kept > 0:
		return confirmation{Act: "kept", Args: []string{order.Code, bank.Format(order.Kept)}}
	}
	return confirmation{Act: "cancelled", Args: []string{order.Code}}
}

// caveatOf warns that an order which has just been given money holds more than it asks for.
func (c *Console) caveatOf(order ledger.Order) (string, error) {
	switch {
	case order.Holds() > 0:
		return c.site.Say("caveat.cancelled", order.Code)
	case order.Spare() > 0:
		return c.site.Say("caveat.overpaid", order.Code, bank.Format(order.Spare()))
	}
	return "", nil
}

// eraseCustomer checks the version itself: the details that go must be those that the owner saw.
func (c *Console) eraseCustomer(v *visit, code string) (confirmation, error) {
	order, err := c.Ledger.Order(v.ctx, code)
	if err != nil {
		return confirmation{}, err
	}
	if order.Version != v.seen("version") && hasDetails(order) {
		return confirmation{}, errOrderChanged
	}
	return c.erase(v, "erased", code, order)
}

func hasDetails(order ledger.Order) bool {
	return order.Title != "" || order.Customer != ledger.Customer{} || len(order.Metadata) > 0 ||
		slices.ContainsFunc(order.Transactions, func(t ledger.Transaction) bool { return t.IsEntry() && t.Memo != "" })
}
