package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// A Column is a column of the file.
type Column struct {
	Index  int
	Header string
	// Kept says that its cells go with their orders, as metadata under Key.
	Kept bool

	compact string // memo.Compact of Header
	ownName string // the last row of a header that has several
	meaning
	unit    unit
	isEmpty bool
	// sharesUnit says that its header has no unit, while that of another money column has.
	sharesUnit bool
	// isStatus is true of a header such as "Trạng thái thanh toán", under which words may say what is paid.
	isStatus bool
}

// Letter is the column's name in a spreadsheet.
func (c Column) Letter() string {
	letter, _ := excelize.ColumnNumberToName(c.Index + 1) // grid.MaxColumns keeps it in range
	return letter
}

// Choice names the column for Choices.Columns.
func (c Column) Choice() string { return "$" + c.Letter() }

// String names the column with its header: "E (Tổng tiền)".
func (c Column) String() string {
	if c.Header == "" {
		return c.Letter()
	}
	return c.Letter() + " (" + plain.Cut(c.Header, maxQuoted) + ")"
}

// Key is the name under which an order keeps the column's cell.
func (c Column) Key() string { return strings.TrimPrefix(c.Header, metadataPrefix) }

// A Source is where a field comes from.
type Source struct {
	Field  Field
	Column *Column // nil for none
	// Chosen says that a person said so, and Remembered that it was for an earlier file.
	Chosen, Remembered bool
	Asked              bool     // a Question is about it
	Samples            []string // its first values, as they were understood
}

func (s Sheet) source(f Field) *Source {
	return &s.Sources[slices.IndexFunc(s.Sources, func(source Source) bool { return source.Field == f })]
}

// place names a field's column in a Problem.
func (s Sheet) place(f Field) string {
	if f == "" || s.source(f).Column == nil {
		return ""
	}
	return s.source(f).Column.String()
}

// cell is blank if the field has no column.
func (s Sheet) cell(row grid.Row, f Field) grid.Cell {
	if c := s.source(f).Column; c != nil {
		return row.Cell(c.Index)
	}
	return grid.Cell{}
}

// fills reports whether a column is the source of any field.
func (s Sheet) fills(c *Column) bool {
	return slices.ContainsFunc(s.Sources, func(source Source) bool { return source.Column == c }) || slices.Contains(s.nameParts, c)
}

// findColumns gives each field its column: the one that a person chose, or that
// a known program uses, or that its header names best. It asks where that is a guess.
func (r *reading) findColumns(remembered map[Field]string) error {
	r.listColumns()
	r.shareUnit()
	for _, f := range Fields() {
		r.Sources = append(r.Sources, Source{Field: f})
	}
	if err := r.takeChoices(remembered); err != nil {
		return err
	}
	for i := range r.Sources {
		source := &r.Sources[i]
		if source.Chosen {
			continue
		}
		if known := headed(r.Columns, r.program.columns[source.Field]); known != nil && !r.fills(known[0]) {
			source.Column = known[0]
		} else if named := r.named(source.Field); len(named) > 0 && source.Field != Amount && source.Field != Paid {
			source.Column = named[0]
		}
	}
	if err := r.checkHeaders(); err != nil {
		return err
	}
	if len(r.body) == 0 {
		return r.noOrders()
	}
	if err := cmp.Or(r.askKeys(), r.findSums()); err != nil {
		return err
	}
	r.findNameParts()
	if r.isOurExport {
		r.exportedStatusColumn = headed(r.Columns, computedHeaders(i18n.Vietnamese)[1]+", "+computedHeaders(i18n.English)[1])[0]
	}
	return r.checkHeaders()
}

func (r *reading) listColumns() {
	r.program, r.isOurExport = recognise(r.header.columns), isOurExport(r.header.columns)
	r.Program = r.program.name
	var holds [grid.MaxColumns]bool
	for _, row := range r.body {
		for i, cell := range row.Cells[:row.Width()] {
			holds[i] = holds[i] || cell.Text != ""
		}
	}
	for i := range holds {
		c := Column{Index: i, meaning: meaningOf("")}
		if i < len(r.header.columns) {
			c = r.header.columns[i]
		}
		if c.Header == "" && !holds[i] {
			continue
		}
		c.isEmpty, c.unit = !holds[i], cmp.Or(unitOfHeader(c.Header), r.unit)
		// "Học phí/tháng" is a price if there is a "Số tháng".
		if _, per, _ := strings.Cut(c.Header, "/"); c.field == Amount && per != "" && headed(r.header.columns, "Số "+per) != nil {
			c.meaning = meaning{money: unitPrice}
		}
		// A bare "Customer" has always been a name, and is one unless it holds codes or the names stand elsewhere.
		if c.field == Name && c.compact == "CUSTOMER" && (len(slices.DeleteFunc(slices.Clone(r.header.columns), func(c Column) bool { return c.field != Name })) > 1 || r.holdsCodes(c)) {
			c.field = Customer
		}
		// A shop's program numbers every passer-by, who is no lasting customer.
		if c.field == Customer && r.Program != "" {
			c.field = ""
		}
		c.isStatus = !r.isOurExport && paymentStatus().MatchString(memo.Fold(c.Header))
		if r.Program != "" {
			c.unit = dong
		}
		// Our export's extra columns are just that, whatever their headers suggest.
		if r.isOurExport && (c.field == "" || c.field == Status || c.rank == byPattern) {
			c.meaning = meaning{money: notASum, isNeverKept: c.isNeverKept && c.Header != "TT"}
		}
		r.Columns = append(r.Columns, c)
	}
}

// takeChoices lets today's choice of a column displace an earlier one.
func (r *reading) takeChoices(remembered map[Field]string) error {
	for i := range r.Sources {
		source := &r.Sources[i]
		if name, chosen := r.choices.Columns[source.Field]; chosen {
			c, err := r.columnCalled(name, source.Field)
			if err != nil {
				return err
			}
			if c != nil && source.Field.isMoney() && r.fills(c) {
				return refuse("file_column_twice", r.lang.Say("Cột %s được chọn cho hai việc.", "Column %s is chosen for two things.", c))
			}
			source.Column, source.Chosen = c, true
		}
	}
	today := Sheet{Sources: slices.Clone(r.Sources)}
	for i := range r.Sources {
		source := &r.Sources[i]
		if name, known := remembered[source.Field]; known && !source.Chosen {
			if c, err := r.columnCalled(name, source.Field); err == nil && (c == nil || !today.fills(c)) {
				source.Column, source.Chosen, source.Remembered = c, true, true
			}
		}
	}
	return nil
}

// columnCalled reads one of Choices.Columns.
func (r *reading) columnCalled(name string, f Field) (*Column, error) {
	name = plain.Line(name)
	if name == "" && !f.IsNeeded() {
		return nil, nil
	}
	compact := memo.Compact(name)
	for _, is := range []func(Column) bool{
		func(c Column) bool { return c.Choice() == name },
		func(c Column) bool { return name != "" && c.Header == name },
		func(c Column) bool { return compact != "" && c.compact == compact },
		func(c Column) bool { return compact != "" && memo.Compact(c.ownName) == compact },
		func(c Column) bool { return strings.EqualFold(c.Letter(), name) },
	} {
		switch found := r.columnsThat(is); len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return nil, refuse("file_column_twice", r.lang.Say("Có nhiều cột tên %s: %s. Hãy chọn bằng chữ cái của cột.",
				"Several columns are called %s: %s. Choose one by its letter.", quote(name), listed(found)))
		}
	}
	return nil, refuse("file_no_column", r.lang.Say("Tệp không có cột %s. Các cột: %s.", "The file has no column %s. Its columns are: %s.",
		quote(name), listed(r.columnsThat(func(Column) bool { return true }))))
}

func (s Sheet) columnsThat(are func(Column) bool) (found []*Column) {
	for i := range s.Columns {
		if are(s.Columns[i]) {
			found = append(found, &s.Columns[i])
		}
	}
	return found
}

func listed(columns []*Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.String()
	}
	return strings.Join(names, ", ")
}

// named returns the free columns whose headers name a field, the surest first. A name or a phone may be the reference, or the customer's, too.
func (r *reading) named(f Field) []*Column {
	found := slices.DeleteFunc(r.columnsThat(func(c Column) bool { return c.field == f }), func(c *Column) bool {
		return r.fills(c) && (f.isMoney() || c != r.source(Reference).Column && c != r.source(Customer).Column)
	})
	slices.SortStableFunc(found, func(a, b *Column) int { return cmp.Compare(a.rank, b.rank) })
	return found
}

var monthFirst = pattern(`\bMM? DD? YY`)

// checkHeaders refuses a column whose cells we would misread.
func (r *reading) checkHeaders() error {
	for _, source := range r.Sources {
		problem := Problem{Row: r.header.rows[0].Number, Column: r.place(source.Field)}
		switch c := source.Column; {
		case c == nil:
			continue
		case source.Field.isMoney() && c.unit == foreign:
			problem.Cause = r.lang.Say("số tiền không tính bằng đồng. Hãy ghi bằng đồng, và bỏ đơn vị khỏi tiêu đề.",
				"its sums are not in đồng. Write them in đồng, and take the unit out of the header or title.")
		case source.Field.isDate() && monthFirst().MatchString(memo.Fold(c.Header)):
			problem.Cause = r.lang.Say("hãy ghi ngày trước tháng (25/3/2027), và sửa tiêu đề.", "write the day before the month (25/3/2027), and correct the header.")
		default:
			continue
		}
		return refuse("file_column_unit", problem.Describe(r.lang))
	}
	return nil
}
