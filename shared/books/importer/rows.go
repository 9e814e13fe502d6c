package importer

import (
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
)

// A line is one row of an order. Most orders have one.
type line struct {
	Row
	cells        grid.Row
	hasAmount    bool // its cell is not blank
	sharesAmount bool // its cell is merged with that of its order's row above
	saysPaid     bool // in words, and not as a sum
	// billed is what it adds to the orders, once they are gathered.
	billed, billedPaid int64
}

// rowReader gathers lines from the rows below the header.
type rowReader struct {
	*reading
	lines  []line
	totals totals
	dates  map[Field]*dateColumn

	referencesHaveSpaces bool
}

func (r *reading) readOrders() error {
	rows := rowReader{reading: r, dates: map[Field]*dateColumn{Due: {}, Ordered: {}}, lines: make([]line, 0, len(r.body))}
	rows.referencesHaveSpaces = rows.mostReferencesHaveSpaces()
	for _, row := range r.body {
		if rows.read(row); len(r.Problems) >= MaxProblems {
			break
		}
	}
	if len(rows.lines) > MaxRows {
		return r.unreadable(grid.ErrTooManyRows)
	}
	if len(rows.lines) == 0 && len(r.Problems) == 0 {
		return r.noOrders()
	}
	rows.checkDateOrder()
	if len(r.months) == 0 {
		r.noteMonth(r.source(Amount).Column.Header)
	}
	r.keepExtras(rows.lines)
	r.warnOfUnused(rows.lines)
	rows.gather()
	if len(r.Questions)+len(r.Problems) == 0 {
		rows.compareTotals()
	}
	r.Problems = firstByRow(r.Problems)
	r.takeSamples()
	if i := slices.IndexFunc(r.Rows, func(row Row) bool { return !row.Due.IsZero() }); r.Month == "" && i >= 0 {
		r.Month = r.Rows[i].Due.Format(periodLayout)
	}
	return nil
}

func (r *reading) noOrders() error {
	return refuse("file_empty", r.lang.Say("Tệp không có đơn nào dưới dòng tiêu đề.", "The file has no orders below its header."))
}

func (r *reading) problem(row int, f Field, cause string) {
	r.Problems = append(r.Problems, Problem{row, r.place(f), cause})
}

func (r *rowReader) read(row grid.Row) {
	switch {
	case row.BadQuotes:
		r.problem(row.Number, "", r.lang.Say(
			`dấu nháy kép (") không đủ cặp. Hãy xóa dấu đó, hoặc lưu tệp thành .xlsx.`, `a quote (") is not paired. Remove it, or save the file as .xlsx.`))
	case r.skip(row):
	case r.book.IsCSV && row.Width() > len(r.header.columns):
		r.problem(row.Number, "", r.lang.Say(
			"có nhiều ô hơn dòng tiêu đề. Ô chứa dấu phẩy (như 1,500,000) phải nằm trong dấu nháy kép.",
			"it has more cells than the header. A cell that holds a comma (such as 1,500,000) must be in quotes."))
	default:
		l := r.readLine(row)
		r.lines = append(r.lines, l)
		r.totals.add(l.Amount)
	}
}

func (r *rowReader) readLine(row grid.Row) line {
	l := line{Row: Row{Number: row.Number}, cells: row, hasAmount: r.cell(row, Amount).Text != ""}
	problems, warnings := len(r.Problems), len(r.Warnings)
	for _, source := range r.Sources {
		if source.Column == nil {
			continue
		}
		err := r.setField(&l, source.Field, source.Column)
		if err == nil {
			continue
		}
		problem := Problem{row.Number, source.Column.String(), cause(err, r.book.Shown(row.Cell(source.Column.Index)), r.lang)}
		if r.isLenient(source.Field) {
			problem.Cause = r.lang.Say("ô này được bỏ qua: ", "this cell is left out: ") + problem.Cause
			r.Warnings = append(r.Warnings, problem)
		} else {
			r.Problems = append(r.Problems, problem)
		}
	}
	if l.Cancelled && l.Reference != "" { // nothing else of it is used
		r.Problems, r.Warnings = r.Problems[:problems], r.Warnings[:warnings]
	}
	return l
}

func (r *rowReader) lastReference() string {
	if len(r.lines) == 0 {
		return ""
	}
	return r.lines[len(r.lines)-1].Reference
}

// isItemOfLastOrder is true of a row that names an item and nobody, as when only an order's first row has its reference.
func (r *rowReader) isItemOfLastOrder(row grid.Row) bool {
	return r.lastReference() != "" && r.cell(row, Title).Text != "" && !r.namesSomebody(row) && !r.totals.endsHere(len(r.lines))
}

// namesSomebody is true of a row with a customer or a payment code of its own. A count, as in a totals row, is neither.
func (r *rowReader) namesSomebody(row grid.Row) bool {
	name, phone := r.cell(row, Name), r.cell(row, Phone)
	isName := !IsBlank(name.Text) && !name.Merged && !strings.ContainsAny(name.Text[:1], digits+"(") && !isTotalLabel(name.Text)
	return isName || len(phone.Text) >= 9 && !phone.Merged || r.cell(row, Code).Text != ""
}
