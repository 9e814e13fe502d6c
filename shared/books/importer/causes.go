package importer

import (
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
)

// maxQuoted is how much of a cell a message repeats.
const maxQuoted = 40

var (
	errNoReference = fault.Invalid("reference_missing", "the reference is missing")
	errRounded     = fault.Invalid("number_rounded", "the number has lost digits")
	errFormula     = fault.Invalid("formula_error", "the cell's formula has failed")
	errCode        = fault.Invalid("invalid_code", "the code cannot be used in a memo")
)

func quote(text string) string { return `"` + plain.Quote(text, maxQuoted) + `"` }

// cause says why a cell was refused, and what to do.
func cause(err error, cell string, lang i18n.Language) string {
	cell = quote(cell)
	switch fault.Code(err) {
	case "reference_missing":
		return lang.Say("thiếu mã đơn.", "the reference is missing.")
	case "formula_error":
		return lang.Say("ô đang báo lỗi %s. Hãy sửa công thức, hoặc nới rộng cột rồi lưu lại.", "the cell shows the error %s. Correct its formula, or widen the column and save again.", cell)
	case "number_rounded", "phone_rounded":
		return lang.Say("Excel đã làm tròn thành %s. Hãy đặt cột này là Text rồi gõ lại.", "Excel has rounded it to %s. Format the column as Text and type it again.", cell)
	case "invalid_code":
		return lang.Say("%s không dùng được làm mã thanh toán: cần bắt đầu bằng chữ, có số, tối đa 25 ký tự kể cả MEMO_PREFIX (như DH12). Để trống thì mã được tạo tự động.",
			"%s cannot be a payment code: it must start with a letter, hold a digit and have at most 25 characters with MEMO_PREFIX (such as DH12). Leave it blank for a generated one.", cell)
	case "amount_missing":
		return lang.Say("thiếu số tiền.", "the amount is missing.")
	case "amount_zero", "amount_negative":
		return lang.Say("%s phải lớn hơn 0.", "%s must be more than 0.", cell)
	case "amount_small":
		return lang.Say("%s có thể là nghìn. Hãy ghi đủ (1.500.000), hoặc thêm k hay đ (1500k, 1500đ).", "%s may be meant in thousands. Write it in full (1.500.000), or add k or đ (1500k, 1500đ).", cell)
	case "amount_huge":
		return lang.Say("%s quá lớn.", "%s is too large.", cell)
	case "amount_unreadable", "amount_grouping", "amount_fractional", "amount_ambiguous":
		return lang.Say("%s không rõ là bao nhiêu đồng. Hãy ghi số nguyên, như 1500000 hoặc 1.500.000.", "%s is not a clear sum of whole đồng. Write it as 1500000 or 1.500.000.", cell)
	case "time_unreadable":
		return lang.Say("%s không phải là ngày. Hãy ghi ngày trước tháng, như 25/3/2027 hoặc 25/3/2027 14:30.", "%s is not a date. Write the day before the month, as 25/3/2027 or 25/3/2027 14:30.", cell)
	case "phone_several":
		return lang.Say("%s có nhiều số điện thoại. Hãy giữ một số.", "%s holds several phone numbers. Keep one.", cell)
	case "phone_retired":
		return lang.Say("%s là số 11 chữ số kiểu cũ. Hãy ghi số 10 chữ số hiện nay.", "%s is an old 11-digit number. Write its 10-digit form.", cell)
	case "phone_invalid", "phone_missing":
		return lang.Say("%s không phải số điện thoại. Hãy ghi như 0901234567; số nước ngoài thì có + và mã nước.", "%s is not a phone number. Write it as 0901234567, or a foreign one with + and its country code.", cell)
	case "invalid_deposit":
		return lang.Say("tiền cọc lớn hơn tổng tiền.", "the deposit is more than the amount.")
	case "invalid_email":
		return lang.Say("%s không phải một địa chỉ email, như lan@example.com.", "%s is not one email address, such as lan@example.com.", cell)
	case "code_taken":
		return lang.Say("%s đã là mã thanh toán của đơn khác.", "%s is already the payment code of another order.", cell)
	case "invalid_reference", "invalid_title", "invalid_name":
		return lang.Say("%s dài hơn 200 ký tự.", "%s is longer than 200 characters.", cell)
	case "invalid_metadata":
		return lang.Say("mỗi đơn giữ tối đa %d cột thêm, với tiêu đề tới 100 ký tự và giá trị tới 500 ký tự. Hãy xóa bớt cột, hoặc rút ngắn.",
			"an order keeps at most %d extra columns, with headers of up to 100 characters and values of up to 500. Delete some columns, or shorten them.", ledger.MaxMetadata)
	}
	return err.Error()
}
