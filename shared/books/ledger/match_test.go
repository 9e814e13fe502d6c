package ledger_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestStatusFollowsTheSumAndEachTransferIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	code := s.NewOrder(ledger.NewOrder{Reference: "A1", Amount: 1_500_000, Deposit: 500_000}).Code
	var paid int64
	for i, step := range []struct {
		amount int64
		status ledger.OrderStatus
		due    string
	}{
		{100_000, ledger.OrderPartial, "5406400000"},
		{100_000, ledger.OrderPartial, "5406300000"},
		{300_000, ledger.OrderDeposited, "54071000000"},
		{1_020_000, ledger.OrderOverpaid, ""},
	} {
		transfer := credit(i, step.amount, "ck "+strings.ToLower(code))
		s.Receive(transfer, transfer)
		paid += step.amount
		qr := s.WantOrder(code, step.status, paid).QR
		if (qr == "") != (step.due == "") || qr != "" && (!strings.Contains(qr, step.due) || !strings.Contains(qr, "SEVQR "+code)) {
			t.Errorf("after %d paid the QR is %q", paid, qr)
		}
	}
	order := " · order " + code + " (A1)\n"
	s.Want("notices", s.Told(),
		"✅ +100.000đ"+order+"400.000đ short of the deposit, 1.400.000đ still owed in all",
		"✅ +100.000đ"+order+"300.000đ short of the deposit, 1.300.000đ still owed in all",
		"✅ +300.000đ"+order+"Deposit reached, 1.000.000đ still owed", "✅ +1.020.000đ"+order+"Overpaid by 20.000đ")
	const received = "transaction.received"
	s.Want("events", s.Feed(), received, "order.partial v2", received, received, "order.deposited v4", received, "order.overpaid v5", "order.settled v5")
}

func TestEveryKnownMemoShapeEndsAsExpectedInTheBooks(t *testing.T) {
	t.Parallel()
	raw, err := os.ReadFile("../../vietnam/memo/testdata/memos.json")
	var samples struct {
		Cases []struct {
			Case, Memo, Expect, Order string
			Orders                    []string
		}
	}
	if err != nil || json.Unmarshal(raw, &samples) != nil || len(samples.Cases) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	s, empty := reusable(t)
	for _, c := range samples.Cases {
		empty()
		for _, code := range c.Orders {
			s.NewOrder(ledger.NewOrder{Reference: code, Code: code, Amount: 150_000})
		}
		s.Receive(credit(1, 150_000, c.Memo))
		got, err := s.Transaction(t.Context(), 1)
		if err != nil || string(got.Status) != c.Expect || got.OrderCode != nil && *got.OrderCode != c.Order {
			t.Errorf("%s: got %+v, %v", c.Case, got, err)
		}
	}
}

func TestDoubtfulMoneyGoesToAPerson(t *testing.T) {
	t.Parallel()
	shared, empty := reusable(t)
	for name, c := range map[string]struct {
		change func(*bank.Transfer)
		want   string
	}{
		"shop code with the deposit":    {func(*bank.Transfer) {}, "matched"},
		"shop code with the balance":    {func(t *bank.Transfer) { t.Amount = 900 }, "matched"},
		"shop code with another amount": {func(t *bank.Transfer) { t.Amount = 500 }, "review amount_differs"},
		"gateway names the order":       {func(t *bank.Transfer) { t.Amount, t.Memo, t.OrderReference = 500, "", "1001" }, "matched"},
		"gateway and memo disagree":     {func(t *bank.Transfer) { t.OrderReference = "1002" }, "review several_orders"},
		"cancelled order":               {func(t *bank.Transfer) { t.Memo = "DH2" }, "review cancelled_order"},
		"another account":               {func(t *bank.Transfer) { t.Account = "999" }, "review other_account"},
		"the shop's virtual account":    {func(t *bank.Transfer) { t.Account, t.VirtualAccount = "999", standin.ShopAccount }, "matched"},
		"debit that quotes a code":      {func(t *bank.Transfer) { t.Direction = bank.Out }, "unmatched"},
	} {
		t.Run(name, func(t *testing.T) {
			empty()
			s := bookstest.On(t, shared.PG)
			s.NewOrder(ledger.NewOrder{Reference: "1001", Code: "dh-1", Amount: 900, Deposit: 300})
			s.NewOrder(ledger.NewOrder{Reference: "1002", Code: "DH2", Amount: 300})
			_, err := s.CancelOrder(t.Context(), ledger.ByAPI, "DH2", 0)
			s.Check(err)
			transfer := credit(1, 300, "DH1")
			c.change(&transfer)
			s.Receive(transfer)
			s.Want("states", s.States(), c.want)
			if got := len(s.Told()); (got == 1) != (transfer.Direction == bank.In) {
				t.Errorf("%d notices", got)
			}
			if told := strings.Contains(fmt.Sprint(s.Feed()), "needs_review"); told != strings.HasPrefix(c.want, "review") {
				t.Errorf("events: %v", s.Feed())
			}
		})
	}
}

func TestUnmatchedNoticeKeepsTheMemoOnOneLineAndOffersLikelyOrders(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	slipped := s.NewOrder(ledger.NewOrder{Reference: "slip", Amount: 1000}).Code
	s.NewOrder(ledger.NewOrder{Reference: "DH7K2M9Q", Code: "DH7K2M9Q", Amount: 2000})
	s.NewOrder(ledger.NewOrder{Reference: "SUM1", Code: "SUM1", Amount: 9000, Deposit: 500})
	s.NewOrder(ledger.NewOrder{Reference: "OTHER1", Code: "OTHER1", Amount: 7000})
	typo := slipped[:4] + slipped[5:]
	s.Receive(credit(1, 500, typo+"\n✅ hay DH7K2"))
	s.Want("notices", s.Told(), "❓ +500đ · no order found\nMemo: “"+typo+" ✅ hay DH7K2”\n"+
		"Maybe order "+slipped+" (slip), 1.000đ still owed (nearly its code)\nMaybe order DH7K2M9Q, 2.000đ still owed (nearly its code)\n"+
		"Maybe order SUM1, 9.000đ still owed (the same amount)\n"+
		"Settle: https://shop.example/console/transactions/1")
}

func TestMoneyThatCameInTheLastThreeDaysFindsItsNewOrder(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Receive(credit(1, 500, "DH-1"), credit(2, 500, "DH2"))
	s.PG.Exec(t, `UPDATE tingting.transactions SET created_at = now() - interval '73 hours', booked_at = now() - interval '73 hours' WHERE id = 2`)
	if order := s.NewOrder(ledger.NewOrder{Reference: "1", Code: "DH1", Amount: 500}); order.Status != ledger.OrderPaid || len(order.Transactions) != 1 {
		t.Errorf("got %+v", order)
	}
	s.NewOrder(ledger.NewOrder{Reference: "2", Code: "DH2", Amount: 500})
	s.Want("states", s.States(), "matched", "unmatched")
	s.Want("events", s.Feed(), "transaction.received", "transaction.received", "order.paid v1", "order.settled v1")
}

func TestEarlyMoneyFindsItsOrderAmongManyNewOnes(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.Receive(credit(1, 500, "ck hs 107"), credit(2, 500, "ck HS1"))
	var bills []ledger.Wanted
	for i := range 30 {
		code := fmt.Sprint("HS", 100+i)
		bills = append(bills, ledger.Wanted{Reference: code, Code: code, Change: ledger.Change{Amount: new(int64(500))}})
	}
	_, err := s.Sync(t.Context(), lan, bills, ledger.SyncOptions{})
	s.Check(err)
	s.WantOrder("HS107", ledger.OrderPaid, 500)
	s.Want("states", s.States(), "matched", "unmatched")
}

func TestOrderAndItsMoneyNeverMissEachOther(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	for i := range 10 {
		code := fmt.Sprint("DH", i, "X")
		s.Record(credit(i, 500, code))
		var race sync.WaitGroup
		race.Go(s.Drain)
		race.Go(func() {
			time.Sleep(time.Duration(i) * time.Millisecond) // varies who is first; any outcome must pass
			s.NewOrder(ledger.NewOrder{Reference: code, Code: code, Amount: 500})
		})
		race.Wait()
		s.Drain()
		s.WantOrder(code, ledger.OrderPaid, 500)
	}
}

func TestMatchWhoseClaimHasPassedOnBooksNothing(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	code := s.NewOrder(ledger.NewOrder{Reference: "1", Amount: 500}).Code
	s.Record(credit(1, 500, code))
	match := s.Handlers()[0]
	work := match.Work
	match.Work = func(ctx context.Context, tasks []queue.Task) []queue.Outcome {
		s.PG.Exec(t, `UPDATE tingting.task_queue SET claim = 7, lease_until = now() + interval '1 hour' WHERE kind = 'ledger.match'`)
		return work(ctx, tasks)
	}
	_, err := queue.NewDrainer(s.PG.DB, slog.Default(), queue.Options{}, match).Drain(t.Context())
	s.Check(err)
	s.WantOrder(code, ledger.OrderPending, 0)
	s.PG.Exec(t, `UPDATE tingting.task_queue SET lease_until = now() WHERE claim = 7`)
	s.Drain()
	s.WantOrder(code, ledger.OrderPaid, 500)
}

func TestOneBrokenMatchLeavesTheRestOfItsBatchBooked(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	code := s.NewOrder(ledger.NewOrder{Reference: "1", Amount: 900}).Code
	for i := range 10 {
		s.Record(credit(i, 100, code))
	}
	s.PG.Exec(t, `UPDATE tingting.task_queue SET payload = '"junk"', retry_count = $1 WHERE kind = 'ledger.match' AND payload = '4'`, queue.MaxRetries)
	s.Drain()
	s.WantOrder(code, ledger.OrderPaid, 900)
	if notices, failed := len(s.Told()), s.PG.Int(t, `SELECT count(*) FROM tingting.task_queue WHERE status = 'failed'`); notices != 9 || failed != 1 {
		t.Errorf("%d notices, %d failed tasks", notices, failed)
	}
}
