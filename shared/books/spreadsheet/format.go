// Package spreadsheet writes rows as CSV or .xlsx. In both, text from outside
// stays text: a spreadsheet program neither runs it nor converts it.
package spreadsheet

import (
	"path/filepath"
	"strings"
)

// Format is a kind of file. The zero Format is written as CSV.
type Format string

const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// FormatOf returns the format that a file's name asks for: CSV, unless it ends in .xlsx.
func FormatOf(fileName string) Format {
	if strings.EqualFold(filepath.Ext(fileName), XLSX.Extension()) {
		return XLSX
	}
	return CSV
}

// Extension is the end of a file's name, with its dot.
func (f Format) Extension() string {
	if f == XLSX {
		return ".xlsx"
	}
	return ".csv"
}

// ContentType is the format's HTTP Content-Type.
func (f Format) ContentType() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}
