package standin

import (
	"encoding/json"
	"fmt"
	"net/url"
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
}

var rangeShape = regexp.MustCompile(`^'((?:[^']|'')+)'!([A-Z]*)(\d*)(?::[A-Z]*\d*)?$`)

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
	return area{f.Tab(strings.ReplaceAll(parts[1], "''", "'")), column - 1, row - 1}, nil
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
		var rows [][]json.RawMessage
		for number, row := range a.tab.Rows {
			if a.column >= 0 {
				row = row[min(a.column, len(row)):min(a.column+1, len(row))]
			}
			if a.row < 0 || a.row == number {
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

// append finds the table as Sheets does: it ends at the first empty row, and starts in its leftmost filled column.
func (f *Spreadsheet) append(at string, query url.Values, body []byte) (any, *googleError) {
	var block sheetBlock
	if json.Unmarshal(body, &block) != nil || query.Get("valueInputOption") != "RAW" {
		return nil, errNotRaw
	}
	a, refusal := f.area(at)
	if refusal != nil {
		return nil, refusal
	}
	for ; a.row < len(a.tab.Rows); a.row++ {
		filled := slices.IndexFunc(a.tab.Rows[a.row], func(cell json.RawMessage) bool { return jsonText(cell) != "" })
		if filled < 0 {
			break
		}
		a.column = min(a.column, filled)
	}
	if refusal := a.check(block.Values); refusal != nil {
		return nil, refusal
	}
	if query.Get("insertDataOption") == "INSERT_ROWS" {
		a.tab.Rows = slices.Insert(a.tab.Rows, a.row, make([][]json.RawMessage, len(block.Values))...)
	}
	a.write(block.Values)
	written := fmt.Sprintf("'%s'!%c%d:Z%d", a.tab.Title, 'A'+a.column, a.row+1, a.row+len(block.Values))
	return map[string]any{"updates": map[string]string{"updatedRange": written}}, nil
}

func (f *Spreadsheet) reshape(body []byte) (any, *googleError) {
	var request struct {
		Requests [1]struct {
			AddSheet        *struct{ Properties struct{ Title string } }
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
