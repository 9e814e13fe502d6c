package spreadsheet_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/tingting/tingting/shared/books/spreadsheet"
)

// It is already 5 March in Vietnam.
var evening = time.Date(2027, 3, 4, 18, 0, 0, 0, time.UTC)

func write(t *testing.T, format spreadsheet.Format, cells ...spreadsheet.Cell) *bytes.Buffer {
	t.Helper()
	var file bytes.Buffer
	w := spreadsheet.NewWriter(&file, format, []string{"id", "=ghi chú"})
	if err := errors.Join(w.Write(cells...), w.Close()); err != nil {
		t.Fatal(err)
	}
	return &file
}

func everyKind() []spreadsheet.Cell {
	return []spreadsheet.Cell{
		spreadsheet.Number(-1500000), spreadsheet.Text("Chị Mai,\n\"áo\""), spreadsheet.Blank(), spreadsheet.Time(evening), spreadsheet.Day(evening),
		spreadsheet.Time(time.Time{}), spreadsheet.Text("0901234567"), spreadsheet.Text("=1+1"), spreadsheet.Text("a_x0041_<b>"),
	}
}

func TestCSVIsWrittenForExcel(t *testing.T) {
	t.Parallel()
	const want = "\uFEFFid,'=ghi chú\r\n" + `-1500000,"Chị Mai, ""áo""",,2027-03-05 01:00:00,2027-03-05,,"=""0901234567""",'=1+1,a_x0041_<b>` + "\r\n"
	if got := write(t, spreadsheet.CSV, everyKind()...).String(); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestXLSXHoldsRealNumbersAndDatesAndNoFormula(t *testing.T) {
	t.Parallel()
	book, err := excelize.OpenReader(write(t, spreadsheet.XLSX, everyKind()...))
	if err != nil {
		t.Fatal(err)
	}
	shown, err := book.GetRows("Sheet1")
	want := []string{"-1,500,000", `Chị Mai, "áo"`, "", "05/03/2027 01:00:00", "05/03/2027", "", "0901234567", "=1+1", "a_x0041_<b>"}
	if err != nil || len(shown) != 2 || !slices.Equal(shown[1], want) {
		t.Errorf("the sheet shows %q, %v", shown, err)
	}
	for cell, want := range map[string]string{"A2": "-1500000", "E2": "46451"} {
		if got, err := book.GetCellValue("Sheet1", cell, excelize.Options{RawCellValue: true}); got != want {
			t.Errorf("%s holds %q, %v; want %s", cell, got, err, want)
		}
	}
	if size, err := book.GetSheetDimension("Sheet1"); size == "A1" || err != nil {
		t.Errorf("the sheet says that it covers %q, %v", size, err)
	}
	if formula, err := book.GetCellFormula("Sheet1", "H2"); formula != "" || err != nil {
		t.Errorf("text became the formula %q, %v", formula, err)
	}
}

func TestGuardedTextReadsBack(t *testing.T) {
	t.Parallel()
	for text, guarded := range map[string]string{
		"Mai": "Mai", "O'Neil": "O'Neil", "007": `="007"`, "12E5": `="12E5"`, "MAR12": `="MAR12"`, "3/5": `="3/5"`,
		"+14155550100": "'+14155550100", "@x": "'@x", "a;=b; -c": "a;'=b;' -c", `="1"`: `'="1"`,
		strings.Repeat("1", 256): "'" + strings.Repeat("1", 256),
	} {
		records, err := csv.NewReader(write(t, spreadsheet.CSV, spreadsheet.Text(text), spreadsheet.Blank())).ReadAll()
		if err != nil || records[1][0] != guarded || spreadsheet.Unguard(guarded) != text {
			t.Errorf("%q is written as %q, %v, and read as %q", text, records, err, spreadsheet.Unguard(guarded))
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"orders.csv", "ORDERS.XLSX"} {
		reader, closed := io.Pipe()
		reader.Close()
		w := spreadsheet.NewWriter(closed, spreadsheet.FormatOf(name), []string{"id"})
		if err := errors.Join(w.Write(spreadsheet.Number(1)), w.Close()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: %v", name, err)
		}
		if got := spreadsheet.FormatOf(name).Extension(); !strings.HasSuffix(strings.ToLower(name), got) {
			t.Errorf("%s is taken for %s", name, got)
		}
	}
}
