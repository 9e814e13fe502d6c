package console

import (
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/config/evidence"
	"github.com/tingting/tingting/shared/service/sheets"
)

// sheetsStep is proven by opening a spreadsheet that the owner has shared.
func sheetsStep() step {
	return step{name: "sheets", payments: optional, look: lookAtSheets, data: sheetsData, act: actOnSheets}
}

const openedSheet = "spreadsheet"

func lookAtSheets(v *visit, _ *pgx.Batch) func(evidence.Seen) stage {
	return func(seen evidence.Seen) stage {
		return stageOf(v.console.Settings.GoogleKey != "", seen.Since(openedSheet, v.changedAt("TINGTING_GOOGLE_KEY")))
	}
}

// sheetsData is the address to share with, or "".
func sheetsData(v *visit) (any, error) {
	if client := v.console.setup.Sheets; client != nil {
		return client.Email, nil
	}
	return "", nil
}

func actOnSheets(v *visit) error {
	s, client := sheetsStep(), v.console.setup.Sheets
	if !v.posted.Has("sheet_link") || client == nil {
		return v.saveForm(v.edited("GOOGLE_KEY"), s.page, s.path())
	}
	id := sheets.IDOf(strings.TrimSpace(v.posted.Get("sheet_link")))
	if !sheets.IsID(id) {
		return v.again(fieldError{fault.Invalid("not_a_sheet", "that is not a spreadsheet's link"), "sheet_link"}, s.page)
	}
	if _, err := client.Tabs(v.ctx, id); err != nil {
		return v.again(fieldError{fault.Invalid("sheet_closed", "%v", err), "sheet_link"}, s.page)
	}
	if err := evidence.Note(v.ctx, v.console.DB, openedSheet); err != nil {
		return err
	}
	return v.done(s.path(), "sheet_opened")
}
