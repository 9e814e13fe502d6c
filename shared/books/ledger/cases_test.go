package ledger_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/service/sepay"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

// wrongCredit is a case of testdata/matching.json.
type wrongCredit struct {
	Kind, Before, Expect string
	Settings             map[string]string
	Orders               []struct {
		Reference, Code, State string
		Amount                 int64
	}
	Reports []struct {
		Road string
		Body json.RawMessage
	}
}

func (c wrongCredit) account() string {
	setting := func(name, otherwise string) string {
		if value, given := c.Settings[name]; given {
			return value
		}
		return otherwise
	}
	if setting("BANK", "MB") == "" {
		return ""
	}
	return strings.TrimSuffix(setting("BANK", "MB")+":"+setting("BANK_ACCOUNT", standin.ShopAccount)+":"+setting("MEMO_PREFIX", ""), ":")
}

// deliver sends a body by its road, through that gateway's own parser.
func deliver(s *bookstest.Shop, road, body string) {
	defer s.Drain()
	if road == "sepay-list" {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"data":[%s]}`, body) }))
		defer server.Close()
		_, err := intake.NewReconciler(s.Recorder, s.Ledger, []gateway.List{sepay.NewList(server.URL, "token")}).Reconcile(s.T.Context())
		s.Check(err)
		return
	}
	if road == "payos" {
		body = `{"data":` + body + `}`
	}
	gateways := gateway.All(&config.Settings{})
	batch, err := gateways[slices.Index(gateway.IDs(), road)].Webhook.Parse(nil, []byte(body))
	s.Check(err)
	s.Record(batch.Transfers...)
}

func TestEachKnownWrongCreditComesOutRight(t *testing.T) {
	t.Parallel()
	var file struct{ Cases []wrongCredit }
	if raw, err := os.ReadFile("testdata/matching.json"); err != nil || json.Unmarshal(raw, &file) != nil || len(file.Cases) != 31 {
		t.Fatalf("%d cases: %v", len(file.Cases), err)
	}
	shared, empty := reusable(t)
	for i, c := range file.Cases {
		t.Run(fmt.Sprint(i, " ", c.Kind), func(t *testing.T) {
			if strings.Contains(c.Expect, "MoMo") {
				if _, err := vietqr.ParsePayees(c.account()); err == nil || !strings.Contains(err.Error(), "MoMo") {
					t.Errorf("the setting gave %v", err)
				}
				return
			}
			empty()
			s := bookstest.On(t, shared.PG, c.account())
			if c.Before != "" {
				s.Receive(with(credit(1, 1000, "earlier"), func(t *bank.Transfer) { t.Account, t.VirtualAccount = "8800000001", "96247SHOPMAI" }))
			}
			var codes []string
			var generated string
			for _, o := range c.Orders {
				code := s.NewOrder(ledger.NewOrder{Reference: o.Reference, Code: o.Code, Amount: o.Amount}).Code
				if codes = append(codes, code); o.Code == "" && generated == "" {
					generated = code
				}
				switch o.State {
				case "paid":
					s.Enter(code, ledger.Cash, o.Amount)
				case "cancelled":
					_, err := s.CancelOrder(t.Context(), lan, code, 0)
					s.Check(err)
				}
			}
			fill := strings.NewReplacer("{code}", generated, "{now}", time.Now().In(bank.Vietnam).Format(time.DateTime)).Replace
			for _, report := range c.Reports {
				deliver(s, report.Road, fill(string(report.Body)))
			}
			checkExpectation(s, fill(c.Expect), codes[0])
		})
	}
}

func checkExpectation(s *bookstest.Shop, expect, first string) {
	states := s.States()
	last := func() string { return states[len(states)-1] }
	switch words := strings.Fields(expect); {
	case expect == "the order stays pending":
		s.WantOrder(first, ledger.OrderPending, 0)
	case expect == "matched", expect == "booked and matched":
		s.WantOrder(first, ledger.OrderPaid, 150_000)
	case strings.HasPrefix(expect, "matched to "):
		s.WantOrder(words[2], ledger.OrderPaid, 150_000)
	case strings.HasSuffix(expect, "matched or suggested first"):
		if found := suggested(s, int64(len(states))); last() == "matched" {
			s.WantOrder(words[0], ledger.OrderPaid, 150_000)
		} else if len(found) == 0 || !strings.HasPrefix(found[0], words[0]+" ") {
			s.T.Errorf("suggested: %q", found)
		}
	case expect == "the debit is booked":
		s.Want("the debit", []string{last(), fmt.Sprint(s.Totals().Out.Amount)}, "unmatched", "20000")
	case strings.HasPrefix(expect, "review, test_transfer"):
		s.Want("the transfer", []string{last(), fmt.Sprint(s.Totals().In.Amount)}, "review test_transfer", "0")
	case strings.HasPrefix(expect, "credited once"):
		s.WantOrder(first, ledger.OrderPaid, 150_000)
		if len(states) != 2 || states[0] != "matched" || !strings.HasPrefix(last(), "review") {
			s.T.Errorf("states: %q", states)
		}
	case strings.Contains(expect, "letter case"):
		if qr := s.WantOrder(first, ledger.OrderPending, 0).QR; !strings.Contains(qr, "VQRQ0001abcde") {
			s.T.Errorf("the QR is %q", qr)
		}
	default:
		s.T.Errorf("no check for %q", expect)
	}
}
