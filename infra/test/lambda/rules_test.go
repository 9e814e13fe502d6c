package lambda_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/books/ledger"
)

// putHomestayRules saves the first example of the manual.
func (s *stack) putHomestayRules() {
	manual, err := os.ReadFile(filepath.Join(rig.Root(s.t), "docs", "integrator", "rules.md"))
	must(s.t, err)
	_, example, _ := strings.Cut(string(manual), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	rules, err := ruletest.Language.ParseYAML([]byte(example))
	must(s.t, err)
	for _, one := range rules {
		body, _ := json.Marshal(one)
		rig.Decode[struct{}](s.t, s.Call(s.t, http.MethodPut, "/v1/rules/"+one.Name, string(body)), http.StatusCreated)
	}
}

func TestTheHomestaysFiveStepsOnLambdaLetTheDatabaseSleep(t *testing.T) {
	t.Parallel()
	const spreadsheet, receipt, reminder = "1AbCdEfGhIjKlMnOpQrStUvWxYz", "412346", "412345"
	s := newStack(t, pgtest.Empty(t))
	zalo, sheets := s.AddZaloBusiness(), s.AddSheets()
	zalo.ApproveAny()
	sheets.Create(spreadsheet, "Đặt phòng")
	s.start()
	s.putHomestayRules()

	// Each reminder's moment falls between two hourly wakes.
	in := func(hours int) string {
		return time.Now().Add(time.Duration(hours)*time.Hour + 30*time.Minute).Format(time.RFC3339)
	}
	names, orders := []string{"owes", "pays", "cancels", "moves"}, map[string]ledger.Order{}
	for i, name := range names {
		orders[name] = s.NewOrder(t, fmt.Sprintf(
			`{"reference":%q,"amount":1500000,"deposit":500000,"due_at":%q,"customer":{"name":%[1]q,"phone":"090000000%[3]d"}}`, name, in(25+i), i))
		for range 2 {
			s.Pay(t, standin.Payment{ID: int64(1 + i), Amount: 500_000, Memo: orders[name].Code})
		}
	}
	s.runWakes()
	messaged := func(template string, want ...string) {
		t.Helper()
		var got []string
		for _, m := range zalo.Sent() {
			if m.Template == template {
				got = append(got, m.Data["name"]+" "+m.Data["amount"])
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("template %s went to %q, want %q", template, got, want)
		}
	}
	messaged(receipt, "cancels 500000", "moves 500000", "owes 500000", "pays 500000")

	s.Pay(t, standin.Payment{ID: 9, Amount: 1_000_000, Memo: orders["pays"].Code})
	rig.Decode[struct{}](t, s.Call(t, http.MethodPost, "/v1/orders/"+orders["cancels"].Code+"/cancel", ""), http.StatusOK)
	rig.Decode[struct{}](t, s.Call(t, http.MethodPatch, "/v1/orders/"+orders["moves"].Code, `{"due_at":"`+in(33)+`"}`), http.StatusOK)
	s.runWakes()
	messaged(reminder)
	rows := sheets.Rows(spreadsheet, "Đặt phòng")
	if len(rows) != 5 || !slices.Equal(rows[2], []string{orders["pays"].Code, "pays", "1500000"}) || strings.Count(s.Telegram.Transcript(), orders["owes"].Code) == 0 {
		t.Errorf("the sheet holds %q, and Telegram got %s", rows, s.Telegram.Transcript())
	}

	passHours := func(hours int) {
		for range hours {
			if armed := s.aws.armed(); len(armed) > 0 {
				t.Fatalf("a wake is scheduled between the hourly ones: %+v", armed)
			}
			s.passTo(s.aws.now().Add(time.Hour))
			must(t, s.hourly("drain-queue"))
		}
	}
	passHours(1)
	messaged(reminder)
	passHours(4)
	messaged(reminder, "owes 1000000")
	passHours(5)
	messaged(reminder, "moves 1000000", "owes 1000000")
}
