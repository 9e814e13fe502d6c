package ledger_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/automation/dispatch"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
)

func TestErasingTakesTheCustomerOutOfNotesEventsAndTasksThatNameNoOrder(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.NewOrder(ledger.NewOrder{Reference: "1", Code: "DH1", Amount: 900, Customer: ledger.Customer{Name: "Trần Thị Mai", Phone: "0900000001"}})
	s.Bill("DH2", 900)
	for i, note := range []string{"Trần Thị Mai 0900000001", "chi mai, 090 000 0001", "gửi lại cô Mai"} {
		_, _, err := s.AddEntry(ctx, lan, "DH1", ledger.Entry{Kind: []ledger.EntryKind{ledger.Cash, ledger.Cash, ledger.Refund}[i], Amount: 100, Key: fmt.Sprint(i), Note: note})
		s.Check(err)
	}
	_, _, err := s.AddEntry(ctx, lan, "DH2", ledger.Entry{Kind: ledger.Cash, Amount: 100, Key: "k", Note: "anh Bình"})
	s.Check(err)
	s.Did(s.Ignore(ctx, lan, tx(3)))
	s.Did(s.Assign(ctx, lan, tx(2), "DH2", 0))
	for _, data := range []string{`{"who":"Trần Thị Mai","call":"+84900000001"}`, `{"who":"anh Bình","call":"0900000002"}`} {
		_, _, err = s.Emit(ctx, ledger.CustomEvent{Type: "custom.visit", Data: json.RawMessage(data)})
		s.Check(err)
	}
	events, _, err := s.Events(ctx, ledger.EventFilter{Limit: 100})
	s.Check(err)
	for _, e := range events {
		s.Check(queue.Add(ctx, s.PG.DB, dispatch.Forward(e)))
	}
	s.PG.Exec(t, `UPDATE tingting.task_queue SET status = 'failed', finished_at = now(), answer = 'no customer Trần Thị Mai' WHERE payload::text LIKE '%Mai%' AND is_send`)

	_, err = s.EraseCustomer(ctx, lan, "DH1")
	s.Check(err)
	stored := strings.ToLower(strings.Join(s.PG.Strings(t, `
		SELECT x::text FROM tingting.transactions x UNION ALL SELECT x::text FROM tingting.snapshots x
		UNION ALL SELECT x::text FROM tingting.task_queue x UNION ALL SELECT x::text FROM tingting.reversals x`), "\n"))
	for _, detail := range []string{" mai", "900000001", "000 0001"} {
		if at := strings.Index(stored, detail); at >= 0 {
			t.Errorf("%q is still stored: %s", detail, stored[max(at-300, 0):at+20])
		}
	}
	for typed, want := range map[string]int{"mai": 0, "0900000001": 0, "binh": 1} {
		if found, _, err := find.Transactions(ctx, s.Ledger, find.Filter{Search: typed}, find.Page{Limit: 5}); err != nil || len(found) != want {
			t.Errorf("%q finds %d transactions: %v", typed, len(found), err)
		}
	}
	if !strings.Contains(stored, "0900000002") {
		t.Error("another customer's event was changed")
	}
	s.WantOrder("DH2", ledger.OrderPartial, 200)
}

func TestErasingFollowsAPhoneInATitleAndTheCustomersOtherContact(t *testing.T) {
	t.Parallel()
	for from, want := range map[string]string{"DH1": "DH1 DH2 DH3 DH4", "DH2": "DH2 DH1 DH3 DH4", "DH4": "DH4 DH3 DH5 DH1 DH2"} {
		s := bookstest.New(t)
		for i, order := range []ledger.NewOrder{
			{Customer: ledger.Customer{Phone: "0966777888"}},
			{Title: "Thảo 0966 777 888"},
			{Customer: ledger.Customer{Phone: "0966777888", Email: "thao@example.com"}},
			{Customer: ledger.Customer{Email: "Thao@example.com"}},
			{Customer: ledger.Customer{Phone: "0900000002", Email: "thao@example.com"}},
			{Title: "giao cho 0966777888", Customer: ledger.Customer{Phone: "0900000003"}},
		} {
			order.Code, order.Reference, order.Amount = fmt.Sprint("DH", i+1), fmt.Sprint(i), 900
			s.NewOrder(order)
		}
		if found, _, err := find.Orders(t.Context(), s.Ledger, find.OrderFilter{Search: "7888", Limit: 9}); err != nil || len(found) != 4 {
			t.Errorf("the phone's end finds %d orders: %v", len(found), err)
		}
		codes, err := s.EraseCustomer(t.Context(), lan, from)
		s.Check(err)
		s.Want("erased from "+from, codes, strings.Fields(want)...)
	}
}
