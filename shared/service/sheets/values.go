package sheets

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"
)

// Cell is a JSON string, number or boolean. Writing a nil Cell leaves the cell as it is.
type Cell = json.RawMessage

// TextCell returns a Cell that holds s.
func TextCell(s string) Cell {
	cell, _ := json.Marshal(s) // a string always encodes
	return cell
}

// Text is what a cell holds, with a number written in one way only.
func Text(cell Cell) string {
	var s string
	if json.Unmarshal(cell, &s) == nil {
		return s
	}
	if number, err := strconv.ParseFloat(string(cell), 64); err == nil {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return string(cell)
}

// Block is rows of cells. In what is read, empty cells and rows at the end are left out.
type Block struct {
	Range string   `json:"range,omitempty"`
	Rows  [][]Cell `json:"values"`
}

// Read returns one Block for each of the ranges, in one call.
func (c *Client) Read(ctx context.Context, spreadsheet string, ranges []string) ([]Block, error) {
	var answer struct {
		Blocks []Block `json:"valueRanges"`
	}
	query := url.Values{"ranges": ranges, "valueRenderOption": {"UNFORMATTED_VALUE"}}
	if err := c.call(ctx, spreadsheet, "/values:batchGet", query, nil, &answer); err != nil {
		return nil, err
	}
	if len(answer.Blocks) != len(ranges) {
		return nil, &Refusal{Unavailable, "Google Sheets did not return the ranges that were asked for"}
	}
	return answer.Blocks, nil
}

// Write replaces the cells that start at each Block's range, in one call.
func (c *Client) Write(ctx context.Context, spreadsheet string, blocks []Block) error {
	body := struct {
		Input  string  `json:"valueInputOption"`
		Blocks []Block `json:"data"`
	}{"RAW", blocks}
	return c.call(ctx, spreadsheet, "/values:batchUpdate", nil, body, &struct{}{})
}
