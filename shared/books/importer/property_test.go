package importer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// A list is a made-up file, with what its author knows of it.
type list struct {
	csv     string
	columns columns
	gist    string
}

// newList writes a list of fees as some shop might. A few of its headers are in no vocabulary.
func newList(random *rand.Rand) list {
	one := func(names string) string {
		all := strings.Split(names, "|")
		return all[random.IntN(len(all))]
	}
	maybe := func() bool { return random.IntN(2) == 0 }
	const reference, name, fee, discount, due, paid, rest, lessons = 0, 1, 2, 3, 4, 5, 6, 7
	headers := []string{
		one("Mã đơn|Mã HS|Số phiếu|Căn|ID"), one("Họ tên|Tên bé|Chủ hộ|Student"), one("Học phí|Số tiền|Tiền hàng|Tạm tính|Tổng tiền|Giá"),
		one("Giảm trừ|Chiết khấu|Ưu đãi"), one("Phải nộp|Thành tiền|Tổng thanh toán|Chốt|Cần thu|Sau giảm|Net"),
		one("Đã nộp|Đã thu|Khách đã trả|Đã chuyển|Tạm ứng|Paid"), one("Còn lại|Còn nợ"), "Số buổi",
	}
	order := slices.DeleteFunc(random.Perm(len(headers)), func(c int) bool { return (c == discount || c == rest || c == lessons) && maybe() })
	if maybe() {
		slices.Sort(order)
	}
	var l list
	write := func(cells ...string) {
		for _, c := range order {
			l.csv += cells[c] + ";"
		}
		l.csv += "\n"
	}
	money := []func(int64) string{bank.Format, func(n int64) string { return fmt.Sprint(n) }, func(n int64) string { return fmt.Sprint(n / 1000) }}[random.IntN(3)]
	if l.csv = one("|BẢNG THU THÁNG 3\n\n|Cơ sở 2;;Năm học 2027\n"); money(1000) == "1" {
		l.csv += one("ĐVT: nghìn đồng|(Đơn vị tính: 1.000đ)") + "\n"
	}
	write(headers...)
	row := func(label, who string, s [3]int64) {
		write(label, who, money(s[0]), money(s[1]), money(s[0]-s[1]), money(s[2]), money(s[0]-s[1]-s[2]), "8")
	}
	var orders []string
	var all [3]int64
	subtotals := maybe()
	for group := range 1 + random.IntN(3) {
		var sums [3]int64
		for range 1 + random.IntN(4) {
			s := [3]int64{(50 + random.Int64N(200)) * 10_000, random.Int64N(3) * 50_000, random.Int64N(2) * 200_000}
			code := fmt.Sprint("HS", len(orders))
			row(code, "Em "+code, s)
			orders = append(orders, strings.TrimSuffix(fmt.Sprint(code, " ", s[0]-s[1], "/", s[2]), "/0"))
			for i := range s {
				sums[i], all[i] = sums[i]+s[i], all[i]+s[i]
			}
		}
		if subtotals {
			row(fmt.Sprint(one("Cộng lớp |Khối |Tổng nhóm "), group), "", sums)
		}
	}
	if maybe() {
		row(one("Tổng học phí|TỔNG CỘNG|Cả trường|"), "", all)
	}
	letter := func(c int) string { return fmt.Sprintf("$%c", 'A'+slices.Index(order, c)) }
	l.columns, l.gist = columns{importer.Reference: letter(reference), importer.Amount: letter(due), importer.Paid: letter(paid)}, strings.Join(orders, ", ")
	return l
}

func TestAPersonWhoOnlyAnswersQuestionsGetsTheRightSums(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(24, 1))
	for range 12 {
		l, choices := newList(random), importer.Choices{Columns: columns{}}
		sheet, err := readWith(l.csv, choices)
		for round := 0; round < 3 && len(sheet.Questions) > 0; round++ {
			for _, q := range sheet.Questions {
				choices.Columns[q.Field] = l.columns[q.Field]
			}
			sheet, err = readWith(l.csv, choices)
		}
		if got := gist(sheet, err); got != l.gist {
			t.Fatalf("with %v:\n%sgot  %s\nwant %s", choices.Columns, l.csv, got, l.gist)
		}
	}
}

func TestAJumbleOfCellsIsReadOrRefused(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(24, 2))
	headers := strings.Split("Mã đơn|Số tiền|Học phí|Đã nộp|Còn lại|Họ tên|Sản phẩm|Trạng thái|Tiền cọc|Hạn|Phòng|", "|")
	cells := append(strings.Split("|||a|a|b|500000|500000|-20000|0|x|30%|Tổng|Lớp 6|Huỷ|10/1|ĐVT: nghìn|#N/A", "|"), headers[:2]...)
	for range 30 {
		var file strings.Builder
		for y := range 2 + random.IntN(5) {
			from := map[bool][]string{true: headers, false: cells}[y == 0]
			for range 5 {
				file.WriteString(from[random.IntN(len(from))] + ",")
			}
			file.WriteString("\n")
		}
		choices := []importer.Choices{none, addUp, {Repeats: importer.Once, Columns: columns{importer.Reference: "A", importer.Amount: "B"}}}[random.IntN(3)]
		sheet, err := readWith(file.String(), choices)
		isTaken := err == nil && len(sheet.Problems)+len(sheet.Questions) == 0
		if err != nil && fault.Code(err) == "" || isTaken && slices.ContainsFunc(sheet.Rows, func(r importer.Row) bool { return r.Reference == "" || r.Amount < 1 || r.Deposit < 0 }) {
			t.Fatalf("%sgives %+v, %v", &file, sheet.Rows, err)
		}
	}
}
