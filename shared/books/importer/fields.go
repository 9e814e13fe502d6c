package importer

import (
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/i18n"
)

// A Field is a part of an order that a column can fill. Its value is its English header.
type Field string

const (
	Reference Field = "reference"
	Amount    Field = "amount"
	Paid      Field = "paid"
	Deposit   Field = "deposit"
	Customer  Field = "customer"
	Name      Field = "name"
	Phone     Field = "phone"
	Email     Field = "email"
	Title     Field = "title"
	Due       Field = "due"
	Ordered   Field = "ordered"
	Code      Field = "code"
	Status    Field = "status"
)

// naming says how a field's column is headed.
type naming struct {
	field Field
	label string // for an English reader
	// The first of usual is the header that we write in Vietnamese. One of other
	// counts only when the file has no usual one.
	usual, other string
	// pattern is for the rest: it is matched with a whole header in capitals,
	// without accents or spaces. The sums have theirs in meaning.go.
	pattern string
}

const (
	payer = `KHACH(HANG)?|KH|HOCSINH|HS|HOCVIEN|HV|SINHVIEN|SV|BE|TRE|CHUHO|HOIVIEN|THANHVIEN|BENHNHAN|NGUOI(NHAN|MUA|THUE|NOP|DAT)|KHACHTHUE|` +
		`CUSTOMER|CLIENT|STUDENT|PUPIL|BUYER|GUEST|TENANT|MEMBER`
	// whose may stand around "name", "phone" and "email". A seller or a teacher is not in it.
	whose   = `(CUA|` + payer + `|PHUHUYNH|PH|BO|CHA|ME|LIENHE|LIENLAC|ZALO|PARENTS?|CONTACT|BILLING|\d)*`
	payVerb = `(TRA|NOP|DONG|THU|THANHTOAN|TT)`
)

// namings has a line for each field. A new one also needs its place in Row, and a case in setField, sample and wanted.
var namings = []naming{
	{Reference, "Reference", "Mã đơn, Mã đơn hàng",
		"Mã tham chiếu, Số đơn, Số đơn hàng, Mã ĐH, Mã hóa đơn, Số hóa đơn, Mã HĐ, Mã phiếu, Số phiếu, Ref, Order, Order ID, Order number, Order no, Order reference, Invoice, Invoice number, Invoice no",
		`(MA|SO|ID)(CHUNGTU|CT|HD|DH|BILL|ORDER|BOOKING|DAT(HANG|PHONG)|DONDATHANG|PHIEUTHU)|(ORDER|INVOICE|BOOKING|BILL)(ID|NO|NUMBER|CODE|REF)`},
	{Amount, "Amount", "Tổng tiền, Số tiền", "Thành tiền, Tổng cộng, Phải thu, Học phí, Total, Total amount", ""},
	{Paid, "Paid", "Đã trả", "Đã thanh toán, Đã thu, Đã đóng, Amount paid", ""},
	{Deposit, "Deposit", "Tiền cọc", "Cọc, Đặt cọc, Tiền đặt cọc", ""},
	{Customer, "Customer's code", "Mã KH, Mã HS", "Mã khách hàng, Mã khách, Mã học sinh, Mã học viên, Mã HV, Customer reference, Customer ID, Student ID", ""},
	{Name, "Name", "Tên khách, Họ tên, Tên khách hàng, Họ và tên", "Khách hàng, Khách, Tên, Tên KH, Customer, Customer name, Full name",
		whose + `(HO(VA)?TEN|TEN|(FULL)?NAME)` + whose + `|` + payer},
	{Phone, "Phone", "SĐT, Điện thoại, Số điện thoại", "ĐT, Số ĐT, Di động, SĐT khách, SĐT khách hàng, Phone number, Customer phone, Mobile, Tel",
		whose + `(SDT|(SO)?(DT|DIENTHOAI|DIDONG)|(TELE)?PHONE(NUMBER)?|MOBILE)` + whose},
	{Email, "Email", "Email", "Thư điện tử, Email khách, Email address, Customer email", whose + `(DIACHI)?[EG]?MAIL` + whose},
	{Title, "Title", "Nội dung", "Tiêu đề, Diễn giải, Mô tả, Description",
		`(TEN)?(SANPHAM|SP|HANGHOA|MATHANG|DICHVU|KHOANTHU|KHOANPHI|KHOAHOC)|TEN(HANG|MON)|LOAIPHI|NOIDUNG(THU|THANHTOAN)|(ITEM|PRODUCT)(NAME)?`},
	{Due, "Due", "Hạn, Ngày hẹn", "Hạn thanh toán, Hạn trả, Hạn nộp, Hạn đóng, Ngày đến hạn, Due date, Due at",
		`(NGAY|THOI)?(HAN|HEN)(CHOT|CUOI)?` + payVerb + `(TIEN|HOCPHI|PHI)?|HAN(CHOT|CUOI)|DEADLINE|PAYMENTDUE|PAYBY`},
	{Ordered, "Ordered", "Ngày đặt", "Ngày đặt hàng, Order date, Ordered at", ""},
	{Code, "Payment code", "Mã thanh toán", "Mã chuyển khoản, Mã CK, Payment code", ""},
	{Status, "Status", "Trạng thái, Trạng thái đơn hàng, Trạng thái đơn", "Tình trạng, Tình trạng đơn hàng, Tình trạng đơn, Trạng thái hóa đơn, Order status", ""},
}

// Fields lists the fields in the order in which a person checks them.
func Fields() []Field {
	fields := make([]Field, len(namings))
	for i, n := range namings {
		fields[i] = n.field
	}
	return fields
}

func (f Field) naming() naming {
	return namings[slices.IndexFunc(namings, func(n naming) bool { return n.field == f })]
}

// Header is the field's name in a file that we write.
func (f Field) Header(lang i18n.Language) string {
	first, _, _ := strings.Cut(f.naming().usual, ",")
	return lang.Say(first, string(f))
}

// Label is the field's name on a page.
func (f Field) Label(lang i18n.Language) string { return lang.Say(f.Header(lang), f.naming().label) }

// IsNeeded is true of the fields that no order can do without.
func (f Field) IsNeeded() bool { return f == Reference || f == Amount }

func (f Field) isMoney() bool { return f == Amount || f == Deposit || f == Paid }
func (f Field) isDate() bool  { return f == Due || f == Ordered }

// computedHeaders are the columns that an export adds and an import leaves alone.
func computedHeaders(lang i18n.Language) []string {
	return []string{lang.Say("Còn phải trả", "owed"), lang.Say("Tình trạng thanh toán", "payment_status"), lang.Say("Link thanh toán", "pay_url")}
}

// refundedHeader is one more of them. A file is known as our export without it, as older ones lack it.
func refundedHeader(lang i18n.Language) string { return lang.Say("Đã hoàn cho khách", "refunded") }
