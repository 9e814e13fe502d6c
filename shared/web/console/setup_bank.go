package console

import (
	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// bankStep is proven by money that has come into the account.
func bankStep() step {
	return step{name: "bank", payments: required, look: lookAtBank, act: saveBank}
}

func lookAtBank(v *visit, batch *pgx.Batch) func(evidence.Seen) stage {
	account := bank.NormalAccount(v.console.Ledger.Payee().Account)
	if account == "" {
		return func(evidence.Seen) stage { return toDo }
	}
	var paid bool
	store.Row(pgx.RowTo[bool], `
		SELECT EXISTS (SELECT FROM tingting.transactions WHERE virtual_account <> '' AND upper(virtual_account) = $1 AND direction = 'in')
		    OR EXISTS (SELECT FROM tingting.transactions WHERE account = $1 AND direction = 'in')`, account).In(batch, &paid)
	return func(evidence.Seen) stage {
		if paid {
			return proven
		}
		return waiting
	}
}

func saveBank(v *visit) error {
	result, err := v.saveSettings(v.edited("BANK", "BANK_ACCOUNT", "BANK_HOLDER", "SHOP_NAME"))
	if err != nil {
		return v.again(err, bankStep().page)
	}
	return v.goOn(result, bankStep().path())
}
