package sheet_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/ruletest"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestMoneyThatIsFoundAgainTakesOnlyARowThatTheBooksHaveLost(t *testing.T) {
	s := ruletest.New(t, `{name: money, when: transaction.updated, do: [{sheet: {spreadsheet: `+ruletest.Spreadsheet+`, tab: Sheet1, key: No, row: {
		No: "{{ transaction.id }}", Time: "{{ transaction.booked_at }}", Sum: "{{ transaction.amount }}", Memo: "{{ transaction.memo }}"}}}]}`)
	then := time.Now().Add(-time.Hour).In(bank.Vietnam)
	const lane = "sheet:" + ruletest.Spreadsheet
	pay := func(id, amount int64, memo string, at time.Time) {
		s.Pay(t, standin.Payment{ID: id, Amount: amount, Memo: memo, At: at})
		s.Rest(lane)
		// A new process, and a row that has waited, have no pace to keep.
		s.Restart(func() { s.Pass(time.Minute) })
	}
	pay(1, 5000, "tra da", then) // the backup has it
	s.Sheets.Edit(ruletest.Spreadsheet, func(book *standin.Spreadsheet) {
		var lost [][]json.RawMessage
		if err := json.Unmarshal(fmt.Appendf(nil, `[[2, %q, 5000, "TRA  DA", "the owner's note"], [3, %[1]q, 9000, "ca phe"]]`, then.Format(time.DateTime)), &lost); err != nil {
			t.Error(err)
		}
		book.Tabs[0].Rows = append(book.Tabs[0].Rows, lost...)
	})
	if err := backup.Declare(t.Context(), s.PG.DB); err != nil {
		t.Fatal(err)
	}
	pay(2, 5000, "tra da", then)
	pay(3, 5000, "tra da", then) // one that the lost books never had
	pay(4, 9000, "ca phe", time.Now().Add(time.Minute))

	var got []string
	for _, row := range s.Sheets.Rows(ruletest.Spreadsheet, "Sheet1")[1:] {
		got = append(got, fmt.Sprint(row[0], " ", row[2], " ", row[4:]))
	}
	ids := s.PG.Strings(t, `SELECT id::text FROM tingting.transactions t ORDER BY t.id`)
	want := []string{"1 5000 []", ids[1] + " 5000 [the owner's note]", "3 9000 []", ids[2] + " 5000 []", ids[3] + " 9000 []"}
	if !slices.Equal(got, want) {
		t.Errorf("the rows are %q, want %q", got, want)
	}
}
