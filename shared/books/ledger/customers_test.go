package ledger_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// payer is a customer in a shop, whose bills are due a day apart, the first soonest.
type payer struct {
	*bookstest.Shop
	code  string
	bills []string
}

func newPayer(s *bookstest.Shop, request ledger.NewCustomer, bills ...int64) *payer {
	s.T.Helper()
	made, _, err := s.CreateCustomer(s.T.Context(), lan, request)
	s.Check(err)
	p := &payer{Shop: s, code: made.Code}
	for _, amount := range bills {
		p.bill(amount)
	}
	return p
}

func (p *payer) bill(amount int64) ledger.Order {
	p.T.Helper()
	order := p.NewOrder(ledger.NewOrder{
		Reference: fmt.Sprint(p.code, "-", len(p.bills)), Amount: amount, CustomerCode: p.code, DueAt: time.Now().AddDate(0, 0, 1+len(p.bills)).Format(time.DateOnly),
	})
	p.bills = append(p.bills, order.Code)
	return order
}

func (p *payer) statement() ledger.Statement {
	p.T.Helper()
	s, err := p.Customer(p.T.Context(), p.code)
	p.Check(err)
	return s
}

// want checks what each bill has been paid, and the credit.
func (p *payer) want(want string) {
	p.T.Helper()
	var paid []int64
	for _, code := range p.bills {
		paid = append(paid, p.DidOrder(p.Order(p.T.Context(), code)).Paid)
	}
	if got := fmt.Sprint(paid, " +", p.statement().Credit); got != want {
		p.T.Errorf("%s has %s, want %s; states %q", p.code, got, want, p.States())
	}
}

func (p *payer) refused(code string, err error) {
	p.T.Helper()
	if fault.Code(err) != code {
		p.T.Errorf("got %v, want %s", err, code)
	}
}

func (p *payer) events(eventType string) (data []string) {
	events, _, err := p.Events(p.T.Context(), ledger.EventFilter{Types: []string{eventType}, Limit: 100})
	p.Check(err)
	for _, e := range events {
		if e.Customer.Code == p.code && e.Payment != nil {
			data = append(data, fmt.Sprint(e.Payment.Amount, " owes ", e.Customer.Owed))
		} else if e.Customer.Code == p.code {
			data = append(data, fmt.Sprint("owes ", e.Customer.Owed))
		}
	}
	return data
}

func TestACustomersMoneyPaysTheNamedOrderThenTheExactOneThenTheOldest(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	for i, c := range []struct {
		named  int // the bill in the memo, or -1 for the customer's code
		amount int64
		want   string
	}{
		{-1, 300, "[0 300 0] +0"},
		{-1, 600, "[500 100 0] +0"},
		{-1, 1200, "[500 300 200] +200"},
		{2, 100, "[0 0 100] +0"},
		{2, 500, "[0 300 200] +0"},
		{1, 700, "[400 300 0] +0"},
	} {
		p := newPayer(s, ledger.NewCustomer{Reference: fmt.Sprint(i)}, 500, 300, 200)
		s.Receive(credit(i, c.amount, "hoc phi "+append([]string{p.code}, p.bills...)[c.named+1]))
		p.want(c.want)
		s.Want("events", p.events(ledger.CustomerPaymentReceived), fmt.Sprint(c.amount, " owes ", max(1000-c.amount, 0)))
	}
	s.Want("waiting", s.PG.Strings(t, `SELECT id::text FROM tingting.transactions WHERE waits`))
}

func TestCreditPaysTheNextOrderAndComesBackFromOne(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	p := newPayer(bookstest.New(t), ledger.NewCustomer{Reference: "an", Customer: ledger.Customer{Name: "Lê An"}}, 500)
	paid, saved := credit(1, 500, p.bills[0]), credit(2, 800, p.bills[0])
	p.Receive(paid, saved)
	p.want("[500] +800")
	if s := p.statement(); !strings.Contains(s.QR, "010211") || len(s.Bills) != 0 {
		t.Errorf("with nothing owed: %+v", s)
	}
	if next := p.bill(500); next.Owed != 0 || next.Customer.Name != "Lê An" {
		t.Errorf("the next bill is %+v", next)
	}
	p.bill(500)
	p.Receive(bookstest.ByList(saved), bookstest.ByCasso(paid))
	p.want("[500 500 300] +0")
	p.Want("told", p.Told(),
		fmt.Sprintf("✅ +500đ · customer %s (Lê An)\n%s: 500đ\nNothing owed", p.code, p.bills[0]),
		fmt.Sprintf("✅ +800đ · customer %s (Lê An)\nNothing owed, and 800đ of credit for the next order", p.code))

	cancelled := p.DidOrder(p.CancelOrder(ctx, lan, p.bills[1], 0))
	p.want("[500 0 500] +300")
	p.DidOrder(p.UndoOnOrder(ctx, lan, p.bills[1], cancelled.Version))
	p.want("[500 500 300] +0")
	p.DidOrder(p.ChangeOrder(ctx, lan, p.bills[0], 0, ledger.Change{Amount: new(int64(100))}))
	p.want("[100 500 500] +200")
	p.Want("events", p.events(ledger.CustomerPaymentReceived), "500 owes 0", "800 owes 0")
}

func TestCreditIsMovedAndRefundedAndNeverSpentTwice(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), bookstest.New(t)
	an, binh := newPayer(s, ledger.NewCustomer{Reference: "an"}, 500), newPayer(s, ledger.NewCustomer{Reference: "binh"}, 100)
	s.Receive(credit(1, 900, "tien hoc"))
	assigned := s.Did(s.AssignToCustomer(ctx, lan, ledger.Target{ID: 1}, an.code))
	s.Did(s.AssignToCustomer(ctx, lan, ledger.Target{ID: 1, Version: assigned.Version - 1}, an.code)) // a second tap
	an.want("[500] +400")
	moved := s.Did(s.MoveCredit(ctx, lan, asLeft(assigned), binh.code))
	an.want("[500] +0")
	binh.want("[100] +300")
	s.Did(s.Undo(ctx, lan, asLeft(moved)))
	an.want("[500] +400")
	binh.want("[0] +0")

	refund := ledger.Entry{Kind: ledger.Refund, Amount: 401, Key: "back"}
	_, _, _, err := s.AddCustomerEntry(ctx, lan, an.code, refund)
	an.refused("refund_exceeds_credit", err)
	refund.Amount = 300
	for range 2 {
		_, _, _, err = s.AddCustomerEntry(ctx, lan, an.code, refund)
		s.Check(err)
	}
	an.bill(500)
	an.want("[500 100] +0")
	_, err = s.Ignore(ctx, lan, ledger.Target{ID: 1})
	an.refused("refund_exceeds_credit", err)

	// The bank's debit is the same refund.
	s.Receive(bookstest.At(debit(2, 300, "hoan tien"), time.Now()))
	s.Did(s.Pair(ctx, lan, ledger.Target{ID: 4}, 3))
	an.want("[500 100] +0")
	if totals := s.Totals(); totals.Refunds.Amount != 300 || totals.Takings.Amount != 900 {
		t.Errorf("the totals are %+v", totals)
	}
	s.Enter(an.bills[1], ledger.Cash, 450)
	an.want("[500 500] +50")
	s.Want("an's events", an.events(ledger.CustomerPaymentReceived), "900 owes 0", "450 owes 0")
	s.Want("unbalanced", bookstest.Unbalanced(t, s.PG))
}

func TestAShopsOwnCodeNeedsTheSumOfOneOrderOrOfAllInAnyOrderOfArrival(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	for i, arrival := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		p := newPayer(s, ledger.NewCustomer{Reference: fmt.Sprint(i), Code: fmt.Sprint("HS", 10+i)}, 100, 200, 400)
		for _, n := range arrival {
			s.Receive(bookstest.At(credit(10*i+n, []int64{100, 700, 600}[n], p.code), bookstest.Morning.Add(time.Duration(n)*time.Hour)))
		}
		p.want("[100 200 400] +0")
		s.Want("waiting", s.PG.Strings(t, `SELECT amount || ' ' || review_reason FROM tingting.transactions WHERE waits AND memo = $1`, p.code), "700 amount_differs")
		p.bill(700)
		p.want("[100 200 400 700] +0")
	}
}

func TestTwoCustomersInOneMemoNeedTheirWholeSum(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	an, binh := newPayer(s, ledger.NewCustomer{Reference: "an"}, 100, 200), newPayer(s, ledger.NewCustomer{Reference: "binh"}, 400)
	s.Receive(credit(1, 500, an.code+" "+binh.code), credit(2, 700, an.code+" "+binh.code))
	s.Want("states", s.States(), "review several_orders", "matched")
	s.Want("events", append(an.events(ledger.CustomerPaymentReceived), binh.events(ledger.CustomerPaymentReceived)...), "300 owes 0", "400 owes 0")
}

func TestACopyThatTakesAPaymentsPlaceIsNoNewPayment(t *testing.T) {
	t.Parallel()
	p := newPayer(bookstest.New(t), ledger.NewCustomer{Reference: "an"}, 100)
	sent := credit(1, 500, p.code)
	p.Receive(sent, bookstest.With(bookstest.ByCasso(sent), func(t *bank.Transfer) { t.Memo += " hoc phi" }))
	p.Want("states", p.States(), "matched", "review possible_duplicate")
	p.Did(p.Ignore(t.Context(), lan, ledger.Target{ID: 1}))
	p.want("[100] +400")
	p.Want("events", p.events(ledger.CustomerPaymentReceived), "500 owes 0")
}

func TestOrdersAndCustomersShareOneSetOfCodes(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), bookstest.New(t)
	var wg sync.WaitGroup
	for i := range 6 {
		code := fmt.Sprint("HS", i)
		wg.Go(func() { _, _, _ = s.CreateCustomer(ctx, lan, ledger.NewCustomer{Reference: code, Code: code}) })
		wg.Go(func() {
			_, _, _ = s.CreateOrder(ctx, ledger.Actor{}, ledger.NewOrder{Reference: code, Code: code, Amount: 1})
		})
	}
	wg.Wait()
	s.Want("codes", s.PG.Strings(t, `SELECT code FROM tingting.orders UNION ALL SELECT code FROM tingting.customers ORDER BY 1`), "HS0", "HS1", "HS2", "HS3", "HS4", "HS5")
}

func TestMoneyAndOrdersThatComeAtOnceLeaveNoCreditBesideADebt(t *testing.T) {
	t.Parallel()
	p := newPayer(bookstest.New(t), ledger.NewCustomer{Reference: "an"})
	var wg sync.WaitGroup
	for i := range 5 {
		wg.Go(func() { p.Receive(credit(i, 100, p.code)) })
		wg.Go(func() { p.NewOrder(ledger.NewOrder{Reference: fmt.Sprint(i), Amount: 110, CustomerCode: p.code}) })
	}
	wg.Wait()
	p.Check(p.MatchPending(t.Context()))
	if s := p.statement(); s.Owed != 50 || s.Credit != 0 {
		t.Errorf("owed %d, credit %d", s.Owed, s.Credit)
	}
}

func TestAPlanBillsEachMonthOnceAndNoPausedOne(t *testing.T) {
	t.Parallel()
	ctx, p := t.Context(), newPayer(bookstest.New(t), ledger.NewCustomer{Reference: "P101"})
	on := func(day string) time.Time {
		at, _ := bank.ParseMoment(day)
		return at
	}
	put := func(day string, plan ledger.PlanChange) error {
		plan.Title, plan.Day, plan.DueDays = "Tiền phòng", 31, 5
		_, err := p.PutPlanAt(ctx, lan, p.code, "Phòng", plan, on(day))
		return err
	}
	sweep := func(day string) {
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() {
				_, err := p.BillPlans(ctx, on(day))
				p.Check(err)
			})
		}
		wg.Wait()
	}
	p.refused("confirmation_required", put("2026-02-10", ledger.PlanChange{Amount: 100, From: "2026-01"}))
	p.Check(put("2026-02-10", ledger.PlanChange{Amount: 100, From: "2026-01", Confirm: true}))
	sweep("2026-03-30") // after downtime
	p.Check(put("2026-03-30", ledger.PlanChange{Amount: 100, From: "2026-01", Paused: true}))
	sweep("2026-04-15")
	p.Check(put("2026-05-02", ledger.PlanChange{Amount: 200, From: "2025-12", Until: "2026-06", Confirm: true}))
	sweep("2026-09-30")
	p.Check(put("2026-10-01", ledger.PlanChange{Amount: 300}))
	sweep("2026-10-31")
	var bills []string
	for _, o := range p.statement().Bills {
		bills = append(bills, fmt.Sprint(o.Reference, " ", o.Amount, " ", o.Title, " ", o.DueAt.Format("02/01")))
	}
	p.Want("bills", bills, "P101-phong-2025-12 200 Tiền phòng 12/2025 05/01", "P101-phong-2026-01 100 Tiền phòng 01/2026 05/02",
		"P101-phong-2026-02 100 Tiền phòng 02/2026 05/03", "P101-phong-2026-05 200 Tiền phòng 05/2026 05/06",
		"P101-phong-2026-06 200 Tiền phòng 06/2026 05/07", "P101-phong-2026-10 300 Tiền phòng 10/2026 05/11")
}

func TestACustomerIsDueOnceForEachDay(t *testing.T) {
	t.Parallel()
	p := newPayer(bookstest.New(t), ledger.NewCustomer{Reference: "an"}, 100, 200, 400)
	for _, bill := range p.bills[:2] {
		p.PG.Exec(t, `UPDATE tingting.orders SET due_at = $2 WHERE code = $1`, bill, bookstest.Morning)
		p.PG.Exec(t, `SELECT tingting.add_task('ledger.due', '{}')`)
		p.Drain()
	}
	p.Want("events", p.events(ledger.CustomerDue), "owes 700")
}

func TestAListMakesItsCustomersWithItsOrders(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), bookstest.New(t)
	row := func(reference, phone string, paid int64) ledger.Wanted {
		return ledger.Wanted{
			Reference: reference, Change: ledger.Change{Amount: new(int64(500))}, Paid: &paid,
			For: &ledger.WantedCustomer{Reference: "HS1", CustomerChange: ledger.CustomerChange{Phone: &phone}},
		}
	}
	rows := []ledger.Wanted{row("a", "0901234567", 700), row("b", "", 0)}
	for _, dry := range []bool{true, false} {
		results, err := s.Sync(ctx, lan, rows, ledger.SyncOptions{DryRun: dry})
		if err != nil || !results[0].For.Created || results[1].For.Created || results[1].Order.Owed != 300 {
			t.Fatalf("%+v: %v", results, err)
		}
	}
	_, err := s.Sync(ctx, lan, []ledger.Wanted{row("c", "0907654321", 0)}, ledger.SyncOptions{})
	s.Check(err)
	s.Want("phones", s.PG.Strings(t, `SELECT DISTINCT customer_phone FROM tingting.orders`), "0907654321")
}

// Sync reads no open order of a customer until money may move.
func TestAListSettlesItsCustomersWithTheOrdersThatItDoesNotName(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	sync := func(p *payer, w ledger.Wanted) {
		t.Helper()
		w.CustomerCode = &p.code
		results, err := s.Sync(t.Context(), lan, []ledger.Wanted{w}, ledger.SyncOptions{ChangeSettled: true})
		if s.Check(err); err == nil && results[0].Created {
			p.bills = append(p.bills, results[0].Order.Code)
		}
	}
	costs := func(amount int64) ledger.Change { return ledger.Change{Amount: &amount} }

	p := newPayer(s, ledger.NewCustomer{Reference: "an"}, 300)
	sync(p, ledger.Wanted{Reference: "overpaid", Change: costs(100), Paid: new(int64(150))})
	p.want("[50 100] +0")
	sync(p, ledger.Wanted{Reference: "overpaid", Change: costs(70)})
	p.want("[80 70] +0")
	sync(p, ledger.Wanted{Reference: "overpaid", Cancelled: new(true)})
	p.want("[150 0] +0")

	early := newPayer(s, ledger.NewCustomer{Reference: "binh"}, 300)
	s.Receive(credit(1, 500, "DH7"))
	sync(early, ledger.Wanted{Reference: "early", Code: "DH7", Change: costs(200)})
	early.want("[300 200] +0")

	s.Receive(credit(2, 90, early.code))
	sync(early, ledger.Wanted{Reference: "from credit", Change: costs(50)})
	early.want("[300 200 50] +40")
}

// The sweep may come up to an hour after midnight. An owner who pauses before it has seen no bill, and expects none.
func TestAPauseOnAPlansDayMakesNoBillAndResumingThatDayDoes(t *testing.T) {
	t.Parallel()
	p := newPayer(bookstest.New(t), ledger.NewCustomer{Reference: "P101"})
	day := time.Date(2026, time.March, 5, 0, 0, 0, 0, bank.Vietnam)
	for _, step := range []struct {
		after  time.Duration
		paused bool
		bills  int
	}{{-time.Hour, false, 0}, {time.Minute, true, 0}, {20 * time.Hour, false, 1}} {
		s, err := p.PutPlanAt(t.Context(), lan, p.code, "Phòng", ledger.PlanChange{Amount: 100, Day: 5, Paused: step.paused}, day.Add(step.after))
		if err != nil || len(s.Bills) != step.bills {
			t.Errorf("%+v: %d bills, %v", step, len(s.Bills), err)
		}
	}
}

func TestCustomersAreListedByDebtAndFoundByTheirDetails(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), bookstest.New(t)
	an := newPayer(s, ledger.NewCustomer{Reference: "HS-01", Customer: ledger.Customer{Name: "Lê Văn An", Phone: "0901234567"}}, 100, 100, 100, 100)
	binh := newPayer(s, ledger.NewCustomer{Reference: "HS-02", Customer: ledger.Customer{Name: "Trần Thanh Bình"}}, 100)
	newPayer(s, ledger.NewCustomer{Reference: "HS-03"}, 900)
	s.Receive(credit(1, 150, binh.code), credit(2, 77, "0901234567 nop tien"), credit(3, 78, "me be tran thanh binh"))
	list := func(f find.CustomerFilter) (references []string) {
		for f.Limit = 2; ; {
			page, err := find.Customers(ctx, s.Ledger, f)
			s.Check(err)
			for _, p := range page.Customers {
				references = append(references, p.Reference)
			}
			if page.Next == nil {
				return append(references, fmt.Sprint(page.Total))
			}
			f.Cursor = *page.Next
		}
	}
	s.Want("all", list(find.CustomerFilter{}), "HS-03", "HS-01", "HS-02", "{3 1300 0 50}")
	s.Want("owing", list(find.CustomerFilter{Owing: true}), "HS-03", "HS-01", "{2 1300 0 0}")
	for _, typed := range []string{"an", "LÊ an", "+84 901 234 567", "4567", "hs01", strings.ToLower(an.code)} {
		s.Want(typed, list(find.CustomerFilter{Search: typed}), "HS-01", "{1 400 0 0}")
	}
	s.Want("%", list(find.CustomerFilter{Search: "%"}), "{0 0 0 0}")

	waiting, err := s.ReadTransactions(ctx, `WHERE waits ORDER BY id`)
	s.Check(err)
	suggested, err := find.Suggestions(ctx, s.Ledger, waiting...)
	s.Check(err)
	var got []string
	for _, one := range suggested {
		for _, suggestion := range one {
			got = append(got, fmt.Sprint(suggestion.CustomerCode, " ", suggestion.Clue))
		}
	}
	s.Want("suggestions", got, an.code+" phone", binh.code+" name")
	s.Did(s.Assign(ctx, lan, asLeft(waiting[1]), suggested[1][0].Code, 0))
	binh.want("[100] +128")
}

func TestACodeOfTheShopsOwnHasNoQRCodeWhileNothingIsOwed(t *testing.T) {
	p := newPayer(bookstest.New(t), ledger.NewCustomer{Reference: "HS77", Code: "HS77"})
	if qr := p.statement().QR; qr != "" {
		t.Errorf("money that is paid with %s would go to review", qr)
	}
	if p.bill(500); p.statement().QR == "" {
		t.Error("a customer who owes has no QR code")
	}
}
