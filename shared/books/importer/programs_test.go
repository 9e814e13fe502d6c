package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/test/banktest"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	kiotViet = "Chi nhánh,Mã hóa đơn,Mã đặt hàng,Thời gian,Tên khách hàng,Điện thoại,Điện thoại (Người nhận),Ngày sinh,Tổng tiền hàng,Giảm giá hóa đơn," +
		"Khách cần trả,Khách đã trả,Tiền mặt,Còn cần thu (COD),Trạng thái,Trạng thái giao hàng,Tên hàng,Đơn giá,Thành tiền" +
		"|Q1,HD1,DH9,46377.5,Lan,0901234567,0912345678,1/2/1990,370000.0000,10000.0000,360000.0000,5000.0000,5000.0000,0.0000,Hoàn thành,Đã hủy,Khăn,70000.0000,70000.0000" +
		"|Q1,HD1,DH9,46377.5,Lan,0901234567,0912345678,1/2/1990,370000.0000,10000.0000,360000.0000,5000.0000,5000.0000,0.0000,Hoàn thành,Đã hủy,Quần,300000.0000,300000.0000" +
		"|Q1,HD2,,46377.5,Khách lẻ,,,,8000.0000,0.0000,8000.0000,0.0000,0.0000,0.0000,Đang xử lý,,Bút,8000.0000,8000.0000" +
		"|Q1,HD3,,46377.5,Huệ,123,,,90000.0000,0.0000,90000.0000,0.0000,0.0000,0.0000,Đã hủy,,Mũ,90000.0000,90000.0000"
	sapo = "DANH SÁCH ĐƠN HÀNG||STT,Mã ĐH,Ngày chứng từ,Trạng thái đơn hàng,Tên khách hàng,Điện thoại KH,Tên sản phẩm,Tổng tiền hàng,Khách phải trả,Khách đã trả" +
		"|1,SON1,20/12/2026 10:15:00,Đang giao dịch,Lan,0901234567,Áo,200000,510000,100000|,,,,,,Quần,310000|2,SON2,21/12/2026 08:00:00,Đã hủy,Huệ,,Mũ,90000,90000,0|,,,,,,Khăn,10000"
	shopee = "Mã đơn hàng,Mã Kiện Hàng,Ngày đặt hàng,Trạng Thái Đơn Hàng,Tên sản phẩm,Giá ưu đãi,Tổng số tiền Người mua thanh toán,Tổng giá trị đơn hàng (VND)," +
		"Tổng số tiền người mua thanh toán,Thời gian đơn hàng được thanh toán,Phí cố định,Người Mua,Tên Người nhận,Số điện thoại" +
		"|2612A,p1,2026-12-20 09:00,Hoàn thành,Áo,200000.00,200000.00,315000.00,315000.00,2026-12-20 09:05,12000.00,lan_9,L******n,******67" +
		"|2612A,p1,2026-12-20 09:00,Hoàn thành,Mũ,100000.00,100000.00,315000.00,315000.00,2026-12-20 09:05,12000.00,lan_9,L******n,******67" +
		"|2612B,p2,2026-12-21 10:00,Chờ giao hàng,Mũ,100000.00,100000.00,115000.00,115000.00,-,4000.00,hue,H******ệ,******78" +
		"|2612C,,2026-12-21 11:00,Đã hủy,Mũ,100000.00,100000.00,0.00,0.00,-,0.00,mai,M******i,******89"
)

func TestAKnownProgramsExportNeedsNoQuestion(t *testing.T) {
	readAlike(t, []untidy{
		{"KiotViet", kiotViet, none, "HD1 360000/5000, HD2 8000"},
		{"Sapo", sapo, none, "SON1 510000/100000"},
		{"Shopee", shopee, none, "2612A 315000/315000, 2612B 115000"},
		{"Shopee, with only an item's price of that name", strings.Replace(shopee, "Tổng số tiền người mua", "x", 1), none, "2612A 315000/315000, 2612B 115000"},
		{"told to add up", kiotViet, importer.Choices{Repeats: importer.AddUp, Columns: columns{importer.Amount: "Khách cần trả"}}, "HD1 360000/5000, HD2 8000"},
		{"one order edited", shopee + "|2612B,p2,,,Áo,1,1,99000,99000", none, "Row 4, column I"},
		{"edited until its rows disagree", strings.Replace(kiotViet, "360000", "350000", 1), none, "repeats? sum"},
		{"its final sum deleted", strings.Replace(kiotViet, "Khách cần trả", "Ghi chú", 1), none, "amount? $S $I $K"},
		{"a list that only borrows two headers", "Mã hóa đơn,Tên hàng,Khách cần trả|a,Áo,50000|a,Mũ,50000", none, "repeats? sum once"},
	})
}

// describe words an order's other fields.
func describe(row importer.Row) string {
	return fmt.Sprint(row.Name, "|", row.Phone, "|", row.Title, "|", importer.DayInWords(row.Due, i18n.English), "|", importer.DayInWords(row.Ordered, i18n.English), "|", row.Metadata)
}

func TestTheOtherFieldsAreFoundByTheirWords(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		kiotViet: "Lan|0901234567|Khăn, Quần||21 December 2026, 12:00|map[Chi nhánh:Q1]",
		sapo:     "Lan|0901234567|Áo, Quần||20 December 2026, 10:15|map[]",
		shopee:   "L******n||Áo, Mũ||20 December 2026|map[Người Mua:lan_9]",
		"HỌC PHÍ THÁNG 12/2026|Mã đơn,Tên giáo viên,Họ và tên học sinh,SĐT phụ huynh,Học phí,Hạn đóng tiền|a,Cô Hoa,An,0901234567 (mẹ),50000,10/1": "An|0901234567||10 January 2027||map[Tên giáo viên:Cô Hoa]",
		"Mã đơn,Hoten_HocSinh,DT lien he,So_tien,Hạn sử dụng,Sản phẩm|a,An,Bố: 090 123 4567,50000,2030,Sữa":                                        "An|0901234567|Sữa|||map[Hạn sử dụng:2030 Sản phẩm:Sữa]",
		"Mã đơn,Số tiền,SĐT,Hạn,Lớp,Lớp|a,50000,0901234567 (sau 18h),ngày 5 tháng 3 năm 2027,6A,7B":                                                "|0901234567||5 March 2027||map[Lớp:6A]",
	} {
		if rows := rowsOf(t, file, strings.ReplaceAll(file, "|", "\n")); len(rows) == 0 || describe(rows[0]) != want {
			t.Errorf("got  %+v\nwant %s", rows, want)
		}
	}
}

func TestAColumnThatIsOnlyGuessedRefusesNoFile(t *testing.T) {
	t.Parallel()
	sheet, err := read("Mã đơn,Số tiền,SĐT phụ huynh,Email phụ huynh,Hạn chót\na,50000,không có,hỏi sau,cuối tháng")
	if gist(sheet, err) != "a 50000" || len(sheet.Warnings) != 3 || describe(sheet.Rows[0]) != "|||||map[]" {
		t.Errorf("got %+v, %v", sheet, err)
	}
}

func TestWhatBearsOnTheDebtButIsNotFollowedIsPointedOut(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"Mã đơn,Học phí,Giảm (%),Ghi chú|a,500000,,đã gọi|b,600000,10%|c,700000,,đã nộp":                                                                     "3C 4D",
		"Mã đơn,Tổng tiền,Giảm giá,Phí ship|a,500000,50000,30000":                                                                                            "2C 2D",
		"Mã đơn,Giảm giá,Tổng tiền|a,50000,500000":                                                                                                           "",
		"Mã đơn,Số tiền,Ngày nộp,Đóng tiền,Ngày trả phòng|a,500000,5/1/2026,,5/1/2026|b,500000,,x|c,500000":                                                  "2C 3D",
		"Mã đơn,Số tiền,Trạng thái|a,50000,Đã đóng 20k|b,50000,Miễn phí|c,50000,Đã hoàn tiền|d,50000,Không giao được|e,50000,Đã hoàn thành|f,50000,Chưa trả": "2C 3C 4C 5C",
		"Mã đơn,Số tiền,SĐT|a,50000,chưa có|b,50000,0901234567 / 0912345678|c,50000,0901234567":                                                              "2C 3C",
		"Mã đơn,Số tiền|P1,50000|Tổng,50000|Đã thu,20000|Tiền rác,30000":                                                                                     "5 4",
	} {
		sheet, err := read(strings.ReplaceAll(file, "|", "\n"))
		var places []string
		for _, w := range sheet.Warnings {
			letter, _, _ := strings.Cut(w.Column, " ")
			places = append(places, fmt.Sprint(w.Row, letter))
		}
		if err != nil || len(sheet.Questions)+len(sheet.Problems) > 0 || strings.Join(places, " ") != want {
			t.Errorf("%s:\ngot %s and %q, want warnings at %s", file, gist(sheet, err), described(sheet.Warnings), want)
		}
	}
}

func TestSplitNamesTwoPhonesAndADayAloneAreRead(t *testing.T) {
	t.Parallel()
	for _, names := range []string{"Họ đệm,Tên", "Họ và tên,"} {
		rows := rowsOf(t, names, "THÁNG 3/2027\nMã đơn,"+names+",SĐT,Hạn,Số tiền\na,Lê Văn,Tú,0901234567 - 0912345678,ngày 5,50000\nb,Hồ,Ly,,trước 10/3,50000")
		if len(rows) != 2 || rows[0].Name != "Lê Văn Tú" || rows[0].Phone != "0901234567" || rows[0].Metadata != nil ||
			rows[0].Due.Format(time.DateOnly) != "2027-03-05" || rows[1].Due.Format(time.DateOnly) != "2027-03-10" {
			t.Errorf("%s: got %+v", names, rows)
		}
	}
	if got := refusal("Mã đơn,Số tiền,Hạn\na,50000,ngày 5"); !strings.Contains(got, `"ngày 5" is not a date`) {
		t.Errorf("with no month: %s", got)
	}
}

func TestADateWithoutAYearIsTheClosestOne(t *testing.T) {
	t.Parallel()
	december := time.Date(2026, 12, 20, 0, 0, 0, 0, bank.Vietnam)
	for text, want := range map[string]string{
		"10/1": "10 January 2027", "25/11": "25 November 2026", "5-1 17h30": "5 January 2027, 17:30", "5 tháng 3": "5 March 2027", "5-Mar-27": "5 March 2027",
		"21 Dec 2026 20:49:30": "21 December 2026, 20:49:30", "1/13": "", "30/2": "", "10.1": "",
	} {
		at, err := importer.ReadDate(text, december)
		if got := importer.DayInWords(at, i18n.English); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestTheFilesKeptBesideTheRepository(t *testing.T) {
	t.Parallel()
	due := choose(importer.Amount, "Phải nộp")
	for _, c := range []struct {
		name, asks string
		choices    importer.Choices
		want       string
	}{
		{"01-kiotviet-invoices-62-columns", "", none, "HD000101 480000/200000, HD000102 360000"},
		{"02-kiotviet-columns-deleted", "", none, "HD000201 480000/200000, HD000202 60000/60000"},
		{"03-sapo-orders", "", none, "SON00501 510000/100000, SON00502 285000"},
		{"04-tuition-row-per-fee", "reference? $D", importer.Choices{Columns: columns{importer.Reference: "ma_hs"}, Repeats: importer.AddUp}, "202701 1300000, 202702 700000"},
		{"05-empty-style-attribute", "", none, "ES1 1500000/500000, ES2 900000/900000"},
		{"06-workbook-outside-xl", "", none, "RT1 1500000"},
		{"07-tuition-300", "amount? $J $G", due, "300 371760000/14900000"},
		{"08-tuition-300-next-month", "amount? $J $G", due, "300 408150000/16400000"},
		{"09-two-header-rows", "amount? $F", choose(importer.Amount, "F"), "Z1 1400000, Z2 1300000"},
		{"10-fee-per-lesson", "", none, "V1 1200000"},
		{"11-discount", "amount? $E $C", choose(importer.Amount, "Thành tiền"), "V1 800000"},
	} {
		file := string(banktest.Outside(t, "imports/"+c.name+".xlsx"))
		if got := gist(read(file)); !strings.HasPrefix(got, c.asks) {
			t.Errorf("%s: got %s, want the question %s", c.name, got, c.asks)
		}
		sheet, err := readWith(file, c.choices)
		got := gist(sheet, err)
		if len(sheet.Rows) == 300 && len(sheet.Questions) == 0 && sheet.FileTotal == sheet.Total() && sheet.Rows[299].Phone != "" {
			got = fmt.Sprint("300 ", sheet.Total(), "/", sheet.TotalPaid())
		}
		if got != c.want || sheet.Rows[0].Name == "" {
			t.Errorf("%s:\ngot  %.200s\nwant %s, with names", c.name, got, c.want)
		}
	}
}
