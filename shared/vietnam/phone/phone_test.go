package phone_test

import (
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

func TestEverySpellingOfANumberIsStoredInOneForm(t *testing.T) {
	t.Parallel()
	for want, spellings := range map[string][]string{
		"0901234567": {
			"0901234567", " 090 123 4567 ", "090.123.4567", "090-123-4567", "+84901234567", "+84 90 123 45 67", "84901234567", "0084901234567",
			"(+84) 901 234 567", "+84 (0) 901234567", "901234567", "901,234,567", "901234567.0", "9.01234567E+08", "8.4901234567E10",
			"'0901234567", "\u202a090\u00a0123\u20114567\u202c", "０９０１２３４５６７",
		},
		"0841234567":   {"0841234567", "841234567", "84841234567"},
		"0901234500":   {"09012345.00"},
		"02838123456":  {"(028) 3812 3456", "2838123456", "+84 28 3812 3456"},
		"+14155550100": {"+1 (415) 555-0100", "0014155550100", "+14155550100"},
	} {
		for _, text := range spellings {
			if got, err := phone.Parse(text); got != want || err != nil {
				t.Errorf("%q is read as %q, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestWhatIsNoNumberIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for cause, spellings := range map[string][]string{
		"phone_missing": {"", " "},
		"phone_rounded": {"8.49E+10", "9,01235E+08"},
		"phone_retired": {"01681234567", "+84 123 456 7890"},
		"phone_several": {"0901234567 / 0912345678", "0901234567 - 0912345678"},
		"phone_invalid": {"090123456", "09012345678", "+8490123456", "0601234567", "4155550100", "O901234567", "chị Mai", "+1", strings.Repeat("9", 10_000)},
	} {
		for _, text := range spellings {
			if got, err := phone.Parse(text); fault.Code(err) != cause {
				t.Errorf("%.30q is read as %q, %v; want %s", text, got, err, cause)
			}
		}
	}
}

func TestInternationalFormHasTheCountryCode(t *testing.T) {
	t.Parallel()
	for stored, want := range map[string]string{"0901234567": "84901234567", "+14155550100": "14155550100", "": ""} {
		if got := phone.International(stored); got != want {
			t.Errorf("%q gives %q, want %q", stored, got, want)
		}
	}
}

func TestNumbersAreFoundAmongOtherText(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Mai 0901234567 ck":                       "0901234567",
		"sdt0901234567tra tien":                   "0901234567",
		"DH12 090 123 4567 500k":                  "0901234567",
		"(+84) 90.123.4567, 0901234567":           "0901234567",
		"0084 901234567":                          "0901234567",
		"74200000001-0912345678-84901234567-MOMO": "0912345678 0901234567",
		"FT26060901234567 toi 0000111122":         "",
		"901234567 1.500.000 05-03-2027":          "",
	} {
		if got := strings.Join(phone.Find(text), " "); got != want {
			t.Errorf("%q holds %q, want %q", text, got, want)
		}
	}
}
