package run_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/books/ledger"
)

const (
	unknownSinceRestore = "unknown: it dates from before"
	waitsForOwner       = "waiting: the database has been restored"
)

func restore(s *ruletest.Shop) {
	if err := backup.Declare(s.T.Context(), s.PG.DB); err != nil {
		s.T.Fatal(err)
	}
	s.After(0)
	s.After(time.Minute)
}

func resume(s *ruletest.Shop) {
	if held, _, err := s.Rules().ResumeAfterRestore(s.T.Context(), "Owner"); err != nil || !held {
		s.T.Fatal(held, err)
	}
	s.Rest()
}

func TestAfterARestoreWhatMayHaveGoneIsUnknownAndTheRestWaits(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt, ruletest.Reminder,
		`{name: thanks, when: order.settled, after: 2h, do: [{`+ruletest.ZaloOwed+`}]}`)
	_, foundAgain, fresh := s.Book(), s.Book(), s.Book()
	s.MoveDue(foundAgain, ruletest.InDays(20))
	s.MoveDue(fresh, ruletest.InDays(20))
	// The lost database may have sent one reminder, and the receipt and thanks of a payment that this one never had.
	s.PG.Exec(t, `UPDATE tingting.restores SET identity = 'another', checked_for = 'another'`)
	s.Pass(6*day + time.Hour)
	restore(s)
	s.Pay(t, standin.Payment{ID: 100, Amount: 1_500_000, Memo: foundAgain.Code, At: time.Now().Add(-5 * time.Hour)})
	s.Receive(fresh.Code, 500_000)
	s.After(2*time.Hour + time.Minute)
	s.Expect("rule=receipt&order_code="+fresh.Code, waitsForOwner)
	runs := s.Expect("status=unknown", unknownSinceRestore, unknownSinceRestore, unknownSinceRestore)
	s.ExpectZalo()

	s.OK(http.MethodPost, ruletest.RetryPath(runs[1]), `{"confirm":true}`)
	s.Rest()
	s.ExpectZalo("1500000")
	resume(s)
	s.ExpectZalo("1500000", "500000")
}

func TestAMessageThatWaitedInTheBackupIsUnknown(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt)
	order := s.Book()
	s.OK(http.MethodPost, "/v1/orders/"+order.Code+"/entries", `{"kind":"cash","amount":500000,"idempotency_key":"k"}`) // its receipt waits for Undo
	s.Rest()
	restore(s)
	resume(s)
	s.Expect("", unknownSinceRestore)
	s.ExpectZalo()
}

func TestResumingCancelsNobodyWhoseTransferIsOnlyInTheList(t *testing.T) {
	s := ruletest.New(t, ruletest.Cancel)
	paid, unpaid := s.Book(), s.Book()
	restore(s)
	s.After(49 * time.Hour)
	s.Expect("", waitsForOwner, waitsForOwner)
	s.SePay.Book(s.Payment(paid.Code, 1_500_000))
	resume(s)
	s.After(time.Minute)
	s.Expect("order_code="+paid.Code, "skipped")
	s.Expect("order_code="+unpaid.Code, "done")
}

func TestRecoveredMoneyHoldsTheOrdersThatAreMadeAgain(t *testing.T) {
	const moneyWaits = "waiting: money that may be for this order"
	s := ruletest.New(t, ruletest.Cancel)
	restore(s)
	// Their memos have the lost orders' codes. Nothing in the first points to its order.
	for i, amount := range []int64{123_000, 777_000} {
		s.Pay(t, standin.Payment{ID: int64(100 + i), Amount: amount, Memo: "ma cu", At: time.Now().Add(-time.Hour)})
	}
	s.Rest()
	remade := s.Book()
	_, waiting, err := s.Rules().ResumeAfterRestore(t.Context(), "Owner")
	if err != nil || waiting.Count != 2 || waiting.Sum != 900_000 {
		t.Fatalf("resuming says that %+v waits, %v", waiting, err)
	}
	straggler, unrelated := s.NewOrder(t, `{"reference":"late","amount":777000}`), s.Book()
	// The shop's clock leaves transfers where they are, and these must stay older than the orders.
	s.PG.Superuser(t).Exec(t, `
		SET LOCAL session_replication_role = replica;
		UPDATE tingting.transactions SET created_at = created_at - interval '49 hours', booked_at = booked_at - interval '49 hours'`)
	s.After(49 * time.Hour)
	s.After(time.Minute)
	s.Expect("order_code="+remade.Code, moneyWaits)
	s.Expect("order_code="+straggler.Code, moneyWaits)
	s.Expect("order_code="+unrelated.Code, "done")
}

func TestWhatIsDoneAgainTellsNoCustomerTwice(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt, `{name: sorry, when: order.cancelled, do: [{`+ruletest.ZaloOwed+`}]}`)
	cash := func(order ledger.Order) {
		s.OK(http.MethodPost, "/v1/orders/"+order.Code+"/entries", `{"kind":"cash","amount":500000,"idempotency_key":"k"}`)
	}
	cancel := func(order ledger.Order) { s.OK(http.MethodPost, "/v1/orders/"+order.Code+"/cancel", `{}`) }
	paidAgain, cancelledAgain, cancelledLate, paidAfter := s.Book(), s.Book(), s.Book(), s.Book()
	restore(s)
	cash(paidAgain)
	cancel(cancelledAgain)
	resume(s)
	cancel(cancelledLate)
	s.After(time.Minute)
	s.Expect("", unknownSinceRestore, unknownSinceRestore, unknownSinceRestore)
	s.ExpectZalo()

	cash(paidAfter)
	cancel(s.Book())
	s.After(time.Minute)
	s.Expect("status=done", "done", "done")
}
