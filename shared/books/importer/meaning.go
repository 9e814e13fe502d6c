package importer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// metadataPrefix marks a header as an extra column's, even one such as "name".
const metadataPrefix = "metadata."

// A meaning is what a header's words say of its column. The zero meaning says nothing.
type meaning struct {
	field Field
	rank  rank
	money moneyKind
	// isNeverKept is true of what we compute, and of a row's number: kept with
	// its order, one inserted row would change every order below it.
	isNeverKept bool
}

// A rank is how a header names its field. The lower, the surer.
type rank int

const (
	usualName rank = iota
	otherName
	usualWithRemark
	otherWithRemark
	byPattern
)

// A moneyKind is what a column would be, if it turns out to hold sums.
type moneyKind int

const (
	unknownSum moneyKind = iota
	finalSum             // "Phải nộp", "Tổng tiền": all is counted in it
	plainSum             // "Học phí", "Số tiền": a discount or a fee may be still to come
	owedSum              // "Còn lại"
	paidSum              // "Đã nộp"
	payment              // "Tiền mặt", "Đợt 1", "Đã cọc": perhaps all that was paid
	partOfSum            // "Giảm trừ", "Tiền ăn"
	unitPrice
	notASum // a count, a weight, a code
)

type vocabulary struct {
	listed   map[string]meaning // by memo.Compact
	patterns []fieldPattern
	// These are matched with memo.Fold of a header, and the first that fits counts.
	wholeKinds, nameKinds []kindPattern
	paid, perUnit         *regexp.Regexp
}

type fieldPattern struct {
	field Field
	*regexp.Regexp
}

type kindPattern struct {
	kind moneyKind
	*regexp.Regexp
}

// words is built at the first import, so that no other request's cold start pays for it.
var words = sync.OnceValue(func() vocabulary {
	const pay = `(TRA|NOP|DONG|THU|THANH TOAN|TT)\b`
	kind := func(k moneyKind, pattern string) kindPattern { return kindPattern{k, regexp.MustCompile(pattern)} }
	v := vocabulary{
		listed: map[string]meaning{},
		paid:   regexp.MustCompile(`^((` + payer + `|SO|TIEN|HOCPHI|TONG)*DA(` + payVerb + `|CK|CHUYENKHOAN)(SO|TIEN|HOCPHI|TRUOC|TONG|CONG)*|(TOTAL|AMOUNT)?PAID(AMOUNT)?)(VND|D|DONG)?$`),
		perUnit: regexp.MustCompile(`(?i)(/|\b(mỗi|moi|một|mot|per|1) ) ?(1 ?)?(buổi|buoi|tiết|tiet|giờ|gio|ngày|ngay|đêm|dem|lần|cái|suất|người|kg|m2|m3|kwh|số|sp|` +
			`lesson|hour|day|night|unit|item)($|[ )])`),
		// A remark can change what these are: "Học phí (đã nộp)".
		wholeKinds: []kindPattern{
			kind(owedSum, `\bCON (LAI|NO|THIEU|PHAI|CAN)\b|\bCHUA `+pay+`|^(SO |TIEN |CONG )?NO$|\b(OWED|BALANCE|OUTSTANDING|REMAINING|UNPAID)\b`),
			kind(payment, `\bDA (`+pay+`|(COC|DAT COC|CHUYEN|NHAN|UNG)\b)|\b(TAM UNG|UNG TRUOC|TRA TRUOC|PAID|RECEIVED)\b|`+
				`^(TIEN MAT|CHUYEN KHOAN|(DA )?CK|THE|VI|KHACH (TRA|DUA)|(NOP |THU |DONG )?(DOT|LAN) \d+)$`),
		},
		nameKinds: []kindPattern{
			kind(finalSum, `\b(PHAI|CAN) `+pay+`|\b(SAU|GOM|CO|DA TRU) (KHI )?(GIAM|TRU|MIEN|THUE|VAT|CK|CHIET KHAU|SHIP|PHI|COC)\b|^THANH TIEN\b`),
			kind(notASum, `^(MA|ID|SDT|STK|NGAY|NAM|HAN|ZIP|POST ?(AL )?CODE)\b|\b(SO (LUONG|BUOI|GIO|NGAY|TIET|KM|TAI KHOAN)|SL|CHI SO|CAN NANG|(TRONG|KHOI) LUONG|DIEM|KM|KG|GRAM|ML|SIZE|QUANTITY|QTY|WEIGHT|POINTS)\b`),
			kind(unitPrice, `\b(DON GIA|GIA (VON|NHAP)|LAI|LOI NHUAN|HOA HONG|UNIT PRICE|RATE|PROFIT)\b`),
			kind(partOfSum, `\b(GIAM|CHIET KHAU|KHUYEN MAI|HOC BONG|THUE|VAT|SHIP|PHU (THU|PHI)|THU KHAC|NO (CU|THANG|KY)|DISCOUNT|TAX|SHIPPING)\b`),
			kind(finalSum, `^TONG\b|\bTONG( CONG)?$|^CONG$|\b(TOTAL|PAYABLE|AMOUNT DUE)\b`),
			kind(plainSum, `^(HOC ?PHI|SO ?TIEN|TUITION)\b|\bAMOUNT\b`),
			kind(unknownSum, `\b(THANH TOAN|THUC|THU|NOP)\b`),
			kind(partOfSum, `^(TIEN|PHI) |\bFEE$`),
		},
	}
	for _, n := range namings {
		for rank, names := range map[rank]string{usualName: n.usual + "," + string(n.field), otherName: n.other} {
			for name := range strings.SplitSeq(names, ",") {
				if name == string(Customer) {
					continue // listed as a name; see listColumns
				}
				v.listed[memo.Compact(name)] = meaning{field: n.field, rank: rank}
			}
		}
		if n.pattern != "" {
			v.patterns = append(v.patterns, fieldPattern{n.field, regexp.MustCompile(`^(` + n.pattern + `)$`)})
		}
	}
	return v
})

var neverKept = slices.Concat(computedHeaders(i18n.Vietnamese), computedHeaders(i18n.English),
	[]string{refundedHeader(i18n.Vietnamese), refundedHeader(i18n.English), "#", "STT", "TT", "Số TT", "Số thứ tự", "No"})

var neverKeptCompact = sync.OnceValue(func() (names []string) {
	for _, name := range neverKept {
		names = append(names, memo.Compact(name))
	}
	return names
})

// meaningOf reads a header, also one with a remark or a translation: "Số tiền (VND)", "Hạn / Due".
func meaningOf(header string) meaning {
	switch {
	case header == "" || isNumeric(header) || len(header) > 4*maxKeyLength:
		return meaning{isNeverKept: header == ""}
	case strings.HasPrefix(header, metadataPrefix):
		return meaning{money: notASum}
	}
	v, whole := words(), memo.Fold(header)
	name, _ := cutRemark(header)
	name = strings.TrimSuffix(memo.Fold(name), " VND")
	compact, compactName := strings.ReplaceAll(whole, " ", ""), strings.ReplaceAll(name, " ", "")

	m, isListed := v.listed[compact]
	if !isListed {
		if m, isListed = v.listed[strings.TrimSuffix(compactName, "VND")]; isListed {
			m.rank += usualWithRemark
		}
	}
	// A header in another script folds to nothing, and is not blank for that.
	m.isNeverKept = slices.Contains(neverKept, header) || compact != "" && slices.Contains(neverKeptCompact(), compact)
	switch {
	case m.field == Paid:
		m.money = paidSum
		return m
	case isListed && m.field != Amount, m.isNeverKept && kindOf(whole, v.wholeKinds) != owedSum, compact == "NO":
		m.money = notASum
		return m
	case v.paid.MatchString(compact), v.paid.MatchString(compactName):
		return meaning{field: Paid, rank: byPattern, money: paidSum}
	case v.perUnit.MatchString(header):
		return meaning{money: unitPrice}
	}
	if kind := kindOf(whole, v.wholeKinds); kind != unknownSum {
		return meaning{money: kind, isNeverKept: m.isNeverKept}
	}
	m.money = kindOf(name, v.nameKinds)
	switch {
	case isListed && (m.money != plainSum || compactName == "AMOUNT"):
		m.money = finalSum
	case isListed:
	case m.money == finalSum, m.money == plainSum:
		m.field, m.rank = Amount, byPattern
	default:
		if i := slices.IndexFunc(v.patterns, func(p fieldPattern) bool { return p.MatchString(compactName) }); i >= 0 {
			return meaning{field: v.patterns[i].field, rank: byPattern, money: notASum}
		}
	}
	return m
}

func kindOf(folded string, kinds []kindPattern) moneyKind {
	for _, k := range kinds {
		if k.MatchString(folded) {
			return k.kind
		}
	}
	return unknownSum
}

func cutRemark(header string) (name, remark string) {
	if start := strings.IndexAny(header, "(/["); start > 0 {
		return header[:start], header[start:]
	}
	return header, ""
}
