package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/tingting/tingting/shared/bank"
	"github.com/tingting/tingting/shared/gateway"
)

// span is the times [from, until).
type span struct{ from, until time.Time }

var errNoAccount = errors.New("the list hides the account number: give its API key the permission to read accounts")

// takePage records the shop's transfers on one page of a list.
func (l *Ledger) takePage(ctx context.Context, list gateway.List, days span, page int, quiet bool, found *Reconciled) (more bool, err error) {
	batch, more, err := list.Page(ctx, days.from, days.until, page)
	if err != nil {
		return false, err
	}
	for _, t := range batch.Transfers {
		if !l.concerns(t, days) {
			continue
		}
		// Without its account it would not pair with its webhook, and may be another shop's.
		if t.Account == "" && t.VirtualAccount == "" {
			batch.Unreadable = append(batch.Unreadable, bank.Unreadable{Transfer: t, Cause: errNoAccount})
			continue
		}
		made, err := l.record(ctx, t, quiet)
		if err != nil {
			return false, err
		}
		found.Listed++
		sum := &found.In
		if t.Direction == bank.Out {
			sum = &found.Out
		}
		if made {
			sum.add(Sum{1, t.Amount})
		}
	}
	for _, row := range batch.Unreadable {
		if !l.concerns(row.Transfer, days) {
			continue
		}
		if err := l.KeepUnreadable(ctx, list.Gateway(), row.Raw, row.Cause); err != nil {
			return false, err
		}
		found.Unreadable++
	}
	return more, nil
}

// concerns is false for a row that is known to be none of this run's business. One
// key lists all of a company's accounts, and gateways filter loosely by date.
func (l *Ledger) concerns(t bank.Transfer, days span) bool {
	ours := l.options.Payee.Account
	otherAccount := ours != "" && t.Account != "" && !t.Touches(ours)
	otherDay := !t.BookedAt.IsZero() && (t.BookedAt.Before(days.from) || !t.BookedAt.Before(days.until))
	return !otherAccount && !otherDay && !t.Ping
}

func (s *Sum) add(other Sum) {
	s.Count += other.Count
	s.Amount += other.Amount
}
