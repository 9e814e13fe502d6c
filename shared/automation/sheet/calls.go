package sheet

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/sheets"
)

// read learns each tab's headers and keys: in one call, unless a key's column is new to us or has moved.
func (b *book) read(ctx context.Context, plans []*plan) error {
	for range 3 {
		var ranges []string
		for _, p := range plans {
			ranges = append(ranges, sheets.Range(p.Title, "1:1"))
			for _, column := range p.keyColumns() {
				ranges = append(ranges, sheets.Range(p.Title, sheets.Column(column)+":"+sheets.Column(column)))
			}
		}
		blocks, err := b.client.Read(ctx, b.id, ranges)
		if err != nil {
			return err
		}
		moved := false
		for _, p := range plans {
			asked := p.keyColumns()
			p.learn(blocks[0], asked, blocks[1:])
			blocks = blocks[1+len(asked):]
			moved = moved || !slices.Equal(asked, p.keyColumns())
		}
		if !moved {
			return nil
		}
	}
	return errors.New("the spreadsheet's columns are being moved")
}

func (p *plan) learn(headers sheets.Block, columns []int, keys []sheets.Block) {
	p.headers, p.rowsOf = nil, map[key][]int{}
	for _, cell := range slices.Concat(headers.Rows...) {
		p.headers = append(p.headers, sheets.Fold(sheets.Text(cell)))
	}
	for i, column := range columns {
		for row, cells := range keys[i].Rows {
			if row > 0 && len(cells) > 0 && keyText(cells[0]) != "" {
				k := key{column, keyText(cells[0])}
				p.rowsOf[k] = append(p.rowsOf[k], row)
			}
		}
	}
}

// update writes the new headers and the changed rows.
func (b *book) update(ctx context.Context, plans []*plan) error {
	var blocks []sheets.Block
	var changed []*plan
	for _, p := range plans {
		if len(p.newHeaders) > 0 {
			if err := b.widen(ctx, p.page); err != nil {
				return err
			}
			blocks = append(blocks, sheets.Block{Range: sheets.At(p.Title, len(p.headers)-len(p.newHeaders), 0), Rows: [][]sheets.Cell{p.newHeaders}})
		}
		for _, l := range p.changed {
			blocks = append(blocks, sheets.Block{Range: sheets.At(p.Title, 0, l.row), Rows: [][]sheets.Cell{l.cells}})
		}
		if len(p.changed) > 0 {
			changed = append(changed, p)
		}
	}
	if len(blocks) == 0 {
		return nil
	}
	if err := b.client.Write(ctx, b.id, blocks); err != nil || len(changed) == 0 {
		return err
	}
	return b.verify(ctx, changed)
}

func (b *book) widen(ctx context.Context, p *page) error {
	if p.Grid.Columns == 0 || len(p.headers) <= p.Grid.Columns {
		return nil
	}
	more := len(p.headers) - p.Grid.Columns
	p.Grid.Columns += more
	return b.client.AddColumns(ctx, b.id, p.ID, more)
}

// verify reads the keys again. Sheets has no conditional write, so a sort between
// our read and our write puts a row on top of another. That can only be noticed.
func (b *book) verify(ctx context.Context, plans []*plan) error {
	after := make([]*plan, len(plans))
	for i, p := range plans {
		after[i] = &plan{page: &page{p.Tab, p.headers}, entries: p.entries}
	}
	if err := b.read(ctx, after); err != nil {
		return err
	}
	for i, p := range plans {
		lost := lostKeys(p.rowsOf, after[i].rowsOf)
		for _, l := range p.changed {
			if len(after[i].rowsOf[l.key]) > len(p.rowsOf[l.key]) {
				l.end(queue.Fail(fmt.Errorf("the tab %s was sorted while row %d was being written, so that row replaced another (missing now: %s); undo this in the sheet's version history",
					p.Title, l.row+1, lost)))
			} else {
				l.end(p.done(l.row))
			}
		}
	}
	return nil
}

func lostKeys(before, after map[key][]int) string {
	var lost []string
	for k := range before {
		if after[k] == nil {
			lost = append(lost, k.text)
		}
	}
	slices.Sort(lost)
	return strings.Join(lost[:min(len(lost), 10)], ", ")
}

var firstCell = regexp.MustCompile(`^([A-Z]+)(\d+)`)

// add appends the new rows. Sheets starts them in the table's first column, which is that of the first header.
func (b *book) add(ctx context.Context, p *plan) error {
	if len(p.added) == 0 {
		return nil
	}
	first := slices.IndexFunc(p.headers, func(header string) bool { return header != "" })
	rows := make([][]sheets.Cell, len(p.added))
	for i, l := range p.added {
		rows[i] = l.cells[first:]
	}
	landed, err := b.client.Append(ctx, b.id, sheets.At(p.Title, first, 0), rows)
	if err != nil {
		return err
	}
	at := firstCell.FindStringSubmatch(landed)
	if at == nil {
		return errors.New("the answer of Google Sheets does not say where the rows went")
	}
	number, _ := strconv.Atoi(at[2])
	for i, l := range p.added {
		if at[1] == sheets.Column(first) && number > 1 {
			l.end(p.done(number - 1 + i))
		} else {
			l.end(queue.Fail(fmt.Errorf("the row went to %s of the tab %s, out of line with its headers; delete it there, remove any filter and any cells beside the table, then retry", landed, p.Title)))
		}
	}
	return nil
}
