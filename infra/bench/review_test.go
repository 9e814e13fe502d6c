package bench

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/books/ledger"
)

// labelling times a cafe's backlog: the list of it, one label for all, and the Undo.
func (w stopwatch) labelling(t *testing.T) {
	first := w.db.Int(t, "SELECT max(id) FROM tingting.transactions") + 1
	for range ledger.MaxLabelled {
		w.record(t, w.transfer("chuyen tien", 25_000))
	}
	w.settle(t)
	w.awaitSilence(t)
	form := url.Values{"label": {"sale"}}
	for id := range int64(ledger.MaxLabelled) {
		form.Add("pick", fmt.Sprint(first+id, ".2"))
	}
	w.time(t, "Select many, console, 1,000", rounds, func() { w.server.visit(t, "GET /console/review/many?tick=all") })
	w.time(t, "Label, console, 1,000", 1, func() { w.server.visit(t, "POST /console/review/many "+form.Encode()) })
	w.settle(t)
	w.awaitSilence(t)
	w.time(t, "Its Undo", 1, func() { w.server.visit(t, fmt.Sprintf("POST /console/transactions/%d/undo version=3", first)) })
	w.settle(t)
}

// pasting times the search for a shipper's list.
func (w stopwatch) pasting(t *testing.T) {
	references := w.db.Strings(t, "SELECT reference FROM tingting.orders ORDER BY id DESC LIMIT $1", ledger.MaxShares)
	form := url.Values{"version": {"2"}, "q": {strings.Join(references, "\n")}}
	step := fmt.Sprintf("POST /console/transactions/%d/split %s", w.money(t, "COD", 9_250_000), form.Encode())
	w.settle(t)
	w.awaitSilence(t)
	w.time(t, "Split, console, 500 numbers pasted", rounds, func() { w.server.visit(t, step) })
}
