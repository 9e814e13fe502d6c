package neworder

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/service/smtp"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

var (
	badAmount  = cause.New("order_amount", "không đọc được số tiền; hãy ghi như 1.500.000, 1500k hoặc 1tr5, rồi thử lại", "the amount cannot be read; correct it, then retry")
	badDeposit = cause.New("order_deposit", "không đọc được tiền cọc, hoặc nó lớn hơn số tiền; hãy ghi như 500k hoặc 30%, rồi thử lại",
		"the deposit cannot be read, or is more than the amount; correct it, then retry")
	smallSum = cause.New("order_sum_small", "số tiền hoặc tiền cọc quá nhỏ, có thể khách tính theo nghìn; hãy thêm k nếu là nghìn (1500k) hoặc đ nếu là đồng (1500đ), rồi thử lại",
		"the amount or the deposit may be meant in thousands; correct it, then retry")
	ambiguousSum = cause.New("order_sum_ambiguous", "số tiền hoặc tiền cọc có thể hiểu theo hai cách (1tr50 là 1.050.000 hay 1.500.000?); hãy ghi đủ các chữ số, rồi thử lại",
		"the amount or the deposit is ambiguous; write all its digits, then retry")
	badPhone = cause.New("order_phone", "số điện thoại không đúng; hãy ghi như 0901234567 hoặc để trống, rồi thử lại", "the phone cannot be read; correct or empty it, then retry")
	badEmail = cause.New("order_email", "e-mail không đúng; hãy ghi không dấu như lan@example.com hoặc để trống, rồi thử lại", "the e-mail address cannot be read; correct or empty it, then retry")
	badDue   = cause.New("order_due", "không đọc được ngày hẹn; hãy ghi ngày trước tháng, như 25/3/2027, rồi thử lại", "the due date cannot be read; correct it, then retry")
	badCode  = cause.New("order_code", "mã đơn không dùng được, hoặc đã là của đơn khác; hãy sửa hoặc để trống, rồi thử lại",
		"the code cannot be used, or is another order's; correct or empty it, then retry")
	badReturn = cause.New("order_return_url", "địa chỉ quay về phải bắt đầu bằng https://; hãy sửa return_url trong quy tắc, rồi thử lại",
		"the return address must start with https://; correct return_url in the rule, then retry")
	notSent = cause.New("order_field_missing",
		"lần gửi này thiếu một ô đã chọn, có thể do câu hỏi bị đổi tên; hãy chọn lại ô đó trong quy tắc, hoặc sửa hay xoá dấu "+Missing+", rồi thử lại",
		"the call lacks a field that was picked, as when a question is renamed; pick it again in the rule, or replace or empty the "+Missing+", then retry")
	tooLong = cause.New("order_text", "có ô dài quá giới hạn (200 ký tự; thông tin thêm là 500); hãy rút ngắn rồi thử lại", "a text is too long; shorten it, then retry")
)

// field is one of an order's values.
type field struct {
	name                string // with a dot, it is an entry of customer or metadata
	vietnamese, english string
	// read may be nil. It sees the fields before it.
	read func(text string, so soFar) (rule.Value, error)
	// wrong is the cause if read refuses it, or the ledger does with one of these codes.
	wrong *cause.Cause
	codes []string
	// fixed says that only the rule gives it, and no person's correction.
	fixed bool
	// optional says that a word for "none" leaves it blank.
	optional bool
	isSum    bool
}

type soFar struct {
	amount int64
	at     time.Time // of the event
}

var fields = []field{
	{name: "amount", vietnamese: "Số tiền", english: "Amount", read: readAmount, wrong: badAmount, codes: []string{"invalid_amount"}, isSum: true},
	{name: "deposit", vietnamese: "Tiền cọc", english: "Deposit", read: readDeposit, wrong: badDeposit, codes: []string{"invalid_deposit"}, isSum: true, optional: true},
	{name: "title", vietnamese: "Nội dung", english: "Title", wrong: tooLong, codes: []string{"invalid_title", "invalid_name", "invalid_reference", "invalid_metadata"}},
	{name: "customer.name", vietnamese: "Tên khách", english: "Customer"},
	{name: "customer.phone", vietnamese: "Số điện thoại", english: "Phone", read: asText(importer.ReadPhone), wrong: badPhone, codes: []string{"invalid_phone"}, optional: true},
	{name: "customer.email", vietnamese: "E-mail", english: "E-mail", read: asText(readEmail), wrong: badEmail, codes: []string{"invalid_email"}, optional: true},
	{name: "due_at", vietnamese: "Ngày hẹn", english: "Due", read: readDue, wrong: badDue, codes: []string{"invalid_due_at"}, optional: true},
	{name: "reference", vietnamese: "Mã của shop", english: "Reference"},
	{name: "code", vietnamese: "Mã đơn", english: "Code", wrong: badCode, codes: []string{"invalid_code", "code_taken"}},
	{name: "account", vietnamese: "Tài khoản nhận", english: "Account", fixed: true},
	{name: "return_url", vietnamese: "Trang quay về", english: "Return to", read: readReturnURL, wrong: badReturn, fixed: true},
}

func metadataOf(order rule.Value) (all []field) {
	for _, entry := range order.Get("metadata").Fields() {
		all = append(all, field{name: "metadata." + entry.Name, vietnamese: entry.Name, english: entry.Name})
	}
	return all
}

func readAmount(text string, _ soFar) (rule.Value, error) {
	amount, err := importer.ReadAmount(text)
	return rule.Number(amount), err
}

func readDeposit(text string, so soFar) (rule.Value, error) {
	deposit, err := importer.ReadDeposit(text, so.amount)
	return rule.Number(deposit), err
}

func readDue(text string, so soFar) (rule.Value, error) {
	if importer.IsBlank(text) {
		return rule.Text(""), nil
	}
	due, err := importer.ReadDate(text, so.at)
	return rule.Text(due.Format(time.RFC3339)), err
}

// readEmail takes only what can be written to. A phone's keyboard turns laan@ into lân@.
func readEmail(text string) (string, error) {
	address, err := importer.ReadEmail(text)
	if err == nil && address != "" && !smtp.IsAddress(address) {
		return "", errors.New("an address has no accents")
	}
	return address, err
}

func readReturnURL(text string, _ soFar) (_ rule.Value, err error) {
	if text != "" {
		text, err = ledger.ReadReturnURL(text)
	}
	return rule.Text(text), err
}

func asText(read func(string) (string, error)) func(string, soFar) (rule.Value, error) {
	return func(text string, _ soFar) (rule.Value, error) {
		text, err := read(text)
		return rule.Text(text), err
	}
}

func at(order rule.Value, name string) rule.Value {
	if group, entry, nested := strings.Cut(name, "."); nested {
		return order.Get(group).Get(entry)
	}
	return order.Get(name)
}

func with(order rule.Value, name string, value rule.Value) rule.Value {
	if group, entry, nested := strings.Cut(name, "."); nested {
		return order.With(group, order.Get(group).With(entry, value))
	}
	return order.With(name, value)
}

// readAll gives each value the form that the API takes.
func readAll(order rule.Value, eventAt time.Time) (_ rule.Value, err error) {
	so := soFar{at: eventAt}
	for _, field := range slices.Concat(fields, metadataOf(order)) {
		given := at(order, field.name)
		if given.IsZero() {
			continue
		}
		value, text := rule.Text(given.String()), field.textOf(given)
		if text == Missing {
			return order, notSent.With(errors.New(field.name))
		}
		if field.read != nil {
			if value, err = field.read(text, so); err != nil {
				return order, field.causeOf(err).With(fmt.Errorf("%s %q: %w", field.name, plain.Cut(text, 60), err))
			}
		}
		if order = with(order, field.name, value); field.name == "amount" {
			so.amount, _ = strconv.ParseInt(value.String(), 10, 64) // readAmount has written it
		}
	}
	return order, nil
}

// causeOf says more than wrong does of a sum that looks right to whoever typed it.
func (f field) causeOf(refusal error) *cause.Cause {
	switch fault.Code(refusal) {
	case "amount_small":
		return smallSum
	case "amount_ambiguous":
		return ambiguousSum
	}
	return f.wrong
}

// checkWritten reads a value that comes from no event, and so would fail every run.
func (f field) checkWritten(order rule.Value) error {
	text := at(order, f.name).String()
	if f.read == nil || text == "" || strings.Contains(text, "{{") {
		return nil
	}
	_, err := f.read(f.textOf(rule.Text(text)), soFar{at: time.Now()})
	return err
}

// explain gives the ledger's refusal of an order its cause.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if i := slices.IndexFunc(fields, func(f field) bool { return slices.Contains(f.codes, fault.Code(err)) }); i >= 0 {
		return fields[i].wrong.With(err)
	}
	return rule.Broken.With(err)
}

// shown is a value that has been read, so that a person sees what was understood.
func shown(f field, value rule.Value, language i18n.Language) rule.Value {
	if sum, err := strconv.ParseInt(value.String(), 10, 64); err == nil && value.IsNumber() && f.isSum {
		return rule.Text(bank.Format(sum))
	}
	if due, err := time.Parse(time.RFC3339, value.String()); err == nil && f.name == "due_at" {
		return rule.Text(importer.DayInWords(due, language))
	}
	return value
}
