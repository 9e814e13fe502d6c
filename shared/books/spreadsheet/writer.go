package spreadsheet

import (
	"io"
	"io/fs"
)

// An encoder writes one format.
type encoder interface {
	start(header []string) error
	row(cells []Cell) error
	finish() error
	release()
}

// A Writer writes a header and then rows, without keeping them in memory. Its
// first error is returned by every later call.
type Writer struct {
	encoder encoder
	err     error
}

// NewWriter starts a file with this header. The file is whole only after Close.
func NewWriter(w io.Writer, f Format, header []string) *Writer {
	var e encoder = newCSV(w)
	if f == XLSX {
		e = newXLSX(w)
	}
	return &Writer{e, e.start(header)}
}

// Write adds one row.
func (w *Writer) Write(cells ...Cell) error {
	if w.err == nil {
		w.err = w.encoder.row(cells)
	}
	return w.err
}

// Close finishes the file. It does not close the io.Writer.
func (w *Writer) Close() error {
	defer w.Discard()
	if w.err != nil {
		return w.err
	}
	return w.encoder.finish()
}

// Discard gives up an unfinished file, and removes the temporary file that a
// large .xlsx needs. It does nothing after Close, so it can be deferred.
func (w *Writer) Discard() {
	w.encoder.release()
	if w.err == nil {
		w.err = fs.ErrClosed
	}
}
