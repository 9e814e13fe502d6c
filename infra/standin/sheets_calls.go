package standin

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type sheetBlock struct {
	Range  string              `json:"range"`
	Values [][]json.RawMessage `json:"values,omitempty"`
}

// area is a range: whole rows, whole columns, or from one cell on. It counts from zero, and -1 means all.
type area struct {
	tab         *SheetTab
	column, row int
	lastRow     int
}

var rangeShape = regexp.MustCompile(`^'((?:[^']|'')+)'!([A-Z]*)(\d*)(?::[A-Z]*(\d*))?$`)

func (f *Spreadsheet) area(name string) (area, *googleError) {
	parts := rangeShape.FindStringSubmatch(name)
	if parts == nil || f.Tab(strings.ReplaceAll(parts[1], "''", "'")) == nil {
		return area{}, badSheetRequest("Unable to parse range: " + name)
	}
	var column int
	for _, letter := range parts[2] {
		column = column*26 + int(letter-'A') + 1
	}
	row, _ := strconv.Atoi(parts[3])
	last, _ := strconv.Atoi(parts[4])
	return area{f.Tab(strings.ReplaceAll(parts[1], "''", "'")), column - 1, row - 1, max(row, last) - 1}, nil
}

func (t *SheetTab) properties() map[string]any {
	grid := map[string]int{"columnCount": t.Columns}
	return map[string]any{"properties": map[string]any{"sheetId": t.ID, "title": t.Title, "gridProperties": grid}}
}

func (f *Spreadsheet) describe() any {
	var tabs []any
	for _, tab := range f.Tabs {
		tabs = append(tabs, tab.properties())
	}
	return map[string]any{"sheets": tabs}
}

func (f *Spreadsheet) read(ranges []string) (any, *googleError) {
	blocks := make([]sheetBlock, len(ranges))
	for i, name := range ranges {
		a, refusal := f.area(name)
		if refusal != nil {
			return nil, refusal
		}
		if a.column >= a.tab.Columns {
			return nil, badSheetRequest("Range exceeds grid limits.")
		}
		var rows [][]json.RawMessage
		for number, row := range a.tab.Rows {
			if a.column >= 0 {
				row = row[min(a.column, len(row)):min(a.column+1, len(row))]
			}
			if a.row < 0 || a.row <= number && number <= a.lastRow {
				rows = append(rows, withoutEmptyEnd(row))
			}
		}
		for len(rows) > 0 && len(rows[len(rows)-1]) == 0 {
			rows = rows[:len(rows)-1]
		}
		blocks[i] = sheetBlock{name, rows}
	}
	return map[string]any{"valueRanges": blocks}, nil
}

func withoutEmptyEnd(row []json.RawMessage) []json.RawMessage {
	shown, length := make([]json.RawMessage, len(row)), 0
	for i, cell := range row {
		shown[i] = json.RawMessage(`""`)
		if jsonText(cell) != "" {
			shown[i], length = cell, i+1
		}
	}
	return shown[:length]
}

var errNotRaw = badSheetRequest("The stand-in takes only RAW values.")

func (f *Spreadsheet) update(body []byte) (any, *googleError) {
	var request struct {
		Input string       `json:"valueInputOption"`
		Data  []sheetBlock `json:"data"`
	}
	if json.Unmarshal(body, &request) != nil || request.Input != "RAW" {
		return nil, errNotRaw
	}
	areas := make([]area, len(request.Data))
	for i, block := range request.Data {
		var refusal *googleError
		if areas[i], refusal = f.area(block.Range); refusal != nil {
			return nil, refusal
		}
		if refusal = areas[i].check(block.Values); refusal != nil {
			return nil, refusal
		}
	}
	for i, block := range request.Data {
		areas[i].write(block.Values)
	}
	return struct{}{}, nil
}

func (a area) check(rows [][]json.RawMessage) *googleError {
	if a.tab.Protected {
		return badSheetRequest("You are trying to edit a protected cell or object.")
	}
	if slices.ContainsFunc(rows, func(row []json.RawMessage) bool { return a.column+len(row) > a.tab.Columns }) {
		return badSheetRequest("Range exceeds grid limits.")
	}
	return nil
}

func (a area) write(rows [][]json.RawMessage) {
	a.tab.Rows = append(a.tab.Rows, make([][]json.RawMessage, max(0, a.row+len(rows)-len(a.tab.Rows)))...)
	for i, cells := range rows {
		row := &a.tab.Rows[a.row+i]
		*row = append(*row, make([]json.RawMessage, max(0, a.column+len(cells)-len(*row)))...)
		for j, cell := range cells {
			if string(cell) != "null" {
				(*row)[a.column+j] = cell
			}
		}
	}
}

// appendedCells is the request appendCells.
type appendedCells struct {
	SheetID int64
	Fields  string
	Rows    []struct {
		Values []struct{ UserEnteredValue map[string]json.RawMessage }
	}
}

// append writes after the last row that holds anything, from column A.
func (t *SheetTab) append(request appendedCells) *googleError {
	rows := make([][]json.RawMessage, len(request.Rows))
	for i, row := range request.Rows {
		for _, cell := range row.Values {
			value := json.RawMessage("null")
			for kind, given := range cell.UserEnteredValue {
				if (kind == "stringValue") != (given[0] == '"') || request.Fields != "userEnteredValue" {
					return badSheetRequest("Invalid value at 'requests[0].append_cells'.")
				}
				value = given
			}
			rows[i] = append(rows[i], value)
		}
	}
	at := area{tab: t, row: len(t.Rows)}
	for at.row > 0 && len(withoutEmptyEnd(t.Rows[at.row-1])) == 0 {
		at.row--
	}
	if refusal := at.check(rows); refusal != nil {
		return refusal
	}
	at.write(rows)
	return nil
}

func (f *Spreadsheet) reshape(body []byte) (any, *googleError) {
	var request struct {
		Requests [1]struct {
			AddSheet        *struct{ Properties struct{ Title string } }
			AppendCells     *appendedCells
			AppendDimension *struct {
				SheetID int64
				Length  int
			}
		}
	}
	err := json.Unmarshal(body, &request)
	switch change := request.Requests[0]; {
	case err == nil && change.AddSheet != nil && f.Tab(change.AddSheet.Properties.Title) == nil:
		return map[string]any{"replies": []any{map[string]any{"addSheet": f.addTab(change.AddSheet.Properties.Title).properties()}}}, nil
	case err == nil && change.AppendCells != nil:
		for _, tab := range f.Tabs {
			if tab.ID == change.AppendCells.SheetID {
				return struct{}{}, tab.append(*change.AppendCells)
			}
		}
	case err == nil && change.AppendDimension != nil:
		for _, tab := range f.Tabs {
			if tab.ID == change.AppendDimension.SheetID {
				tab.Columns += change.AppendDimension.Length
				return struct{}{}, nil
			}
		}
	}
	return nil, badSheetRequest("Invalid requests[0].")
}
