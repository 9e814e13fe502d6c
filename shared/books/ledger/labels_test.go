package ledger_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const savings = "0011223344"

func twoAccounts(t *testing.T) *bookstest.Shop {
	return bookstest.New(t, "MB:"+standin.ShopAccount, "VCB:"+savings)
}

func through(account string, t bank.Transfer) bank.Transfer {
	t.Account = account
	return t
}

func TestAMoveBetweenTheShopsAccountsIsPrivateWhicheverSideComesFirst(t *testing.T) {
	t.Parallel()
	out, in := through(savings, debit(1, 20_000, "Chuyển vốn")), at(credit(2, 20_000, "CHUYEN VON"), morning.Add(9*time.Minute))
	const private, waiting = "unmatched private", "unmatched"
	for name, c := range map[string]struct {
		in   bank.Transfer
		want string
	}{
		"the same memo":          {in, private},
		"the same reference":     {with(in, func(t *bank.Transfer) { t.Memo, t.Reference = "IBFT", "ft1" }), private},
		"a bank that gives days": {byCasso(in), private},
		"another memo":           {with(in, func(t *bank.Transfer) { t.Memo = "tien hang" }), waiting},
		"another amount":         {with(in, func(t *bank.Transfer) { t.Amount++ }), waiting},
		"too late":               {at(in, morning.Add(11*time.Minute)), waiting},
		"the same account":       {through(savings, in), waiting},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, reports := range [][]bank.Transfer{{out, c.in}, {c.in, out, byList(out)}} {
				s := twoAccounts(t)
				s.Receive(reports...)
				s.Want("states", s.States(), c.want, c.want)
				if totals := s.Totals(); totals.In.Count != 1 || totals.Out.Count != 1 || (totals.Takings.Count == 0) != (c.want == private) {
					t.Errorf("got %+v", totals)
				}
			}
		})
	}
}

func TestOnlyOneCreditIsTheOtherSideAndOnlyWhileItNamesNoOrder(t *testing.T) {
	t.Parallel()
	s, ctx := twoAccounts(t), t.Context()
	s.Receive(at(credit(1, 500, "DH1"), morning.Add(time.Minute)), through(savings, debit(2, 500, "DH1")), credit(3, 500, "DH1"),
		through("999", debit(4, 70, "x")), credit(5, 70, "x"))
	s.Want("states", s.States(), "unmatched", "unmatched private", "unmatched private", "review other_account", "unmatched")

	// A person knows better, and then does not.
	sale := s.Did(s.SetLabel(ctx, lan, tx(3), ledger.Sale))
	s.Want("states", s.States()[:3], "unmatched private", "unmatched private", "unmatched sale")
	s.Did(s.Undo(ctx, lan, asLeft(sale)))
	s.Want("states", s.States()[:3], "unmatched", "unmatched private", "unmatched private")

	s.Bill("DH1", 500)
	s.Want("states", s.States()[:3], "matched", "unmatched", "review already_paid")
}

func TestSmallMoneyWithNoClueIsASaleByItself(t *testing.T) {
	t.Parallel()
	s, ctx := twoAccounts(t).WithCounterSales(100_000), t.Context()
	mai := s.NewOrder(ledger.NewOrder{Reference: "web-1042", Amount: 45_000, Customer: ledger.Customer{Name: "Trần Thị Mai", Phone: "0900000001"}})
	s.Bill("DH1", 900_000)
	cases := []struct {
		bank.Transfer
		want string
	}{
		{credit(1, 45_000, "the same sum as an order"), "unmatched sale"},
		{credit(2, 100_000, ""), "unmatched sale"},
		{credit(3, 100_001, "too large"), "unmatched"},
		{credit(4, 30_000, "TRAN THI MAI chuyen tien"), "unmatched"},
		{credit(5, 31_000, "0900000001"), "unmatched"},
		{credit(6, 32_000, "don 1042"), "unmatched"},
		{credit(7, 33_000, mai.Code[:len(mai.Code)-1]), "unmatched"},
		{credit(8, 34_000, "DH1"), "review amount_differs"},
		{debit(9, 35_000, "phi"), "unmatched"},
		{through("999", credit(10, 36_000, "x")), "review other_account"},
		{credit(11, 37_000, "ban le"), "unmatched sale"},
		{byList(credit(11, 37_000, "CT DEN ban le")), "review possible_duplicate"},
		{credit(13, 38_000, "von"), "unmatched private"},
		{through(savings, debit(14, 38_000, "von")), "unmatched private"},
	}
	var want []string
	for _, c := range cases {
		s.Receive(c.Transfer)
		want = append(want, c.want)
	}
	s.Want("states", s.States(), want...)
	s.Want("log", acts(s, "")[:1], "auto label > 45000 sale")

	s = s.WithCounterSales(0)
	s.Receive(byList(cases[0].Transfer))
	s.Did(s.Unassign(ctx, lan, tx(2)))
	s.WithCounterSales(100_000).Receive(byList(cases[1].Transfer))
	s.Want("a sale outlasts the setting, and a person's word the rule", s.States()[:2], "unmatched sale", "unmatched")
}

func TestAnOrderThatACounterSaleNamesStillTakesIt(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t).WithCounterSales(100_000)
	s.Receive(credit(1, 500, "DH1"), credit(2, 500, "DH2"), credit(3, 500, "DH3"))
	s.Did(s.SetLabel(t.Context(), lan, tx(3), ledger.Sale))
	s.Bill("DH1", 500)
	s.Bill("DH2", 600)
	s.Bill("DH3", 500)
	s.Want("states", s.States(), "matched", "review amount_differs", "unmatched sale")
}

func TestManyAreLabelledInOneCommitAndOneUndoTakesThemBack(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	var transfers []bank.Transfer
	var targets []ledger.Target
	const many = 50
	for i := range many {
		transfers, targets = append(transfers, credit(i, 25_000, "chuyen tien")), append(targets, ledger.Target{ID: int64(i + 1), Version: 2})
	}
	s.Record(transfers...)
	s.Check(s.MatchPending(ctx))
	count := func(condition string) int64 {
		return s.PG.Int(t, `SELECT count(*) FROM tingting.transactions WHERE `+condition)
	}

	for code, given := range map[string][]ledger.Target{
		"invalid_transactions": slices.Repeat(targets[:1], ledger.MaxLabelled+1), "settled_meanwhile": {tx(1), {ID: 2, Version: 1}}, "unknown_transaction": {tx(1), tx(5000)},
	} {
		_, err := s.LabelMany(ctx, lan, given, ledger.Sale)
		wantFault(t, code, err)
	}
	changed, err := s.LabelMany(ctx, lan, targets, ledger.Sale)
	again, againErr := s.LabelMany(ctx, lan, targets, ledger.Sale)
	commits := s.PG.Int(t, `SELECT count(DISTINCT xmin::text) FROM tingting.transactions`)
	if err != nil || againErr != nil || len(changed) != many || len(again) != 0 || count("waits") != 0 || commits != 1 {
		t.Fatalf("%d and then %d changed, in %d commits: %v, %v", len(changed), len(again), commits, err, againErr)
	}
	s.Did(s.Undo(ctx, lan, asLeft(changed[0])))
	if waiting, logged := count("waits AND NOT touched"), s.PG.Int(t, `SELECT count(*) FROM tingting.audit_log`); waiting != many || logged != 2*many {
		t.Errorf("%d wait, with %d audit lines", waiting, logged)
	}
}

func TestARestKeepsItsLabelUnlessItGrows(t *testing.T) {
	t.Parallel()
	s, ctx := bookstest.New(t), t.Context()
	s.Bill("DH1", 400)
	s.Receive(credit(1, 1000, "no code"))
	give := func(amount int64) ledger.Label {
		return s.Did(s.Split(ctx, lan, tx(1), []ledger.Share{{OrderCode: "DH1", Amount: amount}})).Label
	}
	give(300)
	s.Did(s.SetLabel(ctx, lan, tx(1), ledger.Private))
	if same, smaller, larger := give(300), give(400), give(100); same != ledger.Private || smaller != ledger.Private || larger != "" {
		t.Errorf("got %q, %q and %q", same, smaller, larger)
	}
}

func TestACopyThatCountsInsteadGoesWhereAPersonHadPutTheMoney(t *testing.T) {
	t.Parallel()
	for name, shares := range map[string][]ledger.Share{"private": nil, "a private rest": {{OrderCode: "DH1", Amount: 370, Fee: 30}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, ctx := bookstest.New(t), t.Context()
			s.Bill("DH1", 400)
			first := credit(1, 1000, "DH1")
			s.Receive(first, reworded(first), with(byCasso(first), func(t *bank.Transfer) { t.Memo += " FT" }))
			if shares != nil {
				s.Did(s.Split(ctx, lan, tx(1), shares))
			}
			s.Did(s.SetLabel(ctx, lan, tx(1), ledger.Private))
			totals, states, paid := s.Totals(), s.States(), payments(s)

			ignored := s.Did(s.Ignore(ctx, lan, tx(1)))
			s.Drain()
			s.Want("states", s.States(), "ignored amount_differs", states[0], "review possible_duplicate")
			s.Want("payments", payments(s), paid...)
			if now := s.Totals(); now != totals {
				t.Errorf("the sums were %+v, and are %+v", totals, now)
			}
			s.Did(s.Undo(ctx, lan, asLeft(ignored)))
			s.Want("states", s.States(), states...)
		})
	}
}

func TestTheTeamHearsOfASaleAsOneAndOfNoTakingsForAMove(t *testing.T) {
	t.Parallel()
	s := twoAccounts(t).WithCounterSales(100_000)
	s.Receive(credit(1, 35_000, "ca phe"), byList(credit(1, 35_000, "ca phe")),
		through(savings, debit(2, 500_000, "von")), credit(3, 500_000, "von"),
		credit(4, 60_000, "le"), through(savings, debit(5, 60_000, "le")), byList(credit(4, 60_000, "le")))
	s.Want("notices", s.Told(), "✅ +35.000đ · counter sale\nca phe", "✅ +60.000đ · counter sale\nle",
		"↩️ 60.000đ was a move between the shop's own accounts, so it is not takings.")
}
