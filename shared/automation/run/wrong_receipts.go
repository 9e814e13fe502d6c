package run

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/books/ledger"
)

// sentReceipt is what an order's or a customer's last receipt for a transaction has said, or may have.
type sentReceipt struct {
	Code          string
	TransactionID int64
	Amount        int64
}

// sentReceipts reads those of the runs whose column, order_code or customer_code, is among codes.
func sentReceipts(column string, codes []string) store.Reading[[]sentReceipt] {
	return store.Rows[sentReceipt](`
		SELECT DISTINCT ON (1, 2) `+column+`, transaction_id, coalesce(share_told, 0)
		FROM tingting.runs r, LATERAL (SELECT * FROM tingting.run_actions WHERE run_id = r.id AND is_receipt AND attempted_at IS NOT NULL OFFSET 0) a
		WHERE `+column+` = ANY ($1::text[]) AND origin <> $2 ORDER BY 1, 2, attempted_at DESC`, codes, originTest)
}

// ReceiptsWithoutMoney returns those of the orders whose customer has been, or may have been, told of more money than the order has of it now.
// A code may also be a customer's own.
func (r *Runner) ReceiptsWithoutMoney(ctx context.Context, codes ...string) ([]string, error) {
	var receipts []sentReceipt
	orders, batch := map[string]ledger.PaidOrder{}, &pgx.Batch{}
	sentReceipts("order_code", codes).In(batch, &receipts)
	r.Ledger.QueuePaidOrders(batch, func(o ledger.PaidOrder) { orders[o.Code] = o }, codes...)
	if err := r.DB.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}
	var customers []string
	for _, code := range codes {
		if order, isOrder := orders[code]; !isOrder {
			customers = append(customers, code)
		} else if order.CustomerCode != "" {
			customers = append(customers, order.CustomerCode)
		}
	}
	wrong, err := r.customersToldOfMore(ctx, customers)
	for _, sent := range receipts {
		if payment := orders[sent.Code].Payment(sent.TransactionID); payment == nil || payment.ShareOf(sent.Code) < sent.Amount {
			wrong[sent.Code] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(codes), func(code string) bool { return !wrong[code] && !wrong[orders[code].CustomerCode] }), err
}

func (r *Runner) customersToldOfMore(ctx context.Context, codes []string) (map[string]bool, error) {
	wrong := map[string]bool{}
	if len(codes) == 0 {
		return wrong, nil
	}
	receipts, err := sentReceipts("customer_code", codes).From(ctx, r.DB)
	if err != nil || len(receipts) == 0 {
		return wrong, err
	}
	payments := make([]ledger.PaymentOf, len(receipts))
	for i, sent := range receipts {
		payments[i] = ledger.PaymentOf{CustomerCode: sent.Code, TransactionID: sent.TransactionID}
	}
	now, batch := map[ledger.PaymentOf]int64{}, &pgx.Batch{}
	ledger.QueueCustomerPayments(batch, func(p ledger.CustomerPayment) { now[p.Of] = p.Amount }, payments...)
	err = r.DB.SendBatch(ctx, batch).Close()
	for i, sent := range receipts {
		wrong[sent.Code] = wrong[sent.Code] || now[payments[i]] < sent.Amount
	}
	return wrong, err
}
