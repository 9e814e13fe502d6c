package importer

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// headerWithin is how many rows of titles may come before the header.
const headerWithin = 50

// Remarks in a folded header that would change what its cells mean.
var (
	otherUnit  = regexp.MustCompile(`\b(NGHIN|NGAN|TRIEU|TR|K|X?1 ?000(D|VND)?|000|THOUSANDS?|MILLIONS?|USD|EUR)\b`)
	monthFirst = regexp.MustCompile(`\bMM? DD? YY`)
)

// A Column is a column of the file, and what it is taken for.
type Column struct {
	Index  int
	Header string
	Field  Field
}

// String names the column as a spreadsheet does, with its header: "E (Tổng tiền)".
func (c Column) String() string {
	letter, _ := excelize.ColumnNumberToName(c.Index + 1) // maxColumns keeps it in range
	if c.Header == "" {
		return letter
	}
	return letter + " (" + plain.Cut(c.Header, maxQuoted) + ")"
}

// Key is a metadata column's key.
func (c Column) Key() string { return strings.TrimPrefix(c.Header, metadataPrefix) }

// Column returns the column that holds a field, if the file has one.
func (s Sheet) Column(f Field) (Column, bool) { return columnOf(s.Columns, f) }

func columnOf(columns []Column, f Field) (Column, bool) {
	if i := slices.IndexFunc(columns, func(c Column) bool { return c.Field == f }); i >= 0 {
		return columns[i], true
	}
	return Column{}, false
}

// A header is a row read as the names of columns.
type header struct {
	row     int
	columns []Column
	known   int // how many fields it names
}

// findHeader returns the row near the top that is most like a header. A title
// block can hold "Mã đơn" and "Tổng tiền" too, but fewer such names.
func findHeader(t table, lang i18n.Language) (header, error) {
	var best header
	seen := 0
	for l, err := range t.lines {
		if err != nil && !errors.Is(err, errQuotes) {
			return header{}, err
		}
		if l.width() > maxColumns {
			return header{}, tooManyCells(lang)
		}
		if h := asHeader(l); h.isBetterThan(best) {
			best = h
		}
		if seen++; seen > headerWithin {
			break
		}
	}
	return best, nil
}

func asHeader(l line) header {
	h := header{row: l.number}
	surest := map[Field]int{}
	var ranks []int
	for i := range min(len(l.values), maxColumns) {
		name := l.value(i)
		m := meaningOf(name)
		if rank, ok := surest[m.field]; !ok || m.rank < rank {
			surest[m.field] = m.rank
		}
		h.columns, ranks = append(h.columns, Column{i, name, m.field}), append(ranks, m.rank)
	}
	for i, c := range h.columns {
		if c.Field != Ignored && ranks[i] > surest[c.Field] {
			h.columns[i].Field = Metadata
		}
	}
	delete(surest, Metadata)
	delete(surest, Ignored)
	h.known = len(surest)
	return h
}

func (h header) has(f Field) bool {
	_, ok := columnOf(h.columns, f)
	return ok
}

func (h header) isComplete() bool { return h.has(Reference) && h.has(Amount) }

func (h header) isBetterThan(other header) bool {
	if h.isComplete() != other.isComplete() {
		return h.isComplete()
	}
	return h.known > other.known
}

// check refuses a header that lacks a needed column, or leaves one in doubt.
func (h header) check(lang i18n.Language) error {
	switch {
	case h.known == 0:
		return refuse("file_no_header", lang.Say(
			`Không thấy dòng tiêu đề. Tệp cần ít nhất hai cột "Mã đơn" và "Tổng tiền", như trong tệp mẫu.`,
			`No header row was found. The file needs at least the columns "reference" and "amount", as in the sample file.`))
	case !h.has(Reference):
		return h.refuse("file_no_column", "", lang, lang.Say(
			`thiếu cột "Mã đơn". Mỗi đơn cần một mã riêng (như HP-03-001), để lần nhập sau không tạo đơn trùng.`,
			`the column "reference" (Mã đơn) is missing. Each order needs its own (such as HP-03-001), so that a later import makes no copy.`))
	case !h.has(Amount):
		return h.refuse("file_no_column", "", lang, lang.Say(`thiếu cột "Tổng tiền" (hoặc "Số tiền").`, `the column "amount" (Tổng tiền) is missing.`))
	}
	for i, c := range h.columns {
		twin := slices.IndexFunc(h.columns[:i], func(other Column) bool {
			return other.Field == c.Field && c.Field != Ignored && (c.Field != Metadata || other.Key() == c.Key())
		})
		switch folded := memo.Fold(c.Header); {
		case twin >= 0:
			return h.refuse("file_column_twice", c.String(), lang, lang.Say(
				"cùng nghĩa với cột %s. Hãy đổi tên hoặc xóa một trong hai cột.", "it means the same as column %s. Rename or delete one of them.", h.columns[twin]))
		case c.Field.isMoney() && (otherUnit.MatchString(folded) || strings.Contains(c.Header, "$")):
			return h.refuse("file_column_unit", c.String(), lang, lang.Say(
				"hãy ghi số tiền đầy đủ bằng đồng, và bỏ đơn vị khỏi tiêu đề.", "write the sums in full, in đồng, and take the unit out of the header."))
		case c.Field.isDate() && monthFirst.MatchString(folded):
			return h.refuse("file_column_unit", c.String(), lang, lang.Say(
				"hãy ghi ngày trước tháng (25/3/2027), và sửa tiêu đề.", "write the day before the month (25/3/2027), and correct the header."))
		}
	}
	return nil
}

func (h header) refuse(code, column string, lang i18n.Language, cause string) error {
	return refuse(code, Problem{h.row, column, cause}.Describe(lang))
}
