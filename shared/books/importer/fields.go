package importer

import (
	"slices"
	"strings"
	"sync"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// A Field is what a column holds. Its value is its English header.
type Field string

const (
	Reference Field = "reference"
	Title     Field = "title"
	Name      Field = "name"
	Phone     Field = "phone"
	Email     Field = "email"
	Amount    Field = "amount"
	Deposit   Field = "deposit"
	Paid      Field = "paid"
	Due       Field = "due"
	Ordered   Field = "ordered"
	Code      Field = "code"

	Metadata Field = "metadata"
	Ignored  Field = "ignored"
)

// metadataPrefix marks a header as a metadata key, even one such as "name".
const metadataPrefix = "metadata."

// naming lists a field's headers. The first of usual is the one that we write in
// Vietnamese. One of other counts only when the file has no usual one.
type naming struct {
	field        Field
	usual, other string
}

var namings = []naming{
	{Reference, "Mã đơn, Mã đơn hàng", "Mã tham chiếu, Số đơn, Số đơn hàng, Mã ĐH, Mã hóa đơn, Số hóa đơn, Mã HĐ, Mã phiếu, Số phiếu, Ref, Order, Order ID, Order number, Order no, Order reference, Invoice, Invoice number, Invoice no"},
	{Title, "Nội dung", "Tiêu đề, Diễn giải, Mô tả, Description"},
	{Name, "Tên khách, Họ tên, Tên khách hàng, Họ và tên", "Khách hàng, Khách, Tên, Tên KH, Customer, Customer name, Full name"},
	{Phone, "SĐT, Điện thoại, Số điện thoại", "ĐT, Số ĐT, Di động, SĐT khách, SĐT khách hàng, Phone number, Customer phone, Mobile, Tel"},
	{Email, "Email", "Thư điện tử, Email khách, Email address, Customer email"},
	{Amount, "Tổng tiền, Số tiền", "Thành tiền, Tổng cộng, Phải thu, Học phí, Total, Total amount"},
	{Deposit, "Tiền cọc", "Cọc, Đặt cọc, Tiền đặt cọc"},
	{Paid, "Đã trả", "Đã thanh toán, Đã thu, Đã đóng, Amount paid"},
	{Due, "Hạn, Ngày hẹn", "Hạn thanh toán, Hạn trả, Hạn nộp, Hạn đóng, Ngày đến hạn, Due date, Due at"},
	{Ordered, "Ngày đặt", "Ngày đặt hàng, Order date, Ordered at"},
	{Code, "Mã thanh toán", "Mã chuyển khoản, Mã CK, Payment code"},
}

// computedHeaders are the columns that an export adds and an import leaves alone.
func computedHeaders(lang i18n.Language) []string {
	return []string{lang.Say("Còn phải trả", "owed"), lang.Say("Tình trạng thanh toán", "payment_status"), lang.Say("Link thanh toán", "pay_url")}
}

// A row's number is ignored too: as metadata, one inserted row would change every order below it.
var ignoredHeaders = slices.Concat(computedHeaders(i18n.Vietnamese), computedHeaders(i18n.English), []string{"STT", "Số TT", "Số thứ tự", "No"})

// Header is the field's name in a file that we write.
func (f Field) Header(lang i18n.Language) string {
	for _, n := range namings {
		if n.field == f {
			first, _, _ := strings.Cut(n.usual, ",")
			return lang.Say(first, string(f))
		}
	}
	return string(f)
}

func (f Field) isMoney() bool { return f == Amount || f == Deposit || f == Paid }
func (f Field) isDate() bool  { return f == Due || f == Ordered }

// A meaning is what a header may stand for. The lower its rank, the surer.
type meaning struct {
	field Field
	rank  int
}

// meanings is keyed by memo.Compact of a header.
var meanings = sync.OnceValue(func() map[string]meaning {
	all := map[string]meaning{}
	for _, n := range namings {
		for rank, names := range []string{n.usual + "," + string(n.field), n.other} {
			for name := range strings.SplitSeq(names, ",") {
				all[memo.Compact(name)] = meaning{n.field, rank}
			}
		}
	}
	for _, name := range ignoredHeaders {
		all[memo.Compact(name)] = meaning{field: Ignored}
	}
	return all
})

// meaningOf reads a header, also one with a remark or a translation: "Số tiền (VND)", "Hạn / Due".
func meaningOf(header string) meaning {
	if header == "" || header == "#" {
		return meaning{field: Ignored}
	}
	if strings.HasPrefix(header, metadataPrefix) {
		return meaning{field: Metadata}
	}
	if m, ok := meanings()[memo.Compact(header)]; ok {
		return m
	}
	name := header
	if end := strings.IndexAny(header, "(/["); end > 0 {
		name = header[:end]
	}
	if m, ok := meanings()[strings.TrimSuffix(memo.Compact(name), "VND")]; ok {
		return meaning{m.field, m.rank + 2}
	}
	return meaning{field: Metadata}
}
