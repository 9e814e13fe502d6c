package e2e_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/automation"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestAThousandPaymentsTakeFewCallsToSheetsAndPassADeadEndpoint(t *testing.T) {
	s := prepareRuleShop(t)
	silence := make(chan struct{})
	dead := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-silence }))
	defer dead.Close()
	defer close(silence)
	s.Settings["TINGTING_ENDPOINT_DEAD_URL"] = dead.URL
	s.app = s.Start(t)
	var orders []ledger.Order
	for range 200 {
		orders = append(orders, s.book())
	}
	s.rest()
	s.put(payments, mirror, receipt,
		`{name: dead, when: transaction.received, do: [{http: {endpoint: dead}}]}`,
		`{name: alive, when: transaction.received, do: [{http: {endpoint: crm, body: "{{ transaction.id }}"}}]}`)

	began := time.Now()
	var paying sync.WaitGroup
	for payer := range 10 {
		paying.Go(func() {
			for i := payer; i < 1000; i += 10 {
				s.Pay(t, standin.Payment{ID: int64(1000 + i), Amount: 250_000 + int64(i/200), Memo: orders[i%200].Code})
			}
		})
	}
	paying.Wait()
	s.rest("endpoint:dead", "telegram.send", "zalo", "endpoint:crm", "sheet:"+ruleBook)
	// No row waits over a minute, so a machine that takes minutes over the payments needs a batch for each.
	allowed := 20 + 5*int(time.Since(began).Minutes())
	s.rest("endpoint:dead", "telegram.send")

	mirrored := s.sheets.Rows(ruleBook, "Orders")
	if rows := s.sheets.Rows(ruleBook, "Payments"); len(rows) != 1001 || len(mirrored) != 201 || len(s.crm.all()) != 1000 {
		t.Errorf("%d payment rows, %d order rows, %d calls to the live endpoint", len(rows), len(mirrored), len(s.crm.all()))
	}
	if i := slices.IndexFunc(mirrored[1:], func(row []string) bool { return row[1] != "1250010" }); i >= 0 {
		t.Errorf("the mirror holds %v", mirrored[i+1])
	}
	if t.Logf("%d calls to Sheets", s.sheets.Requests()); s.sheets.Requests() > allowed {
		t.Errorf("that is over %d", allowed)
	}
	if waiting := len(s.runs("rule=dead&status=waiting")); waiting != 1000 {
		t.Errorf("%d calls to the dead endpoint are kept", waiting)
	}
}

func TestUnderKillsAndLostRepliesNoMessageGoesTwiceAndEveryRunIsTrue(t *testing.T) {
	s := prepareRuleShop(t)
	const rounds, perRound = 4, 8
	for round := range rounds {
		server := s.Serve(t)
		s.put(receipt, mirror, payments)
		s.zalo.LoseReplies(1)
		zaloBefore, sheetsBefore := s.zalo.Requests(), s.sheets.Requests()
		// Zalo takes some messages of this round only after their sender is dead.
		s.zalo.FailNext(standin.Mishap{}, standin.Mishap{}, standin.Mishap{Hang: round%2 == 0})
		for range perRound {
			s.pay(s.book().Code, 500_000)
		}
		pgtest.Eventually(t, "sends are in flight", func() bool {
			return s.zalo.Requests() >= zaloBefore+3 && (round%2 == 0 || s.sheets.Requests() >= sheetsBefore+3)
		})
		server.Signal(syscall.SIGKILL)
		s.zalo.Recover()
		s.PG.Exec(t, `UPDATE tingting.task_queue SET lease_until = now() WHERE status = 'processing'`)
		s.PG.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now()`)
	}
	s.sheets.LoseReplies(1)
	s.Serve(t)
	s.pay(s.book().Code, 500_000)
	s.rest()

	const total = rounds*perRound + 1
	got := map[string]int{}
	for _, m := range s.zalo.Sent() {
		got["0"+m.Phone[2:]]++
	}
	statuses := map[automation.Status]int{}
	for _, run := range s.runs("rule=receipt") {
		times := got[run.Actions[0].Sent.Zalo.Phone]
		if statuses[run.Status]++; times > 1 || run.Status == automation.Done && times == 0 {
			t.Errorf("a run is %s, and Zalo took its message %d times", run.Status, times)
		}
	}
	if statuses[automation.Done]+statuses[automation.Unknown] != total || statuses[automation.Unknown] < rounds {
		t.Errorf("the receipts are %v", statuses)
	}
	for tab, name := range map[string]string{"Orders": "mirror", "Payments": "payments"} {
		keys := map[string]bool{}
		rows := s.sheets.Rows(ruleBook, tab)[1:]
		for _, row := range rows {
			if row[1] == "500000" {
				keys[row[0]] = true
			}
		}
		if all, done := s.runs("rule="+name), s.runs("status=done&rule="+name); len(rows) != total || len(keys) != total || len(all) != len(done) {
			t.Errorf("%s has %d rows with %d keys, and %d of %d runs are done", tab, len(rows), len(keys), len(done), len(all))
		}
	}
}
