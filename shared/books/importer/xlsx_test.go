package importer_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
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
	return repacked(t, file, func(name string, content []byte) (string, []byte) {
		if name != partName {
			return name, content
		}
		if !bytes.Contains(content, []byte(old)) {
			t.Fatalf("%s is not in %s", old, content)
		}
		return name, bytes.Replace(content, []byte(old), []byte(replacement), 1)
	})
}

func repacked(t *testing.T, file string, change func(name string, content []byte) (string, []byte)) string {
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
		name, content := change(part.Name, content)
		partWriter, createErr := w.Create(name)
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
	const sheet = firstSheet
	good := workbook(t, cleanSheet)
	var rows strings.Builder
	for i := range grid.MaxRows {
		fmt.Fprintf(&rows, `<row r="%d"><c><v>%d</v></c></row>`, i+4, i)
	}
	for _, c := range []struct{ name, file, want string }{
		{"a text that is not there", rewritten(t, good, sheet, `t="s"><v>0<`, `t="s"><v>999<`), "file_damaged"},
		{"a sheet cut short", rewritten(t, good, sheet, "</sheetData></worksheet>", ""), "file_damaged"},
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

// cellsOf makes cells of CSV that has no quotes, with its numbers as numbers.
func cellsOf(csv string) (rows cells) {
	for line := range strings.Lines(csv) {
		var row []any
		for text := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), ",") {
			if n, err := strconv.ParseFloat(text, 64); err == nil && strconv.FormatFloat(n, 'f', -1, 64) == text {
				row = append(row, n)
			} else {
				row = append(row, text)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// merged returns a workbook of one sheet with these areas merged.
func merged(t *testing.T, csv string, areas ...string) string {
	t.Helper()
	list := ""
	for _, area := range areas {
		list += `<mergeCell ref="` + area + `"/>`
	}
	return rewritten(t, workbook(t, cellsOf(csv)), firstSheet, "</sheetData>", "</sheetData><mergeCells>"+list+"</mergeCells>")
}

const firstSheet = "xl/worksheets/sheet1.xml"

func TestACellMergedDownReachesEachRowButItsSumCountsOnce(t *testing.T) {
	t.Parallel()
	const family = "Mã đơn,Họ tên,SĐT,Hạn,Học phí\na,Lan,0901234567,5/3/2027,500000\nb,,,,600000\n,,,,1100000\nc,Huệ,,,700000"
	rows := rowsOf(t, "a family", merged(t, family, "B2:B4", "C2:C3", "D2:D5"))
	if len(rows) != 3 || rows[1].Name != "Lan" || rows[1].Phone != "0901234567" || rows[2].Phone != "" || rows[2].Due != cleanRows[0].Due {
		t.Errorf("got %+v", rows)
	}
	const items = "Mã đơn,Sản phẩm,Tổng tiền,Đã trả\na,Áo,500000,100000\n,Quần\nb,Mũ,90000"
	for want, file := range map[string]string{
		"a 500000/100000, b 90000": merged(t, items, "A2:A3", "C2:C3", "D2:D3"),
		`Row 3, column C (Học phí): the cell "900000" is merged over several orders`: merged(t, "Mã đơn,Họ tên,Học phí\na,An,900000\nb,Bình", "C2:C3"),
		"amount? $D $C $B": merged(t, "Mã đơn,Học phí\n,Toán,Văn,Tổng\na,50000,60000,110000", "A1:A2", "B1:D1"),
	} {
		if got := gist(read(file)); !strings.HasPrefix(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestWorkbooksOfOtherProgramsLoseNoCell(t *testing.T) {
	t.Parallel()
	good := workbook(t, cellsOf("Mã đơn,Tổng tiền,Đã trả\n7,900000,200000"))
	const row = `<c r="A2"><v>7</v></c><c r="B2"><v>900000</v></c><c r="C2"><v>200000</v></c>`
	for name, cells := range map[string]string{
		"empty styles":     strings.ReplaceAll(row, `2">`, `2" s="">`),
		"styles not there": strings.ReplaceAll(row, `2">`, `2" s="77" t="n">`),
		"no places":        `<c><v>7</v></c><c><v>900000</v></c><c><v>200000</v></c>`,
		"prefixes":         strings.NewReplacer("</", "</x:", "<", "<x:").Replace(row),
		"rich text": `<c t="inlineStr"><is><t>7</t><rPh><t>nana</t></rPh></is></c><c t="inlineStr"><is><r><t>900</t></r> <r><t>.000_x000D_</t></r></is></c>` +
			`<c t="str"><f>B2-700000</f><v>200000</v></c>`,
	} {
		if got := gist(read(rewritten(t, good, firstSheet, row, cells))); got != "7 900000/200000" {
			t.Errorf("%s: %s", name, got)
		}
	}
	moved := repacked(t, good, func(name string, content []byte) (string, []byte) {
		return strings.TrimPrefix(name, "xl/"), bytes.ReplaceAll(content, []byte("xl/"), nil)
	})
	if got := gist(read(moved)); got != "7 900000/200000" {
		t.Errorf("outside xl/: %s", got)
	}
}

func TestANumberCountsAsItsFormatShowsIt(t *testing.T) {
	t.Parallel()
	got := gist(read(workbook(t, cells{
		{"Mã đơn", "Số tiền", "Đã nộp"},
		{"a", formatted{value: 12_000, custom: `#,##0"k"`}, formatted{value: 46032, id: 14}},
		{"b", formatted{value: 1_500_000, custom: `#,##0,"k"`}, true},
		{"c", formatted{value: 33_333.33, id: 3}, false},
		{"d", formatted{value: 33_333.33, id: 3}},
		{"Tổng", formatted{value: 13_566_666.66, id: 3}},
	})))
	if want := "a 12000000/12000000, b 1500000/1500000, c 33333, d 33333"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPersonPicksAmongTabsOfOrders(t *testing.T) {
	t.Parallel()
	months := workbook(t, cells{{"Hướng dẫn"}}, cellsOf("THÁNG 1\nMã đơn,Số tiền\na,50000"), cellsOf("THÁNG 2\nMã đơn,Số tiền\na,60000"))
	for tab, want := range map[string]string{"": "tab? Sheet2 Sheet3", "sheet 3": "a 60000", "2": "a 50000", "Sheet1": "file_no_header", "4": "file_no_tab"} {
		if got := gist(readWith(months, importer.Choices{Tab: tab})); got != want {
			t.Errorf("%q: got %s, want %s", tab, got, want)
		}
	}
	if got := gist(read(workbook(t, cellsOf("Mã đơn,Số tiền\na,50000"), cellsOf("Mã thẻ,Họ tên\nb,An"), cellsOf("Mã thẻ,Họ tên,HP\nb,An,50000")))); got != "tab? Sheet1 Sheet3" {
		t.Errorf("with sums under a header that we do not know: %s", got)
	}
	pupils := cellsOf("Mã HS,Họ tên,Học phí\na,An,50000")
	if got := gist(read(workbook(t, pupils, pupils))); got != "tab? Sheet1 Sheet2" {
		t.Errorf("without a reference: %s", got)
	}
}
