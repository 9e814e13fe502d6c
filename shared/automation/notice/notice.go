// Package notice words what the team is told of the books, in the shop's language.
package notice

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Notices are the built-in messages to the team's chats.
type Notices struct {
	i18n.Language
	Team       Team
	Books      *ledger.Ledger
	ConsoleURL string // such as https://shop.example/console; empty if there is none
	// Receipts returns those of the orders and customers for which somebody has been told of money that they no longer have. It may be nil.
	Receipts func(ctx context.Context, codes ...string) ([]string, error)
	// Buttons go under the notice of money that waits for a person. It may be nil.
	Buttons func(ledger.Transaction, []find.Suggestion) []telegram.Button
}

// announces reports whether the team is told of an event's transaction: when it comes, and if the matching moves it later.
func announces(e ledger.Event) bool {
	t := e.Transaction
	if !strings.HasPrefix(e.Type, "transaction.") || t.Direction != bank.In || t.Status == ledger.Ignored {
		return false
	}
	came := e.Type == ledger.TransactionReceived && e.Origin == ledger.Live
	if t.Label != "" {
		return came && t.Label == ledger.Sale && !e.By.IsPerson()
	}
	return came || redecided(e)
}

// provedOwnMove reports whether the other side has shown that money which was announced came from the shop's own account.
func provedOwnMove(e ledger.Event) bool {
	return moved(e) && redecided(e) && e.Transaction.Label == ledger.Private && e.Transaction.RelatedID != 0
}

// Consume is the dispatch.Consumer that tells the team of money.
func (n Notices) Consume(ctx context.Context, events []ledger.Event, commit *pgx.Batch) error {
	telegram.NoteIn(commit, n.notes(events))
	if !slices.ContainsFunc(events, func(e ledger.Event) bool { return announces(e) || e.Correction != nil }) {
		return nil
	}
	if on, err := On(ctx, n.Books.DB()); !on || err != nil {
		return err
	}
	suggestions, err := n.suggestionsFor(ctx, events)
	if err != nil {
		return err
	}
	corrected, err := n.readCorrected(ctx, events)
	if err != nil {
		return err
	}
	var drafts []queue.Draft
	payments := paymentsOfCustomers(events)
	for _, e := range events {
		switch {
		case announces(e) && e.Transaction.CustomerCode != "":
			drafts = append(drafts, n.Team.Tell(n.ofCustomer(e, payments[e.Transaction.ID].Customer)+n.losses(e, corrected))...)
		case announces(e) && e.Transaction.Status == ledger.Matched:
			drafts = append(drafts, n.Team.Tell(n.matched(e)+n.losses(e, corrected))...)
		case announces(e) && e.Transaction.Label == ledger.Sale:
			drafts = append(drafts, n.Team.Tell(n.sale(*e.Transaction))...)
		case announces(e):
			var buttons []telegram.Button
			if n.Buttons != nil {
				buttons = n.Buttons(*e.Transaction, suggestions[e.ID])
			}
			drafts = append(drafts, n.Team.ask(e.Transaction.ID, n.waiting(e, suggestions[e.ID])+n.losses(e, corrected), buttons...)...)

		case provedOwnMove(e):
			drafts = append(drafts, n.Team.Tell(n.Say("↩️ Khoản %s là tiền chuyển giữa hai tài khoản của shop, nên không tính vào doanh thu.",
				"↩️ %s was a move between the shop's own accounts, so it is not takings.", bank.Format(e.Transaction.Amount)))...)
		case corrected.matters(e):
			drafts = append(drafts, n.Team.Tell(n.correction(e, corrected))...)
		case e.Correction != nil && e.Correction.PaidAgain && !e.By.IsPerson():
			drafts = append(drafts, n.Team.Tell(n.Say(
				"ℹ️ Đơn %s từng được trả đủ, và nay lại đủ tiền. Hãy kiểm tra để không giao hàng hai lần.",
				"ℹ️ Order %s is paid in full again. Check that it is not shipped twice.", orderName(*e.Order)))...)
		case moved(e) && !e.Transaction.IsEntry() && e.Transaction.Status == ledger.Matched:
			drafts = append(drafts, n.Team.tellUnedited(n.correction(e, corrected))...)
		}
	}
	return queue.AddTo(commit, drafts...)
}

// suggestionsFor returns the orders that each event's waiting money may be for, by the event's id.
func (n Notices) suggestionsFor(ctx context.Context, events []ledger.Event) (map[string][]find.Suggestion, error) {
	var ids []string
	var waiting []ledger.Transaction
	for _, e := range events {
		if announces(e) && e.Transaction.Status != ledger.Matched && e.Transaction.Waits() {
			ids, waiting = append(ids, e.ID), append(waiting, *e.Transaction)
		}
	}
	found, err := find.Suggestions(ctx, n.Books, waiting...)
	byEvent := map[string][]find.Suggestion{}
	for i, suggestions := range found {
		byEvent[ids[i]] = suggestions
	}
	return byEvent, err
}

// sharesShown keeps a courier's payout within one message.
const sharesShown = 20

// matched leads with the amount, which is all that a locked phone shows.
func (n Notices) matched(e ledger.Event) string {
	t := e.Transaction
	lines := []string{n.Say("✅ +%s · %d đơn", "✅ +%s · %d orders", bank.Format(t.Amount), len(t.Allocations))}
	if len(t.Allocations) == 1 && e.Order != nil {
		lines = []string{n.Say("✅ +%s · đơn %s", "✅ +%s · order %s", bank.Format(t.Amount), orderName(*e.Order)), n.state(*e.Order)}
	} else {
		for _, share := range t.Allocations[:min(len(t.Allocations), sharesShown)] {
			lines = append(lines, share.OrderCode+": "+bank.Format(share.Amount))
		}
		lines[len(lines)-1] += n.notShown(len(t.Allocations))
	}
	if redecided(e) {
		lines = append(lines, n.Say("Giao dịch số %d đã về từ trước, nay mới được tính vào đơn.", "Transaction %d came earlier, and only now counts towards the order.", t.ID))
	}
	return strings.Join(lines, "\n")
}

// sale shows the memo, by which the counter knows its customer.
func (n Notices) sale(t ledger.Transaction) string {
	return strings.TrimSpace(n.Say("✅ +%s · bán lẻ", "✅ +%s · counter sale", bank.Format(t.Amount)) + "\n" + plain.Cut(plain.Line(t.Memo), 100))
}

func (n Notices) state(order ledger.Order) string {
	owed := bank.Format(order.Owed)
	switch {
	case order.Spare() > 0:
		return n.Say("Khách trả thừa %s", "Overpaid by %s", bank.Format(order.Spare()))
	case order.Status == ledger.OrderCancelled:
		return n.Say("Đơn đã huỷ", "The order is cancelled")
	case order.Owed == 0 && order.Paid < order.Amount:
		return n.Say("Đã hoàn %s, không còn nợ", "%s refunded, nothing owed", bank.Format(order.Refunded))
	case order.Owed == 0:
		return n.Say("Đã thanh toán đủ", "Paid in full")
	case order.Status == ledger.OrderDeposited:
		return n.Say("Đã đủ cọc, còn lại %s", "Deposit reached, %s still owed", owed)
	case order.Paid < order.Deposit:
		return n.Say("Chưa đủ cọc (thiếu %s), cả đơn còn %s", "%s short of the deposit, %s still owed in all", bank.Format(order.Deposit-order.Paid), owed)
	}
	return n.Say("Còn thiếu %s", "%s still owed", owed)
}

func (n Notices) waiting(e ledger.Event, suggestions []find.Suggestion) string {
	t := e.Transaction
	amount := bank.Format(t.Amount)
	lines := []string{n.Say("❓ +%s · chưa rõ của đơn nào", "❓ +%s · no order found", amount)}
	if t.Status == ledger.Review {
		lines = []string{n.Say("⚠️ +%s · cần kiểm tra", "⚠️ +%s · needs review", amount), Explain(n.Language, *t)}
	}
	if redecided(e) {
		lines = append(lines, n.Say("Giao dịch này đã về từ trước, và được xét lại theo thông tin mới. Hiện nó không được tính vào đơn nào.",
			"This came earlier, and was decided again on new information. No order counts it now."))
	}
	if memo := plain.Cut(plain.Line(t.Memo), 200); memo != "" {
		lines = append(lines, n.Say("Nội dung: “%s”", "Memo: “%s”", memo))
	}
	for _, s := range suggestions {
		lines = append(lines, n.suggestion(s))
	}
	if n.ConsoleURL != "" {
		return strings.Join(append(lines, n.Say("Xử lý: %s", "Settle: %s", fmt.Sprint(n.ConsoleURL, "/transactions/", t.ID))), "\n")
	}
	return strings.Join(append(lines, n.Say("Giao dịch số %d", "Transaction %d", t.ID)), "\n")
}

// suggestion must not make a closed order look as if it were waiting for this money.
func (n Notices) suggestion(s find.Suggestion) string {
	state := n.Say("còn thiếu %s", "%s still owed", bank.Format(s.Owed))
	if s.Status == ledger.OrderCancelled {
		state = n.Say("đã huỷ", "cancelled")
	} else if s.Owed == 0 {
		state = n.Say("đã thanh toán đủ", "already paid")
	}
	return n.Say("Có thể là đơn %s, %s (%s)", "Maybe order %s, %s (%s)", orderName(s.Order), state, ExplainClue(n.Language, s.Clue))
}

func redecided(e ledger.Event) bool { return e.Correction != nil && !e.Correction.ByPerson }
