package importer

import (
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
)

// maxQuoted is how much of a cell a message repeats.
const maxQuoted = 40

var (
	errNoReference = fault.Invalid("reference_missing", "the reference is missing")
	errRounded     = fault.Invalid("number_rounded", "the number has lost digits")
	errFormula     = fault.Invalid("formula_error", "the cell's formula has failed")
	errCode        = fault.Invalid("invalid_code", "the code cannot be used in a memo")
	errEmail       = fault.Invalid("invalid_email", "the text is not one email address")
	errNoAmount    = fault.Invalid("amount_missing", "the amount is missing")
	errNegative    = fault.Invalid("amount_negative", "the sum is negative")
	errHuge        = fault.Invalid("amount_huge", "the sum is too large")
	errUnit        = fault.Invalid("amount_in_full", "the sum seems to be written in full, under a title that says otherwise")
	errShared      = fault.Invalid("amount_shared", "the cell is merged over several orders")
	errOtherUnit   = fault.Invalid("paid_other_unit", "the sum seems to be in another unit than the amount")
	errPaidLater   = fault.Invalid("paid_later", "the day of payment is still to come")
	errPartlyPaid  = fault.Invalid("paid_partly", "the cell says that a part is paid, but not how much")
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
	case "amount_negative":
		return lang.Say("%s là số âm.", "%s is negative.", cell)
	case "amount_small":
		return lang.Say("%s có thể là nghìn. Hãy ghi đủ (1.500.000), hoặc thêm k hay đ (1500k, 1500đ).", "%s may be meant in thousands. Write it in full (1.500.000), or add k or đ (1500k, 1500đ).", cell)
	case "amount_in_full":
		return lang.Say("tệp ghi đơn vị là nghìn hoặc triệu, nhưng %s có vẻ đã ghi đủ. Hãy xóa dòng đơn vị, hoặc thêm k hay đ vào ô.",
			"the file counts in thousands or millions, but %s seems to be written in full. Remove the unit, or add k or đ to the cell.", cell)
	case "amount_shared":
		return lang.Say("ô %s được gộp chung cho nhiều đơn. Hãy tách ô, và ghi số tiền của từng đơn.", "the cell %s is merged over several orders. Split it, and give each order its own sum.", cell)
	case "paid_partly":
		return lang.Say("%s không cho biết đã trả bao nhiêu. Hãy ghi số tiền vào cột \"Đã trả\".", "%s does not say how much is paid. Write the sum in a column \"paid\".", cell)
	case "paid_other_unit":
		return lang.Say("không rõ %s tính bằng đồng hay nghìn đồng. Hãy ghi đơn vị vào tiêu đề của từng cột tiền, hoặc thêm k hay đ vào ô.",
			"it is not clear whether %s is in đồng or in thousands. Write the unit in the header of each money column, or add k or đ to the cell.", cell)
	case "paid_later":
		return lang.Say("%s là một ngày chưa tới. Nếu đã trả, hãy ghi số tiền hoặc x; nếu chưa, hãy để trống.", "%s is a day still to come. If it is paid, write the sum or x; if not, leave it blank.", cell)
	case "amount_phone":
		return lang.Say("%s giống số điện thoại hoặc số tài khoản, không phải số tiền.", "%s looks like a phone or account number, and not a sum.", cell)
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
		return lang.Say("có ô ở cột thêm dài hơn 500 ký tự. Hãy rút ngắn, hoặc xóa cột đó.", "a cell of an extra column is longer than 500 characters. Shorten it, or delete the column.")
	}
	return err.Error()
}
