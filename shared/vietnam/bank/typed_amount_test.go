package bank_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestAmountsAreReadAsPeopleTypeThem(t *testing.T) {
	for want, spellings := range map[int64][]string{
		1_500_000: {
			"1500000", "1.500.000", "1,500,000", "1 500 000", "1\u00a0500\u00a0000", "1500k", "1500K", "1.500k", "1500 nghìn", "1500 ngàn",
			"1,5tr", "1.5tr", "1tr5", "1tr500", "1tr500k", "1 triệu 5", "1 trie\u0323\u0302u 500 ngàn", "1.5m",
			"1.500.000đ", "1.500.000 ₫", "1,500,000 VND", "VNĐ 1.500.000", " 1500000\n", "１５０００００", "1.500.000,00", "1,500,000.00",
		},
		1_050_000:      {"1tr05", "1tr050", "1tr50k"},
		1_250_000:      {"1tr25", "1,25tr"},
		2_500:          {"2500đ", "2k5", "2,5k", "2.500 ₫"},
		10_000:         {"10000"},
		350:            {"350đ", "350 d"},
		2_000_000_000:  {"2 tỷ", "2 000 triệu"},
		901_234_567:    {"901234567", "901.234.567"},
		84_901_234_567: {"84.901.234.567đ"},
		84_500_000_000: {"84500000000"},
	} {
		for _, text := range spellings {
			if got, err := bank.ReadAmount(text); got != want || err != nil {
				t.Errorf("%q is read as %d, %v; want %d", text, got, err, want)
			}
		}
	}
}

func TestADoubtfulAmountIsRefusedWithItsCause(t *testing.T) {
	for cause, spellings := range map[string][]string{
		"amount_missing":    {"", "  "},
		"amount_unreadable": {"abc", "k", "1e6", "15OO", "$20", "20 usd", "1+1", "1,5tr5"},
		"amount_negative":   {"-500k", "−1.000"},
		"amount_zero":       {"0", "0k"},
		"amount_grouping":   {"1.500.00", "1.5000", "150.00", "1,500.000,000", "1.5", "15 00 000", "1.50k"},
		"amount_fractional": {"1.500.000,5", "1,0000001tr"},
		"amount_ambiguous":  {"1.250tr", "1tr50", "2 500k", "2 500 nghìn", "1 200 tr"},
		"amount_phone":      {"0901234567", "090 123 4567", "0901.234.567", "0901234567đ", "+84 90 123 4567", "84901234567", "84 901 234 567", "0071000123456"},
		"amount_small":      {"350", "1500", "9999", "1.500", "1,500"},
		"amount_huge":       {"99999999999999", "99999 tỷ", strings.Repeat("9", 100_000)},
	} {
		for _, text := range spellings {
			if got, err := bank.ReadAmount(text); fault.Code(err) != cause {
				t.Errorf("%.30q is read as %d, %v; want %s", text, got, err, cause)
			}
		}
	}
}

// Forms are filled in with amounts as we write them.
func TestEveryAmountThatIsShownReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		amount := 1 + random.Int64N(bank.MaxAmount)>>random.IntN(44)
		if got, err := bank.ReadAmount(bank.Format(amount)); got != amount {
			t.Fatalf("%s is read as %d, %v", bank.Format(amount), got, err)
		}
	}
}
