package chaos_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// family is a customer with a plan, who pays twice with the customer's code.
type family struct {
	code      string
	fee       int64
	transfers []*transfer
}

const monthsBilled = 3

// enrol makes no order: that is for the servers' sweeps, one at each start.
func (s *storm) enrol() {
	now := time.Now().In(bank.Vietnam)
	from := now.AddDate(0, 0, 1-now.Day()).AddDate(0, 1-monthsBilled, 0).Format("2006-01")
	for families := range slices.Chunk(s.families, 2000) {
		var wanted []ledger.WantedCustomer
		for _, f := range families {
			plan := ledger.PlanChange{Amount: f.fee, Title: "Học phí", From: from, Confirm: true}
			wanted = append(wanted, ledger.WantedCustomer{Reference: fmt.Sprint("HS", f.transfers[0].ID), Plans: map[string]ledger.PlanChange{"fee": plan}})
		}
		results, err := s.observer.Ledger.SyncCustomers(s.t.Context(), ledger.ByAPI, wanted, ledger.SyncOptions{})
		if err != nil {
			s.t.Fatal(err)
		}
		for i, f := range families {
			f.code = results[i].Code
			for _, t := range f.transfers {
				t.Memo = "IBFT " + f.code + " hoc phi"
			}
		}
	}
}

func (a *auditor) balances() {
	for _, f := range a.families {
		due := monthsBilled * f.fee
		for _, t := range f.transfers {
			due -= t.Amount
		}
		got, err := a.observer.Ledger.Customer(a.t.Context(), f.code)
		if err != nil || got.Owed != max(due, 0) || got.Credit != max(-due, 0) {
			a.find("customer %s should owe %d; the books have %d owed and %d of credit, %v", f.code, due, got.Owed, got.Credit, err)
		}
	}
}
