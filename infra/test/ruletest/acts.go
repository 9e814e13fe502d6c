package ruletest

import (
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/books/ledger"
)

// Owner is who acts in the console.
var Owner = ledger.Actor{Via: "console", Person: "Chủ"}

// Did checks an act on a transaction, and waits for what follows at once.
func (s *Shop) Did(t ledger.Transaction, err error) ledger.Transaction {
	s.T.Helper()
	if err != nil {
		s.T.Fatal(err)
	}
	s.Rest()
	return t
}

// Assign puts a transaction on an order.
func (s *Shop) Assign(id int64, order ledger.Order) ledger.Transaction {
	s.T.Helper()
	return s.Did(s.Live.Ledger.Assign(s.T.Context(), Owner, ledger.Target{ID: id}, order.Code, 0))
}

// Unassign puts a transaction back in To review.
func (s *Shop) Unassign(id int64) ledger.Transaction {
	s.T.Helper()
	return s.Did(s.Live.Ledger.Unassign(s.T.Context(), Owner, ledger.Target{ID: id}))
}

// Ignore ignores a transaction.
func (s *Shop) Ignore(id int64) ledger.Transaction {
	s.T.Helper()
	return s.Did(s.Live.Ledger.Ignore(s.T.Context(), Owner, ledger.Target{ID: id}))
}

// Undo takes back the act that returned t.
func (s *Shop) Undo(t ledger.Transaction) {
	s.T.Helper()
	s.Did(s.Live.Ledger.Undo(s.T.Context(), Owner, ledger.Target{ID: t.ID, Version: t.Version}))
}

// SendNow is the Queue's button.
func (s *Shop) SendNow() {
	s.T.Helper()
	if err := run.ResumeAll(s.T.Context(), s.Live.DB); err != nil {
		s.T.Fatal(err)
	}
	s.Live.WakeDrainer(s.T.Context())
	s.Rest()
}

// Restart stops the shop, and starts it again after something has happened.
func (s *Shop) Restart(meanwhile func()) {
	s.T.Helper()
	s.Stop()
	s.Live.Close()
	meanwhile()
	s.Live = s.Start(s.T)
	s.Rest()
}

// WhileSpooled delivers a payment that the database does not take until something has happened.
func (s *Shop) WhileSpooled(payment standin.Payment, meanwhile func()) {
	s.T.Helper()
	s.PG.Exec(s.T, `
		CREATE FUNCTION tingting.disk_full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER away BEFORE INSERT ON tingting.sightings FOR EACH ROW EXECUTE FUNCTION tingting.disk_full()`)
	if answer, err := s.SePay.Webhook(payment).Deliver(s.T.Context(), s.URL+"/webhooks/sepay"); err != nil || !answer.Accepted() {
		s.T.Fatal(answer, err)
	}
	meanwhile()
	s.PG.Exec(s.T, `DROP FUNCTION tingting.disk_full CASCADE`)
	if _, err := s.Live.ReplaySpool(s.T.Context()); err != nil {
		s.T.Fatal(err)
	}
	s.After(time.Minute)
}
