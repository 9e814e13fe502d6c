package sheet

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/sheets"
)

// Writer writes rows as one service account.
type Writer struct {
	db     *store.DB
	client *sheets.Client
	pace   Pace
	books  sync.Map // of *book, by spreadsheet
}

// NewWriter returns a Writer.
func NewWriter(db *store.DB, client *sheets.Client, pace Pace) *Writer {
	return &Writer{db: db, client: client, pace: pace}
}

// Handler works Kind.
func (w *Writer) Handler() queue.Handler {
	return queue.Handler{Kind: Kind, Batch: batchRows, Workers: 1, Work: w.work}
}

// entry is a row on its way.
type entry struct {
	Row
	outcome *queue.Outcome
	ended   bool
}

func (e *entry) end(outcome queue.Outcome) { *e.outcome, e.ended = outcome, true }

func unended(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.ended })
}

func (w *Writer) work(ctx context.Context, tasks []queue.Task) []queue.Outcome {
	outcomes := make([]queue.Outcome, len(tasks))
	known, _ := w.books.LoadOrStore(tasks[0].Lane, &book{Writer: w})
	b := known.(*book)
	b.mu.Lock()
	defer b.mu.Unlock()
	if wait := w.pace.wait(tasks, b.rhythm); wait > 0 {
		return []queue.Outcome{queue.Wait(wait, nil)}
	}

	entries := make([]*entry, len(tasks))
	for i, task := range tasks {
		entries[i] = &entry{outcome: &outcomes[i]}
		if json.Unmarshal(task.Payload, &entries[i].Row) != nil || !entries[i].wellFormed() {
			entries[i].end(queue.Fail(errors.New("the payload is not a row")))
		}
	}
	b.writeAll(ctx, unended(entries))
	b.rhythm.note(len(tasks), b.pages != nil) // a failure makes the book forget its pages
	return outcomes
}

// writeAll ends every entry.
func (b *book) writeAll(ctx context.Context, entries []*entry) {
	err := b.write(ctx, entries)
	if err != nil && sheets.ClassOf(err) == sheets.NoTab {
		b.forget()
		err = b.write(ctx, unended(entries))
	}
	if entries = unended(entries); len(entries) == 0 {
		return
	}
	b.forget()

	// What one tab refuses, such as a protected range, must not fail the rows of the others.
	elsewhere := func(e *entry) bool { return e.Tab != entries[0].Tab }
	if sheets.ClassOf(err) == sheets.BadRequest && slices.ContainsFunc(entries, elsewhere) {
		b.writeAll(ctx, slices.DeleteFunc(slices.Clone(entries), elsewhere))
		b.writeAll(ctx, unended(entries))
		return
	}
	for _, e := range entries {
		e.end(b.outcomeOf(err))
	}
}

// outcomeOf pauses the lane where it could retry the task, so that an older row never lands on a newer one.
func (w *Writer) outcomeOf(err error) queue.Outcome {
	switch sheets.ClassOf(err) {
	case sheets.OverQuota:
		return queue.Wait(time.Minute, err)
	case sheets.SetUp, sheets.NoTab:
		return queue.Blocked(err)
	case sheets.NoFile, sheets.BadRequest:
		return queue.Fail(err)
	}
	return queue.Wait(w.pace.Rest, err)
}
