package ledger_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
)

// payments returns the data of each order.payment_received as "code transaction amount".
func payments(s *bookstest.Shop) (all []string) {
	events, _, err := s.Events(s.T.Context(), ledger.EventFilter{Types: []string{ledger.OrderPaymentReceived}, Limit: 100})
	s.Check(err)
	for _, e := range events {
		var data struct {
			Code    string
			Payment ledger.Payment
		}
		s.Check(json.Unmarshal(e.Data(), &data))
		all = append(all, fmt.Sprint(data.Code, " ", data.Payment.TransactionID, " ", data.Payment.Amount))
	}
	return all
}

func TestEachPaymentIsReceivedOnceByEachOrderWhateverIsUndone(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.NewOrder(ledger.NewOrder{Reference: "1", Code: "DH1", Amount: 500, Deposit: 200})
	s.Bill("DH2", 100)
	s.Record(credit(1, 200, "DH1"), credit(2, 300, "DH1"))
	s.Drain()
	s.Want("booked together", payments(s), "DH1 1 200", "DH1 2 300")

	second := ledger.Target{ID: 2}
	ignored := s.Did(s.Ignore(ctx, lan, second))
	s.Did(s.Undo(ctx, lan, ledger.Target{ID: 2, Version: ignored.Version}))
	s.Did(s.Unassign(ctx, lan, second))
	s.Did(s.Assign(ctx, lan, second, "DH1", 0))
	s.Did(s.Split(ctx, lan, second, []ledger.Share{{OrderCode: "DH1", Amount: 200}, {OrderCode: "DH2", Amount: 100}}))
	s.Enter("DH1", ledger.Refund, 50)
	s.Enter("DH1", ledger.Cash, 150)
	s.Want("after corrections", payments(s), "DH1 1 200", "DH1 2 300", "DH2 2 100", "DH1 4 150")

	events, _, err := s.Events(ctx, ledger.EventFilter{Types: []string{ledger.OrderUpdated}, Limit: 100})
	s.Check(err)
	var fresh []string
	for _, e := range events {
		if e.Transaction != nil {
			fresh = append(fresh, fmt.Sprint(e.Order.Code, " ", e.Transaction.ID))
		}
	}
	s.Want("money that is new to its order", fresh, "DH1 2", "DH2 2", "DH1 3", "DH1 4")
}

func TestACopyThatTakesAPaymentsPlaceStandsForIt(t *testing.T) {
	t.Parallel()
	reworded := bookstest.ByCasso(credit(1, 500, "chuyen tien DH1"))
	for name, copyComesFirst := range map[string]bool{"in review": true, "reported after the ignore": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := bookstest.New(t)
			s.Bill("DH1", 500)
			if s.Receive(credit(1, 500, "DH1")); copyComesFirst {
				s.Receive(reworded)
			}
			s.Did(s.Ignore(t.Context(), lan, ledger.Target{ID: 1}))
			s.Receive(reworded)
			s.WantOrder("DH1", ledger.OrderPaid, 500)
			s.Want("payments", payments(s), "DH1 1 500")

			var order ledger.PaidOrder
			batch := &pgx.Batch{}
			s.QueuePaidOrders(batch, func(o ledger.PaidOrder) { order = o }, "DH1")
			s.Check(s.PG.DB.SendBatch(t.Context(), batch).Close())
			if now := order.Payment(1); now == nil || now.ID != 2 {
				t.Errorf("the payment is now %+v", now)
			}
		})
	}
}
