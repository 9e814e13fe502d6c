package grid

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tingting/tingting/shared/base/plain"
)

// A numberFormat is Excel's own by its id, or one that the file writes out.
type numberFormat struct {
	ID     int    `xml:"numFmtId,attr"`
	Code   string `xml:"formatCode,attr"`
	isDate bool
	// inThousands is true of a format that shows 1500 as 1500k or 1500,000.
	inThousands bool
}

// formats shows a workbook's numbers as a spreadsheet does.
type formats struct {
	byStyle  []numberFormat
	date1904 bool

	// excelize formats only a cell of a workbook, so it gets one of a single cell.
	scratch       *excelize.File
	scratchStyles map[numberFormat]int
	shown         map[Cell]string
}

// maxShown bounds the memory of formats.shown.
const maxShown = 50_000

var (
	// What a format prints as it stands: "đ", [Red], \k.
	literals  = regexp.MustCompile(`"[^"]*"|\[[^]]*]|[\\_*].`)
	datePiece = regexp.MustCompile(`(?i)dd|yy|mmm|[dm][-/.][dm]`)
	thousands = regexp.MustCompile(`(?i)[0#]\\? ?(\\k|" ?(k|nghìn|ngàn|[.,]000))`)
)

func (a archive) readFormats(name string, date1904 bool) (formats, error) {
	var styles struct {
		Written []numberFormat `xml:"numFmts>numFmt"`
		Cells   []numberFormat `xml:"cellXfs>xf"`
	}
	if a[name] != nil {
		if err := a.parse(name, &styles); err != nil {
			return formats{}, err
		}
	}
	written := map[int]numberFormat{}
	for _, f := range styles.Written {
		f.isDate, f.inThousands = datePiece.MatchString(literals.ReplaceAllString(f.Code, "")), thousands.MatchString(f.Code)
		written[f.ID] = f
	}
	for i, f := range styles.Cells {
		styles.Cells[i] = cmp.Or(written[f.ID], numberFormat{ID: f.ID, isDate: f.ID >= 14 && f.ID <= 17 || f.ID == 22})
	}
	return formats{byStyle: styles.Cells, date1904: date1904}, nil
}

func (f *formats) of(cell Cell) numberFormat {
	if !cell.IsNumber || int(cell.style) >= len(f.byStyle) {
		return numberFormat{}
	}
	return f.byStyle[cell.style]
}

// IsDate reports whether a cell is a number that is shown as a date.
func (f *formats) IsDate(cell Cell) bool { return f.of(cell).isDate }

// InThousands reports whether a cell is a number that is shown as so many thousands.
func (f *formats) InThousands(cell Cell) bool { return f.of(cell).inThousands }

// Shown returns a cell as a person sees it: a date as a date, and 7 in the format 000 as 007.
func (f *formats) Shown(cell Cell) string {
	format := f.of(cell)
	general := format.ID == 0 && format.Code == "" || strings.EqualFold(format.Code, "General")
	if !cell.IsNumber || general && !strings.ContainsAny(cell.Text, ".eE") {
		return cell.Text
	}
	shown, known := f.shown[cell]
	if !known {
		shown = cmp.Or(f.format(cell.Text, format), cell.Text)
		if len(f.shown) < maxShown {
			f.shown[cell] = shown
		}
	}
	return shown
}

// format returns "" for what excelize cannot show, which then stands as it is stored.
func (f *formats) format(number string, format numberFormat) string {
	const sheet, place = "Sheet1", "A1"
	if f.scratch == nil {
		// Excel shows these built-in formats as each computer is set. Here they are Vietnam's.
		f.scratch = excelize.NewFile(excelize.Options{ShortDatePattern: "dd/mm/yyyy", LongTimePattern: "hh:mm:ss"})
		f.scratchStyles, f.shown = map[numberFormat]int{}, map[Cell]string{}
		_ = f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.date1904}) // fails only for a damaged workbook
	}
	id, known := f.scratchStyles[format]
	if !known {
		style := excelize.Style{NumFmt: format.ID}
		if format.Code != "" {
			style = excelize.Style{CustomNumFmt: &format.Code}
		}
		id, _ = f.scratch.NewStyle(&style) // 0 is the general format
		f.scratchStyles[format] = id
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || f.scratch.SetCellFloat(sheet, place, value, -1, 64) != nil || f.scratch.SetCellStyle(sheet, place, place, id) != nil {
		return ""
	}
	shown, _ := f.scratch.GetCellValue(sheet, place)
	return plain.Line(shown)
}
