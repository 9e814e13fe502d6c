package run_test

import (
	"strings"
	"testing"
)

func TestTheRecipesNoticeAsksForALookOnlyAtMoneyThatWaits(t *testing.T) {
	s := withCounterSales(t)
	s.TurnOnRecipe("own-notice", nil)
	order := s.Book()
	s.Receive("ca phe", 35_000)
	s.Receive("khong ma", 777_000)
	s.Receive(order.Code, 500_000)
	s.Rest()
	for _, want := range []string{"+35.000đ · sale", "+777.000đ · no order yet, needs a look", "+500.000đ · " + order.Code} {
		if told := s.Telegram.Transcript(); !strings.Contains(told, want) {
			t.Errorf("want %q in %s", want, told)
		}
	}
}
