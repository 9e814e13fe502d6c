package ledger_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/automation/dispatch"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func bill(reference string, amount int64) ledger.Wanted {
	return ledger.Wanted{Reference: reference, Change: ledger.Change{Amount: &amount}}
}

func syncAll(s *bookstest.Shop, options ledger.SyncOptions, wanted ...ledger.Wanted) (outcomes []string) {
	s.T.Helper()
	results, err := s.Sync(s.T.Context(), lan, wanted, options)
	if !errors.Is(err, ledger.ErrRefused) {
		s.Check(err)
	}
	for _, r := range results {
		outcome := slices.Clone(r.Changed)
		for word, is := range map[string]bool{"created": r.Created && r.Err == nil, "kept": r.AmountKept, "paid differs": r.PaidDiffers, fault.Code(r.Err): r.Err != nil} {
			if is {
				outcome = append(outcome, word)
			}
		}
		slices.Sort(outcome)
		outcomes = append(outcomes, strings.Join(outcome, ","))
	}
	return outcomes
}

var asImport = ledger.SyncOptions{Origin: ledger.Import}

func TestSyncIsAllOrNothingAndChangesOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	events := func() int64 {
		return s.PG.Int(t, `SELECT count(DISTINCT snapshot_id) FROM tingting.events WHERE origin = 'import' AND NOT run_rules`)
	}
	s.Want("a dry run", syncAll(s, ledger.SyncOptions{DryRun: true}, bill("a", 500)), "created")
	s.Want("a bad row", syncAll(s, asImport, bill("a", 500), bill("b", 0), bill("a", 500), bill("", 1)), "created", "invalid_amount", "repeated_reference", "invalid_reference")
	s.Want("the first time", syncAll(s, asImport, bill("a", 500), bill("b", 600)), "created", "created")
	s.Want("again", syncAll(s, asImport, bill("a", 500), bill("b", 600)), "", "")
	if events() != 2 {
		t.Errorf("%d events", events())
	}
	paid, err := s.OrdersByReference(t.Context(), "b")
	s.Check(err)
	s.Enter(paid[0].Code, ledger.Cash, 600)
	s.Want("corrected", syncAll(s, asImport, bill("a", 550), bill("b", 650)), "amount", "kept")
	s.Want("following a shop", syncAll(s, ledger.SyncOptions{ChangeSettled: true}, bill("b", 650)), "amount")
	s.WantOrder(paid[0].Code, ledger.OrderPartial, 600)
}

func TestAnOpeningBalanceIsInNoSumAndSendsEarlierTransfersToReview(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Receive(credit(1, 300, "DH1"))
	row := bill("a", 600)
	row.Code, row.Paid = "DH1", new(int64(300))
	s.Want("import", syncAll(s, asImport, row), "created")
	s.Want("states", s.States(), "review opening_balance", "matched")
	s.Receive(at(credit(2, 300, "DH1"), time.Now().Add(time.Second)))
	s.Want("again", syncAll(s, asImport, row), "paid differs")
	s.WantOrder("DH1", ledger.OrderPaid, 600)
	if in := s.Totals().Takings.Amount; in != 600 {
		t.Errorf("takings are %d", in)
	}
}

func TestAnOrdersFieldsAreCleanedOrRefusedByName(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t, "MB:"+standin.ShopAccount, "VCB:0011223344")
	order := s.NewOrder(ledger.NewOrder{
		Reference: "1", Amount: 500, Title: " Phòng\n 7 ", DueAt: "5/3/2027", Account: "0011 223 344",
		Customer: ledger.Customer{Name: "Mai", Phone: "+84 90 000 0001", Email: "Mai <mai@example.com>"},
	})
	if got := fmt.Sprint(order.Title, order.Customer, order.DueAt.Format(time.RFC3339), strings.Contains(order.QR, "0011223344")); got != "Phòng 7{Mai 0900000001 mai@example.com}2027-03-05T09:00:00+07:00true" {
		t.Errorf("got %s", got)
	}
	for code, change := range map[string]ledger.Change{
		"invalid_phone":    {Customer: ledger.CustomerChange{Phone: new("12")}},
		"invalid_email":    {Customer: ledger.CustomerChange{Email: new("mai")}},
		"invalid_due_at":   {DueAt: ledger.DueOn("soon")},
		"invalid_account":  {Account: new("999")},
		"invalid_title":    {Title: new(strings.Repeat("đ", 201))},
		"invalid_metadata": {Metadata: map[string]string{"note": strings.Repeat("x", 501)}},
	} {
		_, err := s.ChangeOrder(t.Context(), lan, order.Code, 0, change)
		wantFault(t, code, err)
	}
}

func TestSearchFindsWhatPeoplePaste(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	an := s.NewOrder(ledger.NewOrder{Reference: "web-1042", Title: "Chị An", Amount: 350_000, Customer: ledger.Customer{Phone: "0900000001"}})
	for i := range 40 {
		s.NewOrder(ledger.NewOrder{Reference: fmt.Sprint("x", i), Title: []string{"Chị Anh", "Chị Lan", "Anh Chiến"}[i%3], Amount: 350_000})
	}
	s.NewOrder(ledger.NewOrder{Reference: "other", Title: "An", Amount: 120_000})
	memo := "MBVCB.123456.NGUYEN VAN B chuyen tien " + an.Code + ".CT tu 0123"
	s.Receive(with(credit(1, 350_000, memo), func(t *bank.Transfer) { t.Reference = `Ft26-9\BNK` }), credit(2, 77_000, strings.Repeat("x", 5000)))
	for _, typed := range []string{
		"Chị An", "chi an", "chian", "Đơn " + an.Code, strings.ToLower(an.Code[:8]), memo, an.PayURL, "An 350k", "an 350.000", "web-1042", "1042",
		"090 000 0001", "+84900000001",
	} {
		orders, _, err := find.Orders(t.Context(), s.Ledger, find.OrderFilter{Search: typed, Limit: 5})
		money, _, moneyErr := find.Transactions(t.Context(), s.Ledger, find.Filter{Search: typed}, find.Page{Limit: 5})
		if err != nil || moneyErr != nil || len(orders) != 1 || orders[0].Code != an.Code || len(money) != 1 || money[0].ID != 1 {
			t.Errorf("%q finds %d orders and %d transactions: %v, %v", typed, len(orders), len(money), err, moneyErr)
		}
	}
	for typed, want := range map[string]int{"77k": 1, "77.000 đ": 1, "ft26-9": 1, "chuyentien": 1, "'; & | ! (": 0, `\`: 0, "nobody": 0} {
		if money, _, err := find.Transactions(t.Context(), s.Ledger, find.Filter{Search: typed}, find.Page{Limit: 5}); err != nil || len(money) != want {
			t.Errorf("%q finds %d transactions: %v", typed, len(money), err)
		}
	}
}

func TestErasingACustomerLeavesOnlyTheMoneyAndTheMemos(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	mai := ledger.Customer{Name: "Trần Thị Mai", Phone: "0900000001", Email: "mai@example.com"}
	first := s.NewOrder(ledger.NewOrder{Reference: "1", Amount: 500, Title: "Áo (size M)", Customer: mai, Metadata: map[string]string{"to": "12 Hoa Lan"}})
	second := s.NewOrder(ledger.NewOrder{Reference: "2", Amount: 600, Customer: ledger.Customer{Email: "MAI@example.com"}})
	other := s.NewOrder(ledger.NewOrder{Reference: "3", Amount: 700, Customer: ledger.Customer{Name: "Lê Văn Bình"}})
	s.Receive(credit(1, 500, first.Code+" TRAN THI MAI"))
	events, _, err := s.Events(ctx, ledger.EventFilter{Limit: 100})
	s.Check(err)
	for _, e := range events {
		s.Check(queue.Add(ctx, s.PG.DB, dispatch.Forward(e)))
	}

	codes, err := s.EraseCustomer(ctx, lan, first.Code)
	s.Check(err)
	s.Want("erased", codes, first.Code, second.Code)
	again := bill("1", 500)
	again.Customer.Name = &mai.Name
	s.Want("an import afterwards", syncAll(s, asImport, again), "")

	stored := strings.Join(s.PG.Strings(t, `
		SELECT x::text FROM tingting.orders x UNION ALL SELECT x::text FROM tingting.snapshots x
		UNION ALL SELECT x::text FROM tingting.task_queue x UNION ALL SELECT x::text FROM tingting.audit_log x`), "\n")
	for _, detail := range []string{mai.Name, mai.Phone, "example.com", "size M", "Hoa Lan", "TRANTHIMAI"} {
		if strings.Contains(stored, detail) {
			t.Errorf("%q is still stored", detail)
		}
	}
	if kept := s.WantOrder(first.Code, ledger.OrderPaid, 500); !strings.Contains(kept.Transactions[0].Memo, "TRAN THI MAI") {
		t.Errorf("the memo is %q", kept.Transactions[0].Memo)
	}
	if name := s.WantOrder(other.Code, ledger.OrderPending, 0).Customer.Name; name != "Lê Văn Bình" {
		t.Errorf("another customer is now %q", name)
	}
}

func TestCancelUnpaidSparesOrdersWhoseMoneyHasComeOrWaits(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	codes := []string{"DH1", "DH2", "DH3"}
	for _, code := range codes {
		s.Bill(code, 500)
	}
	look := func() ledger.WaitingMoney {
		seen, err := ledger.ReadWaitingMoney().From(t.Context(), s.PG.DB)
		s.Check(err)
		return seen
	}
	before := look()
	s.Record(credit(1, 500, "DH1"), credit(2, 100, "DH2"))
	for range 2 { // before the money is matched, and after
		if _, _, err := s.CancelUnpaid(t.Context(), lan, before, map[string]time.Time{"DH1": {}, "DH2": {}, "DH3": {}}); !errors.Is(err, ledger.ErrMoneyCame) {
			t.Errorf("with money that the caller has not seen: %v", err)
		}
		s.Drain()
	}
	cancelled, _, err := s.CancelUnpaid(t.Context(), lan, look(), map[string]time.Time{"DH1": {}, "DH3": {}})
	s.Check(err)
	s.Want("cancelled", cancelled, "DH3")
}

func TestOrdersThatAreMadeTogetherEachHaveTheirOwnAnswer(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	results := s.CreateOrders(t.Context(), ledger.ByAPI,
		ledger.NewOrder{Reference: "a", Amount: 1000}, ledger.NewOrder{Reference: "a", Amount: 1000}, ledger.NewOrder{Reference: "a", Amount: 2000},
		ledger.NewOrder{Reference: "b"}, ledger.NewOrder{Reference: "c", Amount: 1000, Code: "DH1"}, ledger.NewOrder{Reference: "d", Amount: 1000, Code: "DH1"})
	var got []string
	for _, r := range results {
		got = append(got, fmt.Sprint(r.Created, " ", fault.Code(r.Err)))
	}
	want := []string{"true ", "false ", "false reference_taken", "false invalid_amount", "true ", "false code_taken"}
	if !slices.Equal(got, want) || results[1].Order.Code != results[0].Order.Code || s.PG.Int(t, `SELECT count(*) FROM tingting.orders`) != 2 {
		t.Errorf("got %q", got)
	}
}
