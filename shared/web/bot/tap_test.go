package bot_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/books/ledger"
)

func TestATapAssignsOnceAndTheNoticeSaysWhoDidIt(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	order := s.NewOrder(t, `{"reference":"a","amount":600000}`)
	notice := s.receive(1, 600_000, "chuyen tien")
	first := s.tapped(lan, notice, order.Code)
	done := "Lan đã gán vào đơn " + order.Code
	s.says(s.deliver(first), done)
	s.says(s.deliver(first), done)
	s.says(s.deliver(s.tapped(minh, notice, order.Code)), "xử lý trước", done)
	s.says(s.deliver(s.tapped(minh, notice, "Bán lẻ")), "xử lý trước", done)

	edited := s.now(notice)
	left := slices.Concat(edited.Keyboard...)
	if edited.Text != notice.Text+"\n\n✔️ "+done || edited.Edits != 1 || len(left) != 1 || left[0].URL != s.URL+"/console/transactions/1" {
		t.Errorf("the notice is now %+v", edited)
	}
	if paid := s.Order(t, order.Code).Paid; paid != 600_000 || len(s.Shop.Events("order.settled")) != 1 {
		t.Errorf("paid %d, and settled %d times", paid, len(s.Shop.Events("order.settled")))
	}
	s.count(`audit_log`, 1)
	s.count(`audit_log WHERE actor = 'telegram' AND person = 'Lan'`, 1)

	// Undone in the console, it stays undone, however late the update comes again.
	_, err := s.app.Ledger.Unassign(t.Context(), ledger.ByConsole, ledger.Target{ID: 1})
	s.check(err)
	s.says(s.deliver(first), "đã thay đổi")
	s.count(`transactions WHERE status = 'unmatched'`, 1)
}

func TestOfTwoPeopleWhoTapAtOnceOneWinsAndIsNamed(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	for id := range int64(5) {
		notice := s.receive(id+1, 100_000+id, "tien")
		var taps sync.WaitGroup
		for account, label := range map[int64]string{lan: "Bán lẻ", minh: "Tiền riêng"} {
			update := s.tapped(account, notice, label)
			taps.Go(func() { s.deliver(update) })
		}
		taps.Wait()
		money, err := s.app.Ledger.Transaction(t.Context(), id+1)
		s.check(err)
		want := map[ledger.Label]string{ledger.Sale: "Lan đã ghi là “Bán lẻ”", ledger.Private: "Minh đã ghi là “Tiền riêng”"}[money.Label]
		if text := s.now(notice).Text; text != notice.Text+"\n\n✔️ "+want {
			t.Errorf("it is labelled %q, and the notice says %q", money.Label, text)
		}
	}
	s.count(`audit_log`, 5)
}

func TestAnOldNoticeOverridesNothing(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	order := s.NewOrder(t, `{"reference":"a","amount":600000}`)
	one, two := s.receive(1, 600_000, "mot"), s.receive(2, 600_000, "hai")
	_, err := s.app.Ledger.Assign(t.Context(), ledger.Actor{Via: "console", Person: "Minh"}, ledger.Target{ID: 1}, order.Code, 0)
	s.check(err)

	s.says(s.deliver(s.tapped(lan, two, order.Code)), "Đơn "+order.Code+" đã thay đổi", "đã thanh toán đủ")
	s.says(s.deliver(s.tapped(lan, one, "Tiền riêng")), "Minh đã gán")
	s.says(s.now(one).Text, "Minh đã gán")
	if s.now(two).Edits > 0 || s.Order(t, order.Code).Paid != 600_000 {
		t.Error("the second transfer was touched")
	}
}

func TestEachOfSeveralTransfersForOneOrderIsSettledByItsButtonWhileTheOrderOwesIt(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	order := s.NewOrder(t, `{"reference":"a","code":"DH12","amount":1000000}`)
	var notices []standin.TelegramMessage
	for i, amount := range []int64{300_000, 300_000, 500_000, 250_000, 100_000} {
		notices = append(notices, s.receive(int64(i+1), amount, "DH12"))
	}
	tap := func(i int) string { return s.deliver(s.tapped(lan, notices[i], order.Code)) }
	s.says(tap(0), "Lan đã gán")
	s.says(tap(1), "Lan đã gán")
	s.says(tap(2), "chỉ còn thiếu 400.000đ", "500.000đ")
	s.says(tap(3), "Lan đã gán")
	s.says(tap(1), "Lan đã gán")
	_, err := s.app.Ledger.CancelOrder(t.Context(), ledger.ByConsole, order.Code, 0)
	s.check(err)
	s.says(tap(4), "đã huỷ")
	if paid := s.Order(t, order.Code).Paid; paid != 850_000 {
		t.Errorf("paid %d", paid)
	}
}

func TestOnlyStaffInTheShopsChatCanUseARealButton(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	notice := s.receive(1, 600_000, "tien")
	s.says(s.deliver(s.tapped(viewer, notice, "Bán lẻ")), "chỉ có quyền xem")
	s.says(s.deliver(s.tapped(stranger, notice, "Bán lẻ")), "chưa được liên kết")
	_, err := s.app.Staff.Remove(t.Context(), s.people[lan].ID)
	s.check(err)
	s.says(s.deliver(s.tapped(lan, notice, "Bán lẻ")), "chưa được liên kết")

	sale, _ := notice.Button("Bán lẻ")
	other := s.receive(2, 700_000, "tien")
	s.says(s.deliver(s.Telegram.Tapped(minh, other, sale.Data)), "không còn dùng được")
	elsewhere := notice
	elsewhere.Chat = "-1009000000009"
	s.deliver(s.tapped(minh, elsewhere, "Bán lẻ"))
	s.count(`audit_log`, 0)
}

func TestMoneyThatMayNotBeRealCanOnlyBeOpened(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	order := s.NewOrder(t, `{"reference":"a","amount":600000}`)
	s.Pay(t, standin.Payment{ID: 1, Amount: 600_000, Memo: order.Code, Reference: "SB0123456789AB"})
	if buttons := slices.Concat(s.settled().Keyboard...); len(buttons) != 1 || buttons[0].URL == "" {
		t.Errorf("got %+v", buttons)
	}
}

func TestASaleWithStrayTransfersCommandsAndTapsStaysWithinTelegramsLimit(t *testing.T) {
	t.Parallel()
	s := newTeam(t)
	s.Telegram.Limit(20)
	var paying sync.WaitGroup
	for payer := range int64(10) {
		paying.Go(func() {
			for i := range int64(10) {
				id := payer*10 + i + 1
				memo := "khong ro"
				if i > 2 {
					memo = s.NewOrder(t, fmt.Sprintf(`{"reference":"sale-%d","amount":%d}`, id, 200_000+id)).Code
				}
				s.Pay(t, standin.Payment{ID: id, Amount: 200_000 + id, Memo: memo})
			}
		})
	}
	paying.Wait()
	s.deliver(s.Telegram.Typed(lan, standin.TeamChat, 0, "/don 500k"))
	s.Settle(t)
	messages := s.Telegram.Messages()
	shared := messages[slices.IndexFunc(messages, func(m standin.TelegramMessage) bool { _, found := m.Button("[2] Bán lẻ"); return found })]
	s.deliver(s.tapped(lan, shared, "[2] Bán lẻ"))
	s.deliver(s.tapped(minh, shared, "[1] Tiền riêng"))
	s.says(s.now(shared).Text, "[1] ✔️ Minh đã ghi là “Tiền riêng”\n[2] ✔️ Lan đã ghi là “Bán lẻ”")
	if notices := strings.Count(s.Telegram.Transcript(), " +200."); notices != 100 || s.Telegram.Throttled() > 0 {
		t.Errorf("%d notices, and %d messages refused", notices, s.Telegram.Throttled())
	}
}
