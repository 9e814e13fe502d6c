package console

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// longestHistory keeps a page within what Lambda can answer with.
const longestHistory = 200

// history is what happened to an order or a transaction, newest first.
type history struct {
	Moments   []moment
	Shortened bool
}

// HasCreation reports whether the log says who made the order.
func (h history) HasCreation() bool {
	return slices.ContainsFunc(h.Moments, func(m moment) bool { return m.Act.Act == "create" })
}

// moment is a line of a history.
type moment struct {
	ledger.Act
	Money   *ledger.Transaction // what the act moved, if anything
	OfOrder string              // the order whose history this is, or ""
}

// Kind names the act for its phrase. A debit on an order is a refund, and is worded as one.
func (m moment) Kind() string {
	if m.Restates() {
		return m.Act.Act
	}
	if m.Act.Act == "credit" && m.Money != nil && m.Money.Direction == bank.Out {
		return "credit_refund"
	}
	if m.Money != nil && m.Money.Direction == bank.Out && cmp.Or(m.OrderCode, m.FromOrderCode) != "" && m.Act.Act != string(ledger.Refund) {
		return m.Act.Act + "_refund"
	}
	if m.Amount == 0 && m.Fee > 0 {
		return "fee"
	}
	return m.Act.Act
}

// Restates reports whether the act moved no money, and only said what a refund is for.
func (m moment) Restates() bool { return m.Act.Act == "returned" || m.Act.Act == "still_owed" }

// Total is what the act added to its order's paid, or took from it.
func (m moment) Total() int64 { return m.Amount + m.Fee }

// Backdated reports whether this is an entry that was booked for an earlier day.
func (m moment) Backdated() bool {
	return m.Money != nil && m.Act.Act == m.Money.Gateway && m.Money.BookedAt.Before(bank.StartOfDay(m.At))
}

// Raises reports whether the act added to what the order has been paid.
func (m moment) Raises() bool { return (m.OrderCode == m.OfOrder) == (m.Money.Direction == bank.In) }

// Fields names what a change set, besides the amounts.
func (m moment) Fields() []string {
	return slices.DeleteFunc(strings.Split(m.Detail, ","), func(field string) bool { return field == "" || field == "amount" || field == "deposit" })
}

// orderHistory follows the audit log, which is in the order in which things were done.
func (c *Console) orderHistory(ctx context.Context, order ledger.Order) (history, error) {
	acts, older, err := c.Ledger.Audit(ctx, ledger.AuditFilter{OrderCode: order.Code, Limit: longestHistory})
	if err != nil {
		return history{}, err
	}
	money, err := c.moneyOf(ctx, acts, order.Transactions)
	if err != nil {
		return history{}, err
	}
	h := history{Shortened: older != 0}
	for _, act := range acts {
		act.Act = creditsName(act, money[act.TransactionID])
		h.Moments = append(h.Moments, moment{act, money[act.TransactionID], order.Code})
	}
	for _, t := range order.Transactions {
		if h.Shortened = h.Shortened || len(h.Moments) >= longestHistory; h.Shortened {
			break
		}
		h.addUnlogged(order.Code, t)
	}
	return h, nil
}

// creditsName tells a customer's credit that came to an order, or left it, from a transfer that did.
func creditsName(act ledger.Act, t *ledger.Transaction) string {
	switch {
	case act.Act == "match" && act.Detail == ledger.FromCredit:
		return "from_credit"
	case t == nil || t.CustomerCode == "" || t.Direction == bank.Out:
	case act.Act == "unmatch":
		return "to_credit"
	}
	return act.Act
}

// moneyOf returns the transactions that acts name, some of which have left the order.
func (c *Console) moneyOf(ctx context.Context, acts []ledger.Act, known []ledger.Transaction) (map[int64]*ledger.Transaction, error) {
	var left []int64
	for _, act := range acts {
		if act.TransactionID != 0 && !slices.ContainsFunc(known, func(t ledger.Transaction) bool { return t.ID == act.TransactionID }) {
			left = append(left, act.TransactionID)
		}
	}
	others, err := c.Ledger.TransactionsByID(ctx, left...)
	money := map[int64]*ledger.Transaction{}
	for _, t := range slices.Concat(known, others) {
		money[t.ID] = &t
	}
	return money, err
}

// addUnlogged places, by its time of booking, a payment that was matched before automatic matches were logged.
func (h *history) addUnlogged(code string, t ledger.Transaction) {
	if slices.ContainsFunc(h.Moments, func(m moment) bool { return m.TransactionID == t.ID }) {
		return
	}
	place := slices.IndexFunc(h.Moments, func(m moment) bool { return !m.At.After(t.BookedAt) })
	if place < 0 {
		place = len(h.Moments)
	}
	match := ledger.Act{At: t.BookedAt, Actor: ledger.ByMatching, Act: "match", OrderCode: code, TransactionID: t.ID, Amount: t.ShareOf(code)}
	h.Moments = slices.Insert(h.Moments, place, moment{match, &t, code})
}

func (c *Console) transactionHistory(ctx context.Context, t ledger.Transaction) (history, error) {
	acts, older, err := c.Ledger.Audit(ctx, ledger.AuditFilter{TransactionID: t.ID, Limit: longestHistory})
	h := history{Shortened: older != 0}
	for _, act := range acts {
		h.Moments = append(h.Moments, moment{Act: act, Money: &t})
	}
	return h, err
}
