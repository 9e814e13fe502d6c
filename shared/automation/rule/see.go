package rule

import (
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/paylink"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Subject is what an event is about. Any may be nil.
type Subject struct {
	Order       *ledger.Order
	Transaction *ledger.Transaction
	Customer    *ledger.Statement
	Paid        int64 // for CustomerReceipt: the customer's part of Transaction
}

// Books gives a rule its view of a shop's orders.
type Books struct {
	Ledger   *ledger.Ledger
	PayLinks paylink.Links
}

// See returns what a rule reads of an event and its subject.
func (b Books) See(e Event, s Subject) Data {
	e.Timestamp = e.Timestamp.In(bank.Vietnam)
	d := Data{Event: e}
	var code string
	if o := s.Order; o != nil {
		code = o.Code
		d.Order = &Order{
			Code: o.Code, Reference: o.Reference, Title: o.Title, Customer: Customer(o.Customer), CustomerCode: o.CustomerCode,
			Amount: o.Amount, Deposit: o.Deposit, Paid: o.Paid, Returned: o.Returned, Refunded: o.Refunded, Fees: o.Fees, Kept: o.Kept,
			Owed: o.Owed, DueNow: o.DueNow(), Overdue: o.Overdue(),
			Status: string(o.Status), Version: o.Version, CreatedAt: o.CreatedAt, PlacedAt: o.PlacedAt, UpdatedAt: o.UpdatedAt, DueAt: o.DueAt,
			Metadata: o.Metadata, Account: o.Account, ReturnURL: o.ReturnURL,
			QR: o.QR, PayURL: o.PayURL, PayToken: b.PayLinks.Token(o.Code), Transactions: []Transaction{},
		}
		d.Order.Memo, _ = b.Ledger.PayeeOf(*o).Memo(o.Code) // empty if the code no longer fits beside the prefix, as the QR is
		for _, t := range o.Transactions {
			d.Order.Transactions = append(d.Order.Transactions, seeTransaction(t, code))
		}
	}
	if s.Transaction != nil {
		d.Transaction = new(seeTransaction(*s.Transaction, code))
		if e.Type == ledger.OrderPaymentReceived && d.Order != nil {
			d.Order.Payment = &Payment{d.Transaction.ID, s.Transaction.AllocationOf(code).Pays()}
		}
	}
	if s.Customer != nil {
		if d.Customer = b.seeCustomer(e, s); d.Customer.Payment != nil {
			d.Transaction.Share = s.Paid
		}
	}
	return d
}

func seeTransaction(t ledger.Transaction, orderCode string) Transaction {
	seen := Transaction{
		ID: t.ID, Gateway: t.Gateway, Amount: t.Amount, Direction: string(t.Direction), Memo: t.Memo, BookedAt: t.BookedAt,
		Status: string(t.Status), OrderCode: t.OrderCode, ReviewReason: string(t.Reason), Account: t.Account, VirtualAccount: t.VirtualAccount,
		BankReference: t.Reference, Unallocated: t.Unallocated, Label: string(t.Label), Version: t.Version, Share: t.ShareOf(orderCode),
		CustomerCode: t.CustomerCode, Allocations: []Allocation{},
	}
	for _, share := range t.Allocations {
		seen.Allocations = append(seen.Allocations, Allocation(share))
	}
	return seen
}
