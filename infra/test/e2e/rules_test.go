package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestABackfillAndAnImportMessageNoCustomerUnlessAsked(t *testing.T) {
	s := ruletest.New(t, ruletest.Receipt, ruletest.Reminder, `{name: welcome, when: order.created, if: "order.reference startsWith 'file'", do: [{`+ruletest.ZaloOwed+`}]}`)
	day := time.Now().AddDate(0, 0, -1)
	for i, flags := range [][]string{nil, {"--run-rules"}} {
		file := filepath.Join(t.TempDir(), "orders.csv")
		if err := os.WriteFile(file, fmt.Appendf(nil, "reference,amount,name,phone,due\nfile%d,700000,Mai,091111111%[1]d,%s\n", i, ruletest.InDays(3)), 0o600); err != nil {
			t.Fatal(err)
		}
		s.MustRun(t, "", append([]string{"orders", "import", file}, flags...)...)
		s.SePay.Book(standin.Payment{ID: int64(100 + i), Amount: 500_000, Memo: s.Book().Code, At: day})
		s.MustRun(t, "", append([]string{"reconcile", "--from", day.AddDate(0, 0, -1).Format(time.DateOnly)}, flags...)...)
		s.Live.WakeDrainer(t.Context())
		s.After(run.UndoTime)
		s.ExpectZalo([]string{"500000", "700000"}[:2*i]...)
	}
	s.Expect("rule=remind", "waiting", "waiting", "waiting", "waiting")
}

func TestTheCommandAppliesAllRulesOrNoneAndExportsThem(t *testing.T) {
	s := ruletest.Prepare(t)
	file := "- " + ruletest.Reminder + "\n- " + ruletest.Mirror + "\n"
	if out, code := s.Run(t, file+"- {name: z, when: order.paid, do: [{http: {endpoint: erp}}]}", "rules", "apply", "-"); code == 0 || !strings.Contains(out, `rule "z": do[0].http.endpoint`) {
		t.Errorf("a bad file gave %d: %s", code, out)
	}
	says := func(out string, wants ...string) {
		t.Helper()
		for _, want := range wants {
			if !strings.Contains(out, want) {
				t.Errorf("%q is not in: %s", want, out)
			}
		}
	}
	if out := s.MustRun(t, file, "rules", "apply", "-"); out != "mirror: created\nremind: created\n" {
		t.Errorf("applying them printed: %s", out)
	}
	says(s.MustRun(t, s.MustRun(t, "", "rules", "export"), "rules", "apply", "-"), "mirror: unchanged", "remind: unchanged")
	says(s.MustRun(t, "", "rules", "preview", "remind"), "amount: 1000000", "Nothing was sent")
	s.Sheets.Edit(ruletest.Spreadsheet, func(f *standin.Spreadsheet) { f.Shared = false })
	report, _ := s.Run(t, "", "doctor")
	says(strings.Join(strings.Fields(report), " "), "FAULT Rules mirror, do[0].sheet: the spreadsheet is not shared with Tingting", standin.SheetsAccount, "ok Rules remind, do[0].zalo")
	refusal, _ := s.Run(t, "", "rules", "apply", "--prune", "-")
	says(refusal, "is empty")
	says(s.MustRun(t, ruletest.Reminder, "rules", "apply", "--prune", "-"), "mirror: deleted")
}

func TestUnderKillsAndLostRepliesNoMessageGoesTwiceAndEveryRunIsTrue(t *testing.T) {
	s := ruletest.Prepare(t)
	const rounds, perRound = 4, 8
	for round := range rounds {
		server := s.Serve(t)
		s.Put(ruletest.Receipt, ruletest.Mirror, ruletest.Payments)
		s.Business.LoseReplies(1)
		zaloBefore, sheetsBefore := s.Business.Requests(), s.Sheets.Requests()
		// Zalo takes some messages of this round only after their sender is dead.
		s.Business.FailNext(standin.Mishap{}, standin.Mishap{}, standin.Mishap{Hang: round%2 == 0})
		for range perRound {
			s.Receive(s.Book().Code, 500_000)
		}
		pgtest.Eventually(t, "sends are in flight", func() bool {
			return s.Business.Requests() >= zaloBefore+3 && (round%2 == 0 || s.Sheets.Requests() >= sheetsBefore+3)
		})
		server.Signal(syscall.SIGKILL)
		s.Business.Recover()
		s.PG.Exec(t, `UPDATE tingting.task_queue SET lease_until = now() WHERE status = 'processing'`)
		s.PG.Exec(t, `UPDATE tingting.task_lanes SET closed_until = now()`)
	}
	s.Sheets.LoseReplies(1)
	s.Serve(t)
	s.Receive(s.Book().Code, 500_000)
	s.Rest()

	const total = rounds*perRound + 1
	got := map[string]int{}
	for _, m := range s.Business.Sent() {
		got["0"+m.Phone[2:]]++
	}
	statuses := map[run.Status]int{}
	for _, one := range s.Runs("rule=receipt") {
		times := got[one.Actions[0].Sent.Text("phone")]
		if statuses[one.Status]++; times > 1 || one.Status == run.Done && times == 0 {
			t.Errorf("a run is %s, and Zalo took its message %d times", one.Status, times)
		}
	}
	if statuses[run.Done]+statuses[run.Unknown] != total || statuses[run.Unknown] < rounds {
		t.Errorf("the receipts are %v", statuses)
	}
	for tab, name := range map[string]string{"Orders": "mirror", "Payments": "payments"} {
		keys := map[string]bool{}
		rows := s.Sheets.Rows(ruletest.Spreadsheet, tab)[1:]
		for _, row := range rows {
			if row[1] == "500000" {
				keys[row[0]] = true
			}
		}
		if all, done := s.Runs("rule="+name), s.Runs("status=done&rule="+name); len(rows) != total || len(keys) != total || len(all) != len(done) {
			t.Errorf("%s has %d rows with %d keys, and %d of %d runs are done", tab, len(rows), len(keys), len(done), len(all))
		}
	}
}

func TestEveryRuleInTheManualRuns(t *testing.T) {
	s := ruletest.New(t)
	s.Telegram.Join("123456789")
	for _, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readDoc(t, "docs/integrator/rules.md"), -1) {
		s.Put(example[1])
	}
	deposited, settled, unpaid := s.Book(), s.Book(), s.NewOrder(t, `{"reference":"x","amount":1000}`)
	s.Receive(deposited.Code, 500_000)
	s.Receive(settled.Code, 1_500_000)
	s.Receive("tien nha", 9_000_000)
	s.OK(http.MethodPost, "/v1/events", `{"type":"custom.stock_low","data":{"item":"khăn","left":2}}`)
	s.Rest("sheet:" + ruletest.Spreadsheet)
	s.After(6*24*time.Hour + time.Hour)

	runs := s.Runs("")
	for _, name := range s.PG.Strings(t, `SELECT name FROM tingting.rules`) {
		if !slices.ContainsFunc(runs, func(one run.Run) bool { return one.Rule == name && one.Status == run.Done }) {
			t.Errorf("%s did nothing", name)
		}
	}
	s.Expect("status=failed")
	s.ExpectZalo("1000000", "1500000", "500000")
	for _, want := range []string{"Đã nhắc " + deposited.Code + ": còn 1.000.000đ", "9.000.000đ for no order\ntien nha", "Sắp hết khăn: còn 2"} {
		if !strings.Contains(s.Telegram.Transcript(), want) {
			t.Errorf("Telegram did not get %q", want)
		}
	}
	if calls := s.CRM.Calls(); len(calls) != 1 || !strings.HasPrefix(calls[0], "PUT /api/orders/"+settled.Reference) || s.Order(t, unpaid.Code).Status != ledger.OrderCancelled {
		t.Errorf("the endpoint got %q, and the unpaid order is %s", calls, s.Order(t, unpaid.Code).Status)
	}
}
