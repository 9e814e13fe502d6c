package spreadsheet

import (
	"bufio"
	"encoding/csv"
	"io"
	"strconv"
	"time"
)

type csvEncoder struct {
	out     *bufio.Writer
	records *csv.Writer
	record  []string
}

func newCSV(w io.Writer) *csvEncoder {
	out := bufio.NewWriter(w)
	records := csv.NewWriter(out)
	records.UseCRLF = true
	return &csvEncoder{out: out, records: records}
}

func (e *csvEncoder) start(header []string) error {
	// Without the mark, Excel reads Vietnamese in the machine's own code page.
	if _, err := e.out.WriteString("\uFEFF"); err != nil {
		return err
	}
	cells := make([]Cell, len(header))
	for i, name := range header {
		cells[i] = Text(name)
	}
	return e.row(cells)
}

func (e *csvEncoder) row(cells []Cell) error {
	e.record = e.record[:0]
	for _, cell := range cells {
		e.record = append(e.record, csvField(cell))
	}
	return e.records.Write(e.record)
}

func csvField(cell Cell) string {
	switch cell.kind {
	case text:
		return guard(cell.text)
	case number:
		return strconv.FormatInt(cell.number, 10)
	case moment:
		return cell.time.Format(time.DateTime)
	case day:
		return cell.time.Format(time.DateOnly)
	default:
		return ""
	}
}

func (e *csvEncoder) finish() error {
	e.records.Flush()
	return e.out.Flush() // it keeps the error of any earlier write
}

func (e *csvEncoder) release() {}
