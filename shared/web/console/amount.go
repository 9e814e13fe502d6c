package console

import "github.com/tingting/tingting/shared/vietnam/bank"

// amount reads a field of the posted form.
func (v *visit) amount(field string) (int64, error) {
	amount, err := bank.ReadAmount(v.posted.Get(field))
	if err != nil {
		return 0, fieldError{err, field}
	}
	return amount, nil
}

// amounts reads an order's amount and its deposit.
func (v *visit) amounts() (amount, deposit int64, err error) {
	if amount, err = v.amount("amount"); err != nil {
		return 0, 0, err
	}
	if deposit, err = bank.ReadDeposit(v.posted.Get("deposit"), amount); err != nil {
		return 0, 0, fieldError{err, "deposit"}
	}
	return amount, deposit, nil
}
