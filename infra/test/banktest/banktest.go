// Package banktest holds what the tests of all gateways ask of a parser.
package banktest

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Describe puts a batch on one line per transfer, for comparison.
func Describe(batch bank.Batch) string {
	var lines []string
	for _, t := range batch.Transfers {
		lines = append(lines, fmt.Sprintf("%s %s %s %d %s/%s %s %q %s ±%v", t.Road, t.ID, t.Direction, t.Amount,
			t.Account, t.VirtualAccount, t.Reference, t.Memo, t.BookedAt.UTC().Format(time.RFC3339), t.Precision))
	}
	for _, u := range batch.Unreadable {
		lines = append(lines, "unreadable: "+u.Cause.Error())
	}
	return strings.Join(lines, "\n")
}

// Sound fails the test unless a parser gave transfers that Postgres will take, or
// an error that is fit to show.
func Sound(t *testing.T, batch bank.Batch, err error) {
	t.Helper()
	if err != nil && fault.Code(err) == "" {
		t.Errorf("the error has no code: %v", err)
	}
	for _, transfer := range batch.Transfers {
		text := strings.Join([]string{transfer.ID, transfer.Account, transfer.VirtualAccount, transfer.Reference, transfer.Memo, transfer.OrderReference}, " ")
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") || transfer.ID == "" || len(transfer.Raw) == 0 ||
			transfer.Amount < 1 || transfer.Amount > bank.MaxAmount || transfer.BookedAt.IsZero() || transfer.Precision == 0 ||
			transfer.Direction != bank.In && transfer.Direction != bank.Out {
			t.Errorf("unsound transfer: %+v", transfer)
		}
	}
}

// AllPages reads a gateway's list to its end.
func AllPages(t *testing.T, read func(context.Context, time.Time, time.Time, int) (bank.Batch, bool, error), from, until time.Time) []bank.Transfer {
	t.Helper()
	var all []bank.Transfer
	for page := 1; ; page++ {
		batch, more, err := read(t.Context(), from, until, page)
		if err != nil || len(batch.Unreadable) > 0 {
			t.Fatalf("page %d: %v, %v", page, err, batch.Unreadable)
		}
		if all = append(all, batch.Transfers...); !more {
			return all
		}
	}
}
