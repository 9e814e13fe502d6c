// Package sheet keeps rows in Google Sheets. Every attempt first reads which
// keys are there, so no retry adds a row twice. It writes only the columns that
// a row names, and finds them by their headers in row 1.
package sheet

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/sheets"
)

// Kind is the task of one Row.
const Kind = "sheet.row"

// Kinds go to Google Sheets.
var Kinds = []string{Kind}

// Row is the payload of Kind.
type Row struct {
	Spreadsheet string        `json:"spreadsheet"`
	Tab         string        `json:"tab"`
	Headers     []string      `json:"headers"`
	Cells       []sheets.Cell `json:"cells"`
	// Key is the header of the cell that identifies the row.
	Key string `json:"key"`
}

// Marked makes a row that has no key of its own: it is added once, with id in a last column.
func (r Row) Marked(id string) Row {
	r.Key = sheets.RunHeader
	r.Headers = append(slices.Clip(r.Headers), sheets.RunHeader)
	r.Cells = append(slices.Clip(r.Cells), sheets.TextCell(id))
	return r
}

// Draft drafts the row, in its spreadsheet's lane.
func (r Row) Draft() queue.Draft { return queue.NewSend(Kind, r).In("sheet:" + r.Spreadsheet) }

func (r Row) wellFormed() bool {
	return len(r.Headers) == len(r.Cells) && slices.Contains(r.Headers, r.Key)
}

func (r Row) keyText() string { return keyText(r.Cells[slices.Index(r.Headers, r.Key)]) }

func keyText(cell sheets.Cell) string { return strings.TrimSpace(sheets.Text(cell)) }

// Lacks returns the setting without which no row is written, or "".
func Lacks(s *config.Settings) string {
	if s.GoogleKey == "" {
		return "TINGTING_GOOGLE_KEY"
	}
	return ""
}

// Open returns the client of the settings' service account.
func Open(s *config.Settings) (*sheets.Client, error) {
	client, err := sheets.New(s.GoogleKey, s.SheetsURL, strings.TrimSuffix(s.GoogleTokenURL, "/token")+"/token")
	if err != nil {
		return nil, fmt.Errorf("TINGTING_GOOGLE_KEY: %w", err)
	}
	return client, nil
}

// Handlers work Kinds.
func Handlers(s *config.Settings, db *store.DB, _ *slog.Logger) ([]queue.Handler, error) {
	client, err := Open(s)
	if err != nil {
		return nil, err
	}
	return []queue.Handler{NewWriter(db, client, WithinQuota).Handler()}, nil
}
