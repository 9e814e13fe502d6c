package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

func TestAFileIsImportedOnAPhone(t *testing.T) {
	r := rig.New(t, pgtest.New(t))
	a := r.Start(t)
	b := newTab(t)
	b.open(r.URL + "/console/orders/export")
	b.login(a.Settings.AdminPassword)
	b.inspect("import-export")
	b.open(r.URL + "/console/orders/import")
	b.inspect("import-empty")
	upload := func(file string) {
		path := filepath.Join(t.TempDir(), "Học phí tháng 3.csv")
		must(t, os.WriteFile(path, []byte(file), 0o600))
		b.do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path}))
		b.follow("#upload button")
	}
	file := "Mã đơn,Họ tên,SĐT,Nội dung,Số tiền,Đã trả,Hạn,Lớp\n"
	for i := 1; i <= 5; i++ {
		file += fmt.Sprintf("HP-03-00%d,Nguyễn Thị Phương Quỳnh,90123456%d,Học phí tháng 3 và tiền sách,1.500.000,%d,5/3/2100,6A\n", i, i, i/5*1_500_000)
	}

	upload(strings.NewReplacer("901234562", "0901", "901234564,Học phí tháng 3 và tiền sách,1.500.000", ",,1500").Replace(file))
	b.sees("Dòng 5, cột E (Số tiền)")
	b.inspect("import-problems")

	upload(file)
	b.inspect("import-preview")
	b.follow("#confirm")
	b.sees("Đã ghi vào sổ")
	b.inspect("import-done")

	b.open(r.URL + "/console/orders/import")
	upload(strings.Replace(file, "1.500.000", "1.200.000", 5) + "HP-03-006,Lê Minh,,,900k\nTổng cộng,,,,6900000\n")
	b.sees("1.500.000đ → 1.200.000đ")
	b.inspect("import-corrected")

	list := func(month int) string {
		file := fmt.Sprintf("HỌC PHÍ THÁNG %d/2027\nSTT,Mã HS,Họ và tên học sinh,SĐT phụ huynh,Học phí,Giảm trừ,Phải nộp,Đã nộp,Hạn nộp\n", month)
		for i := 1; i <= 6; i++ {
			file += fmt.Sprintf("%d,HS00%d,Nguyễn Thị Phương Quỳnh,090123456%d (mẹ),1500000,200000,1300000,%d,10/%d\n", i, i, i, i/6*500_000, month)
		}
		return file + ",Tổng học phí,,,9000000,,7800000,500000\n"
	}
	b.open(r.URL + "/console/orders/import")
	upload(list(1))
	b.inspect("import-questions")
	b.tap(`[name="column.reference"][value="$B"]`)
	b.tap(`[name="column.amount"][value="$G"]`)
	b.follow("#answer")
	b.sees("10 tháng 1 năm 2027")
	b.inspect("import-answered")
	b.follow("#confirm")

	b.open(r.URL + "/console/orders/import")
	b.inspect("import-past")
	upload(list(2))
	b.inspect("import-new-month")
	b.tap(`[type=radio][value="2027-02"]`)
	b.follow("#answer")
	b.sees("HS001-2027-02")
}
