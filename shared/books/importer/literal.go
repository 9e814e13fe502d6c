package importer

import "strings"

// Some text means something else in a cell: nothing, a total, an error or a rounded
// number. An export puts an apostrophe before it, as people do in a spreadsheet.

func meansSomethingElse(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && (IsBlank(text) || isTotalLabel(text) || isFormulaError(text) || isRounded(text))
}

func markLiteral(text string) string {
	if meansSomethingElse(text) {
		return "'" + text
	}
	return text
}

func readLiteral(cell string) string {
	if text, marked := strings.CutPrefix(cell, "'"); marked && meansSomethingElse(text) {
		return text
	}
	return cell
}
