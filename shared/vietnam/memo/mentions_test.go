package memo_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/vietnam/memo"
)

// named returns the orders that a memo names, as the ledger's look-up does.
func named(text string, orders ...string) []string {
	candidates := codes(memo.Mentions(text, "SEVQR", "TKP 007"))
	return slices.DeleteFunc(slices.Clone(orders), func(code string) bool { return !slices.Contains(candidates, code) })
}

func codes(mentions []memo.Mention) []string {
	found := make([]string, len(mentions))
	for i, m := range mentions {
		found[i] = m.Code
	}
	return found
}

type sample struct {
	Case, Memo, Expect, Order string
	Orders                    []string
}

func samples(t testing.TB) []sample {
	data, err := os.ReadFile("testdata/memos.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Cases []sample }
	if err := json.Unmarshal(data, &file); err != nil || len(file.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return file.Cases
}

func TestMemosAsBanksDeliverThem(t *testing.T) {
	t.Parallel()
	for _, c := range samples(t) {
		got := named(c.Memo, c.Orders...)
		verdict := []string{"unmatched", "matched", "review"}[min(len(got), 2)]
		if verdict != c.Expect || verdict == "matched" && got[0] != c.Order {
			t.Errorf("%s: %q names %v, want %s %s", c.Case, c.Memo, got, c.Expect, c.Order)
		}
	}
}

func TestAShopCodeIsFoundThroughGlueButNotInsideAnotherCode(t *testing.T) {
	t.Parallel()
	orders := []string{"DH1", "DH12", "DH13", "H12", "DH7", "K2M9Q", "DH7K2M9Q", "A5"}
	for text, want := range map[string]string{
		"thanhtoandh12":                        "DH12",
		"SEVQRDH12":                            "DH12",
		"ckDH12nhe":                            "DH12",
		"muaDH12":                              "DH12",
		"IBFT DH12nop tien":                    "DH12",
		"TKP007DH12":                           "DH12",
		"MSSV 22DH12":                          "",
		"DH12chuyentien":                       "DH12",
		"DH12FT26064000000001":                 "DH12",
		"MBVCB9900000001100001DH12CT tu 10001": "DH12",
		"130000000001DH7K2M9QCHUYEN TIEN":      "DH7K2M9Q",
		"DH7K2M9Q":                             "DH7K2M9Q",
		"SEVQRA5":                              "A5",
		"ĐH.12":                                "DH12",
		"DH12DH13":                             "DH12 DH13",
		"DH12,DH13":                            "DH12 DH13",
		"DH123":                                "",
		"DH12100001":                           "",
		"DH012":                                "",
		"DH12A":                                "",
		"DH12ABC":                              "",
		"XDH12":                                "",
		"ABCDH12":                              "",
		"CSAB12DH13E":                          "",
		"thanh 12":                             "",
		"DH1234A5":                             "",
	} {
		if got := strings.Join(named(text, orders...), " "); got != want {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

var wrappers = []string{
	"%s", "MBVCB.9900000001.100001.%s.CT tu 1000000001 LE VAN AN toi 0000111122", "CT DEN:100T26000AAAAAAA SEVQR %s",
	"%s FT26064000000001 Ma giao dich Trace100001", "130000000001-%s-CHUYEN TIEN-OQCH000AAaa1", "đặt cọc đơn hàng %s cảm ơn shop",
}

// mangle re-cases text and puts separators into it.
func mangle(random *rand.Rand, text string) string {
	var b strings.Builder
	for _, r := range text {
		if random.IntN(6) == 0 {
			b.WriteString([]string{" ", "-", ".", "\r\n", "  ", "\u00a0", "/"}[random.IntN(7)])
		}
		if random.IntN(2) == 0 {
			b.WriteString(strings.ToLower(string(r)))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func TestCodesSurviveAnyMangling(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(4, 2026))
	for range *memos / 10 {
		wrapper := wrappers[random.IntN(len(wrappers))]

		generated := memo.NewCode()
		glued := memo.Compact(fmt.Sprintf(wrapper, "7"+generated+"2"))
		if text := mangle(random, glued); len(named(text, generated)) != 1 {
			t.Fatalf("%s is lost in %q", generated, text)
		}

		own := fmt.Sprint([]string{"DH", "INV", "HD"}[random.IntN(3)], 10+random.IntN(99990))
		if text := fmt.Sprintf(wrapper, mangle(random, own)); len(named(text, own)) != 1 {
			t.Fatalf("%s is lost in %q", own, text)
		}
		text := memo.Compact(fmt.Sprintf(wrapper, own))
		if got := named(text, own, own[:len(own)-1], own+"0"); !slices.Equal(got, []string{own}) {
			t.Fatalf("%q names %v, want only %s", text, got, own)
		}
	}
}

func TestAHugeMemoGivesABoundedLookUp(t *testing.T) {
	t.Parallel()
	var b strings.Builder
	for i := 0; b.Len() < 1<<18; i++ {
		fmt.Fprintf(&b, "A%d TT2%d ", i, i)
	}
	code := memo.NewCode()
	text := b.String() + code
	if got := codes(memo.Mentions(text)); len(got) > 2000 || !slices.Contains(got, code) {
		t.Errorf("%d candidates; want at most 2000, with %s", len(got), code)
	}
	if hints := len(memo.Hints(text)); hints > 400 {
		t.Errorf("%d hints", hints)
	}
	if fragments, near := len(memo.Fragments(text)), len(memo.NearCodes(text)); fragments > 8 || near > 100 {
		t.Errorf("%d fragments and %d near codes", fragments, near)
	}
}

func FuzzMentions(f *testing.F) {
	for _, c := range samples(f) {
		f.Add(c.Memo)
	}
	code := memo.NewCode()
	f.Fuzz(func(t *testing.T, text string) {
		compact := memo.Compact(text)
		if folded := memo.Fold(text); memo.Fold(folded) != folded {
			t.Errorf("folding %q twice changes it", text)
		}
		for _, piece := range slices.Concat(codes(memo.Mentions(text)), memo.Hints(text), memo.Fragments(text)) {
			if parsed, err := memo.ParseCode(piece); parsed != piece || !strings.Contains(compact, piece) {
				t.Errorf("%q is not a code in %q: %v", piece, text, err)
			}
		}
		for _, near := range memo.NearCodes(text) {
			if !memo.IsGenerated(near) {
				t.Errorf("%q suggests %q", text, near)
			}
		}
		if len(text) < 1000 && len(named(text+code+text, code)) != 1 {
			t.Errorf("%q hides %s", text, code)
		}
	})
}

func BenchmarkMentions(b *testing.B) {
	text := fmt.Sprintf(wrappers[1], memo.NewCode())
	for b.Loop() {
		memo.Mentions(text)
	}
}

func TestACodeThatEverydayTextCanSpellMustStandAlone(t *testing.T) {
	t.Parallel()
	orders := []string{"SO58", "A7", "T62", "NH247", "HT12", "CH5", "NT4"}
	for text, want := range map[string]string{
		"tra tien so58, a7.":            "SO58 A7",
		"SEVQRT62":                      "T62",
		"CT DEN:100T26000AAAASEVQRSO58": "SO58",
		"TKP007NH247":                   "NH247",
		"tra tien ship nha so 58 duong": "",
		"TRAN THI C lop 12A7":           "",
		"PHAM VAN NHAT 62 duong":        "",
		"CT nhanh 247 den":              "",
		"NH 247":                        "",
		"ckSO58":                        "",
		"SO58nhe":                       "",
		"hoc phi anh T12":               "",
		"parent 4":                      "",
		"muasach5":                      "",
	} {
		if got := strings.Join(named(text, orders...), " "); got != want {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

func TestLettersThatCanEndANameOnlySuggestWhenGluedToOne(t *testing.T) {
	t.Parallel()
	for text, code := range map[string]string{
		"LEVANT5 ck": "NT5", "NGUYENVANANT5": "NT5", "TRANT5": "NT5", "tienT5": "NT5", "thanhtoanT5": "NT5", "STUDENT5": "NT5", "TRANVANDUCH5": "CH5",
		"LETHIMINHD12": "HD12", "MAIANHS12": "HS12", "PHAMTHANHT5": "NHT5", "LEHOANGT5": "NGT5", "LEVANV7": "NV7", "LEVANTT5": "NTT5",
	} {
		if len(named(text, code)) > 0 || !slices.Contains(memo.Hints(text), code) {
			t.Errorf("%q must suggest %s, and not name it", text, code)
		}
	}
	for text, code := range map[string]string{
		"NT5": "NT5", "LE VAN NT5": "NT5", "LEVAN NT 5": "NT5", "SEVQRNT5": "NT5", "ckNT5": "NT5", "muaNT5": "NT5", "thanhtoanNT5": "NT5",
		"LEVANDH5": "DH5", "thanhtoanHD12": "HD12", "chuyentienHD12": "HD12", "hocphiHS12": "HS12", "traINV12": "INV12",
	} {
		if len(named(text, code)) == 0 {
			t.Errorf("%q does not name %s", text, code)
		}
	}
}

func TestReadingsOfTheSameCharactersOverlap(t *testing.T) {
	t.Parallel()
	const text = "trả DH20 57 và DH9"
	places := map[string]memo.Mention{}
	for _, m := range memo.Mentions(text) {
		if places[m.Code] = m; memo.Compact(text)[m.From:m.To] != m.Code {
			t.Errorf("%+v is not where it says", m)
		}
	}
	if long := places["DH2057"]; !long.Overlaps(places["DH20"]) || long.Overlaps(places["DH9"]) || places["DH9"].Code == "" {
		t.Errorf("got %+v", places)
	}
}

func TestTheQRsOwnMemoNamesAnyCode(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 2027))
	for range *memos / 10 {
		code := []byte{byte('A' + random.IntN(26))}
		for range random.IntN(memo.MaxCodeLength - 1) {
			code = append(code, "0123456789AACHNOSTT"[random.IntN(19)])
		}
		code = slices.Insert(code, 1+random.IntN(len(code)), '7')
		prefix := []string{"", "SEVQR", "TKP007", "SHOP MAI", "A", "12"}[random.IntN(6)]
		if !slices.Contains(codes(memo.Mentions(prefix+" "+string(code), prefix)), string(code)) {
			t.Fatalf("%s is lost after %q", code, prefix)
		}
	}
}

func TestARefusedFormIsSuggestedBeforeALesserOne(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"DH40720900000001 tra tien hang": {"DH4072", "DH40720", "DH407"},
		"DH40730900000001tra tien hang":  {"DH4073", "DH407"},
		"ckDH407484901234567":            {"DH4074", "DH40748"},
		"lop 12A7 nha so 58":             {"SO58", "A7", "O58"},
		"PHAM VAN NHAT 62":               {"NHAT62", "T62"},
		"XDH12A":                         {"DH12", "H12"},
		"DH12100001":                     {"DH12", "DH1"},
		"A 1":                            {"A1"},
	} {
		got := slices.DeleteFunc(memo.Hints(text), func(code string) bool { return !slices.Contains(want, code) })
		if !slices.Equal(got, want) {
			t.Errorf("%q suggests %v, want %v", text, got, want)
		}
	}
	if got := memo.Hints("DH123"); slices.Contains(got, "DH123") || slices.Contains(got, "DH12") {
		t.Errorf("DH123 suggests %v", got)
	}
}

func TestSlipsAreTheCodesOneMistakeAway(t *testing.T) {
	t.Parallel()
	got := memo.Slips("DH12")
	for code, want := range map[string]bool{
		"DH13": true, "DH1": true, "DH123": true, "DH21": true, "HD12": true, "H12": true, "XDH12": true,
		"DH12": false, "DH34": false, "HD21": false, "1H12": false,
	} {
		if slices.Contains(got, code) != want {
			t.Errorf("%s is one slip from DH12: %t", code, !want)
		}
	}
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(got)))); distinct != len(got) {
		t.Errorf("%d slips, of which %d are distinct", len(got), distinct)
	}
}
