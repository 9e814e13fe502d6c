package lambda_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config/saved"
)

// waiting returns what is in the spool and in escrow.
func (s *stack) waiting() []string {
	s.t.Helper()
	return slices.Concat(s.inBucket("spool/"), s.inBucket("escrow/"))
}

func (s *stack) saving(t *testing.T) {
	s.submit(t, "/console/settings/bank", "/console/settings/bank", url.Values{"BANK_HOLDER": {"TRAN LAN"}})
	s.aws.with(func() {
		const told = "Account holder: TRAN LAN"
		if !strings.Contains(strings.Join(s.aws.mail, ""), told) || !strings.Contains(s.Telegram.Transcript(), told) {
			t.Errorf("e-mail: %s\nTelegram: %s", s.aws.mail, s.Telegram.Transcript())
		}
		s.aws.mail = nil
	})
	if woken := s.takeWakes(); !slices.Equal(woken, []string{"drain-queue"}) {
		t.Errorf("woken: %v", woken)
	}
}

// It takes the 30 seconds that a warm function may take, idle for nearly all of them.
func TestAGatewayKeyFromTheConsoleWorksWhilePostgresIsDown(t *testing.T) {
	t.Parallel()
	s := newStack(t, pgtest.Empty(t))
	delete(s.Settings, "TINGTING_SEPAY_API_KEY")
	s.start()
	answers := func(want int, id int64) {
		t.Helper()
		answer, err := s.SePay.Deliver(t.Context(), s.URL+"/webhooks/sepay", standin.Payment{ID: id, Amount: 1000 * id, Memo: fmt.Sprint("payment ", id)})
		if err != nil || answer.Status != want {
			t.Fatalf("payment %d got %+v, %v; want %d", id, answer, err, want)
		}
	}
	coldStart := func() { s.functions["webhook"] = startEmulator(t, s.template.functions()["webhook"], s.awsURL) }
	answers(http.StatusNotFound, 1)
	must(t, s.run("drain-queue", "{}"))

	s.submit(t, "/console/setup/gateway", "/console/setup/gateway", url.Values{"gateway": {"sepay"}, "SEPAY_API_KEY": {s.SePay.APIKey}})
	wake, _ := json.Marshal(cloud.Wake{SavedAt: time.Now()})
	s.PG.Exec(t, `INSERT INTO tingting.task_lanes (kind, closed_until, failures) VALUES ('webhook.send', now() + interval '1 day', 1)`)
	must(t, s.run("drain-queue", string(wake)))
	if held := s.PG.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE closed_until > now()`); held > 0 {
		t.Error("a destination whose setting may have been corrected is still paused")
	}

	s.line.Cut(math.MaxInt)
	answers(http.StatusOK, 2)
	coldStart()
	answers(http.StatusOK, 3)
	s.SePay.APIKey += "wrong"
	answers(http.StatusUnauthorized, 4)

	file, err := s.admin.Store().Get(t.Context(), saved.Name)
	must(t, errors.Join(err, s.admin.Store().Put(t.Context(), saved.Name, []byte("damaged"))))
	coldStart()
	answers(http.StatusServiceUnavailable, 5)
	must(t, s.admin.Store().Put(t.Context(), saved.Name, file))

	s.line.Admit()
	must(t, s.run("drain-queue", "{}"))
	if told := s.Telegram.Transcript(); s.PG.Int(t, `SELECT count(*) FROM tingting.transactions`) != 2 || !strings.Contains(told, "payment 2") || !strings.Contains(told, "payment 3") {
		t.Errorf("the team was told: %s", told)
	}
}
