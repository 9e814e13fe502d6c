package importer

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/spreadsheet"
)

// maxFields bounds the memory that one very wide row can take.
const maxFields = 100 * MaxRows

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func readCSV(data []byte, lang i18n.Language, onRow func()) (Sheet, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(decoded) {
		return Sheet{}, refuse("file_not_utf8", lang.Say(
			"Tệp không phải .xlsx hay CSV mã UTF-8. Hãy lưu lại (Save As) thành .xlsx hoặc \"CSV UTF-8\".",
			"The file is neither .xlsx nor CSV in UTF-8. Save it as .xlsx or as \"CSV UTF-8\"."))
	}
	text := lineEnds.Replace(string(decoded))
	switch start := strings.TrimSpace(text); {
	case start == "":
		return Sheet{}, refuse("file_empty", lang.Say("Tệp trống.", "The file is empty."))
	case start[0] == '<':
		return Sheet{}, refuse("file_old_xls", lang.Say(
			"Tệp này là trang web hoặc XML, dù tên có thể là .xls. Hãy mở bằng Excel và lưu lại (Save As) thành .xlsx.",
			"This file is a web page or XML, though its name may say .xls. Open it in Excel and save it as .xlsx."))
	}
	var tables []table
	for _, separator := range ",;\t" {
		if strings.Count(text, string(separator)) > maxFields {
			return Sheet{}, tooManyCells(lang)
		}
		tables = append(tables, table{name: "CSV", lines: csvLines(text, separator)})
	}
	return readTables(tables, lang, onRow)
}

// errQuotes is the error of a CSV line whose quotes do not pair. Later lines can still be read.
var errQuotes = errors.New("unpaired quotes")

// csvLines numbers rows as a spreadsheet does: a line break inside a cell starts none.
func csvLines(text string, separator rune) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		records := csv.NewReader(strings.NewReader(text))
		records.Comma, records.FieldsPerRecord, records.TrimLeadingSpace = separator, -1, separator != '\t'
		for breaksInCells := 0; ; {
			values, err := records.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if bad, ok := errors.AsType[*csv.ParseError](err); ok {
				if !yield(line{number: bad.StartLine - breaksInCells}, errQuotes) {
					return
				}
				continue
			}
			start, _ := records.FieldPos(0)
			l := line{number: start - breaksInCells, values: values}
			for i, value := range values {
				breaksInCells += strings.Count(value, "\n")
				values[i] = spreadsheet.Unguard(value)
			}
			if !yield(l, nil) {
				return
			}
		}
	}
}
