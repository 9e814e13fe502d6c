package recipe

import (
	"fmt"
	"slices"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/i18n"
)

// forCustomers are the receipt and the reminder for those who pay again and again: one message for all of their orders.
func forCustomers(language i18n.Language) []Recipe {
	say := language.Say
	var (
		template = Question{Name: "template"}
		oa       = Question{Name: "oa"}
		hours    = Question{Name: "hours", Default: "24"}
		name     = Question{"zalo_name", "customer_name", fmt.Sprintf(`{{ customer.name != "" ? customer.name : %q }}`, say("Quý khách", "Customer"))}
		code     = Question{"zalo_customer_code", "customer_code", "{{ customer.code }}"}
	)
	letter := lettersTo("customer.name", language)
	return []Recipe{
		{"zalo-customer-receipt", "zalo", []Question{
			template, oa, name, code, {"zalo_paid", "amount", "{{ payment.amount }}"},
			{"zalo_paid_on", "", "{{ date(transaction.booked_at) }}"}, {"zalo_owed", "", "{{ customer.owed }}"}, {"zalo_credit", "", "{{ customer.credit }}"},
		}, sending(customerReceipt, (*form).zalo)},
		{"zalo-customer-reminder", "zalo", []Question{
			hours, template, oa, name, code, {"zalo_due_now", "amount", "{{ customer.due }}"}, {"zalo_due", "due_date", "{{ date(event.timestamp) }}"},
			{"zalo_owed_in_all", "", "{{ customer.owed }}"}, {"zalo_link", "", "{{ customer.pay_token }}"}, {"zalo_note", "", "{{ customer.memo }}"},
		}, sending(customerReminder, (*form).zalo)},
		{"email-customer-receipt", "email", letter(
			say("Đã nhận {{ money(payment.amount) }}", "We have received {{ money(payment.amount) }}"),
			say("Shop đã nhận {{ money(payment.amount) }} ngày {{ date(transaction.booked_at) }}.\nCòn nợ: {{ money(customer.owed) }}\nCòn dư cho lần sau: {{ money(customer.credit) }}",
				"We received {{ money(payment.amount) }} on {{ date(transaction.booked_at) }}.\nStill owed: {{ money(customer.owed) }}\nCredit for next time: {{ money(customer.credit) }}"),
		), sending(customerReceipt, (*form).email)},
		{"email-customer-reminder", "email", letter(
			say("Cần thanh toán {{ money(customer.due) }}, hạn {{ date(event.timestamp) }}", "{{ money(customer.due) }} is due by {{ date(event.timestamp) }}"),
			say("Số tiền cần thanh toán đến hết ngày {{ date(event.timestamp) }}: {{ money(customer.due) }}.\nTổng còn nợ, tính cả các khoản chưa đến hạn (nếu có): {{ money(customer.owed) }}.\nMở link này để xem từng khoản và quét mã QR:\n",
				"Due by {{ date(event.timestamp) }}: {{ money(customer.due) }}.\nOwed in all, with any bills that are due later: {{ money(customer.owed) }}.\nOpen this link for each bill and the QR code:\n")+"{{ customer.pay_url }}",
			hours,
		), sending(customerReminder, (*form).email)},
	}
}

// IsForCustomers reports whether a shop needs customers with codes for the recipe to do anything.
func (r Recipe) IsForCustomers() bool {
	return slices.ContainsFunc(r.build(&form{recipe: r}).When, rule.IsOfCustomer)
}

func customerReceipt(*form) rule.Rule { return rule.Rule{When: rule.Events{rule.CustomerReceipt}} }

// customerReminder spares a customer who owes only for a later day.
func customerReminder(f *form) rule.Rule {
	return rule.Rule{When: rule.Events{rule.CustomerDue}, Before: f.hours(), If: "customer.due > 0"}
}
