package sheet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/sheets"
)

// read learns each tab's headers and keys: in one call, unless a key's column is new to us or has moved.
func (b *book) read(ctx context.Context, plans []*plan) error {
	for range 3 {
		var ranges []string
		for _, p := range plans {
			ranges = append(ranges, sheets.Range(p.Title, fmt.Sprint("1:", topRows)))
			for _, column := range p.keyColumns() {
				ranges = append(ranges, p.wholeColumn(column))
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

func (p *plan) learn(top sheets.Block, columns []int, keys []sheets.Block) {
	folded := make([][]string, topRows)
	for i, row := range top.Rows[:min(len(top.Rows), topRows)] {
		for _, cell := range row {
			folded[i] = append(folded[i], sheets.Fold(sheets.Text(cell)))
		}
	}
	p.headers, p.rowsOf = nil, map[key][]int{}
	if p.headerRow = headerRow(folded, p.wanted()); p.headerRow >= 0 {
		p.headers = folded[p.headerRow]
	}
	for i, column := range columns {
		for row, cells := range keys[i].Rows {
			if row > p.headerRow && len(cells) > 0 && keyText(cells[0]) != "" {
				k := key{column, keyText(cells[0])}
				p.rowsOf[k] = append(p.rowsOf[k], row)
			}
		}
	}
}

// update writes the new headers and the changed rows.
func (b *book) update(ctx context.Context, plans []*plan) error {
	var blocks []sheets.Block
	for _, p := range plans {
		if len(p.newHeaders) > 0 {
			if err := b.widen(ctx, p.page); err != nil {
				return err
			}
			blocks = append(blocks, sheets.Block{Range: sheets.At(p.Title, len(p.headers)-len(p.newHeaders), p.headerRow), Rows: [][]sheets.Cell{p.newHeaders}})
		}
		for _, l := range p.changed {
			blocks = append(blocks, sheets.Block{Range: sheets.At(p.Title, 0, l.row), Rows: [][]sheets.Cell{l.cells}})
		}
	}
	if len(blocks) == 0 {
		return nil
	}
	return b.client.Write(ctx, b.id, blocks)
}

func (b *book) widen(ctx context.Context, p *page) error {
	if p.Grid.Columns == 0 || len(p.headers) <= p.Grid.Columns {
		return nil
	}
	more := len(p.headers) - p.Grid.Columns
	p.Grid.Columns += more
	return b.client.AddColumns(ctx, b.id, p.ID, more)
}

// verify reads the keys again, and ends the entries. Sheets has no conditional write, so a sort between
// our read and our write puts a row on top of another. That can only be noticed.
func (b *book) verify(ctx context.Context, plans []*plan) error {
	if len(plans) == 0 {
		return nil
	}
	after := make([]*plan, len(plans))
	for i, p := range plans {
		after[i] = &plan{page: new(*p.page), entries: p.entries}
	}
	if err := b.read(ctx, after); err != nil {
		return err
	}
	for i, p := range plans {
		lost := lostKeys(p.rowsOf, after[i].rowsOf)
		for _, l := range p.changed {
			if len(after[i].rowsOf[l.key]) > len(p.rowsOf[l.key]) {
				l.end(queue.Fail(errMisplaced.With(fmt.Errorf("%s was sorted, so row %d replaced another; missing now: %s", p.Title, l.row+1, lost))))
			} else {
				l.end(p.done(l.row))
			}
		}
		for _, l := range p.added {
			if rows := after[i].rowsOf[l.key]; len(rows) > 0 {
				l.end(p.done(rows[0]))
			} else {
				l.end(queue.Fail(errMisplaced.With(fmt.Errorf("the row %s was added to %s, and is not under its header", l.key.text, p.Title))))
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

func (b *book) add(ctx context.Context, p *plan) error {
	if len(p.added) == 0 {
		return nil
	}
	rows := make([][]sheets.Cell, len(p.added))
	for i, l := range p.added {
		rows[i] = l.cells
	}
	return b.client.AddRows(ctx, b.id, p.ID, rows)
}
