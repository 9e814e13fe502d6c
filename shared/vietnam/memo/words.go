package memo

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Vietnamese syllable is an onset and a rime. These are their spellings without accents.
const (
	onsets = "B C CH D G GH GI H K KH L M N NG NGH NH P PH QU R S T TH TR V X"
	rimes  = `A AC ACH AI AM AN ANG ANH AO AP AT AU AY E EC ECH EM EN ENG ENH EO EP ET EU
		I IA ICH IEC IEM IEN IENG IEP IET IEU IM IN INH IP IT IU
		O OA OAC OACH OAI OAM OAN OANG OANH OAO OAP OAT OAY OC OE OEN OEO OET OI OM ON ONG OOC OONG OP OT
		U UA UAN UANG UAT UAY UC UE UECH UENH UI UM UN UNG UO UOC UOI UOM UON UONG UOP UOT UOU UP UT UU
		UY UYA UYCH UYEN UYET UYN UYNH UYP UYT UYU Y YEM YEN YENG YET YEU`
	// irregular syllables do not follow from those two lists.
	irregular = "DAK KON LAK QUYEN QUYET QUYNH QUYT"
)

// abbreviations are the other words that payers and banks write next to a number
// or a code. The usual names of an order (DH, HD, INV) are left out on purpose:
// "DH 12" does mean that order.
const abbreviations = `
	CC CCCD CK CMND CT CTY DC DT GD HK HP KM KP MST ND NG NH QL SDT SL SN STK TH TK TP TT VND
	ACB ACSP BIDV FT IB IBFT MB MBVCB MOMO NAPAS QR REF SEPAY SEVQR TCB TRACE VCB VIETQR VNPAY ZALO ZALOPAY ZP
	ACCOUNT AMOUNT BANK FOR MONTH NIGHT OK PAYMENT RENT SHIP SHOP SIZE THANKS TKS TRANSFER`

var (
	// leadsACode ends with a word that is written before a code far more often than it starts a longer word: THANHTOAN|HD12.
	leadsACode = regexp.MustCompile(`((^|THANH)TOAN|(^|HOC)PHI|KHOAN|MUA)$`)
	// namesWithoutOnset are the few bare rimes that people are called.
	namesWithoutOnset = []string{"AI", "AN", "ANH", "EM", "OANH", "UT", "UYEN", "YEN"}
)

const vowels = "AEIOUY"

// maxWord is the length of the longest word.
const maxWord = 8

var words = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(abbreviations + " " + irregular) {
		all[word] = true
	}
	for rime := range strings.FieldsSeq(rimes) {
		all[rime] = true
		for onset := range strings.FieldsSeq(onsets) {
			if spelled(onset, rime) {
				all[onset+rime] = true
			}
		}
	}
	return all
})

// spelled reports whether Vietnamese writes this onset before this rime: KE and CA, but not CE.
func spelled(onset, rime string) bool {
	front := strings.ContainsAny(rime[:1], "EIY")
	switch {
	case rime[0] == 'Y':
		return rime == "Y" && slices.Contains([]string{"H", "K", "L", "M", "QU", "S", "T", "TH", "V"}, onset)
	case onset == "K", onset == "GH", onset == "NGH":
		return front
	case onset == "C", onset == "NG":
		return !front
	case onset == "G":
		return rime[0] != 'E'
	case onset == "GI":
		return rime[0] != 'I'
	}
	return true
}

func isWord(letters string) bool { return words()[letters] }

// mayBeName is true of a word, unless it is a bare rime that nobody is called.
func mayBeName(letters string) bool {
	if strings.ContainsAny(letters[:1], vowels) {
		return slices.Contains(namesWithoutOnset, letters)
	}
	return isWord(letters)
}

// wordSpans says, for each place in a run of letters, how many letters of whole
// words end there, and how many start there.
func wordSpans(letters string) (before, after []int) {
	n := len(letters)
	before, after = make([]int, n+1), make([]int, n+1)
	for i := 1; i <= n; i++ {
		for size := 1; size <= min(i, maxWord); size++ {
			if isWord(letters[i-size : i]) {
				before[i] = max(before[i], size+before[i-size])
			}
			if from := n - i; isWord(letters[from : from+size]) {
				after[from] = max(after[from], size+after[from+size])
			}
		}
	}
	return before, after
}
