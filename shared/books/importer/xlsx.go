package importer

import (
	"archive/zip"
	"bytes"
	"iter"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/tingting/tingting/shared/base/i18n"
)

// Excel shows these built-in formats as each computer is set. Here they are Vietnam's.
var workbookOptions = excelize.Options{
	UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxPartInMemory, ShortDatePattern: "dd/mm/yyyy", LongTimePattern: "hh:mm:ss",
}

func readXLSX(data []byte, lang i18n.Language, onRow func()) (Sheet, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Sheet{}, damaged(lang)
	}
	if unzipsTooLarge(archive) {
		return Sheet{}, tooManyCells(lang)
	}
	if slices.ContainsFunc(archive.File, hasTooManyRows) {
		return Sheet{}, tooManyRows(lang)
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), workbookOptions)
	if book != nil {
		defer book.Close()
	}
	if err != nil || book.SheetCount == 0 {
		return Sheet{}, damaged(lang)
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return Sheet{}, damaged(lang)
	}
	var tables []table
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); visible {
			tables = append(tables, table{name, sheetLines(book, name, lang), properties.Date1904 != nil && *properties.Date1904})
		}
	}
	sheet, err := readTables(tables, lang, onRow)
	if err == nil && !isWellFormed(archive) {
		return Sheet{}, damaged(lang)
	}
	return sheet, err
}

func damaged(lang i18n.Language) error {
	return refuse("file_damaged", lang.Say(
		"Tệp bị hỏng, hoặc không phải .xlsx (như .ods, .numbers, .zip). Hãy mở và lưu lại thành .xlsx hoặc CSV.",
		"The file is damaged, or is not .xlsx (such as .ods, .numbers or .zip). Open it and save it as .xlsx or CSV."))
}

// sheetLines yields a sheet's stored values: a date is its serial, and a formula its last result.
func sheetLines(book *excelize.File, name string, lang i18n.Language) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		rows, err := book.Rows(name)
		if err != nil {
			yield(line{}, damaged(lang))
			return
		}
		defer rows.Close()
		display := displayedRows{book: book, sheet: name}
		defer display.close()

		for number := 1; rows.Next(); number++ {
			values, err := rows.Columns(excelize.Options{RawCellValue: true})
			if err != nil {
				yield(line{}, damaged(lang))
				return
			}
			if len(values) > 0 && !yield(line{number, values, func() []string { return display.row(number) }}, nil) {
				return
			}
		}
		if rows.Error() != nil {
			yield(line{}, damaged(lang))
		}
	}
}

// displayedRows reads a sheet a second time, with its number formats, as far as it is asked to.
type displayedRows struct {
	book   *excelize.File
	sheet  string
	rows   *excelize.Rows
	number int
	cells  []string
}

// row returns the cells of this row, or none if it cannot. It only moves down.
func (d *displayedRows) row(number int) []string {
	if d.rows == nil {
		rows, err := d.book.Rows(d.sheet)
		if err != nil {
			return nil
		}
		d.rows = rows
	}
	for d.number < number && d.rows.Next() {
		d.number++
		d.cells, _ = d.rows.Columns(excelize.Options{RawCellValue: d.number < number}) // the first reading reports its errors
	}
	return d.cells
}

func (d *displayedRows) close() {
	if d.rows != nil {
		d.rows.Close()
	}
}
