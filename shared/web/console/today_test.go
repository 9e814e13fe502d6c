package console_test

import (
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/xuri/excelize/v2"
)

func TestAFilteredListAndItsExportAddUpToTheSame(t *testing.T) {
	s := newShopWith(t, config.Values{"TINGTING_OTHER_ACCOUNTS": "VCB:0011223344"})
	s.receive(standin.Payment{Amount: 300_000, Memo: "newest", Account: "0011223344"})
	s.receive(standin.Payment{Amount: -70_000, Memo: "oldest", Account: "0011223344", At: time.Now().Add(-time.Hour)})
	s.do(s.get(s.receive(standin.Payment{Amount: 11_000, Memo: "a slip", Account: "0011223344"})), ">Ignore<")
	s.do(s.get(s.transfer(45_000, "elsewhere")), ">Sale<")

	list := s.get("/console/transactions?account=0011223344").hides("elsewhere").
		inTurn(">3</dd>", "300.000đ</dd>", "70.000đ</dd>", "not yet checked: 1", "newest", "oldest")
	s.press(list, "Export CSV", "account", "0011223344").is(http.StatusOK).inTurn("oldest", "newest").hides("elsewhere")
	workbook, err := excelize.OpenReader(strings.NewReader(s.press(list, "Export Excel", "label", "sale").is(http.StatusOK).body))
	must(t, err)
	if rows, err := workbook.GetRows(workbook.GetSheetName(0)); err != nil || len(rows) != 2 || !slices.Contains(rows[1], "elsewhere") {
		t.Error(rows, err)
	}
	s.get("/console/transactions?label=gift").is(http.StatusBadRequest)
}

func TestATransferWithOnlyADateShowsNoTime(t *testing.T) {
	s := newShop(t)
	path := s.receive(standin.Payment{Amount: 45_000, Memo: "no code", At: time.Date(2021, 3, 5, 0, 0, 0, 0, bank.Vietnam)})
	for _, path := range []string{path, review, "/console/transactions", "/console"} {
		s.get(path).shows("05/03/2021").hides("00:00 05/03")
	}
}

func TestTodayAndTheExportShowTheDaysMoney(t *testing.T) {
	s := newShop(t)
	code := s.NewOrder(t, `{"reference":"vest","amount":2000000}`).Code
	s.Pay(t, standin.Payment{ID: 1, Amount: 300_000, Memo: code})
	s.Pay(t, standin.Payment{ID: 2, Amount: 45_000, Memo: "=no code"})
	s.Pay(t, standin.Payment{ID: 3, Amount: -70_000, Memo: "rent"})
	s.Settle(t)
	s.get("/console").shows(`<b class="amount">345.000đ</b>`, "<b>1</b><small>1.700.000đ</small>", "<b>1</b><small>45.000đ</small>")
	file := s.get("/console/export").is(http.StatusOK).shows(code, "rent")
	if want := s.Call(t, http.MethodGet, "/v1/export", ""); file.body != string(want.Body) {
		t.Errorf("the console's file:\n%s\nthe API's:\n%s", file.body, want.Body)
	}
}

func TestTheAccountantsExcelIsInTheShopsLanguage(t *testing.T) {
	s := newShopWith(t, config.Values{"TINGTING_LANGUAGE": "vi"})
	code := s.NewOrder(t, `{"reference":"vest","amount":300000}`).Code
	s.receive(standin.Payment{ID: 1, Amount: 300_000, Memo: code})
	s.receive(standin.Payment{ID: 2, Amount: 200_000, Memo: code})
	sale := s.receive(standin.Payment{ID: 3, Amount: 45_000, Memo: "no code"})
	id, err := strconv.ParseInt(path.Base(sale), 10, 64)
	must(t, err)
	_, err = s.app.Ledger.SetLabel(t.Context(), ledger.ByAPI, ledger.Target{ID: id}, ledger.Sale)
	must(t, err)

	rows := s.get("/console/export?format=xlsx").sheetRows()
	columns, _, _ := strings.Cut(s.get("/console/export?format=csv").shows("booked_at", ",unmatched,", ",sale,").body, "\r\n")
	for i, column := range strings.Split(strings.TrimPrefix(columns, "\uFEFF"), ",") {
		if rows[0][i] == column {
			t.Errorf("the column %s has no heading", column)
		}
	}
	for i, want := range []string{"Trạng thái|Lý do cần kiểm tra", "|Đã khớp||" + code + "|vest|SePay|", "|Cần kiểm tra|Đơn ghi trong nội dung", "|Tiền vào|45,000|45,000||Đã gắn nhãn|"} {
		if got := strings.Join(rows[i], "|"); !strings.Contains(got, want) {
			t.Errorf("row %d is %s, want %s", i+1, got, want)
		}
	}
	if !slices.Contains(rows[3], "Bán lẻ") {
		t.Errorf("the sale is %q", rows[3])
	}
}
