package recipe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// HookAnswer is the answer that names the hook of a recipe from ForHooks. No form asks for it.
const HookAnswer = "hook"

// ForHooks returns the recipes that make an order of each call to a hook.
func ForHooks() []Recipe {
	method := []Question{{Name: "method", Default: "chuyển khoản"}}
	return []Recipe{
		{"form-order", "create_order", []Question{
			{Name: "pick_name"}, {Name: "pick_phone"}, {Name: "pick_email"}, {Name: "pick_amount"}, {Name: "price"}, {Name: "deposit"}, {Name: "pick_title"}, {Name: "pick_due"},
			{Name: "return_url"},
		}, formOrder},
		{"haravan-order", "create_order", method, haravanOrder},
		{"sapo-order", "create_order", method, sapoOrder},
	}
}

// IsPick reports whether the answer is the Path of a Pick.
func (q Question) IsPick() bool { return strings.HasPrefix(q.Name, "pick_") }

func (f *form) onCall() rule.Events { return rule.Events{ledger.CustomPrefix + f.values[HookAnswer]} }

func formOrder(f *form) rule.Rule {
	amount, price, deposit := f.picked("pick_amount"), f.answer("price"), f.answer("deposit")
	total, err := importer.ReadAmount(price)
	switch {
	case (amount == "") == (price == ""):
		f.refuse("price", "one_amount", "choose the field of the amount, or give a fixed one, and not both")
	case price != "" && err != nil:
		f.refuse("price", fault.Code(err), err.Error())
	}
	total = cmp.Or(total, bank.MaxAmount)
	if sum, err := importer.ReadDeposit(deposit, total); err != nil {
		f.refuse("deposit", fault.Code(err), err.Error())
	} else if sum > total {
		f.refuse("deposit", "invalid_deposit", "the deposit is more than the amount")
	}
	returnURL := f.answer("return_url")
	if _, err := ledger.ReadReturnURL(returnURL); returnURL != "" && err != nil {
		f.refuse("return_url", "return_not_https", err.Error())
	}
	return rule.Rule{When: f.onCall(), Do: do("create_order",
		text("amount", cmp.Or(amount, price)), text("deposit", deposit), text("title", f.picked("pick_title")), text("due_at", f.picked("pick_due")),
		object("customer", filled(text("name", f.picked("pick_name")), text("phone", f.picked("pick_phone")), text("email", f.picked("pick_email")))...),
		text("return_url", returnURL),
	)}
}

// haravanOrder leaves out the address that Haravan gives a buyer who has none.
func haravanOrder(f *form) rule.Rule {
	return platformOrder(f, "Haravan", `event.data.gateway ?? ""`, `event.data.email == "guest@haravan.com" ? "" : event.data.email`)
}

func sapoOrder(f *form) rule.Rule {
	return platformOrder(f, "Sapo", `event.data.gateway ?? join(event.data.payment_gateway_names ?? [], " ")`, "event.data.email")
}

// platformOrder takes the orders that wait for a transfer. One that is paid by card, or on delivery, would be owed here for ever.
func platformOrder(f *form, platform, method, email string) rule.Rule {
	name := firstFilled("billing_address?.name", "shipping_address?.name")
	phone := firstFilled("billing_address?.phone", "phone", "shipping_address?.phone")
	words := strings.ToLower(memo.Fold(f.text("method")))
	if words == "" {
		f.refuse("method", "answer_missing", "this needs a word")
	}
	// Each store counts from #1001.
	reference := f.values[HookAnswer] + " {{ event.data.name ?? event.id }}"
	return rule.Rule{
		When: f.onCall(),
		If:   fmt.Sprintf(`event.data.financial_status == "pending" && fold(%s) contains %q`, method, words),
		Do: do("create_order",
			text("amount", `{{ event.data.total_price == nil ? "" : float(event.data.total_price) }}`), text("reference", reference), text("title", platform+" {{ event.data.name }}"),
			object("customer", text("name", name), text("phone", phone), text("email", "{{ "+email+" }}"))),
	}
}

// firstFilled is the template of the first of a call's fields that is neither missing nor empty.
func firstFilled(fields ...string) string {
	return `{{ find([event.data.` + strings.Join(fields, ", event.data.") + `], (# ?? "") != "") }}`
}
