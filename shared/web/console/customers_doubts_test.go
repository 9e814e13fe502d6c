package console_test

import (
	"net/http"
	"testing"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestARefundOnAnOrderAsksWhetherItIsTheCustomersCredit(t *testing.T) {
	s := newShop(t)
	an, page := s.customer("An", "")
	order := s.charge(an, "January", "500k", "")
	s.transfer(800_000, an)
	s.get(order).shows("has "+bank.Format(300_000)+" of credit", page+"?open=refund")
	s.get(page + "?open=refund").shows(`id="refund" open`)
	s.onPage(order, "refund", "refund", "300k").is(http.StatusConflict).shows("Not booked", `name="for_goods"`)
	s.then(s.onPage(order, "refund", "refund", "100k", "for_goods", "on"))
	s.wantBalance(an, 0, 300_000)
	s.then(s.onPage(order, "refund", "refund", "300k", "still_owed", "on"))
	s.wantBalance(an, 0, 0)
}
