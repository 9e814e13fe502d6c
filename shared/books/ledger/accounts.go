package ledger

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

// Payees returns the shop's accounts, the default first.
func (l *Ledger) Payees() []vietqr.Payee { return l.options.Payees }

// Payee returns the shop's default account, which is zero if none is set.
func (l *Ledger) Payee() vietqr.Payee {
	if len(l.options.Payees) == 0 {
		return vietqr.Payee{}
	}
	return l.options.Payees[0]
}

// PayeeOf returns the account that an order's QR code pays. Only the settings
// say where money goes, so an account that has left them gives way to the default.
func (l *Ledger) PayeeOf(order Order) vietqr.Payee {
	if i := l.payeeIndex(order.Account); i >= 0 {
		return l.options.Payees[i]
	}
	return l.Payee()
}

func (l *Ledger) payeeIndex(account string) int {
	return slices.IndexFunc(l.options.Payees, func(p vietqr.Payee) bool { return bank.SameAccount(p.Account, account) })
}

// storedAccount returns how an order stores an account that an operator names: the default one as "".
func (l *Ledger) storedAccount(account string) (string, error) {
	switch i := l.payeeIndex(account); {
	case i == 0 || strings.TrimSpace(account) == "":
		return "", nil
	case i > 0:
		return l.options.Payees[i].Account, nil
	}
	return "", fault.Invalid("invalid_account", "account must be TINGTING_BANK_ACCOUNT or one of TINGTING_OTHER_ACCOUNTS")
}

// MemoPrefixes returns the texts that the accounts put before a code.
func (l *Ledger) MemoPrefixes() (prefixes []string) {
	for _, payee := range l.options.Payees {
		if payee.MemoPrefix != "" {
			prefixes = append(prefixes, payee.MemoPrefix)
		}
	}
	return prefixes
}

// Ownership is whose account money went through.
type Ownership int

const (
	Own Ownership = iota
	// Shared is the real account behind one of the shop's virtual accounts. Another shop may use it too.
	Shared
	Foreign
)

// Accounts tells the shop's accounts from others.
type Accounts struct {
	books *Ledger
	real  []string
}

// Of returns whose account a transfer went through. One that names no account is taken as the shop's.
func (a Accounts) Of(account, virtual string) Ownership {
	switch {
	case len(a.books.options.Payees) == 0, account == "", a.books.payeeIndex(account) >= 0, a.books.payeeIndex(virtual) >= 0:
		return Own
	case slices.Contains(a.real, bank.NormalAccount(account)):
		return Shared
	}
	return Foreign
}

// Learn notes the real account of a transfer to one of the shop's virtual accounts.
func (a *Accounts) Learn(t bank.Transfer) {
	if t.Account != "" && a.books.payeeIndex(t.VirtualAccount) >= 0 {
		a.real = append(a.real, bank.NormalAccount(t.Account))
	}
}

// accountLink is the first real report that shows one of the shop's virtual accounts under a real one.
type accountLink struct {
	TransactionID int64  `json:"id"`
	Account       string `json:"account"`
}

func (l *Ledger) queueLinks(batch *pgx.Batch, take func(accountLink)) {
	var listed []string
	for _, payee := range l.options.Payees {
		listed = append(listed, bank.NormalAccount(payee.Account))
	}
	if len(listed) == 0 {
		return
	}
	store.QueueJSON(batch, take, `
		SELECT to_json(first) FROM unnest($1::text[]) AS listed, LATERAL (
			SELECT id, account FROM tingting.transactions
			WHERE virtual_account <> '' AND upper(virtual_account) = listed AND account <> ''
			  AND 'test_transfer' NOT IN (review_reason, earlier_reason)
			ORDER BY upper(virtual_account), id LIMIT 1) first`, listed)
}

// Accounts returns what the settings and the reports so far say of accounts.
func (l *Ledger) Accounts(ctx context.Context) (Accounts, error) {
	accounts, batch := Accounts{books: l}, &pgx.Batch{}
	l.queueLinks(batch, func(link accountLink) { accounts.real = append(accounts.real, link.Account) })
	if batch.Len() == 0 {
		return accounts, nil
	}
	err := l.db.SendBatch(ctx, batch).Close()
	return accounts, err
}

func (b *books) ownership(t *moneyRow) Ownership {
	accounts := Accounts{books: b.Ledger}
	for _, link := range b.links {
		accounts.real = append(accounts.real, link.Account)
	}
	return accounts.Of(t.Account, t.VirtualAccount)
}

// reviewAgainUnder has the money that was taken for another's decided again,
// if one of these transactions is the first to show that its account is shared.
func (b *books) reviewAgainUnder(money []*moneyRow) {
	for _, link := range b.links {
		if !slices.ContainsFunc(money, func(t *moneyRow) bool { return t.ID == link.TransactionID && (t.Status == Pending || t.Revised) }) {
			continue
		}
		b.more = append(b.more, func(batch *pgx.Batch) {
			batch.Queue(matchAgain+`t.status = 'review' AND t.review_reason = 'other_account' AND NOT t.touched AND t.account = $1`, link.Account)
		})
	}
}
