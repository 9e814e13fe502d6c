package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
)

// handler is the product, and the routes that only the sandbox has.
func (s *sandbox) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", s.app.Handler())
	mux.HandleFunc("POST /sandbox/pay/{code}/{signature}", s.playBank)
	mux.HandleFunc("GET /sandbox", s.showReceived)
	return mux
}

// playBank answers the pay page's buttons. It pays what is due, and the product
// hears of it as it would of real money: from SePay's webhook.
func (s *sandbox) playBank(w http.ResponseWriter, r *http.Request) {
	code := r.PathValue("code")
	if !s.app.PayLinks.Verify(code, r.PathValue("signature")) {
		http.NotFound(w, r)
		return
	}
	due, err := s.dueOn(r.Context(), code)
	next := s.app.PayLinks.Path(code)
	if err == nil && due > 0 {
		payment := standin.Payment{ID: s.lastID.Add(1), Amount: due, Memo: code + " chuyen tien", At: time.Now()}
		if r.PostFormValue("memo") == "forgotten" {
			payment.Memo, next = "KHACH HANG chuyen tien", "/console/review"
		}
		err = s.transfer(r, payment)
	}
	if err != nil {
		http.Error(w, "The sandbox's bank failed: "+err.Error(), http.StatusBadGateway)
		return
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

// dueOn is what the pay page of an order or a customer asks for.
func (s *sandbox) dueOn(ctx context.Context, code string) (int64, error) {
	order, err := s.app.Ledger.Order(ctx, code)
	if fault.Code(err) != "unknown_order" {
		return order.DueNow(), err
	}
	customer, err := s.app.Ledger.Customer(ctx, code)
	return customer.Owed, err
}

// transfer returns once the product has matched the money, so that the next page shows the outcome.
func (s *sandbox) transfer(r *http.Request, payment standin.Payment) error {
	s.SePay.Book(payment)
	answer, err := s.SePay.Deliver(r.Context(), s.app.Settings.PublicURL+"/webhooks/sepay", payment)
	if err == nil && !answer.Accepted() {
		err = fmt.Errorf("the webhook answered HTTP %d", answer.Status)
	}
	for err == nil {
		var pending []ledger.Transaction
		pending, _, err = find.Transactions(r.Context(), s.app.Ledger, find.Filter{Statuses: []ledger.Status{ledger.Pending}}, find.Page{Limit: 1})
		if len(pending) == 0 {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

func (s *sandbox) suggestPages(order ledger.Order) {
	s.say(`
In a browser:
  Console    %s/console
  Password   %s
  Pay page   %s
  Its button plays the bank.
  Received   %[1]s/sandbox
  It shows what Zalo, e-mail, Google Sheets, Telegram and the shop's endpoint got.`, s.app.Settings.PublicURL, s.app.Settings.AdminPassword, order.PayURL)
}
