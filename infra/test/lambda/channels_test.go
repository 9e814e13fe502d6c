package lambda_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/chromium"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/recipe"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
)

// addRecipe sends a recipe's form as it is offered, but for these answers, and turns its rule on.
func (s *stack) addRecipe(name string, answers url.Values) {
	offered, err := recipe.Find(i18n.English, name)
	must(s.t, err)
	for _, q := range offered.Questions {
		if !answers.Has("rule_" + q.Name) {
			answers.Set("rule_"+q.Name, q.Default)
		}
	}
	s.submit(s.t, "/console/rules/recipes/"+name, "/console/rules/recipes/"+name, answers)
	s.turnOn(name)
}

func (s *stack) turnOn(rule string) {
	if page := s.submit(s.t, "/console/rules/rule/"+rule, "/console/rules/rule/"+rule+"/turn", url.Values{}); !strings.Contains(page, "The rule is on") {
		s.t.Fatalf("%s is not on: %s", rule, page)
	}
}

// The two stories share a stack, whose start costs more than either.
func TestFormsAndSitesNeedNoOtherTool(t *testing.T) {
	t.Parallel()
	s := newStack(t, pgtest.Empty(t))
	mail, zalo, sheets := s.AddMail(), s.AddZaloBot(), s.AddSheets()
	sheets.Create(ruletest.Spreadsheet)
	delete(s.Settings, "TINGTING_TELEGRAM_BOT_TOKEN")
	delete(s.Settings, "TINGTING_TELEGRAM_CHAT_ID")
	s.start()

	aFormSentThreeTimesIsOneOrder(t, s, mail, zalo, sheets)
	aBuyerPaysAndLandsBackOnTheSite(t, s)
}

func aFormSentThreeTimesIsOneOrder(t *testing.T, s *stack, mail *standin.Mail, zalo *standin.ZaloBot, sheets *standin.Sheets) {
	const hooks = "/console/rules/hooks"
	address := regexp.MustCompile(`/webhooks/in/booking\?key=\w+`).FindString(s.submit(t, hooks, hooks, url.Values{"hook_name": {"booking"}}))
	send := func(name, email string) {
		t.Helper()
		answers := fmt.Sprintf(`{"Họ và tên":%q,"SĐT":"090 123 4567","Email":%q,"Tổng tiền":"1tr5"}`, name, email)
		rig.Decode[struct{}](t, s.CallWith(t, "", http.MethodPost, address, answers), http.StatusOK)
	}
	send("The owner's trial", "owner@example.com")
	s.submit(t, hooks+"/booking", hooks+"/booking", url.Values{
		"rule_pick_name": {`["Họ và tên"]`}, "rule_pick_phone": {`["SĐT"]`}, "rule_pick_email": {`["Email"]`}, "rule_pick_amount": {`["Tổng tiền"]`}, "rule_deposit": {"30%"},
	})
	s.turnOn("hook-booking")
	s.addRecipe("email-pay-link", url.Values{})
	s.addRecipe("email-receipt", url.Values{})
	s.addRecipe("orders-sheet", url.Values{"rule_spreadsheet": {ruletest.Spreadsheet}})
	s.runWakes()

	s.line.Cut(math.MaxInt)
	send("Nguyễn Thị Lan", "lan@example.com")
	if spooled := s.waiting(); len(spooled) != 1 || s.run("drain-queue", "{}") == nil {
		t.Fatalf("the spool holds %q, or the drainer had a database", spooled)
	}
	s.line.Admit()
	s.functions["webhook"] = startEmulator(t, s.template.functions()["webhook"], s.awsURL) // one that is not resting after the failure
	send("Nguyễn Thị Lan", "lan@example.com")
	s.runWakes()
	send("Nguyễn Thị Lan", "lan@example.com")
	s.runWakes()

	orders := rig.Decode[struct{ Orders []ledger.Order }](t, s.Call(t, http.MethodGet, "/v1/orders", ""), http.StatusOK).Orders
	if len(orders) != 1 || orders[0].Amount != 1_500_000 || orders[0].Deposit != 450_000 || len(s.waiting()) > 0 {
		t.Fatalf("the orders are %+v, and the spool holds %q", orders, s.waiting())
	}
	order, letters := orders[0], mail.Messages()
	if len(letters) != 1 || letters[0].To[0] != "lan@example.com" || !strings.Contains(letters[0].Text, order.PayURL) {
		t.Fatalf("the server took %+v", letters)
	}
	if page := s.CallWith(t, "", http.MethodGet, strings.TrimPrefix(order.PayURL, s.URL), ""); !strings.Contains(string(page.Body), "450.000đ") {
		t.Fatalf("her link shows %s", page.Body)
	}

	toldBefore := len(zalo.Messages()) // of the new hook
	for range 3 {
		s.Pay(t, standin.Payment{ID: 1, Amount: 450_000, Memo: order.Code, At: time.Now()})
		s.runWakes()
	}
	if told := zalo.Messages()[toldBefore:]; len(told) != 1 || !strings.Contains(told[0].Text, "+450.000đ · order "+order.Code+" (Nguyễn Thị Lan)") {
		t.Errorf("the team heard %+v", told)
	}
	if letters = mail.Messages(); len(letters) != 2 || letters[1].To[0] != "lan@example.com" || !strings.Contains(letters[1].Subject, "received 450.000đ") {
		t.Errorf("the server took %+v", letters)
	}
	if rows := sheets.Rows(ruletest.Spreadsheet, "Orders"); len(rows) != 2 || !slices.Equal(rows[1][3:8], []string{"Nguyễn Thị Lan", "0901234567", "1500000", "450000", "1050000"}) {
		t.Errorf("the sheet holds %q", rows)
	}
}

func aBuyerPaysAndLandsBackOnTheSite(t *testing.T, s *stack) {
	// The site believes only the signed call to its endpoint, which s.Shop is.
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		granted := slices.ContainsFunc(s.Shop.Events(ledger.OrderSettled), func(e standin.ShopEvent) bool {
			var order ledger.Order
			return json.Unmarshal(e.Data, &order) == nil && order.Code == r.FormValue("order_code")
		})
		fmt.Fprintf(w, "course %s, access %t", r.FormValue("course"), granted)
	}))
	order := s.NewOrder(t, `{"reference":"course-7","amount":990000,"return_url":"`+site+`/learn?course=7"}`)
	phone := chromium.NewPhone(t)
	sees := func(want string) {
		t.Helper()
		var text string
		for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(text, want); time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the buyer does not see %q, but %q", want, text)
			}
			text, _ = chromedp.Run(phone, chromedp.Evaluate[string]("document.body.innerText")) // it fails while a page is replaced
		}
	}
	must(t, chromedp.Do(phone, chromedp.Navigate(order.PayURL)))
	sees("990.000đ")
	s.Pay(t, standin.Payment{ID: 2, Amount: 990_000, Memo: order.Code, At: time.Now()})
	s.runWakes()
	sees("course 7, access true")
}
