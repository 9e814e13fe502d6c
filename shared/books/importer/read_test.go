package importer_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	header = "Mã đơn,Tên khách,SĐT,Tổng tiền,Tiền cọc,Hạn,Lớp\n"
	an     = "HP-1,Nguyễn An,0901234567,1500000,450000,2027-03-05,6A\n"
	bich   = "HP-2,Trần Bích,,900000,,2027-03-25 14:30,\n"
	clean  = header + an + bich
)

var cleanRows = []importer.Row{
	{
		Reference: "HP-1", Name: "Nguyễn An", Phone: "0901234567", Amount: 1_500_000, Deposit: 450_000,
		Due: time.Date(2027, 3, 5, 9, 0, 0, 0, bank.Vietnam), Metadata: map[string]string{"Lớp": "6A"},
	},
	{Reference: "HP-2", Name: "Trần Bích", Amount: 900_000, Due: time.Date(2027, 3, 25, 14, 30, 0, 0, bank.Vietnam)},
}

func read(file string) (importer.Sheet, error) { return readWith(file, importer.Choices{}) }

func readWith(content string, choices importer.Choices) (importer.Sheet, error) {
	file, err := importer.Open("", strings.NewReader(content), i18n.English)
	if err != nil {
		return importer.Sheet{}, err
	}
	return file.Read(choices)
}

// rowsOf returns a good file's rows, without their numbers.
func rowsOf(t *testing.T, name, file string) []importer.Row {
	t.Helper()
	sheet, err := read(file)
	if err != nil || len(sheet.Problems)+len(sheet.Questions) > 0 {
		t.Errorf("%s: %v %v %v", name, err, sheet.Problems, sheet.Questions)
	}
	for i := range sheet.Rows {
		sheet.Rows[i].Number = 0
	}
	return sheet.Rows
}

// refusal returns all that is said against a file.
func refusal(file string) string {
	sheet, err := read(file)
	if err != nil {
		return fault.Code(err) + ": " + err.Error()
	}
	var lines []string
	for _, p := range sheet.Problems {
		lines = append(lines, p.Describe(i18n.English))
	}
	return strings.Join(lines, "\n")
}

func TestCSVAsPeopleSaveItGivesTheSameOrders(t *testing.T) {
	t.Parallel()
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"clean":                  clean,
		"Excel's UTF-8":          "\uFEFF" + with("\n", "\r\n"),
		"Excel's Unicode text":   utf16,
		"a Mac's":                norm.NFD.String(with("\n", "\r")),
		"semicolons":             "sep=;\n" + with(",", ";", "1500000", "1.500.000,00"),
		"spaces":                 with(",", " , ", "Nguyễn An", "Nguyễn\u00a0 An"),
		"a title":                "HỌC PHÍ \"THÁNG 3\"\nMã đơn:,tất cả,Tổng tiền:,2400000\n\n" + clean,
		"a total":                clean + "Tổng cộng,,,2400000,450000,,\n",
		"a total and a footer":   clean + ",TỔNG: 2 đơn,,2400000\n,,,Hà Nội ngày 1 tháng 3\nNgười lập,,,Giám đốc\n",
		"a total with no label":  clean + ",,,2400000,450000,,\n",
		"headings and subtotals": header + "Lớp 6A\n" + an + "Cộng lớp 6A,,,1500000\n\n" + header + bich + "Ghi chú: đóng trước ngày 5\n",
		"prepared rows":          "STT," + header + "1," + an + "2," + bich + "3,,,,0,-,,\n,,,,,,,\n",
		"headers in capitals":    with("Mã đơn,Tên khách,SĐT,Tổng tiền,Tiền cọc,Hạn", "MA DON,HỌ TÊN,dien thoai,SO TIEN,tien_coc,NGÀY HẸN"),
		"headers in English":     with("Mã đơn,Tên khách,SĐT,Tổng tiền,Tiền cọc,Hạn", "Reference,name,Phone,amount,deposit,Due date"),
		"headers with remarks":   with("Mã đơn", "Mã đơn *", "Tổng tiền", "\"Tổng tiền\n(VNĐ)\"", "Hạn", "Hạn (dd/mm/yyyy)", "SĐT", "SĐT / Phone"),
		"sums as typed":          with("1500000", "1.500.000 đ", "450000", "30%", "900000,", "900k,-"),
		"decimal commas":         with("1500000", `"1500000,0000"`, "450000", `"450000,00"`),
		"sums from a program":    with("1500000", "1.5E+06", "450000", "449999.99999999994", "900000,", "900000.0,0.0"),
		"dates as typed":         with("2027-03-05", "5/3/2027", "2027-03-25 14:30", "14h30 25.03.2027"),
		"date serials":           with("2027-03-05", "46451", "2027-03-25 14:30", "46471.604166667"),
		"a phone without its 0":  with("0901234567", "901234567"),
		"a guarded phone":        with("0901234567", `"=""0901234567"""`),
	} {
		if got := rowsOf(t, name, file); !reflect.DeepEqual(got, cleanRows) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", name, got, cleanRows)
		}
	}
}

func TestEveryColumnIsKnownByItsName(t *testing.T) {
	t.Parallel()
	want := []importer.Row{{
		Reference: "007", Code: "DH12", Amount: 500_000, Paid: new(int64(200_000)), Title: "Áo, quần", Email: "an@example.com",
		Ordered: time.Date(2027, 1, 2, 9, 0, 0, 0, bank.Vietnam), Metadata: map[string]string{"Học phí": "1", "name": "x", "Trạng thái": "mới"},
	}}
	file := "Mã đơn,code,Học phí,Số tiền,Đã trả,Nội dung,E-mail,Ngày đặt,metadata.name,Trạng thái,pay_url,\n" +
		"007,dh-12,1,500000,200000,\"Áo,\nquần\",an@example.com,2/1/2027,x,mới,https://example.com,a note\n"
	if got := rowsOf(t, "every column", file); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestWhatIsLeftOutIsListed(t *testing.T) {
	t.Parallel()
	sheet, err := read("Mã đơn,,Tổng tiền\nLớp 6A\nHP-1,gấp,50000\nTổng,,50000\n")
	if want := []importer.Skipped{{Row: 2, Text: "Lớp 6A"}, {Row: 4, Text: "Tổng · 50000"}}; err != nil || !reflect.DeepEqual(sheet.Skipped, want) {
		t.Errorf("skipped %+v, %v", sheet.Skipped, err)
	}
	if got := fmt.Sprint(sheet.Columns); got != "[A (Mã đơn) B C (Tổng tiền)]" || sheet.Columns[1].Kept {
		t.Errorf("the columns are %s", got)
	}
}

func TestABadRowIsNamedWithItsColumnAndCause(t *testing.T) {
	t.Parallel()
	for row, want := range map[string]string{
		",Lê Minh,,500000":                   "Row 3, column A (Mã đơn): the reference is missing",
		",Tổng công ty A,,1500000":           "Row 3, column A (Mã đơn): the reference is missing",
		"HP-1,Lê Minh,,500000":               `Row 3, column B (Tên khách): "Lê Minh" differs from "Nguyễn An" in row 2`,
		"Phòng 3,,,50000\nPhòng 4":           "Row 4, column D (Tổng tiền): the amount is missing",
		"1.23457E+11,,,500000":               "Row 3, column A (Mã đơn): Excel has rounded it",
		"HP-3":                               "Row 3, column D (Tổng tiền): the amount is missing",
		"HP-3,,,0912345678":                  `Row 3, column D (Tổng tiền): "0912345678" `,
		"HP-3,,,1.500":                       `Row 3, column D (Tổng tiền): "1.500" may be meant in thousands`,
		"HP-3,,,15000.000":                   `Row 3, column D (Tổng tiền): "15000.000" is not a clear sum`,
		"HP-3,,,333333.33":                   `Row 3, column D (Tổng tiền): "333333.33" is not a clear sum`,
		"HP-3,,,-500000":                     `Row 3, column D (Tổng tiền): "-500.000đ" is negative`,
		"HP-3,,,#REF!":                       `Row 3, column D (Tổng tiền): the cell shows the error "#REF!"`,
		"HP-3,,8.49E+10,500000":              "Row 3, column C (SĐT): Excel has rounded it",
		"HP-3,,09012,500000":                 `Row 3, column C (SĐT): "09012" is not a phone number`,
		"HP-3,,,500000,,3/25/2027":           `Row 3, column F (Hạn): "3/25/2027" is not a date. Write the day before the month`,
		"HP-3,,,1,500,000,0,2027-03-05,6A":   "Row 3: it has more cells than the header",
		`HP-3,"Lê Minh,,500000`:              `Row 3: a quote (") is not paired`,
		"HP-3,\"Lê\nMinh\",,50000\n\nHP-4":   "Row 5, column D (Tổng tiền): the amount is missing",
		"Tổng,,,1500000\n,Lê Minh,090123456": "Row 4, column D (Tổng tiền): the amount is missing",
	} {
		if got := refusal(header + an + row + "\n" + bich); !strings.HasPrefix(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%q:\ngot  %s\nwant %s", row, got, want)
		}
	}
}

func TestAFileThatCannotBeReadSaysWhatToDo(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"":                                 "file_empty",
		header:                             "file_empty: The file has no orders",
		"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1": "file_old_xls: This is an old .xls file",
		"<html><table><tr><td>Mã đơn":      "file_old_xls: This file is a web page",
		"M\xe3 \xf0\xf5n,amount\n":         "file_not_utf8",
		"PK\x03\x04 cut short":             "file_damaged",
		an + bich:                          "file_no_header",
		"Học phí\nHạn;Số tiền\n5/3/2027;50000": `file_no_column: Row 2: the column "reference" (Mã đơn) is missing`,
		"Mã đơn,Lớp\n1,6A":                     `file_no_column: Row 1: the column "amount"`,
		"ĐVT: USD\nMã đơn,Số tiền\n1,20000":    "file_column_unit: Row 2, column B",
		"reference,amount ($)\n1,20000":        "file_column_unit: Row 1, column B",
		"reference,amount,due (mm/dd/yyyy)\n":  "file_column_unit: Row 1, column C",
	} {
		if got := refusal(file); !strings.HasPrefix(got, want) {
			t.Errorf("%q:\ngot  %s\nwant %s", file, got, want)
		}
	}
}

func TestProblemsAreInTheShopsLanguage(t *testing.T) {
	t.Parallel()
	file, _ := importer.Open("", strings.NewReader(header+"HP-1,An\n"), i18n.Vietnamese)
	sheet, err := file.Read(importer.Choices{})
	if err != nil || len(sheet.Problems) != 1 || sheet.Problems[0].Describe(i18n.Vietnamese) != "Dòng 2, cột D (Tổng tiền): thiếu số tiền." {
		t.Errorf("got %+v, %v", sheet.Problems, err)
	}
}

func bills(n int) string {
	var b strings.Builder
	b.WriteString("reference,amount\n")
	for i := range n {
		fmt.Fprintf(&b, "HP-%d,1500000\n", i)
	}
	return b.String()
}

func TestTheLimitsAreExact(t *testing.T) {
	t.Parallel()
	if got := rowsOf(t, "the most rows", bills(importer.MaxRows)+"Total,1\n"); len(got) != importer.MaxRows {
		t.Errorf("%d rows were read", len(got))
	}
	for file, want := range map[string]string{
		bills(importer.MaxRows + 1):                    "file_too_many_rows",
		strings.Repeat("x", importer.MaxFileSize+1):    "file_too_large: The file is larger than 10 MB",
		bills(1) + strings.Repeat(",", 3_000_000):      "file_too_large: The file holds too much data",
		bills(60) + strings.Repeat("x,", 300) + "more": "file_too_large: The file holds too much data",
	} {
		if got := refusal(file); !strings.HasPrefix(got, want) {
			t.Errorf("%.30q:\ngot  %s\nwant %s", file, got, want)
		}
	}
	if sheet, _ := read(strings.ReplaceAll(bills(importer.MaxProblems+1), "1500000", "x")); len(sheet.Problems) != importer.MaxProblems {
		t.Errorf("%d problems are listed", len(sheet.Problems))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(clean + "Tổng,,,2400000\n")
	f.Add("sep=;\nreference;amount;paid;code;ordered\n\"=\"\"1\"\"\";1tr5;1E5;dh-1;46451,5")
	f.Add(workbook(f, cleanSheet))
	f.Add("ĐVT: nghìn\nMã đơn,Tên,Sản phẩm,Học phí,,Đã nộp,Trạng thái\n,,,Toán,Tổng\na,An,x,500,500,x\n,,y,100,100\nLớp 6,,,600\nb,,,0,0,,Huỷ\nTổng: 600.000")
	f.Add(strings.ReplaceAll(sapo, "|", "\n"))
	f.Fuzz(func(t *testing.T, file string) {
		sheet, err := readWith(file, addUp)
		if err != nil && fault.Code(err) == "" {
			t.Fatalf("the error is not one for the shop: %v", err)
		}
		if len(sheet.Problems)+len(sheet.Questions) > 0 {
			return
		}
		seen := map[string]bool{"": true}
		for _, row := range sheet.Rows {
			if seen[row.Reference] || row.Amount < 1 || row.Amount > bank.MaxAmount || row.Deposit < 0 {
				t.Errorf("%+v is accepted", row)
			}
			seen[row.Reference] = true
		}
	})
}
