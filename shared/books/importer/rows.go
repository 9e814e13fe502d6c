package importer

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tingting/tingting/shared/base/i18n"
)

// rowReader gathers a Sheet from the lines below its header.
type rowReader struct {
	Sheet
	lang     i18n.Language
	date1904 bool

	references, codes map[string]int // the row that has each
	totals            totals
	dates             map[Field]*dateColumn
}

func readRows(t table, h header, lang i18n.Language, onRow func()) (Sheet, error) {
	r := rowReader{
		Sheet: Sheet{Columns: h.columns}, lang: lang, date1904: t.date1904,
		references: map[string]int{}, codes: map[string]int{}, dates: map[Field]*dateColumn{Due: {}, Ordered: {}},
	}
	for l, err := range t.lines {
		switch {
		case err != nil && !errors.Is(err, errQuotes):
			return Sheet{}, err
		case l.number <= h.row:
		case err != nil:
			r.Problems = append(r.Problems, Problem{Row: l.number, Cause: lang.Say(
				`dấu nháy kép (") không đủ cặp. Hãy xóa dấu đó, hoặc lưu tệp thành .xlsx.`, `a quote (") is not paired. Remove it, or save the file as .xlsx.`)})
		case l.width() > maxColumns:
			return Sheet{}, tooManyCells(lang)
		default:
			r.read(l)
			onRow()
		}
		if len(r.Rows) > MaxRows || len(r.Skipped) > MaxRows {
			return Sheet{}, tooManyRows(lang)
		}
		if len(r.Problems) >= MaxProblems {
			break
		}
	}
	r.checkDateOrder()
	if len(r.Rows) == 0 && len(r.Problems) == 0 {
		return Sheet{}, refuse("file_empty", lang.Say("Tệp không có đơn nào dưới dòng tiêu đề.", "The file has no orders below its header."))
	}
	sortByRow(r.Problems)
	return r.Sheet, nil
}

func (r *rowReader) read(l line) {
	if r.skip(l) {
		return
	}
	if l.formatted == nil && l.width() > len(r.Columns) {
		r.Problems = append(r.Problems, Problem{Row: l.number, Cause: r.lang.Say(
			"có nhiều ô hơn dòng tiêu đề. Ô chứa dấu phẩy (như 1,500,000) phải nằm trong dấu nháy kép.",
			"it has more cells than the header. A cell that holds a comma (such as 1,500,000) must be in quotes.")})
		return
	}
	r.noteUnnamedColumns(l)

	row := Row{Number: l.number}
	amount, _ := r.Column(Amount)
	r.readCell(&row, l, amount) // first, since a deposit may be a share of it
	for _, c := range r.Columns {
		if c != amount {
			r.readCell(&row, l, c)
		}
	}
	r.checkUnique(row, Reference, row.Reference, r.references)
	r.checkUnique(row, Code, row.Code, r.codes)
	r.totals.sum += row.Amount
	r.Rows = append(r.Rows, row)
}

func (r *rowReader) readCell(row *Row, l line, c Column) {
	if err := r.setField(row, l, c); err != nil {
		r.Problems = append(r.Problems, Problem{l.number, c.String(), cause(err, l.shown(c.Index), r.lang)})
	}
}

func (r *rowReader) checkUnique(row Row, f Field, value string, rows map[string]int) {
	if value == "" {
		return
	}
	first, repeated := rows[value]
	if !repeated {
		rows[value] = row.Number
		return
	}
	c, _ := r.Column(f)
	r.Problems = append(r.Problems, Problem{row.Number, c.String(), r.lang.Say(
		"%s đã có ở dòng %d. Mỗi đơn chỉ một dòng, với một mã riêng.", "%s is also in row %d. Give each order one row, and its own value here.", quote(value), first)})
}

func (r *rowReader) noteUnnamedColumns(l line) {
	for i := range l.values {
		c := Column{Index: i, Field: Ignored}
		if (i >= len(r.Columns) || r.Columns[i] == c) && l.value(i) != "" && !slices.Contains(r.Unnamed, c) {
			r.Unnamed = append(r.Unnamed, c)
		}
	}
}

func sortByRow(problems []Problem) {
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Row, b.Row) })
}
