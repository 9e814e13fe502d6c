package run_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/backup"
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
	if held, err := s.Rules().ResumeAfterRestore(s.T.Context(), "Owner"); err != nil || !held {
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
