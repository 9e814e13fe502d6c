package run_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/rulebook"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

const (
	unknownSinceRestore = "unknown: it may have gone before"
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

const payLink = `{name: link, when: order.created, do: [{` + ruletest.ZaloOwed + `}]}`

func TestAnOrderThatIsMadeAgainSendsItsLinkOnlyIfThatIsNew(t *testing.T) {
	s := ruletest.New(t, payLink)
	create := func(request ledger.NewOrder) {
		request.Customer = ledger.Customer{Name: "Lan", Phone: fmt.Sprintf("09%08d", request.Amount)}
		if _, _, err := s.Live.Ledger.CreateOrder(t.Context(), ledger.Actor{}, request); err != nil {
			t.Fatal(err)
		}
	}
	restore(s)
	create(ledger.NewOrder{Reference: "again", Amount: 1000})
	create(ledger.NewOrder{Key: "its own code", Code: "DH12", Amount: 2000})
	create(ledger.NewOrder{Key: "its lost code", Code: memo.NewCode(), Amount: 3000})
	create(ledger.NewOrder{Key: "a new code", Amount: 4000})
	resume(s)
	create(ledger.NewOrder{Reference: "new", Amount: 5000})
	s.After(time.Minute)
	runs := s.Expect("status=unknown", unknownSinceRestore, unknownSinceRestore, unknownSinceRestore)
	s.ExpectZalo("4000", "5000")

	s.OK(http.MethodPost, ruletest.RetryPath(runs[0]), `{"confirm":true}`)
	s.Rest()
	s.ExpectZalo("1000", "4000", "5000")
}

func TestAPlansBillIsUnknownIfItsDayCameBeforeTheRestore(t *testing.T) {
	s := ruletest.New(t, payLink)
	enter := func(amount int) {
		code := fmt.Sprint("HS", amount)
		s.OK(http.MethodPost, "/v1/customers", fmt.Sprintf(`{"reference":%q,"code":%[1]q,"name":"Lan","phone":"09%08d"}`, code, amount))
		s.OK(http.MethodPut, "/v1/customers/"+code+"/plans/toan", fmt.Sprintf(`{"amount":%d,"day":1}`, amount))
		s.After(time.Minute)
	}
	restore(s)
	s.PG.Exec(t, `UPDATE tingting.restores SET noticed_at = noticed_at - interval '40 days', whole_until = whole_until - interval '40 days'`)
	enter(1000)
	s.Expect("", waitsForOwner)
	resume(s)
	s.ExpectZalo("1000")

	restore(s)
	enter(2000)
	resume(s)
	enter(3000)
	s.Expect("status=unknown", unknownSinceRestore, unknownSinceRestore)
	s.ExpectZalo("1000")
}

func TestARestoreNeitherDoubtsNorHoldsATest(t *testing.T) {
	s := ruletest.New(t)
	order := s.Book()
	s.Receive(order.Code, 500_000)
	s.Rest()
	receipt := s.TurnOnRecipe("zalo-receipt", map[string]string{"template": "412346", "zalo_name": "name", "zalo_paid": "amount"})
	try := func(nonce string) {
		if _, err := s.Rules().SendTest(t.Context(), receipt, rulebook.Example{OrderCode: order.Code}, "0912345678", nonce); err != nil {
			t.Fatal(err)
		}
		s.Rest()
	}
	s.PG.Superuser(t).Exec(t, `SET LOCAL session_replication_role = replica; UPDATE tingting.transactions SET booked_at = booked_at - interval '1 hour'`)
	restore(s)
	try("while held")
	resume(s)
	try("after resuming")
	s.ExpectZalo("500000", "500000")
}

func TestAfterARestoreAMessageWithNoAddressIsSkippedForGood(t *testing.T) {
	const noAddress = "skipped: the customer has no e-mail address or phone"
	s := ruletest.Prepare(t)
	mail := s.AddMail()
	s.Live = s.Start(t)
	s.Put(ruletest.Reminder, `{name: letter, when: order.payment_received, do: [{email: {subject: Thanks, text: Thanks}}]}`,
		`{name: orphan, when: transaction.received, if: "transaction.amount == 777", do: [{email: {to: "{{ order.customer.email }}", subject: Thanks, text: Thanks}}]}`)
	nobody := s.NewOrder(t, fmt.Sprintf(`{"reference":"a","amount":900000,"due_at":%q}`, ruletest.InDays(7)))
	lan := s.NewOrder(t, fmt.Sprintf(`{"reference":"b","amount":900000,"due_at":%q,"customer":{"phone":"0912345678","email":"lan@example.com"}}`, ruletest.InDays(7)))
	s.Rest()
	s.PG.Exec(t, `UPDATE tingting.restores SET identity = 'another', checked_for = 'another'`)
	s.Pass(6*day + time.Hour)
	restore(s)
	for i, found := range []standin.Payment{{Memo: nobody.Code, Amount: 1000}, {Memo: lan.Code, Amount: 2000}, {Memo: "ma cu", Amount: 777}} {
		found.ID, found.At = int64(100+i), time.Now().Add(-5*time.Hour)
		s.Pay(t, found)
	}
	s.Rest()
	s.OK(http.MethodPatch, "/v1/orders/"+nobody.Code, `{"customer":{"phone":"0987654321","email":"mai@example.com"}}`)
	resume(s)
	s.After(time.Minute)
	s.Expect("order_code="+lan.Code+"&status=unknown", unknownSinceRestore, unknownSinceRestore)
	s.Expect("rule=remind&order_code="+nobody.Code, noAddress)
	s.Expect("rule=letter&order_code="+nobody.Code, noAddress)
	s.Expect("rule=orphan&status=unknown", unknownSinceRestore)
	s.ExpectZalo()
	for _, sent := range mail.Messages() {
		if sent.Subject == "Thanks" { // the others are alerts
			t.Errorf("%v was sent a letter", sent.To)
		}
	}
}

func TestRecoveredMoneyIsNoCounterSale(t *testing.T) {
	s := withCounterSales(t, ruletest.Cancel)
	restore(s)
	s.Pay(t, standin.Payment{ID: 100, Amount: 240_000, Memo: "Lan coc", At: time.Now().Add(-time.Hour)})
	s.Receive(memo.NewCode(), 145_000) // by the QR code of an order that was lost
	s.Receive("ca phe", 35_000)
	s.Rest()
	s.Book()
	resume(s)
	if labels := s.PG.Strings(t, `SELECT label FROM tingting.transactions ORDER BY id`); !slices.Equal(labels, []string{"", "", "sale"}) {
		t.Errorf("the labels are %q", labels)
	}
	s.PG.Superuser(t).Exec(t, `UPDATE tingting.transactions SET booked_at = booked_at - interval '49 hours'`)
	s.After(49 * time.Hour)
	s.Expect("", "waiting: money that may be for this order")
}

func TestAfterARestoreOnlyACustomersOwnReceiptIsInDoubt(t *testing.T) {
	s, code := centre(t)
	billFor(s, code, 100_000, 30)
	restore(s)
	s.Pay(t, standin.Payment{ID: 100, Amount: 100_000, Memo: code, At: time.Now().Add(-time.Hour)})
	s.Rest()
	s.Expect("rule=receipt", "skipped")
	s.Expect("rule=zalo-customer-receipt", unknownSinceRestore)
}
