package sheets

import (
	"context"
	"net/url"
)

// Tab is one sheet of a spreadsheet. Its ID survives a rename.
type Tab struct {
	ID    int64  `json:"sheetId"`
	Title string `json:"title"`
	Grid  struct {
		Columns int `json:"columnCount"`
	} `json:"gridProperties"`
}

// Tabs lists a spreadsheet's tabs.
func (c *Client) Tabs(ctx context.Context, spreadsheet string) ([]Tab, error) {
	var answer struct {
		Sheets []struct {
			Tab Tab `json:"properties"`
		} `json:"sheets"`
	}
	err := c.call(ctx, spreadsheet, "", url.Values{"fields": {"sheets.properties"}}, nil, &answer)
	tabs := make([]Tab, len(answer.Sheets))
	for i, sheet := range answer.Sheets {
		tabs[i] = sheet.Tab
	}
	return tabs, err
}

type change struct {
	AddTab     *addTab     `json:"addSheet,omitempty"`
	AddColumns *addColumns `json:"appendDimension,omitempty"`
	AddRows    *addRows    `json:"appendCells,omitempty"`
}

type addTab struct {
	Properties struct {
		Title string `json:"title"`
	} `json:"properties"`
}

type addColumns struct {
	TabID     int64  `json:"sheetId"`
	Dimension string `json:"dimension"`
	Length    int    `json:"length"`
}

type addRows struct {
	TabID  int64      `json:"sheetId"`
	Rows   []typedRow `json:"rows"`
	Fields string     `json:"fields"`
}

type typedRow struct {
	Cells []typedCell `json:"values"`
}

type typedCell struct {
	Value struct {
		Text    Cell `json:"stringValue,omitempty"`
		Boolean Cell `json:"boolValue,omitempty"`
		Number  Cell `json:"numberValue,omitempty"`
	} `json:"userEnteredValue,omitzero"`
}

func typed(cell Cell) (c typedCell) {
	switch text := string(cell); {
	case text == "" || text == `""`:
	case text[0] == '"':
		c.Value.Text = cell
	case text == "true" || text == "false":
		c.Value.Boolean = cell
	default:
		c.Value.Number = cell
	}
	return c
}

// AddRows adds rows after the last that holds anything, from the first column on. The call
// values:append would guess at a table instead, which a filter or a hidden column misleads.
func (c *Client) AddRows(ctx context.Context, spreadsheet string, tabID int64, rows [][]Cell) error {
	add := addRows{TabID: tabID, Rows: make([]typedRow, len(rows)), Fields: "userEnteredValue"}
	for i, row := range rows {
		for _, cell := range row {
			add.Rows[i].Cells = append(add.Rows[i].Cells, typed(cell))
		}
	}
	return c.change(ctx, spreadsheet, change{AddRows: &add}, &struct{}{})
}

// AddTab makes an empty tab.
func (c *Client) AddTab(ctx context.Context, spreadsheet, title string) (Tab, error) {
	var add addTab
	add.Properties.Title = title
	var answer struct {
		Replies [1]struct {
			Added struct {
				Tab Tab `json:"properties"`
			} `json:"addSheet"`
		} `json:"replies"`
	}
	err := c.change(ctx, spreadsheet, change{AddTab: &add}, &answer)
	return answer.Replies[0].Added.Tab, err
}

// AddColumns widens a tab, because a write outside its grid is refused.
func (c *Client) AddColumns(ctx context.Context, spreadsheet string, tabID int64, count int) error {
	return c.change(ctx, spreadsheet, change{AddColumns: &addColumns{tabID, "COLUMNS", count}}, &struct{}{})
}

func (c *Client) change(ctx context.Context, spreadsheet string, one change, answer any) error {
	body := struct {
		Changes []change `json:"requests"`
	}{[]change{one}}
	return c.call(ctx, spreadsheet, ":batchUpdate", nil, body, answer)
}
