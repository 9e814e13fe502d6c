package sheet_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/lanetest"
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/automation/sheet"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
)

const file, tab = "file1", "Khách's đơn"

type shop struct {
	lanetest.Lanes
	google   *standin.Sheets
	settings *config.Settings
}

func newShop(t *testing.T, pace sheet.Pace) *shop {
	t.Helper()
	t.Parallel()
	world := standin.NewWorld()
	t.Cleanup(world.Close)
	s := &shop{google: world.AddSheets()}
	s.google.Create(file, tab)
	s.settings = &config.Settings{
		GoogleKey: world.Settings["TINGTING_GOOGLE_KEY"], SheetsURL: world.Settings["TINGTING_SHEETS_URL"], GoogleTokenURL: world.Settings["TINGTING_GOOGLE_TOKEN_URL"],
	}
	s.Lanes = lanetest.New(t, s.settings, func(*config.Settings, *store.DB, *slog.Logger) ([]queue.Handler, error) { return nil, nil })
	s.restart(t, pace)
	return s
}

func (s *shop) restart(t *testing.T, pace sheet.Pace) {
	t.Helper()
	s.Handlers = []queue.Handler{lanetest.Sending(sheet.New(s.settings, s.DB, pace))}
}

func cells(values ...any) (all []json.RawMessage) {
	for _, value := range values {
		cell, _ := json.Marshal(value)
		all = append(all, cell)
	}
	return all
}

// row is an action that has been filled in.
type row struct {
	spreadsheet, tab, key, id string
	cells                     []rule.Field
}

func order[T any](code string, paid T) row {
	return row{spreadsheet: file, tab: tab, key: "Mã", cells: []rule.Field{lanetest.Field("Mã", code), lanetest.Field("Đã trả", paid)}}
}

func (r row) marked(id string) row {
	r.key, r.id = "", id
	return r
}

func (r row) draft() queue.Draft {
	return lanetest.Job(&sheet.Action{}, r.id,
		lanetest.Field("spreadsheet", r.spreadsheet), lanetest.Field("tab", r.tab), lanetest.Field("key", r.key), lanetest.Field("row", rule.Object(r.cells...)))
}

func (s *shop) write(t *testing.T, rows ...row) {
	t.Helper()
	var drafts []queue.Draft
	for _, row := range rows {
		drafts = append(drafts, row.draft())
	}
	s.Add(t, drafts...)
	s.SkipAhead(t)
	s.Drain(t)
}

func (s *shop) holds(t *testing.T, title string, want ...string) {
	t.Helper()
	var got []string
	for _, row := range s.google.Rows(file, title) {
		got = append(got, strings.Join(row, "|"))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the tab holds %q, want %q; errors: %s", got, want, s.StoredErrors(t))
	}
}

func (s *shop) edit(change func(*standin.SheetTab)) {
	s.google.Edit(file, func(f *standin.Spreadsheet) { change(f.Tabs[0]) })
}

func TestAnEmptyTabGetsHeadersAndEachKeyOneRow(t *testing.T) {
	s := newShop(t, sheet.Pace{})
	s.write(t, order("A", 1), order("007", "=1+1"), order("A", 2))
	s.holds(t, tab, "Mã|Đã trả", "A|2", "007|=1+1")
	s.write(t, order("007", 3), order("7", 4))
	s.holds(t, tab, "Mã|Đã trả", "A|2", "007|3", "7|4")
	s.Expect(t, `answer = 'Khách''s đơn, row 3'`, 2)
}

func TestTheOwnerMaySortRenameAndAddColumns(t *testing.T) {
	s := newShop(t, sheet.Pace{})
	s.write(t, order("A", 1), order("B", 2))
	s.edit(func(tab *standin.SheetTab) {
		tab.Title, tab.Columns = "2027", 4
		tab.Rows = [][]json.RawMessage{cells("", "ĐÃ TRẢ ", "Ghi chú", "Mã"), cells("", 2, "b", "B"), cells("", 1, "a", "A")}
	})
	s.write(t, order("A", 5))
	s.restart(t, sheet.Pace{})
	wider := order("C", 6)
	wider.cells = append(wider.cells, lanetest.Field("Tên", "Lan"))
	s.write(t, wider)
	s.holds(t, "2027", "|ĐÃ TRẢ |Ghi chú|Mã|Tên", "|2|b|B", "|5|a|A", "|6||C|Lan")
	s.holds(t, tab)
}

func TestALostReplyAddsNoSecondRow(t *testing.T) {
	s := newShop(t, sheet.Pace{Rest: time.Hour})
	payment := order("A", 1)
	payment.tab = "Mới"
	s.google.LoseReplies(3) // the new tab, its headers, and the rows
	s.write(t, payment.marked("r1"), payment.marked("r2"))
	for range 3 {
		s.Expect(t, `status = 'pending'`, 2)
		s.write(t)
	}
	s.holds(t, "Mới", "Mã|Đã trả|Tingting ID", "A|1|r1", "A|1|r2")
	s.Expect(t, `status = 'completed'`, 2)
}

func TestAnOlderRowNeverLandsOnANewerOne(t *testing.T) {
	s := newShop(t, sheet.Pace{Rest: time.Hour})
	s.google.FailNext(standin.Mishap{Status: http.StatusServiceUnavailable}, standin.Mishap{Status: http.StatusTooManyRequests})
	for paid := range 3 {
		s.write(t, order("A", paid))
	}
	s.holds(t, tab, "Mã|Đã trả", "A|2")
	s.Expect(t, `status = 'completed'`, 3)
}

func TestASheetThatIsNotSharedSaysWithWhomAndKeepsItsRows(t *testing.T) {
	s := newShop(t, sheet.Pace{})
	s.google.Edit(file, func(f *standin.Spreadsheet) { f.Shared = false })
	wrong := order("A", 1)
	wrong.spreadsheet = "none"
	s.write(t, wrong)
	s.Add(t, order("A", 1).draft())
	s.DrainUntil(t, "the lane names the account", func() bool {
		return s.Int(t, `SELECT count(*) FROM tingting.task_lanes WHERE strpos(problem, $1) > 0`, standin.SheetsAccount) == 1
	})
	s.Expect(t, `status = 'failed' AND errors::text LIKE '%no spreadsheet with this id%'`, 1)
	s.google.Edit(file, func(f *standin.Spreadsheet) { f.Shared = true })
	s.write(t)
	s.holds(t, tab, "Mã|Đã trả", "A|1")
}

func TestAProtectedTabFailsOnlyItsOwnRows(t *testing.T) {
	s := newShop(t, sheet.Pace{})
	s.edit(func(tab *standin.SheetTab) { tab.Protected = true })
	other := order("B", 2)
	other.tab = "Khác"
	s.write(t, order("A", 1), other)
	s.holds(t, "Khác", "Mã|Đã trả", "B|2")
	s.Expect(t, `status = 'failed' AND errors::text LIKE '%protected%'`, 1)
}

func TestASortBetweenTheReadAndTheWriteIsReported(t *testing.T) {
	s := newShop(t, sheet.Pace{})
	s.write(t, order("A", 1), order("B", 2))
	s.google.EditBeforeNextWrite(func(f *standin.Spreadsheet) { slices.Reverse(f.Tabs[0].Rows[1:]) })
	s.write(t, order("A", 3))
	s.Expect(t, `status = 'failed' AND errors::text LIKE '%missing now: B%'`, 1)
}

func TestRowsWaitForOthersAndGoInFewCalls(t *testing.T) {
	s := newShop(t, sheet.Pace{Quiet: time.Hour, BusyQuiet: time.Hour, Longest: 30 * time.Minute, BusyGap: 20 * time.Minute})
	for batch := range 2 {
		var rows []row
		for i := range 90 {
			rows = append(rows, order(fmt.Sprint("K", i), batch))
		}
		s.write(t, rows...)
	}
	if s.google.Requests() != 0 {
		t.Fatal("it wrote while rows were still coming")
	}
	s.Exec(t, `UPDATE tingting.task_queue SET created_at = now() - interval '31 minutes' WHERE id = (SELECT min(id) FROM tingting.task_queue)`)
	s.write(t)
	if rows := s.google.Rows(file, tab); len(rows) != 91 || rows[90][1] != "1" || s.google.Requests() != 5 {
		t.Errorf("%d rows in %d calls", len(rows), s.google.Requests())
	}

	// While the rush goes on, even rows that have waited long keep their distance from the last batch.
	s.write(t, slices.Repeat([]row{order("K1", 2)}, 10)...)
	s.Exec(t, `UPDATE tingting.task_queue SET created_at = now() - interval '2 hours'`)
	s.write(t)
	s.Expect(t, `status = 'pending'`, 10)
}

func TestADamagedKeyIsRefusedWithoutQuotingIt(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"hunter2", `{"client_email":"a@b","private_key":"hunter2"}`} {
		if _, err := sheet.Open(&config.Settings{GoogleKey: key}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", key, err)
		}
	}
}

func TestHeadersAreFoundUnderATitle(t *testing.T) {
	s := newShop(t, sheet.Pace{})
	s.edit(func(tab *standin.SheetTab) {
		tab.Rows = [][]json.RawMessage{cells("SỔ THU THÁNG 1"), nil, cells("Ghi chú", "Đã trả", "Mã"), cells("a", 1, "A")}
	})
	s.write(t, order("A", 2), order("B", 3))
	s.holds(t, tab, "SỔ THU THÁNG 1", "", "Ghi chú|Đã trả|Mã", "a|2|A", "|3|B")
}

func TestATabWithoutARowOfHeadersIsLeftAsItIs(t *testing.T) {
	s := newShop(t, sheet.Pace{})
	s.edit(func(tab *standin.SheetTab) {
		tab.Rows = [][]json.RawMessage{cells("SỔ THU"), cells("Ngày", "Tiền", "Ai")}
	})
	s.write(t, order("A", 2))
	s.holds(t, tab, "SỔ THU", "Ngày|Tiền|Ai")
	s.Expect(t, `status = 'failed' AND errors -> -1 ->> 'code' = 'sheet_no_headers'`, 1)
}

func TestColumnsThatAreDeletedBetweenTwoBatchesFailNoRow(t *testing.T) {
	s := newShop(t, sheet.Pace{})
	s.edit(func(tab *standin.SheetTab) { tab.Rows = [][]json.RawMessage{cells("a", "b", "c", "Đã trả", "Mã")} })
	s.write(t, order("A", 1))
	s.edit(func(tab *standin.SheetTab) {
		tab.Columns, tab.Rows = 2, [][]json.RawMessage{cells("Đã trả", "Mã"), cells(1, "A")}
	})
	s.write(t, order("A", 2), order("B", 3))
	s.holds(t, tab, "Đã trả|Mã", "2|A", "3|B")
}
