package bank_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestFormatGroupsThousandsWithDots(t *testing.T) {
	t.Parallel()
	for amount, want := range map[int64]string{
		0: "0đ", 999: "999đ", 1000: "1.000đ", 1_500_000: "1.500.000đ", -250_000: "-250.000đ",
		math.MinInt64: "-9.223.372.036.854.775.808đ",
	} {
		if got := bank.Format(amount); got != want {
			t.Errorf("Format(%d) = %q, want %q", amount, got, want)
		}
	}
}

func TestAmountsAreReadExactly(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]int64{
		"150000": 150000, "150000.00": 150000, "\t150000.0\r\n": 150000, "150000.000": 150000, "+5": 5,
		"1.5E7": 15_000_000, "1e+06": 1_000_000, "0150000.00": 150000, "9999999999999.00": bank.MaxAmount,
	} {
		if got, err := bank.ParseAmount(text); got != want || err != nil {
			t.Errorf("ParseAmount(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	if got, direction, err := bank.ParseSigned("-20000.00"); got != 20000 || direction != bank.Out || err != nil {
		t.Errorf("a negative amount gave %d, %q, %v; want a debit of 20000", got, direction, err)
	}
}

func TestARefusedAmountNamesItsFault(t *testing.T) {
	t.Parallel()
	for want, texts := range map[error][]string{
		bank.ErrMissing:    {"", " "},
		bank.ErrZero:       {"0", "0.00", "-0"},
		bank.ErrNegative:   {"-1", "-150000.00"},
		bank.ErrFractional: {"150000.5", "1e-1", "9007199254740.0000001"},
		bank.ErrTooLarge:   {"10000000000000", "9223372036854775808", "-9223372036854775808", "1e400", strings.Repeat("9", 100)},
		bank.ErrNotNumber:  {"abc", "150.000", "1.500.000", "1,500,000", "0x10", "1/1", "NaN", "1e999999999", "1_000"},
	} {
		for _, text := range texts {
			if _, err := bank.ParseAmount(text); !errors.Is(err, want) {
				t.Errorf("ParseAmount(%q) fails with %v, want %v", text, err, want)
			}
		}
	}
}

func TestTimesAreInVietnamAndKnowTheirPrecision(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, want string
		precision  time.Duration
	}{
		{"2026-03-05 09:15:07", "09:15:07", time.Second},
		{"2026-03-05T09:15:07.250", "09:15:07", time.Second},
		{"2026-03-05T02:15:07Z", "09:15:07", time.Second},
		{"2026-03-05 09:15:00", "09:15:00", time.Minute},
		{"2026-03-05T09:00:00+07:00", "09:00:00", time.Minute},
		{"2026-03-05", "00:00:00", bank.Day},
		{"2026-03-05T00:00:00", "00:00:00", bank.Day},
		{"2026-03-04T17:00:00.000Z", "00:00:00", bank.Day},
	} {
		at, precision, err := bank.ParseTime(c.text)
		if err != nil || at.Format(time.RFC3339Nano) != "2026-03-05T"+c.want+"+07:00" || precision != c.precision {
			t.Errorf("ParseTime(%q) = %v, %v, %v", c.text, at, precision, err)
		}
	}
	for _, text := range []string{"", "yesterday", "0000-00-00 00:00:00", "0001-01-01T00:00:00Z", "2026-02-30 09:00:00"} {
		if at, _, err := bank.ParseTime(text); err == nil {
			t.Errorf("ParseTime(%q) = %v, want an error", text, at)
		}
	}
}

func TestTypedDatesPutTheDayFirst(t *testing.T) {
	t.Parallel()
	want := time.Date(2026, time.March, 5, 0, 0, 0, 0, bank.Vietnam)
	for _, text := range []string{"2026-03-05", "2026/3/5", "05/03/2026", " 5/3/2026 ", "05-03-2026", "5.3.2026"} {
		if got, err := bank.ParseDay(text); err != nil || !got.Equal(want) {
			t.Errorf("ParseDay(%q) = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "03/25/2026", "05/03/26", "2026-02-30"} {
		if _, err := bank.ParseDay(text); err == nil || !strings.Contains(err.Error(), "day first") {
			t.Errorf("ParseDay(%q) fails with %v, want advice", text, err)
		}
	}
	if got := bank.StartOfDay(time.Date(2026, time.March, 4, 18, 0, 0, 0, time.UTC)); !got.Equal(want) {
		t.Errorf("18:00 UTC belongs to the day of %v, want %v", got, want)
	}
}

func TestAccountsCompareWithoutGroupingOrCase(t *testing.T) {
	t.Parallel()
	for pair, want := range map[[2]string]bool{
		{"0000 1111-22", "0000111122"}: true, {"vqrqa0001", "VQRQA0001"}: true,
		{"0000111122", "111122"}: false, {"", ""}: false,
	} {
		if got := bank.SameAccount(pair[0], pair[1]); got != want {
			t.Errorf("SameAccount(%q) = %v", pair, got)
		}
	}
}
