package sepay_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/infra/test/banktest"
	"github.com/tingting/tingting/shared/service/sepay"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func TestTheListIsReadInOrderThroughPagesAndRateLimits(t *testing.T) {
	t.Parallel()
	gateway := &standin.SePay{APIToken: "token"}
	for i := range int64(252) {
		gateway.Book(standin.Payment{ID: i + 1, Amount: 1000 + i, At: payment.At.Add(time.Duration(i-1) * time.Second)})
	}
	gateway.Throttle(1)
	server := httptest.NewServer(gateway)
	defer server.Close()

	got := banktest.AllPages(t, sepay.NewList(server.URL+"/", "token").Page, payment.At, payment.At.Add(250*time.Second))
	if len(got) != 250 || gateway.Requests() != 4 {
		t.Fatalf("%d transfers in %d requests, want 250 in 4", len(got), gateway.Requests())
	}
	for i, transfer := range got {
		if transfer.Amount != int64(1001+i) {
			t.Fatalf("transfer %d is %+v", i, transfer)
		}
	}
}

// answered returns the first page of a list that always gives one reply.
func answered(t *testing.T, status int, body string) (batch bank.Batch, requests int32, err error) {
	var count atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		count.Add(1)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	batch, _, err = sepay.NewList(server.URL, "t0ps3cret").Page(t.Context(), payment.At, time.Now(), 1)
	return batch, count.Load(), err
}

func TestAMaskedRowDoesNotCostItsPage(t *testing.T) {
	t.Parallel()
	batch, _, err := answered(t, http.StatusOK, `{"status":"success","data":[
		{"id":"a","transaction_date":"2026-03-05 09:15:07","account_number":"1","transfer_type":"in","amount_in":null},
		{"id":"b","transaction_date":"2026-03-05T09:15:07+07:00","account_number":"1","va":"V2","transfer_type":"out",
		 "amount_in":0,"amount_out":"11000.00","transaction_content":null,"reference_number":null}]}`)
	const want = "sepay.list b out 11000 1/V2  \"\" 2026-03-05T02:15:07Z ±1s\nunreadable: amount_in is missing"
	if got := banktest.Describe(batch); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestARefusedListSaysWhyAtOnceAndWithoutTheToken(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusUnauthorized, `{"message":"bad token t0ps3cret"}`, "HTTP 401: bad token [masked]; check its API key"},
		{http.StatusTooManyRequests, `{"error_code":"quota_exceeded"}`, "HTTP 429: quota_exceeded"},
		{http.StatusBadGateway, `<html>t0ps3cret`, "HTTP 502: no list of transactions"},
		{http.StatusOK, `<html>`, "HTTP 200: no list of transactions"},
		{http.StatusOK, `{"status":"error","message":"later","data":[]}`, "HTTP 200: later"},
	} {
		if _, requests, err := answered(t, c.status, c.body); err == nil || !strings.HasSuffix(err.Error(), c.want) || requests != 1 {
			t.Errorf("got %v after %d requests, want %q", err, requests, c.want)
		}
	}
}
