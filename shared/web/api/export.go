package api

import (
	"cmp"
	"io"
	"net/http"

	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/books/spreadsheet"
)

func (a *API) export(w http.ResponseWriter, r *http.Request) error {
	q := readQuery(r)
	filter, name := q.transactionFilter(), cmp.Or(q.word("format"), "csv")
	if name != "csv" && name != "xlsx" {
		q.refuse("format", "must be csv or xlsx")
	}
	if err := q.done(); err != nil {
		return err
	}
	format := spreadsheet.FormatOf("." + name)
	return inbound.Download(w, r, report.ExportName(filter, format), format.ContentType(), func(file io.Writer) error {
		return a.Reports.Export(r.Context(), file, format, filter)
	})
}
