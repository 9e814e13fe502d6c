package automation

import (
	"fmt"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
)

// Recipes returns every recipe, in the shop's language.
func (r *Rules) Recipes() []Recipe {
	say := i18n.Language(r.Settings.Language).Say
	var (
		template    = Question{Name: "template"}
		oa          = Question{Name: "oa"}
		spreadsheet = Question{Name: "spreadsheet"}
		name        = Question{"zalo_name", "customer_name", fmt.Sprintf(`{{ order.customer.name != "" ? order.customer.name : %q }}`, say("Quý khách", "Customer"))}
		code        = Question{"zalo_code", "order_code", "{{ order.code }}"}
		title       = Question{"zalo_title", "", "{{ order.title }}"}
		link        = Question{"zalo_link", "", "{{ order.pay_token }}"}
		note        = Question{"zalo_note", "", "{{ order.memo }}"}
	)
	return []Recipe{
		{"zalo-receipt", rule.DoZalo, []Question{
			template, oa, name, code, {"zalo_paid", "amount", "{{ transaction.share }}"},
			{"zalo_paid_on", "", "{{ date(transaction.booked_at) }}"}, {"zalo_owed", "", "{{ order.owed }}"}, title,
		}, receipt},
		{"zalo-reminder", rule.DoZalo, []Question{
			{Name: "hours", Default: "24"}, template, oa, name, code, {"zalo_owed", "amount", "{{ order.owed }}"},
			{"zalo_due", "due_date", "{{ date(order.due_at) }}"}, title, link, note,
		}, reminder},
		{"zalo-pay-link", rule.DoZalo, []Question{
			template, oa, name, code, {"zalo_due_now", "amount", "{{ order.due_now }}"}, {link.Name, "link", link.Parameter}, title, note,
		}, payLink},
		{"payments-sheet", rule.DoSheet, []Question{spreadsheet, {Name: "tab", Default: say("Tiền vào", "Payments")}}, paymentRows},
		{"orders-sheet", rule.DoSheet, []Question{spreadsheet, {Name: "tab", Default: say("Đơn hàng", "Orders")}}, orderRows},
		{"large-payments", rule.DoTelegram, []Question{{Name: "least", Default: "5.000.000"}, {Name: "chat"}}, largePayments},
		{"own-notice", rule.DoTelegram, []Question{{Name: "text", Default: noticeText(say)}}, ownNotice},
		{"cancel-unpaid", rule.DoCancelOrder, []Question{{Name: "hours", Default: "24"}}, cancelUnpaid},
		{"call-endpoint", rule.DoHTTP, []Question{{Name: "event", Default: ledger.OrderSettled}, {Name: "endpoint"}}, callEndpoint},
	}
}

// receipt goes by the order's events, so that money which a person assigns later has its receipt too.
func receipt(f *form) rule.Rule {
	return rule.Rule{
		When: rule.Events{ledger.OrderUpdated, ledger.OrderCreated}, Do: f.zalo(),
		If: `transaction != nil && transaction.direction == "in" && transaction.gateway != "opening"`,
	}
}

func reminder(f *form) rule.Rule {
	return rule.Rule{When: rule.Events{rule.Due}, Before: f.hours(), If: "order.owed > 0", Do: f.zalo()}
}

func payLink(f *form) rule.Rule {
	return rule.Rule{When: rule.Events{ledger.OrderCreated}, If: "order.owed > 0", Do: f.zalo()}
}

// realIncome keeps money that waits in review, so that a row follows it whatever a person decides.
const realIncome = `transaction.direction == "in" && transaction.review_reason != "test_transfer"`

func paymentRows(f *form) rule.Rule {
	return rule.Rule{When: rule.Events{ledger.TransactionUpdated}, If: realIncome, Do: f.sheet(
		f.column("Số giao dịch", "Transaction", "transaction.id"),
		f.column("Thời gian", "Time", "transaction.booked_at"),
		f.column("Số tiền", "Amount", "transaction.amount"),
		f.column("Mã đơn", "Order", `join(map(transaction.allocations, .order_code), ", ")`),
		f.column("Khách", "Customer", "order?.customer.name"),
		f.column("Nội dung", "Memo", "transaction.memo"),
		f.column("Trạng thái", "Status", f.Say(
			`{matched: "đã khớp", unmatched: "chưa khớp", review: "cần xem", ignored: "bỏ qua"}[transaction.status]`, "transaction.status")),
	)}
}

func orderRows(f *form) rule.Rule {
	return rule.Rule{When: rule.Events{ledger.OrderUpdated, ledger.OrderCreated}, Do: f.sheet(
		f.column("Mã đơn", "Code", "order.code"),
		f.column("Mã của shop", "Reference", "order.reference"),
		f.column("Nội dung", "Title", "order.title"),
		f.column("Khách", "Customer", "order.customer.name"),
		f.column("SĐT", "Phone", "order.customer.phone"),
		f.column("Tổng tiền", "Amount", "order.amount"),
		f.column("Đã trả", "Paid", "order.paid"),
		f.column("Còn thiếu", "Owed", "order.owed"),
		f.column("Trạng thái", "Status", f.Say(
			`{pending: "chờ trả", partial: "trả thiếu", deposited: "đã cọc", paid: "đã trả đủ", overpaid: "trả dư", cancelled: "đã huỷ"}[order.status]`, "order.status")),
		f.column("Ngày hẹn", "Due", "order.due_at"),
	)}
}

func noticeText(say func(string, string, ...any) string) string {
	return "💰 +{{ money(transaction.amount) }} · " + say(`{{ order?.code ?? "chưa khớp đơn, cần xem lại" }}`, `{{ order?.code ?? "no order yet, needs a look" }}`) +
		" {{ order?.customer.name }}\n{{ transaction.memo }}"
}

func largePayments(f *form) rule.Rule {
	return rule.Rule{
		When: rule.Events{ledger.TransactionReceived}, If: fmt.Sprintf("transaction.amount >= %d && %s", f.amount(), realIncome),
		Do: []rule.Action{{Telegram: &rule.Telegram{Text: noticeText(f.Say), Chat: f.chat()}}},
	}
}

func ownNotice(f *form) rule.Rule {
	return rule.Rule{
		When: rule.Events{ledger.TransactionReceived}, If: realIncome,
		Do: []rule.Action{{Telegram: &rule.Telegram{Text: f.values["text"]}}},
	}
}

func cancelUnpaid(f *form) rule.Rule {
	return rule.Rule{When: rule.Events{ledger.OrderCreated}, After: f.hours(), If: `order.status == "pending"`, Do: []rule.Action{{CancelOrder: &struct{}{}}}}
}

func callEndpoint(f *form) rule.Rule {
	return rule.Rule{When: rule.Events{f.text("event")}, Do: []rule.Action{{HTTP: &rule.HTTP{Endpoint: f.text("endpoint")}}}}
}
