package memo_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/vietnam/memo"
)

func TestFoldKeepsWhatSurvivesABank(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"  Đặt cọc, đơn #dh-12!\r\n": "DAT COC DON DH 12",
		"đa\u0323\u0306t co\u0323c":  "DAT COC",
		"ＤＨ１２\u00a0ok":               "DH12 OK",
		"\ufeffDH1\u200b2":           "DH12",
		"a\x00b\xffc 你好":             "A B C",
	} {
		if got := memo.Fold(text); got != want {
			t.Errorf("Fold(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestGeneratedCodesAreShortPlainAndValidShopCodes(t *testing.T) {
	t.Parallel()
	shape := regexp.MustCompile(`^TT[2-9][^01OILBSZ]{6}$`)
	seen := map[string]bool{}
	for range 2000 {
		code := memo.NewCode()
		parsed, err := memo.ParseCode(strings.ToLower(code))
		if !shape.MatchString(code) || !memo.IsGenerated(code) || parsed != code {
			t.Fatalf("NewCode() = %q, which parses as %q, %v", code, parsed, err)
		}
		seen[code] = true
	}
	if len(seen) < 1990 {
		t.Errorf("only %d of 2000 codes differ", len(seen))
	}
}

func TestOneSlipNeverMakesAnotherCodeAndIsSuggestedBack(t *testing.T) {
	t.Parallel()
	for range 2 {
		code := memo.NewCode()
		var slips []string
		for i := range len(code) {
			slips = append(slips, code[:i]+code[i+1:], code[:i]+"0"+code[i:])
			for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" {
				slips = append(slips, code[:i]+string(c)+code[i+1:])
			}
			if i > 0 {
				slips = append(slips, code[:i-1]+code[i:i+1]+code[i-1:i]+code[i+1:])
			}
		}
		for _, slip := range slips {
			if strings.Contains(slip, code) {
				continue
			}
			if memo.IsGenerated(slip) {
				t.Errorf("%s, a slip of %s, passes the check", slip, code)
			}
			if near := memo.NearCodes("dat coc " + slip + " ab100001"); !slices.Contains(near, code) {
				t.Errorf("%s does not suggest %s, only %v", slip, code, near)
			}
		}
	}
}

func TestShopCodesAreReadAsTyped(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"dh-12": "DH12", "\t#ĐH 12\n": "DH12", "inv/2026_03.7": "INV2026037", "dh–12": "DH12",
		"A" + strings.Repeat("-1", 24): "A" + strings.Repeat("1", 24),
	} {
		if got, err := memo.ParseCode(typed); got != want || err != nil {
			t.Errorf("ParseCode(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
	for typed, cause := range map[string]string{
		"- -": "empty", "12DH": "start with a letter", "DONHANG": "contain a digit", "DH12%": `'%'`, "单12": `'单'`,
		"DH1\x00": `'\x00'`, "A" + strings.Repeat("1", 25): "at most 25",
	} {
		if _, err := memo.ParseCode(typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("ParseCode(%q) fails with %v, want %q", typed, err, cause)
		}
	}
}

func TestFragmentsAreTheStartsOfCutCodes(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"LE VAN AN thanh toan don DH7K2":                       {"DH7K2"},
		"don dh-120 FT26064000000001 Trace100001 Trace 100001": {"DH120"},
		"datcocTT7K2M":   {"TT7K2M", "DATCOCTT7K2M"},
		"chuyen tien A1": nil,
	} {
		if got := memo.Fragments(text); !slices.Equal(got, want) {
			t.Errorf("Fragments(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestASeedGivesTheSameCodeInEveryVersion(t *testing.T) {
	if code := memo.CodeFrom("seed"); code != "TT6YPGH4Q" || !memo.IsGenerated(code) || memo.CodeFrom("seee") == code {
		t.Error(code)
	}
}
