// Package orderline reads a sale as staff type it in one line: "500k Chị Mai". It never guesses between two readings.
package orderline

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Reading is one thing that a line may mean.
type Reading struct {
	Amount int64
	Title  string
}

// String writes a reading so that it has no other.
func (r Reading) String() string {
	if r.Title == "" {
		return bank.Format(r.Amount)
	}
	return bank.Format(r.Amount) + ", " + r.Title
}

const (
	mostAmountWords = 5 // "2 triệu 500 nghìn đồng"
	mostReadings    = 3
	// mostWords bounds the search for an amount that does not come first.
	mostWords = 40
	// stops are put after an amount to say that it ends there.
	stops = ",:;"
)

var (
	errTwoReadings = fault.Invalid("amount_ambiguous", "it is not clear what the amount is")
	errMayBePhone  = fault.Invalid("amount_phone", "the amount may be a phone number without its 0")

	phoneWithoutZero = regexp.MustCompile(`^[35789]\d{8}$`)
	spacedGroups     = regexp.MustCompile(`^[1-9]\d{0,2} [1-9]\d\d`)
	term             = regexp.MustCompile(`^ ?([x×*+]) ?(\d[^ x×*+]*)`)
	times            = regexp.MustCompile(`[x×*] ?\d|\d ?[x×*]`)
	// A count, a length or a number of some other thing can be written like this too.
	weakAmount = regexp.MustCompile(`^[\d., ]+(m\d*|ngan|d|đồng|dong)?$`)
	metres     = regexp.MustCompile(`m\d*$`)
	// These start with the word for đồng, and are goods or places.
	notCurrency = regexp.MustCompile(`^(đồng|dong) (hồ|ho|phục|phuc|xu|nai|tháp|thap)(\PL|$)`)

	// spokenDigits may follow a unit, as in "một triệu hai". A half is five tenths.
	spokenDigits = map[string]int{
		"một": 1, "mốt": 1, "mot": 1, "hai": 2, "ba": 3, "bốn": 4, "bon": 4, "tư": 4, "tu": 4, "năm": 5, "nam": 5, "lăm": 5, "lam": 5, "nhăm": 5,
		"rưỡi": 5, "rưởi": 5, "ruoi": 5, "sáu": 6, "sau": 6, "bảy": 7, "bẩy": 7, "bay": 7, "tám": 8, "tam": 8, "chín": 9, "chin": 9,
	}
	halves        = []string{"rưỡi", "rưởi", "ruoi"}
	hundreds      = []string{"trăm", "tram"}
	otherNumerals = []string{"mười", "mươi", "muoi", "chục", "chuc", "lẻ", "le", "nghìn", "nghin", "ngàn"}
)

// Read returns the one reading of text. If it has none or several, it returns
// why, and the readings from which the person may choose.
func Read(text string) ([]Reading, error) {
	p := phrase(strings.Fields(text))
	ends := p.amountsFrom(0)
	var readings []Reading
	for _, end := range ends {
		readings = withReading(readings, p.reading(0, end))
	}
	doubt := p.whyNoAmount()
	if len(ends) > 0 {
		end := ends[len(ends)-1]
		if spoken, ok := p.spoken(end); ok {
			readings = withReading(readings, spoken)
		}
		if total, ok := p.addedUp(end); ok {
			readings = withReading(readings, total)
		} else if total, ok := p.workedOut(end); ok {
			readings = withReading(readings, total)
		}
		if doubt = p.doubt(end); doubt == nil && len(readings) > 1 {
			doubt = errTwoReadings
		}
		if doubt == nil {
			return readings, nil
		}
	}
	if fault.Code(doubt) == "amount_phone" {
		readings = nil
	}
	if amount, err := bank.ReadAmount(p.word(0) + p.word(1)); err == nil && len(ends) == 0 && spacedGroups.MatchString(p.text(0, 2)) {
		readings = withReading(readings, Reading{amount, title(p[2:])}) // "2 500k"
	}
	if from, to, found := p.laterAmount(1); found && (len(ends) == 0 || p.isWeak(ends[0]) || p.isOutbid(ends[len(ends)-1])) {
		if readings = withReading(readings, p.reading(from, to)); fault.Code(doubt) == "amount_small" {
			doubt = errTwoReadings
		}
	}
	return readings[:min(len(readings), mostReadings)], doubt
}

// withReading keeps, of two readings with one amount, the later: "500.000 đ" leaves no đ in the title.
func withReading(readings []Reading, r Reading) []Reading {
	return append(slices.DeleteFunc(readings, func(other Reading) bool { return other.Amount == r.Amount }), r)
}

// phrase is the words of a command.
type phrase []string

// text returns words in lower case, without a stop at their end. Words past the last are empty.
func (p phrase) text(from, to int) string {
	return strings.ToLower(strings.TrimRight(strings.Join(p[min(from, len(p)):min(to, len(p))], " "), stops))
}

func (p phrase) word(i int) string { return strings.TrimRight(p.text(i, i+1), ".") }

func (p phrase) stopsAt(end int) bool {
	return end >= len(p) || strings.TrimRight(p[end-1], stops) != p[end-1]
}

func (p phrase) reading(from, to int) Reading {
	amount, _ := bank.ReadAmount(p.text(from, to))
	return Reading{amount, title(slices.Concat(p[:from], p[to:]))}
}

func title(words []string) string { return strings.Trim(strings.Join(words, " "), stops+" ") }

// amountsFrom returns where each amount ends that starts with this word, the shortest first.
func (p phrase) amountsFrom(from int) (ends []int) {
	for to := from + 1; to <= min(from+mostAmountWords, len(p)); to++ {
		if notCurrency.MatchString(p.text(to-1, to+1)) {
			break
		}
		if _, err := bank.ReadAmount(p.text(from, to)); err == nil {
			if n := len(ends); n > 0 && ends[n-1] == to-1 && p.word(to-1) == "000" {
				ends = ends[:n-1] // "150 000 000" does not stop at 150 000
			}
			ends = append(ends, to)
		}
		// After "350k", a number counts goods.
		if p.stopsAt(to) || len(ends) > 0 && strings.HasSuffix(p.word(to-1), "k") && startsWithDigit(p.word(to)) {
			break
		}
	}
	return ends
}

// laterAmount finds the first amount, from this word on, that could hardly be anything else.
func (p phrase) laterAmount(start int) (from, to int, found bool) {
	for from = start; from < min(len(p), mostWords); from++ {
		ends := p.amountsFrom(from)
		if len(ends) == 0 {
			continue
		}
		to = ends[len(ends)-1]
		if !weakAmount.MatchString(p.text(from, to)) || p.reading(from, to).Amount%1000 == 0 && !metres.MatchString(p.text(from, to)) {
			return from, to, true
		}
	}
	return 0, 0, false
}

func (p phrase) isWeak(end int) bool { return weakAmount.MatchString(p.text(0, end)) }

// otherSums returns the sums after the first, as in "500k áo+30k ship" or "500k áo (giảm 50k)".
func (p phrase) otherSums(end int) (sums []int64) {
	rest := phrase(strings.FieldsFunc(p.text(end, mostWords), func(r rune) bool { return strings.ContainsRune(" +-=()", r) }))
	for from, to, found := rest.laterAmount(0); found; from, to, found = rest.laterAmount(to) {
		sums = append(sums, rest.reading(from, to).Amount)
	}
	return sums
}

// isOutbid reports whether a larger amount follows, as in "18k nhẫn vàng 5tr". That may be the one that was meant.
func (p phrase) isOutbid(end int) bool {
	from, to, found := p.laterAmount(end)
	return found && !p.stopsAt(end) && p.reading(from, to).Amount > p.reading(0, end).Amount
}

// addedUp reads "500k áo + ship 30k" as its total, if each sum has its plus and nothing is multiplied.
func (p phrase) addedUp(end int) (Reading, bool) {
	rest, sums := p.text(end, mostWords), p.otherSums(end)
	total := p.reading(0, end).Amount
	for _, sum := range sums {
		total += sum
	}
	onlyAdds := len(sums) > 0 && len(sums) == strings.Count(rest, "+") && !times.MatchString(rest)
	return Reading{total, title(p)}, onlyAdds && !p.stopsAt(end) && total <= bank.MaxAmount
}

// workedOut reads "150k x2 áo" and "100k + 50k x 2" as their result, and keeps the working as the title.
func (p phrase) workedOut(end int) (Reading, bool) {
	rest := p.text(end, mostWords)
	if p.stopsAt(end) || !term.MatchString(rest) {
		return Reading{}, false
	}
	sum, last := int64(0), p.reading(0, end).Amount
	for found := term.FindStringSubmatch(rest); found != nil; found = term.FindStringSubmatch(rest) {
		rest = rest[len(found[0]):]
		number := strings.TrimRight(found[2], stops)
		if amount, err := bank.ReadAmount(number); err == nil && found[1] == "+" {
			sum, last = sum+last, amount
		} else if count, err := strconv.ParseUint(number, 10, 10); err == nil && found[1] != "+" && count > 0 {
			last *= int64(count)
		} else {
			return Reading{}, false
		}
		if sum+last > bank.MaxAmount {
			return Reading{}, false
		}
	}
	return Reading{sum + last, title(p)}, true
}

// whyNoAmount explains a start that is no amount. A phone number may be typed in groups.
func (p phrase) whyNoAmount() error {
	for to := 2; to <= mostAmountWords; to++ {
		if _, err := bank.ReadAmount(p.text(0, to)); fault.Code(err) == "amount_phone" {
			return err
		}
	}
	_, err := bank.ReadAmount(p.text(0, 1))
	return err
}

// doubt says why the amount that the phrase starts with may not be the one that was meant.
func (p phrase) doubt(end int) error {
	written := p.text(0, end)
	if phoneWithoutZero.MatchString(written) && !strings.HasSuffix(written, "0000") || fault.Code(p.whyNoAmount()) == "amount_phone" {
		return errMayBePhone
	}
	if spacedGroups.MatchString(written) { // "2 500 000" may be two things for 500 000
		return errTwoReadings
	}
	if p.stopsAt(end) {
		return nil
	}
	_, longer := bank.ReadAmount(p.text(0, end+1))
	goesOn := fault.Code(longer) == "amount_ambiguous" && !strings.HasSuffix(written, "k") // "1tr 50"
	if goesOn || len(p.otherSums(end)) > 0 || p.goesOnInWords(end) || term.MatchString(p.text(end, end+2)) {
		return errTwoReadings
	}
	return nil
}

// goesOnInWords reports whether a number in words may belong to the amount before it.
func (p phrase) goesOnInWords(end int) bool {
	next, written := p.word(end), p.text(0, end)
	switch {
	case slices.Contains(halves, next):
		return true
	case !isNumeral(next) && (next != "linh" || !isNumeral(p.word(end+1))):
		return false
	case strings.HasSuffix(written, "k"): // "350k hai áo" counts goods
		return slices.Contains(hundreds, p.word(end+1))
	}
	_, err := bank.ReadAmount(written + " 5")
	return err == nil || startsWithDigit(p.word(end-1)) && slices.Contains(hundreds, next)
}

// spoken reads "1tr hai" and "1 triệu hai trăm" as 1tr2. It offers nothing for a longer number in words.
func (p phrase) spoken(end int) (Reading, bool) {
	if p.stopsAt(end) || !p.goesOnInWords(end) {
		return Reading{}, false
	}
	rest := end + 1
	if slices.Contains(hundreds, p.word(rest)) {
		rest++
	}
	digit := spokenDigits[p.word(end)]
	amount, err := bank.ReadAmount(p.text(0, end) + " " + strconv.Itoa(digit))
	if err != nil || digit == 0 || isNumeral(p.word(rest)) {
		return Reading{}, false
	}
	return Reading{amount, title(p[rest:])}, true
}

func isNumeral(word string) bool {
	return spokenDigits[word] > 0 || slices.Contains(hundreds, word) || slices.Contains(otherNumerals, word)
}

func startsWithDigit(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }
