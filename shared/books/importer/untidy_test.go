package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/importer"
)

type columns = map[importer.Field]string

// gist says in a line what becomes of a file: its refusal, its first problem,
// its questions with their answers, or its orders as "reference amount/paid".
func gist(sheet importer.Sheet, err error) string {
	var parts []string
	switch {
	case err != nil:
		return fault.Code(err)
	case len(sheet.Problems) > 0:
		return sheet.Problems[0].Describe(i18n.English)
	}
	for _, q := range sheet.Questions {
		var answers []string
		for _, a := range q.Answers {
			answers = append(answers, a.Value)
		}
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s? %s", strings.TrimPrefix(string(q.Topic)+string(q.Field), "column"), strings.Join(answers, " "))))
	}
	for _, row := range sheet.Rows {
		if order := fmt.Sprint(row.Reference, " ", row.Amount); len(sheet.Questions) == 0 && row.Paid != nil && *row.Paid > 0 {
			parts = append(parts, fmt.Sprint(order, "/", *row.Paid))
		} else if len(sheet.Questions) == 0 {
			parts = append(parts, order)
		}
	}
	return strings.Join(parts, ", ")
}

type untidy struct {
	name, file string // the file is CSV, with | between its rows
	choices    importer.Choices
	want       string // all of the gist, or the start of a problem
}

// readAlike reads each file as CSV and as a tab of a workbook.
func readAlike(t *testing.T, cases []untidy) {
	t.Helper()
	t.Parallel()
	var tabs []cells
	for _, c := range cases {
		tabs = append(tabs, cellsOf(strings.ReplaceAll(c.file, "|", "\n")))
	}
	book := workbook(t, tabs...)
	for i, c := range cases {
		c.choices.Tab = fmt.Sprint(i + 1)
		for format, file := range map[string]string{"CSV": strings.ReplaceAll(c.file, "|", "\n"), "xlsx": book} {
			got := gist(readWith(file, c.choices))
			if isProblem := strings.HasPrefix(c.want, "Row") && strings.HasPrefix(got, c.want); got != c.want && !isProblem {
				t.Errorf("%s, as %s:\ngot  %s\nwant %s", c.name, format, got, c.want)
			}
		}
	}
}

var (
	none  importer.Choices
	addUp = importer.Choices{Repeats: importer.AddUp}
)

func choose(f importer.Field, column string) importer.Choices {
	return importer.Choices{Columns: columns{f: column}}
}

func TestTheAmountIsTakenOnlyWhenNoOtherColumnCouldBeIt(t *testing.T) {
	const fees = "Mã đơn,Học phí,Giảm trừ,Tiền tài liệu,Phải nộp,Đã nộp|a,900000,100000,50000,850000,850000|b,600000,,50000,650000"
	readAlike(t, []untidy{
		{"a fee and what is due", fees, none, "amount? $E $B"},
		{"chosen by header", fees, choose(importer.Amount, "phai nop"), "a 850000/850000, b 650000"},
		{"chosen by letter", fees, choose(importer.Amount, "e"), "a 850000/850000, b 650000"},
		{"a column that is not there", fees, choose(importer.Amount, "Tổng"), "file_no_column"},
		{"no amount", fees, choose(importer.Amount, ""), "file_no_column"},
		{"one column for two sums", fees, importer.Choices{Columns: columns{importer.Amount: "E", importer.Paid: "E"}}, "file_column_twice"},
		{"twins", "Mã đơn,Số tiền,Số tiền|a,50000,60000", none, "amount? $C $B"},
		{"twins by header", "Mã đơn,Số tiền,Số tiền|a,50000,60000", choose(importer.Amount, "Số tiền"), "file_column_twice"},
		{"two that agree", "Mã đơn,Học phí,Phải nộp|a,900000,900000|b,600000,600000", none, "a 900000, b 600000"},
		{"they differ only far down", "Mã đơn,Học phí,Phải nộp" + strings.Repeat("|a,900000,900000", 210) + "|b,600000,500000", none, "amount? $C $B"},
		{"a name that we never listed", "Mã đơn,Số tiền phụ huynh cần đóng|a,750000", none, "a 750000"},
		{"a rival in unknown words", "Mã đơn,Tổng tiền,Chốt|a,750000,700000", none, "amount? $B $C"},
		{"a rival with no header", "Mã đơn,Học phí,,Lớp|a,750000,700000,6A", none, "amount? $B $C"},
		{"only unknown words", "Mã đơn,Giá|a,750000", none, "amount? $B"},
		{"a discount and no result", "Mã đơn,Số tiền,Giảm giá|a,750000,50000", none, "amount? $B $C"},
		{"fees and no total", "Mã đơn,Học phí,Tiền ăn,Tiền xe|a,750000,600000,200000", none, "amount? $B $C $D"},
		{"the largest part first", "Mã đơn,Tiền phòng,Điện,Wifi|a,2500000,350000,50000", none, "amount? $B $C $D"},
		{"a fee after the result", "Mã đơn,Thành tiền,Phí ship|a,750000,30000", none, "amount? $B $C"},
		{"a final sum after its parts", "Mã đơn,Tiền phòng,Chỉ số điện,Tiền điện,Tiền nước,Nợ cũ,Tổng cộng|P1,2500000,12300,350000,100000,,2950000", none, "P1 2950000"},
		{"a price for each lesson", "Mã đơn,Số buổi,Học phí/buổi,Tổng học phí|a,8,150000,1200000", none, "a 1200000"},
		{"only a price for each lesson", "Mã đơn,Số buổi,Học phí / buổi|a,8,150000", none, "amount? $C"},
		{"a price for each month", "Mã đơn,Số tháng,Học phí/tháng|a,3,1500000", none, "amount? $C"},
		{"a month's fee", "Mã đơn,Học phí/tháng|a,1500000", none, "a 1500000"},
		{"sizes and dollars", "Mã đơn,Tổng tiền,Tổng tiền (USD),Km,Khổ|a,2500000,100,15000,2m", none, "a 2500000"},
		{"a price and a quantity", "Mã đơn,Đơn giá,SL,Số tiền|a,150000,3,450000", none, "a 450000"},
		{"a sum before and after tax", "Mã đơn,Thành tiền,VAT,Tổng tiền gồm VAT|a,500000,50000,550000", none, "amount? $D $B"},
		{"formulas never calculated", "Mã đơn,Học phí,Phải nộp,Lớp|a,900000,,6A", none, "amount? $C $B"},
		{"numbers that are no sums", "Mã đơn,Mã bưu điện,Năm sinh,Số thẻ,Tổng số buổi,Tài khoản,Tổng tiền|a,700000,2015,20271234,12,0011000,90000", none, "a 90000"},
		{"in English", "Invoice #,Client,Subtotal,Discount,Amount due|7,Kim,500000,50000,450000", none, "amount? $E $C"},
	})
}

func TestWhatWasPaidIsNeitherMissedNorTakenOffTwice(t *testing.T) {
	const rest = "Mã đơn,Tổng tiền,Đã đóng,Còn lại|a,900000,200000,700000|b,500000,500000,0"
	const instalments = "Mã đơn,Phải nộp,Đã nộp đợt 1,Đã nộp đợt 2|a,900000,200000,300000"
	readAlike(t, []untidy{
		{"the rest agrees", rest, none, "a 900000/200000, b 500000/500000"},
		{"the rest is billed", rest, choose(importer.Amount, "Còn lại"), "a 700000"},
		{"the rest disagrees", strings.Replace(rest, "700000", "600000", 1), none, "amount? $B $D"},
		{"a rest and nothing paid", "Mã đơn,Tổng tiền,Còn nợ|a,900000,700000", none, "amount? $B $C"},
		{"the rest after a deposit", "Mã đơn,Tổng tiền,Tiền cọc,Còn lại|a,900000,200000,700000", none, "paid? $C"},
		{"that deposit, paid", "Mã đơn,Tổng tiền,Tiền cọc,Còn lại|a,900000,200000,700000", choose(importer.Paid, "C"), "a 900000/200000"},
		{"a due sum that is the rest", "Mã đơn,Học phí,Đã nộp,Phải nộp|a,900000,200000,700000", none, "a 900000/200000"},
		{"that sum, chosen", "Mã đơn,Học phí,Đã nộp,Phải nộp|a,900000,200000,700000", choose(importer.Amount, "D"), "a 700000"},
		{"a total of parts, less what was paid", "Mã đơn,Tiền nhà,Đã trả,Nợ cũ,Tổng phải trả|a,2000000,700000,300000,1600000|b,2000000,,,2000000", none, "a 1600000, b 2000000"},
		{"and less a discount", "Mã đơn,Tiền học,Tiền ăn,Giảm,Đã đóng,Phải nộp|a,900000,400000,100000,1200000,0|b,900000,400000,,500000,800000", none, "b 800000"},
		{"a total of parts alone", "Mã đơn,Tiền nhà,Đã trả,Nợ cũ,Tổng phải trả|a,2000000,700000,300000,2300000", none, "a 2300000/700000"},
		{"both fit", "Mã đơn,Tiền học,Giảm,Phải nộp,Đã đóng|a,900000,100000,800000,100000", none, "paid?  $E"},
		{"one row typed over", "Mã đơn,Tiền học,Tiền ăn,Tổng tiền,Đã đóng|a,900000,400000,1100000,200000|b,900000,400000,1000000,300000|c,900000,400000,50000,", none, "paid?  $E"},
		{"a product, less what was paid", "Mã đơn,Số buổi,Đơn giá,Đã đóng,Phải nộp|a,8,100000,300000,500000", none, "paid?  $D"},
		{"how it was paid", "Mã đơn,Học phí,Đã đóng|a,900000,CK|b,800000,tiền mặt", none, "a 900000/900000, b 800000/800000"},
		{"how it will be paid", "Mã đơn,Học phí,Thanh toán|a,900000,x|b,800000,CK", none, "a 900000/900000, b 800000"},
		{"a half", "Mã đơn,Học phí,Đã nộp|a,900000,1/2", none, `Row 2, column C (Đã nộp): "1/2" does not say how much`},
		{"a promise", "Mã đơn,Học phí,Đã nộp|a,900000,5/1/2099", none, `Row 2, column C (Đã nộp): "5/1/2099" is a day still to come`},
		{"a remark says paid", "Mã đơn,Học phí,Số tiền (đã nộp)|a,900000,200000", none, "a 900000/200000"},
		{"two instalments", instalments, none, "paid? $C $D"},
		{"none of them", instalments, choose(importer.Paid, ""), "a 900000"},
		{"two paid sums", "Mã đơn,Tổng tiền,Đã trả,Đã thu|a,900000,200000,300000", none, "paid? $C $D"},
		{"payments that add up", "Mã đơn,Tổng tiền,Tiền mặt,Chuyển khoản,Đã thu|a,900000,200000,100000,300000", none, "a 900000/300000"},
		{"perhaps paid", "Mã đơn,Phải thu,Thực thu|a,900000,200000", choose(importer.Amount, "B"), "paid? $C"},
		{"ticks", "Mã đơn,Học phí,Đã nộp|a,900000,x|b,800000,Chưa|c,700000,Rồi|d,600000,✓|e,500000,5/1/2026|f,400000,100k|g,300000,FALSE", none,
			"a 900000/900000, b 800000, c 700000/700000, d 600000/600000, e 500000/500000, f 400000/100000, g 300000"},
		{"a part, unsaid", "Mã đơn,Học phí,Đã nộp|a,900000,một phần", none, `Row 2, column C (Đã nộp): "một phần" does not say how much`},
		{"other words", "Mã đơn,Học phí,Đã nộp|a,900000,hẹn mai", none, "Row 2, column C (Đã nộp)"},
		{"a status", "Mã đơn,Học phí,Tình trạng|a,900000,Đã thanh toán|b,800000,Chưa thanh toán|c,700000,Xong|d,600000,Đã huỷ", none, "a 900000/900000, b 800000, c 700000"},
		{"ticks under paying", "Mã đơn,Học phí,Thanh toán|a,900000,x|b,800000,COD", none, "a 900000/900000, b 800000"},
		{"ticks for a transfer", "Mã đơn,Học phí,Đã CK|a,900000,x|b,800000", none, "a 900000/900000, b 800000"},
		{"a rival that may be paid", "Mã đơn,Tổng tiền,Số tiền nộp|a,900000,900000|b,800000", choose(importer.Amount, "B"), "paid? $C"},
		{"the rest after a deposit that was paid", "Mã đơn,Tổng,Đã cọc,Còn lại|a,900000,200000,700000", choose(importer.Amount, "D"), "a 700000"},
		{"papers, not money", "Mã đơn,Học phí,Đã nộp hồ sơ|a,900000,x", none, "a 900000"},
	})
}

func TestAReferenceUnderAnotherNameIsAskedFor(t *testing.T) {
	const rooms = "STT,Người thuê,Phòng,Tổng|1,Lan,P101,2500000|2,Huệ,P102,2700000"
	readAlike(t, []untidy{
		{"rooms", rooms, none, "reference? $C $B"},
		{"chosen, for a month", rooms, importer.Choices{Columns: columns{importer.Reference: "Phòng"}, Period: "2/2027"}, "P101-2027-02 2500000, P102-2027-02 2700000"},
		{"no such month", rooms, importer.Choices{Period: "2027-13"}, "invalid_period"},
		{"a program's names", "Stt,ma_hs,Hoten_HocSinh,So_tien|1,202701,An,700000", none, "reference? $B $C"},
		{"a voucher's number", "Số chứng từ,Số tiền|PT01,700000", none, "PT01 700000"},
		{"two references", "Mã hóa đơn,Mã phiếu,Số tiền|a,b,700000", none, "reference? $A $B"},
		{"no word that we know", "BẢNG KÊ|Ký hiệu,Ai,Bao nhiêu|k1,Lan,700000", none, "reference? $A $B, amount? $C"},
	})
}

func TestTotalsAreComparedAndNeverBilled(t *testing.T) {
	const head, a, b, c = "Mã đơn,Họ tên,Học phí,Đã nộp", "|HS1,An,500000,100000", "|HS2,Bình,700000", "|HS3,Chi,300000"
	const all = "HS1 500000/100000, HS2 700000, HS3 300000"
	readAlike(t, []untidy{
		{"labels as references", head + a + b + "|Cộng khối 6,,1200000" + c + "|Cộng khối 7,,300000|Tổng học phí,,1500000,100000", none, all},
		{"without accents", head + a + b + c + "|TONG HOC PHI THANG 1,3 em,1500000", none, all},
		{"a label that we do not know", head + a + b + c + "|Toàn trường,,1500000", none, all},
		{"a count beside the label", head + a + b + c + "|3,Tổng cộng,1500000", none, all},
		{"totals above their groups", head + "|Tổng số,,1500000|,Cộng lớp 6,1200000" + a + b + "|,Cộng lớp 7,300000" + c, none, all},
		{"a summary below", head + a + b + c + "|Tổng,,1500000|Đã thu,,100000|Còn lại,,1400000|Bằng chữ: một triệu năm trăm nghìn đồng", none, all},
		{"numbered columns", head + "|A,B,(1),(2)" + a + b + c, none, all},
		{"groups headed by their sums", head + "|Lớp 6A,,1200000" + a + b + "|Lớp 7A,,300000" + c, none, all},
		{"a group of one", head + a + b + "|Khối 6,,1200000" + c + "|Khối 7,,300000", none, all},
		{"a sum by chance", "Mã đơn,Số tiền|P1,500000|P2,500000|Phòng 3,1000000", none, "P1 500000, P2 500000, Phòng 3 1000000"},
		{"classes as customers", "Mã đơn,Số tiền|Lớp 6A,500000|Lớp 7A,500000", none, "Lớp 6A 500000, Lớp 7A 500000"},
		{"a total in its label", head + a + b + c + "|Tổng cộng: 1.500.000đ", none, all},
		{"a wrong one in its label", head + a + b + c + "|Tổng cộng: 1.600.000đ", none, "totals?"},
		{"a wrong one beside its label", head + a + b + c + "|Tổng,1600000", none, "totals?"},
		{"a total that disagrees", head + a + b + c + "|Tổng,,1200000", none, "totals?"},
		{"a subtotal that disagrees", head + a + b + "|Cộng,,1100000" + c + "|Tổng,,1500000", none, "totals?"},
		{"a paid total that disagrees", head + a + b + c + "|Tổng,,1500000,400000", none, "totals?"},
		{"ignored", head + a + b + c + "|Tổng,,1200000", importer.Choices{IgnoreTotals: true}, all},
		{"customers and jobs", "Mã đơn,Số tiền|Tổng công ty A,500000|Tổng vệ sinh,700000|Công Vinh,300000", none, "Tổng công ty A 500000, Tổng vệ sinh 700000, Công Vinh 300000"},
		{"a second table, in another order", head + a + "|Mã đơn,Họ tên,Đã nộp,Học phí|HS2,Bình,100000,700000", none, "HS1 500000/100000, HS2 700000/100000"},
		{"costs below the total", head + a + b + "|Tổng thu,,1200000|Chi phí|Thay bóng đèn,,150000|Mua 2 hộp phấn,,50000|Còn lại,,1000000", none, "HS1 500000/100000, HS2 700000"},
		{"a cost among the orders", head + a + "|Cộng,,500000|Thay bóng đèn,,150000" + b, none, `Row 4, column A (Mã đơn): "Thay bóng đèn" stands below a total`},
		{"costs that look like orders", "Mã đơn,Số tiền|Chị Lan,500000|Anh Ba,700000|Tổng,1200000|Tiền rác,50000", none, "totals?"},
		{"a pupil added below the total", head + a + b + "|Tổng,,1200000" + c, none, all},
		{"what came in, with no column for it", "Mã đơn,Số tiền|a,500000|b,700000|Tổng,1200000|Đã thu,300000|Còn nợ,900000", none, "a 500000, b 700000"},
		{"free pupils", head + a + "|HS4,Dũng,0|HS5,Em,Miễn phí|HS6,Giang,-" + b + c + "|Tổng,,1500000", none, all},
	})
}

func TestAUnitAboveTheTableCounts(t *testing.T) {
	const table = "|Mã đơn,Số tiền,Đã trả|a,12000,500|b,1500,|c,900.000đ,|Tổng,14400"
	const scaled = "a 12000000/500000, b 1500000, c 900000"
	readAlike(t, []untidy{
		{"thousands", "Đơn vị tính: nghìn đồng" + table, none, scaled},
		{"in two cells", "BẢNG KÊ|,ĐVT:,1.000 VNĐ" + table, none, scaled},
		{"in a title", "CÔNG NỢ THÁNG 1 (ngàn đồng)" + table, none, scaled},
		{"in a note below", table[1:] + "|(Đơn vị: 1000đ)", none, scaled},
		{"in the headers", "Mã đơn,Số tiền (nghìn đồng),Đã trả (k)|a,12000,500", none, "a 12000000/500000"},
		{"in one header", "Mã đơn,Số tiền (nghìn đồng),Đã trả|a,25000,20000|b,900,400", none, "a 25000000/20000000, b 900000/400000"},
		{"in the other", "Mã đơn,Số tiền,Đã trả (k)|a,25000,20000", none, "a 25000000/20000000"},
		{"beside full sums", "Mã đơn,Số tiền (k),Đã trả|a,1500,500000", none, "a 1500000/500000"},
		{"beside sums that may be either", "Mã đơn,Số tiền (k),Đã trả|a,15000,50000", none, "Row 2, column C (Đã trả): it is not clear whether"},
		{"millions", "ĐVT: triệu đồng|Mã đơn,Số tiền|a,1.5|b,12", none, "a 1500000, b 12000000"},
		{"an old title over full sums", "ĐVT: nghìn đồng|Mã đơn,Số tiền|a,350000", none, "Row 3, column B (Số tiền): the file counts in thousands"},
		{"no unit", "Đơn vị: Ngân hàng ABC|Lớp:,K|Thưởng 5 triệu đồng|Mã đơn,Số tiền|a,12000", none, "a 12000"},
	})
}

func TestRowsWithOneReferenceAreOneOrderOnlyWhenAPersonSaysHow(t *testing.T) {
	const items = "Mã đơn,Khách,Sản phẩm,Thành tiền,Đã trả|a,Lan,Áo,200000,50000|b,Huệ,Mũ,90000|a,Lan,Quần,300000|a,Lan,Giảm giá,-20000"
	const repeated = "Mã đơn,Sản phẩm,Tổng tiền,Đã trả|a,Áo,500000,100000|a,Quần,500000,100000|b,Mũ,90000"
	const firstRowOnly = "Mã đơn,Khách,Sản phẩm,Thành tiền,Đã trả|a,Lan,Áo,200000,x|,,Quần,300000|,,Cộng,500000|b,Huệ,Mũ,90000|,,Khăn,10000"
	once := importer.Choices{Repeats: importer.Once}
	readAlike(t, []untidy{
		{"items", items, none, "repeats? sum"},
		{"added", items, addUp, "a 480000/50000, b 90000"},
		{"items are no repeats", items, once, "Row 2, column D (Thành tiền): the rows of order"},
		{"repeated sums", repeated, none, "repeats? sum once"},
		{"taken once", repeated, once, "a 500000/100000, b 90000"},
		{"paid alike on each item", "Mã đơn,Thành tiền,Đã trả|a,60000,50000|a,300000,50000", addUp, "Row 2, column C (Đã trả): every row of order"},
		{"the reference only in the first row", firstRowOnly, none, "repeats? sum"},
		{"those, added", firstRowOnly, addUp, "a 500000/500000, b 100000"},
		{"the sum only in the first row", "Mã đơn,Sản phẩm,Tổng tiền|a,Áo,500000|a,Quần", addUp, "a 500000"},
		{"a price left out", "Mã đơn,Sản phẩm,Thành tiền|a,Áo,200000|a,Quần,300000|a,Mũ", addUp, "Row 4, column C (Thành tiền): the amount is missing"},
		{"a deposit as an item", "Mã đơn,Sản phẩm,Thành tiền|a,Áo,200000|a,Đã cọc,50000", addUp, `Row 3, column C (Thành tiền): the row "Đã cọc" would be added`},
		{"a discount as an item", "Mã đơn,Sản phẩm,Thành tiền|a,Áo,200000|a,Giảm giá 10%,20000", addUp, "Row 3, column C (Thành tiền): the row"},
		{"a shock absorber", "Mã đơn,Sản phẩm,Thành tiền|a,Lốp,200000|a,Giảm xóc,300000", addUp, "a 500000"},
		{"a cancelled item", "Mã đơn,Thành tiền,Trạng thái|a,200000,Huỷ|a,300000,Mới", addUp, "a 300000"},
		{"two people", "Mã đơn,Họ tên,Học phí|a,Lan,200000|a,Huệ,300000", addUp, `Row 3, column B (Họ tên): "Huệ" differs`},
	})
}

func TestAHeaderMayHaveSeveralRows(t *testing.T) {
	const subjects = "THÁNG 1|STT,Mã đơn,Học sinh,,Học phí,,,Hạn nộp|,,Họ tên,Lớp,Toán,Văn,Tổng|1,Z1,An,6A,800000,600000,1400000,10/1/2027"
	const dueAndPaid = "Mã đơn,Phải thu,,,Đã thu,,|,Ăn,Học,Tổng,Ăn,Học,Tổng|a,100000,200000,300000,100000,50000,150000"
	readAlike(t, []untidy{
		{"subjects", subjects, none, "amount? $G $E $F"},
		{"by its whole name", subjects, choose(importer.Amount, "Học phí Tổng"), "Z1 1400000"},
		{"by its own name", subjects, choose(importer.Amount, "Tổng"), "Z1 1400000"},
		{"due and paid", dueAndPaid, choose(importer.Amount, "D"), "a 300000/150000"},
		{"three rows", "Mã đơn,Khoản thu,,,Phải nộp|,Học,,Ăn|,Toán,Văn|a,100000,200000,50000,350000", choose(importer.Amount, "Phải nộp"), "a 350000"},
		{"a title in two cells", "Lớp: 6A,,,Tháng 3|Mã đơn,Họ tên,Học phí|a,An,50000", none, "a 50000"},
		{"a letterhead", "Tên:,ABC,Điện thoại:,0281234567,Email:,a@b.vn|ma_hs,So_tien|1,50000", choose(importer.Reference, "A"), "1 50000"},
		{"a translation", "Mã đơn,Số tiền|Reference,Amount|a,50000", none, "a 50000"},
	})
}

func TestNoTableOfATabIsLost(t *testing.T) {
	const upper = "Lớp 6|Mã đơn,Họ tên,Học phí|a,An,500000|b,Bình,600000|Cộng,,1100000|Lớp 7|"
	const all = "a 500000, b 600000, c 700000"
	readAlike(t, []untidy{
		{"the lower has one more field", upper + "Mã đơn,Họ tên,Học phí,Hạn|c,Chi,700000,5/3/2027|Cộng,,700000", none, all},
		{"in between", upper + "Mã đơn,SĐT,Họ tên,Đã nộp,Học phí|c,0901234567,Chi,x,700000", none, all + "/700000"},
		{"the upper has", "Mã đơn,Họ tên,Hạn,Học phí|a,An,,500000|b,Bình,,600000|Mã đơn,Học phí|c,700000", none, all},
		{"far down", "Mã đơn,Học phí|a,500000|b,600000" + strings.Repeat("|ghi chú", 60) + "|Mã đơn,Lớp,Học phí|c,7A,700000", none, all},
		{"other words for paid", "Mã đơn,Học phí,Đã nộp|a,500000,x|Mã đơn,Học phí,Đã đóng|b,600000,x", none, "a 500000/500000, b 600000/600000"},
		{"other words for the amount", upper + "Mã đơn,Họ tên,Hạn,Tổng tiền|c,Chi,,700000", none, "amount? $E $C"},
		{"one of those chosen", upper + "Mã đơn,Họ tên,Hạn,Tổng tiền|c,Chi,,700000", choose(importer.Amount, "E"), "Row 3, column E (Tổng tiền): the amount is missing"},
		{"a summary above", "Lớp,Sĩ số,Học phí|6A,2,1100000|Mã đơn,Họ tên,Học phí|a,An,500000|b,Bình,600000", none, "a 500000, b 600000"},
		{"side by side", "Mã đơn,Họ tên,Học phí,,Mã đơn,Họ tên,Học phí|a,An,500000,,c,Chi,500000", none, "file_two_tables"},
	})
}
