package bot

import (
	"fmt"
	"testing"

	"github.com/tingting/tingting/shared/base/fault"
)

func TestTheAmountEndsWhereAPersonMeantOrIsRefused(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"500k Chị Mai": "500000 Chị Mai", "500K": "500000 ", "500 k chị Mai": "500000 chị Mai", "1tr5 áo dài": "1500000 áo dài",
		"1.500.000đ Mai": "1500000 Mai", "1 500 000 đ Mai": "1500000 Mai", "2 triệu Mai": "2000000 Mai", "1,5tr: Mai": "1500000 Mai",
		"350k 2 áo": "350000 2 áo", "350k 10 cái": "350000 10 cái", "1tr, 2 áo": "1000000 2 áo", "500k 0901234567": "500000 0901234567",
		"150000 2 áo": "150000 2 áo",
		"1tr 2 áo":    "amount_ambiguous", "1tr 50 Mai": "amount_ambiguous", "2 triệu rưỡi Mai": "amount_ambiguous",
		"500000 Ngan": "amount_ambiguous", "12 500 000": "amount_ambiguous",
		"": "amount_missing", "500 Mai": "amount_small", "Mai 500k": "amount_unreadable", "-500k": "amount_negative", "0": "amount_zero",
		"350 100 cái": "amount_ambiguous", "350 2 áo": "amount_small",
	} {
		amount, rest, err := splitAmount(typed)
		got := fmt.Sprint(amount, " ", rest)
		if err != nil {
			got = fault.Code(err)
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", typed, got, want)
		}
	}
}
