package rulebook_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/rulebook"
)

func TestARuleIsCheckedAgainstTheShopWhenItIsSaved(t *testing.T) {
	s := ruletest.Prepare(t)
	delete(s.Settings, "TINGTING_GOOGLE_KEY")
	s.Settings["TINGTING_ENDPOINT_SELF_URL"] = s.Settings["TINGTING_ENDPOINT_CRM_URL"]
	s.Settings["TINGTING_ENDPOINT_SELF_HEADER"] = "Authorization: Bearer " + s.Settings["TINGTING_API_KEY"]
	s.Start(t)
	for action, want := range map[string]string{
		`{"http":{"endpoint":"erp"}}`:                            "do[0].http.endpoint: its endpoint is not in the settings (there is no endpoint erp",
		`{"http":{"endpoint":"self"}}`:                           "own API key",
		`{"sheet":{"spreadsheet":"a","tab":"b","row":{"c":1}}}`:  "do[0].sheet: its service is off; set it up, then retry (set TINGTING_GOOGLE_KEY",
		`{"zalo":{"template":"412345","data":{"name":"Khách"}}}`: "do[0].zalo.data: template 412345 needs the parameter amount",
	} {
		reply := s.Call(t, http.MethodPut, "/v1/rules/a", `{"when":"order.paid","do":[`+action+`]}`)
		if reply.Status != http.StatusBadRequest || !strings.Contains(string(reply.Body), want) || !strings.Contains(string(reply.Body), "invalid_rule") {
			t.Errorf("%s gave %d %s", action, reply.Status, reply.Body)
		}
		s.OK(http.MethodPut, "/v1/rules/a", `{"enabled":false,"when":"order.paid","do":[`+action+`]}`)
	}
	s.OK(http.MethodDelete, "/v1/rules/a", "")
	if reply := s.Call(t, http.MethodGet, "/v1/rules", ""); strings.TrimSpace(string(reply.Body)) != `{"rules":[]}` {
		t.Errorf("the rules are %s", reply.Body)
	}
}

func TestAPreviewPicksAnOrderThatFitsAndSendsNothing(t *testing.T) {
	s := ruletest.New(t, `{name: a, enabled: false, when: order.updated, if: "order.paid > 0", do: [{`+ruletest.ZaloOwed+`}, {telegram: {text: "{{ order.pay_token }}"}}]}`)
	preview := func(body string) rulebook.Preview {
		return rig.Decode[rulebook.Preview](t, s.Call(t, http.MethodPost, "/v1/rules/a/preview", body), http.StatusOK)
	}
	if p := preview(""); !p.MadeUp || !p.WouldRun {
		t.Errorf("with empty books: %+v", p)
	}
	paid, unpaid := s.Book(), s.Book()
	s.Receive(paid.Code, 500_000)
	s.Rest()
	p := preview("{}")
	if p.OrderCode != paid.Code || p.Actions[0].Sent.Fields.Get("data").Get("amount").String() != "1000000" {
		t.Errorf("by itself: %+v", p)
	}
	if p := preview(`{"order_code":"` + unpaid.Code + `"}`); p.WouldRun || p.Code != rule.ConditionFalse.Code {
		t.Errorf("on the unpaid order: %+v", p)
	}
	s.Expect("")
	s.ExpectZalo()

	token := p.Actions[1].Sent.Text("text")
	if page := s.CallWith(t, "", http.MethodGet, "/pay/"+token, ""); page.Status != http.StatusOK || !strings.Contains(string(page.Body), paid.Code) {
		t.Errorf("the pay token %s leads to HTTP %d", token, page.Status)
	}
	if page := s.CallWith(t, "", http.MethodGet, "/pay/"+strings.Replace(token, paid.Code, unpaid.Code, 1), ""); page.Status != http.StatusNotFound {
		t.Errorf("another order's token gives HTTP %d", page.Status)
	}
}
