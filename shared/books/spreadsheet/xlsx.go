package spreadsheet

import (
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/tingting/tingting/shared/base/plain"
)

const (
	sheetName = "Sheet1"
	// columnWidth fits a date with its time. In a narrower column Excel shows ####.
	columnWidth = 20
)

// The text format keeps the 0 of a phone number when someone edits the cell.
var numberFormats = map[kind]string{text: "@", number: "#,##0", moment: "dd/mm/yyyy hh:mm:ss", day: "dd/mm/yyyy"}

type xlsxEncoder struct {
	out    io.Writer
	file   *excelize.File
	stream *excelize.StreamWriter
	styles map[kind]int
	rows   int
}

func newXLSX(w io.Writer) *xlsxEncoder {
	return &xlsxEncoder{out: w, file: excelize.NewFile(), styles: map[kind]int{}}
}

func (e *xlsxEncoder) start(header []string) (err error) {
	for _, kind := range []kind{text, number, moment, day} {
		if e.styles[kind], err = e.file.NewStyle(&excelize.Style{CustomNumFmt: new(numberFormats[kind])}); err != nil {
			return err
		}
	}
	bold, err := e.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	// A new sheet says that it is one cell, and some readers then read no more.
	if err := e.file.SetSheetDimension(sheetName, ""); err != nil {
		return err
	}
	if e.stream, err = e.file.NewStreamWriter(sheetName); err != nil {
		return err
	}
	if err := e.stream.SetColWidth(1, max(1, len(header)), columnWidth); err != nil {
		return err
	}
	if err := e.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	values := make([]any, len(header))
	for i, name := range header {
		values[i] = excelize.Cell{StyleID: bold, Value: plain.Line(name)}
	}
	return e.add(values)
}

func (e *xlsxEncoder) row(cells []Cell) error {
	values := make([]any, len(cells))
	for i, cell := range cells {
		switch style := e.styles[cell.kind]; cell.kind {
		case text:
			if line := plain.Line(cell.text); line != "" {
				values[i] = excelize.Cell{StyleID: style, Value: line}
			}
		case number:
			values[i] = excelize.Cell{StyleID: style, Value: cell.number}
		case moment, day:
			values[i] = excelize.Cell{StyleID: style, Value: cell.time}
		case blank:
		}
	}
	return e.add(values)
}

func (e *xlsxEncoder) add(values []any) error {
	e.rows++
	return e.stream.SetRow("A"+strconv.Itoa(e.rows), values)
}

func (e *xlsxEncoder) finish() error {
	if err := e.stream.Flush(); err != nil {
		return err
	}
	return e.file.Write(e.out)
}

func (e *xlsxEncoder) release() {
	_ = e.file.Close() // it only removes temporary files
}
