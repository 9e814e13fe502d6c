package find_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// codes reads every page of a list.
func codes(s *bookstest.Shop, f find.OrderFilter) (found []string) {
	s.T.Helper()
	for {
		page, next, err := find.Orders(s.T.Context(), s.Ledger, f)
		if err != nil {
			s.T.Fatalf("%q: %v", f.Search, err)
		}
		for _, order := range page {
			found = append(found, order.Code)
		}
		if f.Before = next; next == 0 {
			return found
		}
	}
}

func TestAnOrderIsFoundByWhatStaffRememberOfIt(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.NewOrder(ledger.NewOrder{
		Code: "HS7K2MQF", Reference: "Đợt 3/80426", Amount: 900_000, Deposit: 500_000, Metadata: map[string]string{"Lớp": "6A1", "cô": "Đoàn \"Thuý\""},
		Customer: ledger.Customer{Name: "Nguyễn Thị Quỳnh", Phone: "0901234567"},
	})
	s.NewOrder(ledger.NewOrder{Code: "HS12", Reference: "240315ABCXYZ", Amount: 700_000, Metadata: map[string]string{"Lớp": "6A2"},
		Customer: ledger.Customer{Name: "Nguyễn Văn Quang", Phone: "+14155550199"}})
	s.Receive(bookstest.Credit(1, 120_000, "chuyen tien"), bookstest.Credit(2, 55_000, "PHAM KHANH LINH"))
	if _, err := s.Assign(t.Context(), ledger.ByAPI, ledger.Target{ID: 1}, "HS7K2MQF", 0); err != nil {
		t.Fatal(err)
	}
	for want, searches := range map[string][]string{
		"HS7K2MQF": {
			"567", "4567", "34 567", "1234567", "901234567", "quynh 567", "2mqf", "MQF", "426", "dot380426", "quy", "nguyễn thị qu",
			"780k", "780.000", "380k", "6a1", "lớp 6A1", "doan thuy",
		},
		"HS12":          {"0199", "+1 415 555 0199", "s12", "240315abcxyz", "15ABCXYZ", "xyz", "qua", "6A2"},
		"HS12 HS7K2MQF": {"nguy", "nguyen q", "lop"},
		"":              {"67", "456", "0901", "uynh", "ngu quynh", "6A3", "120k"},
	} {
		for _, typed := range searches {
			if got := strings.Join(codes(s, find.OrderFilter{Search: typed, Limit: 1}), " "); got != want {
				t.Errorf("%q finds %q, want %q", typed, got, want)
			}
		}
	}
	for typed, want := range map[string]int64{"567": 1, "quy": 1, "6A1": 1, "pham kha": 2} {
		money, _, err := find.Transactions(t.Context(), s.Ledger, find.Filter{Search: typed}, find.Page{Limit: 5})
		if err != nil || len(money) != 1 || money[0].ID != want {
			t.Errorf("%q finds %+v, %v", typed, money, err)
		}
	}

	if _, err := s.EraseCustomer(t.Context(), ledger.ByAPI, "HS7K2MQF"); err != nil {
		t.Fatal(err)
	}
	for _, typed := range []string{"567", "quy", "6A1"} {
		if got := codes(s, find.OrderFilter{Search: typed, Limit: 5}); len(got) > 0 {
			t.Errorf("%q still finds %v", typed, got)
		}
	}
}

func TestAnOrderAsTheLastReleaseStoredItIsFoundInTheSameWays(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.NewOrder(ledger.NewOrder{Code: "HS1", Reference: "WEB1042", Amount: 900_000, Metadata: map[string]string{"lớp": "6A1"},
		Customer: ledger.Customer{Name: "Quỳnh", Phone: "0901234567"}})
	s.PG.Exec(t, `UPDATE tingting.orders SET folded = '0901234567 4567 QUYNH WEB1042'`)
	for _, typed := range []string{"567", "0901234567", "042", "web1042", "quy", "lop 6a1"} {
		if len(codes(s, find.OrderFilter{Search: typed, Limit: 5})) != 1 {
			t.Errorf("%q does not find it", typed)
		}
	}
}

func TestTheDatabaseFoldsTextAsTheProgramDoes(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	for _, text := range []string{"plain-Text_12", "ĐẶNG thị Ðào, ưỡn ậm ờ ỹ", "tie\u0302\u0301ng Vi\u200bệt", "Ｌớp ６Ａ ½ 中 😀 é"} {
		if got := s.PG.Strings(t, `SELECT trim(tingting.fold($1))`, text)[0]; got != memo.Fold(text) {
			t.Errorf("%q is %q, want %q", text, got, memo.Fold(text))
		}
	}
}

// A common word is found by another way than a rare one, and both must give what a plain reading of all rows does.
func TestACommonWordGivesTheSamePagesWhereverItsRowsLie(t *testing.T) {
	t.Parallel()
	s := bookstest.New(t)
	s.PG.Exec(t, `
		INSERT INTO tingting.orders (code, generated, reference, amount, first_amount, first_deposit, deposit, cancelled, placed_at, updated_at, folded)
		SELECT 'A' || n, false, 'A' || n, 1000, 1000, 0, 0, n % 1000 = 1, now(), now(),
		       CASE WHEN n % 2 = 1 THEN 'NGUYEN ' ELSE '' END || CASE WHEN n <= 4200 OR n = 8500 THEN 'FORMER' ELSE '' END
		FROM generate_series(1, 8600) n`)
	s.PG.Exec(t, `
		INSERT INTO tingting.transactions (gateway, road, status, direction, amount, memo, folded, booked_at, booked_until)
		SELECT 'sepay', 'sepay', 'unmatched', 'in', 1000, '', 'MBVCB', now() - n * interval '1 minute', now() FROM generate_series(1, 4100) n`)
	for _, c := range []struct {
		filter find.OrderFilter
		rows   string
	}{
		{find.OrderFilter{Search: "nguyen"}, `folded ~ 'NGUYEN'`},
		{find.OrderFilter{Search: "nguy", Before: 300}, `folded ~ 'NGUYEN' AND id < 300`},
		{find.OrderFilter{Search: "former"}, `folded ~ 'FORMER'`},
		{find.OrderFilter{Search: "nguyen", Statuses: []ledger.OrderStatus{ledger.OrderCancelled}}, `cancelled`},
	} {
		c.filter.Limit = 30
		page, _, err := find.Orders(t.Context(), s.Ledger, c.filter)
		want := s.PG.Strings(t, `SELECT code FROM tingting.orders WHERE `+c.rows+` ORDER BY id DESC LIMIT 30`)
		if err != nil || !slices.EqualFunc(page, want, func(o ledger.Order, code string) bool { return o.Code == code }) {
			t.Errorf("%s: %d orders, %v; want %v", c.rows, len(page), err, want)
		}
	}
	for page, want := range map[find.Page]string{
		{Limit: 2}: "[4100 4099] 4099", {Limit: 2, ByBooking: true}: "[1 2] 2", {Limit: 2, ByBooking: true, Before: 4098}: "[4099 4100] 0",
	} {
		money, next, err := find.Transactions(t.Context(), s.Ledger, find.Filter{Search: "mbvcb"}, page)
		var ids []int64
		for _, m := range money {
			ids = append(ids, m.ID)
		}
		if got := fmt.Sprint(ids, next); err != nil || got != want {
			t.Errorf("%+v gives %s, %v; want %s", page, got, err, want)
		}
	}
}
