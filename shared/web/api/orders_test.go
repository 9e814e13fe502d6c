package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/ledger"
)

func runningShop(t *testing.T) *rig.Rig {
	r := rig.New(t, pgtest.New(t))
	r.Start(t)
	return r
}

func TestOrderLifeOverHTTP(t *testing.T) {
	t.Parallel()
	r := runningShop(t)
	const request = `{"reference":"Đơn số 7","amount":1500000,"deposit":500000}`
	made := r.NewOrder(t, request)
	if made.Status != ledger.OrderPending || made.QR == "" || !strings.HasPrefix(made.PayURL, r.URL+"/pay/") || made.Transactions == nil {
		t.Fatalf("got %+v", made)
	}
	path := "/v1/orders/" + strings.ToLower(made.Code)
	const cash = `{"kind":"cash","amount":500000,"idempotency_key":"till-1"}`
	for _, step := range []struct {
		method, path, body string
		status             int
		want               ledger.OrderStatus
		version            int
	}{
		{"POST", "/v1/orders", "\uFEFF{\"reference\":\" Đơn so\u0302\u0301 7\",\r\n\"amount\":1500000,\"deposit\":500000,\"code\":null}\r\n", 200, ledger.OrderPending, 1},
		{"POST", path + "/entries", cash, 201, ledger.OrderDeposited, 2},
		{"POST", path + "/entries", cash, 200, ledger.OrderDeposited, 2},
		{"PATCH", path, `{"amount":500000}`, 200, ledger.OrderPaid, 3},
		{"POST", "/v1/orders", request, 200, ledger.OrderPaid, 3},
		{"POST", path + "/cancel", "", 200, ledger.OrderCancelled, 4},
		{"POST", path + "/cancel", "", 200, ledger.OrderCancelled, 4},
		{"GET", path, "", 200, ledger.OrderCancelled, 4},
	} {
		got := rig.Decode[ledger.Order](t, r.Call(t, step.method, step.path, step.body), step.status)
		if got.Code != made.Code || got.Status != step.want || got.Version != step.version {
			t.Fatalf("%s %s: got %+v", step.method, step.path, got)
		}
	}
	log := rig.Decode[struct{ Acts []ledger.Act }](t, r.Call(t, "GET", "/v1/audit?order_code="+made.Code, ""), 200).Acts
	if len(log) != 3 || log[1].Act != "change" || log[1].Before.Amount != 1_500_000 || log[1].After.Amount != 500_000 {
		t.Errorf("audit log: %+v", log)
	}
}

func TestBadRequestIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	r := runningShop(t)
	r.NewOrder(t, `{"reference":"a","amount":500,"deposit":100,"code":"DH1"}`)
	for _, c := range []struct {
		route, body string
		status      int
		cause       string
	}{
		{"POST /v1/orders", ``, 400, "empty"},
		{"POST /v1/orders", `{"reference":"b","amount":5`, 400, "not valid JSON"},
		{"POST /v1/orders", `{"reference":"b","amount":5}{}`, 400, "more follows"},
		{"POST /v1/orders", "{\"reference\":\"\xe9\",\"amount\":5}", 400, "UTF-8"},
		{"POST /v1/orders", `[]`, 400, "JSON object"},
		{"POST /v1/orders", `{"reference":"b","amount":"1.500"}`, 400, "amount must be a whole number"},
		{"POST /v1/orders", `{"reference":"b","amount":1.5}`, 400, "amount must be a whole number"},
		{"POST /v1/orders", `{"reference":"b","amount":-5}`, 400, "amount is negative"},
		{"POST /v1/orders", `{"reference":"b","amount":10000000000000}`, 400, "overflows"},
		{"POST /v1/orders", `{"reference":"b","amount":99999999999999999999}`, 400, "within range"},
		{"POST /v1/orders", `{"reference":"b"}`, 400, "amount is missing"},
		{"POST /v1/orders", `{"reference":" \u0000","amount":5}`, 400, "reference is missing"},
		{"POST /v1/orders", `{"reference":"` + strings.Repeat("b", 201) + `","amount":5}`, 400, "200 characters"},
		{"POST /v1/orders", `{"reference":"b","amount":5,"deposit":6}`, 400, "more than amount"},
		{"POST /v1/orders", `{"reference":"b","amount":5,"deposite":1}`, 400, "deposite"},
		{"POST /v1/orders", `{"reference":"b","amount":5,"code":"123"}`, 400, "letter"},
		{"POST /v1/orders", `{"reference":"` + strings.Repeat("b", 1<<20) + `"}`, 413, "1 MiB"},
		{"POST /v1/orders", `{"reference":"a","amount":501,"deposit":100,"code":"DH1"}`, 409, "belongs to order DH1"},
		{"POST /v1/orders", `{"reference":"a","amount":500,"deposit":100}`, 409, "belongs to order DH1"},
		{"POST /v1/orders", `{"reference":"b","amount":5,"code":"dh 1"}`, 409, "has the code DH1"},
		{"PATCH /v1/orders/DH1", `{"amount":50}`, 400, "more than amount"},
		{"PATCH /v1/orders/DH1", `{}`, 400, "at least one of amount"},
		{"POST /v1/orders/DH1/entries", `{"kind":"cash","amount":5}`, 400, "idempotency_key"},
		{"POST /v1/orders/DH1/entries", `{"kind":"gift","amount":5,"idempotency_key":"k"}`, 400, "cash or refund"},
		{"GET /v1/orders/%00%ff", ``, 404, "no order"},
		{"DELETE /v1/orders/DH1", ``, 405, "GET or PATCH"},
		{"GET /v1/order", ``, 404, "no such route"},
		{"GET /v1/transactions?limit=1001", ``, 400, "at most 1000"},
		{"GET /v1/transactions?cursor=x", ``, 400, "cursor"},
		{"GET /v1/transactions?status=paid", ``, 400, "status must be"},
		{"GET /v1/transactions?state=review", ``, 400, "no parameter"},
		{"GET /v1/transactions?from=yesterday", ``, 400, "from is not a day"},
		{"POST /v1/transactions/9/assign", `{"order_code":"DH1"}`, 404, "no transaction 9"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		refusal := rig.Decode[struct{ Error fault.Error }](t, r.Call(t, method, path, c.body), c.status).Error
		if refusal.Code == "" || !strings.Contains(refusal.Message, c.cause) {
			t.Errorf("%s %.60s: got %+v, want %q", c.route, c.body, refusal, c.cause)
		}
	}
	if n := r.PG.Int(t, `SELECT count(*) FROM tingting.orders`); n != 1 {
		t.Errorf("%d orders", n)
	}
}

func TestTransactionsArePagedFilteredAndSettled(t *testing.T) {
	t.Parallel()
	r := runningShop(t)
	r.NewOrder(t, `{"reference":"a","amount":3,"code":"DH1"}`)
	for id, memo := range []string{"đặt cọc", "x", "y", "z", "DH1"} {
		r.Pay(t, standin.Payment{ID: int64(id + 1), Amount: int64(id + 1), Memo: memo})
	}
	r.Pay(t, standin.Payment{ID: 6, Amount: -6, Memo: "phi"})
	r.Settle(t)
	if got := rig.Decode[struct {
		Likely []string `json:"likely_orders"`
	}](t, r.Call(t, "GET", "/v1/transactions/3", ""), 200); !slices.Equal(got.Likely, []string{"DH1"}) {
		t.Errorf("likely orders: %v", got.Likely)
	}
	rig.Decode[ledger.Transaction](t, r.Call(t, "POST", "/v1/transactions/3/assign", `{"order_code":"dh1"}`), 200)
	rig.Decode[ledger.Transaction](t, r.Call(t, "POST", "/v1/transactions/4/ignore", ""), 200)

	for filter, want := range map[string][]int64{
		"":                                     {6, 5, 4, 3, 2, 1},
		"status=review,Unmatched&direction=in": {5, 2, 1},
		"order_code=dh1":                       {3},
		"q=DAT+COC":                            {1},
		"q=%25":                                nil,
		"gateway=casso":                        nil,
		"to=2020-01-01":                        nil,
	} {
		var got []int64
		for cursor := new(""); cursor != nil; {
			page := rig.Decode[struct {
				Transactions []ledger.Transaction
				Next         *string
			}](t, r.Call(t, http.MethodGet, fmt.Sprint("/v1/transactions?limit=2&", filter, "&cursor=", *cursor), ""), 200)
			for _, transaction := range page.Transactions {
				got = append(got, transaction.Amount)
			}
			cursor = page.Next
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", filter, got, want)
		}
	}
}
