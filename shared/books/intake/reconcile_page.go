package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// span is the times [from, until).
type span struct{ from, until time.Time }

// holds is true also of a row whose time could not be read. Gateways filter loosely by date.
func (s span) holds(t bank.Transfer) bool {
	return t.BookedAt.IsZero() || !t.BookedAt.Before(s.from) && t.BookedAt.Before(s.until)
}

var errNoAccount = errors.New("the list hides the account number: give its API key the permission to read accounts")

// takePage records the shop's transfers on one page of a list.
func (r *Reconciler) takePage(ctx context.Context, list gateway.List, days span, page int, backfill *BackfillOptions, found *Reconciled) (more bool, err error) {
	batch, more, err := list.Page(ctx, days.from, days.until, page)
	if err != nil || len(batch.Transfers)+len(batch.Unreadable) == 0 {
		return more, err
	}
	accounts, err := r.books.Accounts(ctx)
	if err != nil {
		return false, err
	}
	for _, t := range batch.Transfers {
		accounts.Learn(t)
	}
	// One key lists all of a company's accounts.
	isOurs := func(t bank.Transfer) bool {
		if t.Ping || !days.holds(t) {
			return false
		}
		foreign := accounts.Of(t.Account, t.VirtualAccount) == ledger.Foreign
		if foreign {
			found.leaveOut(t.Account)
		}
		return !foreign
	}
	ours := bank.Batch{Unreadable: slices.DeleteFunc(batch.Unreadable, func(row bank.Unreadable) bool { return !isOurs(row.Transfer) })}
	for _, t := range batch.Transfers {
		switch {
		case !isOurs(t):
		case t.Account == "" && t.VirtualAccount == "": // it would not pair with its webhook, and may be another shop's
			ours.Add(t, errNoAccount)
		default:
			ours.Add(t, nil)
		}
	}
	recorded, err := r.record(ctx, backfill, []arrival{{Gateway: list.Gateway(), Batch: ours}})
	for _, made := range recorded.made {
		sum := &found.In
		if made.Direction == bank.Out {
			sum = &found.Out
		}
		sum.Add(bank.Sum{Count: 1, Amount: made.Amount})
	}
	if err != nil {
		return false, err
	}
	found.Listed, found.Unreadable = found.Listed+len(ours.Transfers), found.Unreadable+len(ours.Unreadable)
	return more, nil
}

func (found *Reconciled) leaveOut(account string) {
	if found.OtherAccounts == nil {
		found.OtherAccounts = map[string]int{}
	}
	found.OtherAccounts[bank.NormalAccount(account)]++
}
