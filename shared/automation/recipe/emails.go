package recipe

import (
	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/i18n"
)

// emails are the receipt, the reminder and the pay link, with texts that the owner may change.
func emails(language i18n.Language) []Recipe {
	say := language.Say
	letter := lettersTo("order.customer.name", language)
	howToPay := say("Mở link này để quét mã QR hoặc xem số tài khoản:\n", "Open this link for the QR code and the account:\n") + "{{ order.pay_url }}"
	return []Recipe{
		{"email-receipt", "email", letter(
			say("Đã nhận {{ money(payment.amount) }} cho đơn {{ order.code }}", "We have received {{ money(payment.amount) }} for order {{ order.code }}"),
			say("Shop đã nhận {{ money(payment.amount) }} cho đơn {{ order.code }}, ngày {{ date(transaction.booked_at) }}.\nTổng đơn: {{ money(order.amount) }}\nĐã trả: {{ money(order.paid) }}\nCòn lại: {{ money(order.owed) }}",
				"We received {{ money(payment.amount) }} for order {{ order.code }} on {{ date(transaction.booked_at) }}.\nTotal: {{ money(order.amount) }}\nPaid: {{ money(order.paid) }}\nStill owed: {{ money(order.owed) }}"),
		), sending(receipt, (*form).email)},
		{"email-reminder", "email", letter(
			say("Đơn {{ order.code }} còn {{ money(order.owed) }}", "{{ money(order.owed) }} is still owed on order {{ order.code }}"),
			say("Đơn {{ order.code }} đến hẹn ngày {{ date(order.due_at) }}, và còn {{ money(order.owed) }}.\n", "Order {{ order.code }} is due on {{ date(order.due_at) }}, and {{ money(order.owed) }} is still owed.\n")+howToPay,
			Question{Name: "hours", Default: "24"},
		), sending(reminder, (*form).email)},
		{"email-pay-link", "email", letter(
			say("Thanh toán đơn {{ order.code }}", "Pay for order {{ order.code }}"),
			say("Shop đã nhận đơn {{ order.code }}, tổng cộng {{ money(order.amount) }}.\nCần trả bây giờ: {{ money(order.due_now) }}\n",
				"We have your order {{ order.code }}, of {{ money(order.amount) }} in all.\nTo pay now: {{ money(order.due_now) }}\n")+howToPay,
		), sending(payLink, (*form).email)},
	}
}

// lettersTo returns what makes an e-mail's questions: the first ones, then its subject, and its text between a greeting and thanks.
func lettersTo(name string, language i18n.Language) func(subject, text string, first ...Question) []Question {
	return func(subject, text string, first ...Question) []Question {
		text = language.Say("Xin chào", "Hello") + " {{ " + name + " }}\n\n" + text + language.Say("\n\nCảm ơn bạn.", "\n\nThank you.")
		return append(first, Question{Name: "subject", Default: subject}, Question{Name: "letter", Default: text})
	}
}

func (f *form) email() []rule.Action {
	return do("email", text("subject", f.answer("subject")), text("text", f.values["letter"]))
}

// LetterBlanks are the values that the form of an e-mail lists.
func (r Recipe) LetterBlanks(language i18n.Language) []Blank {
	say := language.Say
	if r.IsForCustomers() {
		return []Blank{
			{say("Mã khách hàng", "The customer's code"), "{{ customer.code }}"},
			{say("Mã của shop", "Their reference"), "{{ customer.reference }}"},
			{say("Các khoản còn nợ", "Their open bills"), `{{ join(map(customer.bills, .title), ", ") }}`},
			{say("Link thanh toán", "The pay link"), "{{ customer.pay_url }}"},
		}
	}
	return []Blank{
		{say("Nội dung đơn", "The order's title"), "{{ order.title }}"},
		{say("Mã của shop", "Its reference"), "{{ order.reference }}"},
		{say("Ngày hẹn", "Its due date"), "{{ date(order.due_at) }}"},
		{say("Link thanh toán", "The pay link"), "{{ order.pay_url }}"},
	}
}
