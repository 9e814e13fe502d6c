package recipe

import (
	"fmt"
	"slices"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/ledger"
)

// All returns every recipe, in the shop's language.
func All(language i18n.Language) []Recipe {
	say := language.Say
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
	return slices.Concat([]Recipe{
		{"zalo-receipt", "zalo", []Question{
			template, oa, name, code, {"zalo_paid", "amount", "{{ transaction.share }}"},
			{"zalo_paid_on", "", "{{ date(transaction.booked_at) }}"}, {"zalo_owed", "", "{{ order.owed }}"}, title,
		}, sending(receipt, (*form).zalo)},
		{"zalo-reminder", "zalo", []Question{
			{Name: "hours", Default: "24"}, template, oa, name, code, {"zalo_owed", "amount", "{{ order.owed }}"},
			{"zalo_due", "due_date", "{{ date(order.due_at) }}"}, title, link, note,
		}, sending(reminder, (*form).zalo)},
		{"zalo-pay-link", "zalo", []Question{
			template, oa, name, code, {"zalo_due_now", "amount", "{{ order.due_now }}"}, {link.Name, "link", link.Parameter}, title, note,
		}, sending(payLink, (*form).zalo)},
	}, emails(language), forCustomers(language), []Recipe{
		{"payments-sheet", "sheet", []Question{spreadsheet, {Name: "tab", Default: say("Tiền vào", "Payments")}}, paymentRows},
		{"orders-sheet", "sheet", []Question{spreadsheet, {Name: "tab", Default: say("Đơn hàng", "Orders")}}, orderRows},
		{"large-payments", "telegram", []Question{{Name: "least", Default: "5.000.000"}, {Name: "chat"}}, largePayments},
		{"own-notice", "telegram", []Question{{Name: "text", Default: noticeText(say)}}, ownNotice("telegram")},
		{"zalo-bot-notice", "zalo_bot", []Question{{Name: "text", Default: noticeText(say)}}, ownNotice("zalo_bot")},
		{"cancel-unpaid", "cancel_order", []Question{{Name: "hours", Default: "24"}}, cancelUnpaid},
		{"call-endpoint", "http", []Question{{Name: "event", Default: ledger.OrderSettled}, {Name: "endpoint"}}, callEndpoint},
	})
}

// sending joins an occasion to write to a customer with a way to.
func sending(occasion func(*form) rule.Rule, way func(*form) []rule.Action) func(*form) rule.Rule {
	return func(f *form) rule.Rule {
		made := occasion(f)
		made.Do = way(f)
		return made
	}
}

func receipt(*form) rule.Rule { return rule.Rule{When: rule.Events{rule.Receipt}} }

func reminder(f *form) rule.Rule {
	return rule.Rule{When: rule.Events{rule.Due}, Before: f.hours(), If: "order.owed > 0"}
}

func payLink(*form) rule.Rule {
	return rule.Rule{When: rule.Events{ledger.OrderCreated}, If: "order.owed > 0"}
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
	// A sale at the counter has no order, and is labelled before anybody is told.
	whose := fmt.Sprintf(`{{ order?.code ?? customer?.code ?? {sale: %q, private: %q}[transaction.label] ?? %q }}`,
		say("bán lẻ", "sale"), say("tiền riêng", "private"), say("chưa khớp đơn, cần xem lại", "no order yet, needs a look"))
	return "💰 +{{ money(transaction.amount) }} · " + whose + " {{ order?.customer.name ?? customer?.name }}\n{{ transaction.memo }}"
}

func largePayments(f *form) rule.Rule {
	return rule.Rule{
		When: rule.Events{ledger.TransactionReceived}, If: fmt.Sprintf("transaction.amount >= %d && %s", f.amount(), realIncome),
		Do: do("telegram", text("text", noticeText(f.Say)), text("chat", f.chat())),
	}
}

func ownNotice(chat string) func(*form) rule.Rule {
	return func(f *form) rule.Rule {
		return rule.Rule{When: rule.Events{ledger.TransactionReceived}, If: realIncome, Do: do(chat, text("text", f.values["text"]))}
	}
}

func cancelUnpaid(f *form) rule.Rule {
	// A booking's due date is that of its balance: its deposit is wanted now.
	const abandoned = `order.status == "pending" && (order.deposit > 0 || order.due_at == nil || order.overdue)`
	return rule.Rule{When: rule.Events{ledger.OrderCreated}, After: f.hours(), If: abandoned, Do: do("cancel_order")}
}

func callEndpoint(f *form) rule.Rule {
	return rule.Rule{When: rule.Events{f.text("event")}, Do: do("http", text("endpoint", f.text("endpoint")))}
}

// Blank is a value that a notice can show.
type Blank struct{ Label, Template string }

// Blanks are those that the form of own-notice lists.
func Blanks(language i18n.Language) []Blank {
	say := language.Say
	return []Blank{
		{say("Số tiền vừa về", "The amount"), "{{ money(transaction.amount) }}"},
		{say("Nội dung chuyển khoản", "The transfer's memo"), "{{ transaction.memo }}"},
		{say("Giờ chuyển", "Its time"), `{{ date(transaction.booked_at, "HH:mm dd/MM") }}`},
		{say("Mã đơn", "The order's code"), "{{ order?.code }}"},
		{say("Nội dung đơn", "Its title"), "{{ order?.title }}"},
		{say("Tên khách", "The customer's name"), "{{ order?.customer.name }}"},
		{say("Số điện thoại", "Their phone"), "{{ order?.customer.phone }}"},
		{say("Còn thiếu", "What is still owed"), "{{ money(order?.owed) }}"},
	}
}
