package memo_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/vietnam/memo"
)

var memos = flag.Int("memos", 5000, "how many ordinary memos to write; the other seeded tests play a tenth as many")

// Every number from 1 to 99999 in each of these series is taken to be an open order.
var (
	wordSeries  = []string{"SO", "A", "T", "NH", "B", "AN", "MA"}
	otherSeries = []string{"DH", "HD", "INV", "HS", "CH", "NT"}
	allSeries   = slices.Concat(wordSeries, otherSeries)
)

func isOpenOrder(code string) bool {
	series := strings.TrimRight(code, "0123456789")
	number := code[len(series):]
	return number != "" && len(number) <= 5 && number[0] != '0' && slices.Contains(allSeries, series)
}

// spellsACode reports whether a plain search for the codes would find one.
func spellsACode(compact string) bool {
	for i := range len(compact) {
		if compact[i] >= '1' && compact[i] <= '9' && slices.ContainsFunc(allSeries, func(series string) bool { return strings.HasSuffix(compact[:i], series) }) {
			return true
		}
	}
	return false
}

// What payers write when they mean no order. See fill for the marks.
var phrases = []string{
	"{name} chuyển tiền", "{name} chuyen khoan {n}k", "{name} {n} đường {street}", "trả tiền ship nhà số {n} {street}", "{name} lớp {grade}A{digit} gửi tiền áo",
	"học phí tháng {grade} bé {name}", "{name} lớp {grade}B{digit} T{grade}", "tiền nhà T {grade}/2027", "thanh toán {n} cái áo", "{name} {phone}", "sách {n} cuốn",
	"CT nhanh 247 đến: {name}", "chuyển nhanh 247", "phòng {n} tòa A{digit}", "căn hộ B-{n} chung cư {street}", "tiền cơm ngày {grade}/{grade}", "anh {digit} gửi má {n}k",
	"mừng sinh nhật {n} tuổi", "khách {grade} người", "đợt {digit} mã {n}", "quận {grade} hẻm {n}/{n}A", "{name} 29A{n}{n}", "MSSV {grade}DH{n}{n}", "lịch {n} tờ size {grade}",
	"tiền điện kỳ {grade} hộ {name} {n}", "NH {n} TK {ref}", "số{n} ngõ {n}", "rent {grade} month {digit}", "{name} {grade}{grade}2027",
	"{name} T{grade} ck", "{given}{initial}{digit} gửi tiền",
}

// What banks and wallets put around the payer's text.
var bankWrappers = []string{
	"{text}", "{text}", "MBVCB.{ref}.{trace}.{text}.CT tu {ref} {name} toi 0000111122 SHOP MAI tai BIDV", "CT DEN:{n}T{token} SEVQR {text}", "QR - {text}",
	"{text} FT{ref}{n} Ma giao dich Trace{trace} Trace {trace}", "{text}- Ma GD ACSP/ {token}", "IBFT {text} GD {trace}-050327 09:15:00",
	"{ref}-{text}-CHUYEN TIEN-OQCH{token}-MOMO{ref}MOMO", "ZP{token} {text}", "CS{token} {text}",
}

type writer struct{ *rand.Rand }

func (w writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w writer) oneOf(words string) string { return w.pick(strings.Fields(words)...) }

// fill replaces each {mark} of a pattern.
func (w writer) fill(pattern, text string) string {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return pattern
	}
	name, after, _ := strings.Cut(rest, "}")
	return before + w.value(name, text) + w.fill(after, text)
}

func (w writer) value(name, text string) string {
	switch name {
	case "name":
		return w.oneOf("Nguyễn Trần Lê Phạm Hoàng Huỳnh Võ Đặng Bùi Đinh Quách") + " " + w.oneOf("Văn Thị Minh Thanh Ngọc Đức Quốc") + " " +
			w.oneOf("An Anh Nhật Linh Hoa Nga Đạt Bích Khánh Tuyết Quỳnh Việt Lan Thạch Hà Nghĩa A B T H")
	case "given":
		return w.oneOf("Lê Trần Võ") + w.oneOf("Văn Minh Thanh Đức Anh Linh Lan Bích Ngọc")
	case "initial":
		return w.oneOf("D H S T")
	case "street":
		return w.pick("Hoa Lan", "Lê Lợi", "Nguyễn Trãi", "3 Tháng 2", "Điện Biên Phủ", "số 7")
	case "n":
		return fmt.Sprint(1 + w.IntN(999))
	case "grade":
		return fmt.Sprint(1 + w.IntN(12))
	case "digit":
		return fmt.Sprint(1 + w.IntN(9))
	case "phone":
		return fmt.Sprintf("09%08d", w.IntN(1e8))
	case "trace":
		return fmt.Sprint(100_000 + w.IntN(900_000))
	case "ref":
		return fmt.Sprint(1e9 + w.Int64N(9e9))
	case "token":
		token := make([]byte, 9)
		for i := range token {
			token[i] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[w.IntN(36)]
		}
		return string(token)
	}
	return text
}

// ordinary returns a payer's text that means no order. One in five has lost its spaces.
func (w writer) ordinary() string {
	text := w.fill(w.pick(phrases...), "")
	if w.IntN(5) == 0 {
		return memo.Compact(text)
	}
	return text
}

func TestOrdinaryMemosNameNoCodeThatTheyDoNotWriteWhole(t *testing.T) {
	t.Parallel()
	w := writer{rand.New(rand.NewPCG(12, 2027))}
	spelled, whole := 0, 0
	for range *memos {
		payers := w.ordinary()
		text := w.fill(w.pick(bankWrappers...), payers)
		named := slices.DeleteFunc(codes(memo.Mentions(text, "SEVQR")), func(code string) bool {
			return !isOpenOrder(code) && !memo.IsGenerated(code)
		})
		for _, code := range named {
			if slices.Contains(strings.Fields(memo.Fold(text)), code) {
				whole++
			} else {
				t.Errorf("%q names %s", text, code)
			}
		}
		if spellsACode(memo.Compact(payers)) {
			spelled++
		}
	}
	if spelled < *memos/2 {
		t.Errorf("only %d memos spell a code, so the corpus proves little", spelled)
	}
	t.Logf("of %d memos, %d spell a code by chance; named: %d written whole", *memos, spelled, whole)
}

// split puts a separator somewhere inside a code.
func (w writer) split(code string) string {
	at := 1 + w.IntN(len(code)-1)
	return code[:at] + w.pick(" ", "-", ".", "_", " - ") + code[at:]
}

// written returns a code as a payer or a bank might write it, and whether it stands alone and unsplit.
func (w writer) written(code string) (text string, alone bool) {
	before := w.pick("mua", "ck", "thanh toán", "đặt cọc đơn", "chị Quỳnh gửi", "tt", "trả tiền hàng", "học phí")
	after := w.pick("nộp", "nhé", "cảm ơn shop", "chuyển khoản", "ck", "còn lại", "Nguyễn Thị Tuyết")
	switch w.IntN(10) {
	case 0:
		return code, true
	case 1:
		return "SEVQR " + code, true
	case 2:
		return "SEVQR" + code, true
	case 3:
		return w.ordinary() + " #" + strings.ToLower(code) + ", " + after, true
	case 4:
		return before + " " + code + " " + w.fill("{phone}", ""), true
	case 5:
		return before + " " + w.split(code) + " " + after, false
	case 6:
		return before + code, false
	case 7:
		return code + after, false
	case 8:
		return memo.Compact(before + code + after), false
	}
	return w.fill("{phone}", "") + code, false
}

func TestEveryWrittenFormOfACodeIsMatchedOrSuggested(t *testing.T) {
	t.Parallel()
	w := writer{rand.New(rand.NewPCG(14, 2027))}
	each := *memos / 10
	for _, kind := range []struct {
		name    string
		code    func() string
		anyForm bool // matched also when it does not stand alone
	}{
		{"generated", memo.NewCode, true},
		{"DH, HD, INV, HS", func() string { return fmt.Sprint(w.pick("DH", "HD", "INV", "HS"), 1+w.IntN(99999)) }, true},
		{"a letter or a word", func() string { return fmt.Sprint(w.pick(wordSeries...), 1+w.IntN(99999)) }, false},
	} {
		matched := 0
		for range each {
			code := kind.code()
			form, alone := w.written(code)
			text := w.fill(w.pick(bankWrappers...), form)
			switch named, want := slices.Contains(codes(memo.Mentions(text, "SEVQR")), code), alone || kind.anyForm; {
			case named != want:
				t.Errorf("%q names %s: %t", text, code, named)
			case named:
				matched++
			case !slices.Contains(memo.Hints(text, "SEVQR"), code):
				t.Errorf("%q does not even suggest %s", text, code)
			}
		}
		t.Logf("%s: %d of %d matched, and the rest suggested", kind.name, matched, each)
	}
}
