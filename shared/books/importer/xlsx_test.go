package importer_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// formatted is a number in a cell with a number format: Excel's own by its id, or one that is written out.
type formatted struct {
	value  float64
	id     int
	custom string
}

type cells [][]any

var cleanSheet = cells{
	{"Mã đơn", "Tên khách", "SĐT", "Tổng tiền", "Tiền cọc", "Hạn", "Lớp"},
	{"HP-1", "Nguyễn An", 901234567, formatted{value: 1_500_000, custom: `#,##0 "₫"`}, formatted{value: 0.3, id: 9}, formatted{value: 46451, id: 14}, "6A"},
	{"HP-2", "Trần Bích", nil, 900_000.0000000001, nil, formatted{value: 46471 + 14.5/24, id: 22}},
}

// workbook returns an .xlsx with these sheets. A sheet whose first cell is "hidden" is so.
func workbook(t testing.TB, sheets ...cells) string {
	return workbookWith(t, excelize.WorkbookPropsOptions{}, sheets...)
}

func workbookWith(t testing.TB, properties excelize.WorkbookPropsOptions, sheets ...cells) string {
	t.Helper()
	book := excelize.NewFile()
	errs := []error{book.SetWorkbookProps(&properties)}
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		_, err := book.NewSheet(name)
		errs = append(errs, err, book.SetSheetVisible(name, rows[0][0] != "hidden"))
		for y, row := range rows {
			for x, value := range row {
				errs = append(errs, setCell(book, name, fmt.Sprintf("%c%d", 'A'+x, y+1), value))
			}
		}
	}
	file, err := book.WriteToBuffer()
	if err := errors.Join(append(errs, err)...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func setCell(book *excelize.File, sheet, cell string, value any) error {
	number, ok := value.(formatted)
	if !ok {
		return book.SetCellValue(sheet, cell, value)
	}
	style := excelize.Style{NumFmt: number.id}
	if number.custom != "" {
		style.CustomNumFmt = &number.custom
	}
	id, err := book.NewStyle(&style)
	return errors.Join(err, book.SetCellValue(sheet, cell, number.value), book.SetCellStyle(sheet, cell, cell, id))
}

// rewritten returns an .xlsx with some text of one part replaced.
func rewritten(t *testing.T, file, partName, old, replacement string) string {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, part := range archive.File {
		r, openErr := part.Open()
		content, readErr := io.ReadAll(r)
		if part.Name == partName {
			content = bytes.Replace(content, []byte(old), []byte(replacement), 1)
		}
		partWriter, createErr := w.Create(part.Name)
		_, writeErr := partWriter.Write(content)
		if err := errors.Join(openErr, readErr, createErr, writeErr); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWorkbooksAsPeopleSaveThemGiveTheSameOrders(t *testing.T) {
	t.Parallel()
	head, first, second := cleanSheet[0], cleanSheet[1], cleanSheet[2]
	for name, file := range map[string]string{
		"clean":               workbook(t, cleanSheet),
		"a title and a total": workbook(t, cells{{"HỌC PHÍ THÁNG 3"}, {}, head, first, {}, {}, second, {nil, "Tổng", nil, 2_400_000}}),
		"other sheets":        workbook(t, cells{{"Hướng dẫn"}}, cleanSheet, cells{{"hidden"}, head, first}),
		"an old Mac's dates": workbookWith(t, excelize.WorkbookPropsOptions{Date1904: new(true)}, cells{
			head, {"HP-1", "Nguyễn An", "0901234567", "1.500.000", formatted{value: 450, custom: `0"k"`}, 44989, "6A"}, {"HP-2", "Trần Bích", nil, 900_000, 0, 45009 + 14.5/24},
		}),
	} {
		if got := rowsOf(t, name, file); !reflect.DeepEqual(got, cleanRows) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", name, got, cleanRows)
		}
	}
}

func TestANumberInATextColumnIsReadAsItIsShown(t *testing.T) {
	t.Parallel()
	rows := rowsOf(t, "numbers", workbook(t, cells{
		{"reference", "amount", "note"},
		{formatted{value: 7, custom: "000"}, 50_000, formatted{value: 46451, id: 14}},
		{"text", 50_000, "text"},
		{},
		{formatted{value: 1001, id: 3}, formatted{value: 33_333.33, id: 3}, 8},
		{202703050001234, 50_000, 1.5},
	}))
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprint(row.Reference, " ", row.Amount, " ", row.Metadata["note"]))
	}
	if want := []string{"007 50000 05/03/2027", "text 50000 text", "1001 33333 8", "202703050001234 50000 1.5"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestADoubtfulOrHarmfulWorkbookIsRefused(t *testing.T) {
	t.Parallel()
	const sheet = "xl/worksheets/sheet1.xml"
	good := workbook(t, cleanSheet)
	var rows strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&rows, `<row r="%d"><c><v>%d</v></c></row>`, i+4, i)
	}
	for _, c := range []struct{ name, file, want string }{
		{"two sheets of orders", workbook(t, cleanSheet, cleanSheet), `file_several_sheets: Several sheets hold orders ("Sheet1, Sheet2")`},
		{
			"days and months swapped", workbook(t, cells{{"reference", "amount", "due"}, {"a", 50_000, formatted{value: 46510, id: 14}}, {"b", 50_000, "25/3/2027"}}),
			"Row 2, column C (due): Excel may have swapped the day and the month",
		},
		{"sums in thousands", workbook(t, cells{{"reference", "amount"}, {}, {"a", formatted{value: 1500, id: 3}}}), `Row 3, column B (amount): "1,500" may be meant in thousands`},
		{"cut short", good[:len(good)/2], "file_damaged"},
		{"broken XML", rewritten(t, good, sheet, `<row r="3"`, `& <row r="3"`), "file_damaged"},
		{"too many rows", rewritten(t, good, sheet, "</sheetData>", rows.String()+"</sheetData>"), "file_too_many_rows"},
		{"a far column", rewritten(t, good, sheet, `r="G2"`, `r="XFD2"`), "file_too_large"},
		{"a bomb of cells", rewritten(t, good, sheet, "</row>", strings.Repeat("<c/>", 1<<19)+"</row>"), "file_too_large"},
		{"a bomb of styles", rewritten(t, good, "xl/styles.xml", "</cellXfs>", strings.Repeat("<xf/>", 1<<19)+"</cellXfs>"), "file_too_large"},
	} {
		if got := refusal(c.file); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}
