package ledger

import (
	"context"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// MatchAddedAccounts has the money decided again that waits as another's, and whose
// account the settings now list: a mistyped number has been corrected. Wake the drainer afterwards.
func (l *Ledger) MatchAddedAccounts(ctx context.Context) error {
	var accounts []string
	for _, payee := range l.Payees() {
		accounts = append(accounts, bank.NormalAccount(payee.Account))
	}
	_, err := l.db.Exec(ctx, matchAgain+`t.status = 'review' AND t.review_reason = 'other_account' AND NOT t.touched
		AND (t.account = ANY ($1) OR upper(t.virtual_account) = ANY ($1))`, accounts)
	return err
}
