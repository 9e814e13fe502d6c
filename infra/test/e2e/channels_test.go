package e2e_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/books/ledger"
)

const bookingKey = "the key of the booking form"

func TestDoctorChecksTheChannelsAndSendsNothing(t *testing.T) {
	t.Parallel()
	s := newZaloShop(t, pgtest.New(t))
	mail, bot := s.AddMail(), s.AddZaloBot()
	s.Settings["TINGTING_HOOK_BOOKING_KEY"] = bookingKey
	s.say(0, "", "doctor", "takes the login", "0 of this month's 3000", "no rule that is on waits for custom.booking")

	mail.SetPassword("revoked")
	s.Settings["TINGTING_ZALO_BOT_TOKEN"] += "x"
	s.say(1, "", "doctor", "correct TINGTING_SMTP_URL", "set TINGTING_ZALO_BOT_TOKEN", "2 of the checks failed")
	if len(mail.Messages()) > 0 || len(bot.Messages()) > 0 {
		t.Errorf("doctor sent %v and %v", mail.Messages(), bot.Messages())
	}
}

func TestTheFormsRuleInTheManualMakesAnOrder(t *testing.T) {
	s := ruletest.Prepare(t)
	s.Settings["TINGTING_HOOK_BOOKING_KEY"] = bookingKey
	s.Live = s.Start(t)
	s.Put(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readDoc(t, "docs/integrator/actions.md"))[1])
	rig.Decode[struct{}](t, s.CallWith(t, bookingKey, http.MethodPost, "/webhooks/in/booking", `{"Tổng tiền":"1tr5","Họ và tên":"Lan","Email":"lan@example.com"}`), http.StatusOK)
	s.Rest()
	orders := rig.Decode[struct{ Orders []ledger.Order }](t, s.Call(t, http.MethodGet, "/v1/orders", ""), http.StatusOK).Orders
	if len(orders) != 1 || orders[0].Deposit != 450_000 || orders[0].Customer != (ledger.Customer{Name: "Lan", Email: "lan@example.com"}) || orders[0].ReturnURL != "https://example.com/thanks" {
		t.Errorf("the orders are %+v", orders)
	}
}
