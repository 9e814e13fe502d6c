package neworder_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/automation/run"
)

// correct sends a failed run's whole form, as the console does, with these values typed over.
func (s shop) correct(failed run.Run, typed map[string]string) {
	s.T.Helper()
	retry := run.Retry{Values: map[string]string{}}
	for _, input := range s.Rules().Kinds.Describe(failed.Actions[0].Sent).Inputs {
		retry.Values[input.Name] = input.Value
	}
	maps.Copy(retry.Values, typed)
	body, _ := json.Marshal(retry)
	s.OK(http.MethodPost, ruletest.RetryPath(failed), string(body))
	s.Rest()
}

func TestARetryUsesWhatItsFormShowedThoughTheRuleHasChanged(t *testing.T) {
	picked := strings.Replace(booking, "event.data.price", "event.data.price ?? '⚠?'", 1)
	s := newShop(t, nil, picked)
	s.submit(
		`{"price":"2tr","name":"Lan","email":"lan@gmail","guests":"hai\nngười"}`,
		`{"price":5000,"day":"5/3/2027","name":"`+strings.Repeat("a", 201)+`"}`, // the ledger refuses it, once it has been read
		`{"total":"3tr","name":"Mai"}`,
		`{"price":"hai người","total":"4tr","name":"Nam"}`)
	runs := s.Expect("", "failed: the e-mail", "failed: a text is too long", "failed: the call lacks", "failed: the amount")
	s.Put(strings.NewReplacer("data.price", "data.total", "data.name", "data.who", "data.day", "data.when", "30%", "50%").Replace(picked))
	for i, c := range []struct {
		typed map[string]string
		want  string
	}{
		{map[string]string{"customer.email": "lan@gmail.com"}, "2000000 600000  {Lan  lan@gmail.com} map[guests:hai người]"},
		{map[string]string{"customer.name": "An"}, "5000 1500 2027-03-05 09:00 {An  } map[guests:]"},
		{nil, "3000000 900000  {Mai  } map[guests:]"},
		{nil, "4000000 1200000  {Nam  } map[guests:]"},
	} {
		s.correct(runs[i], c.typed)
		if orders := s.orders(); len(orders) != i+1 || summary(orders[i]) != c.want {
			t.Fatalf("want %s, but the run is %+v and the orders are %+v", c.want, s.Runs("")[i], orders)
		}
	}
}
