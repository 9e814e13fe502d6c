package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// EntryKind says what an entry's money is.
type EntryKind string

const (
	Cash   EntryKind = "cash"
	Refund EntryKind = "refund"
	// Opening is what an imported order had been paid before. It is in no day's sums.
	Opening EntryKind = "opening"
)

// Entry is money that no gateway reports.
type Entry struct {
	Kind   EntryKind `json:"kind"`
	Amount int64     `json:"amount"`
	Note   string    `json:"note"`
	Key    string    `json:"idempotency_key"` // unique within the order
	// BookedAt is the day, or the time, at which the money changed hands. Empty is now.
	BookedAt string `json:"booked_at"`
	// StillOwed says of a refund that the customer is to pay it again.
	StillOwed bool `json:"still_owed"`
	// ForGoods says of a refund on the order of a customer who has credit that it is not that credit which goes back.
	ForGoods bool `json:"for_goods"`
	// Version, if given, refuses the entry if the order has moved on.
	Version int `json:"version"`
}

func (e Entry) check() error {
	switch {
	case e.Key == "":
		return fault.Invalid("invalid_idempotency_key", "idempotency_key is missing: it keeps a repeat from being booked twice")
	case e.Kind != Cash && e.Kind != Refund:
		return fault.Invalid("invalid_kind", "kind must be cash or refund")
	}
	return cmp.Or(checkAmount(e.Amount), checkLength("note", e.Note), checkLength("idempotency_key", e.Key))
}

// entryKeyPrefix starts the stored key of each entry that was booked on the order.
func (o *orderRow) entryKeyPrefix() string { return o.Code + " " }

// AddEntry books cash or a refund on an order. For a repeat it returns false.
func (l *Ledger) AddEntry(ctx context.Context, actor Actor, code string, entry Entry) (_ Order, created bool, err error) {
	entry.Note, entry.Key = plain.Line(entry.Note), plain.Line(entry.Key)
	if err := entry.check(); err != nil {
		return Order{}, false, err
	}
	order, err := l.amend(ctx, actor, code, func(b *books, order *orderRow) error {
		known, err := store.ReadJSON[Transaction](ctx, b.db,
			`SELECT json_build_object('gateway', gateway, 'amount', amount, 'booked_at', booked_at) FROM tingting.transactions WHERE entry_key = $1`,
			order.entryKeyPrefix()+entry.Key)
		if err != nil {
			return err
		}
		if created = len(known) == 0; created {
			return b.addOrderEntry(ctx, order, entry)
		}
		if !entry.repeats(known[0]) {
			return errEntryKeyReused
		}
		return b.checkFresh(ctx, order)
	})
	return order, created && err == nil, err
}

var errEntryKeyReused = fault.Conflict("idempotency_key_reused", "this idempotency key belongs to an entry of another kind, amount or day")

func (e Entry) repeats(known Transaction) bool {
	at, err := bank.ParseMoment(e.BookedAt)
	sameDay := err != nil || bank.StartOfDay(at).Equal(bank.StartOfDay(known.BookedAt))
	return known.Gateway == string(e.Kind) && known.Amount == e.Amount && sameDay
}

// checkFresh reads an order again, so that the answer to a repeat holds what the first call has just committed.
func (b *books) checkFresh(ctx context.Context, order *orderRow) error {
	_, err := b.readOrder(ctx, order.Code)
	return err
}

func (b *books) addOrderEntry(ctx context.Context, order *orderRow, entry Entry) error {
	if err := order.checkVersion(entry.Version); err != nil {
		return err
	}
	if order.Cancelled && entry.Kind == Cash {
		return errCancelled(order)
	}
	if entry.Kind == Refund && !entry.ForGoods {
		if err := b.doubtGoods(order, order.refundShare(Transaction{StillOwed: entry.StillOwed}, entry.Amount).Returned); err != nil {
			return err
		}
	}
	return b.addEntry(ctx, entry, func(id int64) { b.enter(id, order, entry) })
}

// addEntry is a person's act, in which enter makes the transaction.
func (b *books) addEntry(ctx context.Context, entry Entry, enter func(id int64)) error {
	ids, err := b.reserveIDs(ctx, 1)
	if err != nil {
		return err
	}
	enter(ids[0])
	b.actedOn = b.money[ids[0]]
	if err := b.actedOn.backdate(entry.BookedAt); err != nil {
		return err
	}
	if entry.Kind == Refund { // the bank may have reported it already
		b.drafts = append(b.drafts, queue.NewDraft(kindMatch, ids[0]))
	}
	return nil
}

func (b *books) newEntry(id int64, key string, entry Entry) *moneyRow {
	t := &moneyRow{
		Transaction: Transaction{
			ID: id, Gateway: string(entry.Kind), Amount: entry.Amount, Direction: bank.In, Memo: entry.Note,
			BookedAt: b.now.Truncate(time.Second).In(bank.Vietnam), Status: Matched,
		},
		EntryKey: key, Touched: true, byPerson: true,
	}
	if entry.Kind == Refund {
		t.Direction, t.StillOwed = bank.Out, entry.StillOwed
	}
	b.money[id] = t
	return t
}

func (b *books) enter(id int64, order *orderRow, entry Entry) {
	t := b.newEntry(id, order.entryKeyPrefix()+entry.Key, entry)
	t.Named = []string{order.Code}
	share := Allocation{OrderCode: order.Code, Amount: entry.Amount}
	if entry.Kind == Refund {
		share = order.refundShare(t.Transaction, entry.Amount)
	}
	b.allocate(t, share)
	order.touch()
}

// longestBackdating is far enough for any bookkeeping, and near enough to catch a mistyped year.
const longestBackdating = 300 * bank.Day

// backdate moves a new entry, which is booked now, to the day or the time that a person typed.
func (t *moneyRow) backdate(typed string) error {
	if typed = plain.Line(typed); typed == "" {
		return nil
	}
	now := t.BookedAt
	at, err := bank.ParseDay(typed)
	dateOnly := err == nil
	if !dateOnly {
		at, err = bank.ParseMoment(typed)
	}
	switch {
	case err != nil:
		return fault.Invalid("invalid_booked_at", "booked_at: %v", err)
	case at.After(now.Add(5 * time.Minute)), at.Before(now.Add(-longestBackdating)): // a caller's clock may be a little fast
		return fault.Invalid("invalid_booked_at", "booked_at must be within the last %d days, and not in the future", longestBackdating/bank.Day)
	case at.After(now), dateOnly && at.Equal(bank.StartOfDay(now)):
		return nil
	}
	t.BookedAt, t.DateOnly = at.In(bank.Vietnam), dateOnly
	return nil
}
