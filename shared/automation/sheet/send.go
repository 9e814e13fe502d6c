package sheet

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/sheets"
)

// entry is a row on its way.
type entry struct {
	*action.Job
	tab     string
	headers []string
	cells   []sheets.Cell
	key     string // the header of the cell that identifies the row
}

// newEntry marks a row that has no key of its own with its job's id, in a last column.
func newEntry(job *action.Job) *entry {
	e := &entry{Job: job, tab: job.Text("tab"), key: job.Text("key")}
	for _, cell := range job.Fields.Get("row").Fields() {
		e.headers, e.cells = append(e.headers, cell.Name), append(e.cells, cell.Value.JSON())
	}
	if e.key == "" {
		e.key, e.headers, e.cells = sheets.RunHeader, append(e.headers, sheets.RunHeader), append(e.cells, sheets.TextCell(job.ID))
	}
	return e
}

func (e *entry) keyText() string { return keyText(e.cells[slices.Index(e.headers, e.key)]) }

func keyText(cell sheets.Cell) string { return strings.TrimSpace(sheets.Text(cell)) }

func unended(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), (*entry).Ended)
}

// book is used by one batch at a time, as a lane has one worker.
func (a *Action) book(lane string) *book {
	known, _ := a.books.LoadOrStore(lane, &book{db: a.db, rest: a.pace.Rest})
	return known.(*book)
}

// mostBytes is half of what Google suggests for a request.
const mostBytes = 1 << 20

func (a *Action) Send(ctx context.Context, batch *action.Batch) {
	client, err := a.client()
	if err != nil {
		batch.EndAll(queue.Blocked(errSetUp.With(err)))
		return
	}
	open := batch.Open()
	var entries []*entry
	for size := 0; len(entries) < len(open) && size < mostBytes; {
		e := newEntry(open[len(entries)])
		entries, size = append(entries, e), size+len(slices.Concat(e.cells...))
	}
	b := a.book(open[0].Task.Lane)
	b.client, b.id = client, open[0].Text("spreadsheet")
	b.writeAll(ctx, entries)
	b.rhythm.note(len(entries), b.pages != nil) // a failure makes the book forget its pages
}

// writeAll ends every entry.
func (b *book) writeAll(ctx context.Context, entries []*entry) {
	remembered := b.pages != nil
	err := b.write(ctx, entries)
	// A tab may have been renamed, or lost columns, since we last looked.
	if class := sheets.ClassOf(err); err != nil && (class == sheets.NoTab || class == sheets.BadRequest && remembered) {
		b.forget()
		err = b.write(ctx, unended(entries))
	}
	if entries = unended(entries); len(entries) == 0 {
		return
	}
	b.forget()
	// What one tab refuses, such as a protected range, must not fail the rows of the others.
	elsewhere := func(e *entry) bool { return e.tab != entries[0].tab }
	if sheets.ClassOf(err) == sheets.BadRequest && slices.ContainsFunc(entries, elsewhere) {
		b.writeAll(ctx, slices.DeleteFunc(slices.Clone(entries), elsewhere))
		b.writeAll(ctx, unended(entries))
		return
	}
	for _, e := range entries {
		e.End(b.outcomeOf(err))
	}
}

// outcomeOf pauses the lane where it could retry the task, so that an older row never lands on a newer one.
func (b *book) outcomeOf(err error) queue.Outcome {
	switch sheets.ClassOf(err) {
	case sheets.OverQuota:
		return queue.Wait(time.Minute, causeOf(err))
	case sheets.SetUp, sheets.NotShared, sheets.NoTab:
		return queue.Blocked(causeOf(err))
	case sheets.NoFile, sheets.BadRequest:
		return queue.Fail(causeOf(err))
	}
	return queue.Wait(b.rest, causeOf(err))
}
