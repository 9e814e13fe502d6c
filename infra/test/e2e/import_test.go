package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

// The file is the example in the manual.
func TestTheCommandImportsAFileAndExportsOneThatChangesNothing(t *testing.T) {
	t.Parallel()
	r := rig.New(t, pgtest.New(t))
	r.Settings["TINGTING_LANGUAGE"], r.Settings["TINGTING_PUBLIC_URL"] = "en", "http://127.0.0.1:1"
	manual, err := os.ReadFile(filepath.Join(rig.Root(t), "docs", "integrator", "files.md"))
	example := regexp.MustCompile("(?s)```csv\n(.*?)```").FindSubmatch(manual)
	if err != nil || example == nil {
		t.Fatalf("the manual has no example: %v", err)
	}
	file := string(example[1])
	run := func(stdin, command string, wantCode int, wants ...string) {
		t.Helper()
		output, code := r.Run(t, stdin, strings.Fields(command)...)
		for _, want := range wants {
			if code != wantCode || !strings.Contains(output, want) || strings.Contains(output, "\r") {
				t.Fatalf("%s: exit %d, want %d and %q in:\n%s", command, code, wantCode, want, output)
			}
		}
	}

	run(file+"HP-03-003,Lê Minh,,,1500\n", "orders import -", 1, `Row 4, column E (Tổng tiền): "1500" may be meant in thousands`, "nothing was imported")
	run(file, "orders import - --dry-run", 0, "2 new (2.400.000đ), 0 changed, 0 unchanged.", "nothing was written")
	run(file, "orders import - --links links.csv", 0, "+ HP-03-001, Nguyễn Văn An, 0901234567", "2 new (2.400.000đ)")
	if links, err := os.ReadFile(filepath.Join(r.Dir, "links.csv")); err != nil || strings.Count(string(links), "http://127.0.0.1:1/pay/TT") != 2 {
		t.Errorf("links.csv holds %s, %v", links, err)
	}
	run(strings.Replace(file, "900.000", "950.000", 1), "orders import -", 0, "~ HP-03-002, amount: 900.000đ → 950.000đ", "1 changed, 1 unchanged")

	r.MustRun(t, "", "orders", "export", "-o", "orders.xlsx")
	run("", "orders import orders.xlsx", 0, "0 new (0đ), 0 changed, 2 unchanged.")
	run(r.MustRun(t, "", "orders", "sample"), "orders import - --dry-run", 0, "3 new")

	const fees = "ma_hs,Học phí,Phải nộp\n7,500000,400000\n7,300000,300000\nTổng,,900000\n"
	run(fees, "orders import -", 1, `--column reference="ma_hs"`, `--column amount="Phải nộp"`, `--column amount="Học phí"`, "nothing was imported")
	run(fees, "orders import - --column sum=C", 1, "the fields are")
	const chosen = "orders import - --column reference=ma_hs --column amount=C"
	run(fees, chosen, 1, "--sum")
	run(fees, chosen+" --sum", 1, "as 900.000đ, but the rows add up to 700.000đ", "--ignore-totals")
	run(fees, chosen+" --sum --ignore-totals", 0, "1 new (700.000đ)", "Its own total says: 900.000đ", "export --import")
	run(fees, "orders import - --sum --ignore-totals --period 2027-02", 0, "C (Phải nộp), as last time", "+ 7-2027-02, Bill for 02/2027, 700.000đ")
	if links := r.MustRun(t, "", "orders", "export", "--import", "last"); strings.Count(links, "/pay/TT") != 1 || !strings.Contains(links, "7-2027-02") {
		t.Errorf("the last import's links are %s", links)
	}
	run("Mã đơn,Số tiền\nP1,50000", "orders import - --period 2100-01", 0, "1 new")
	run("Mã đơn,Số tiền\nP1,50000", "orders import -", 1, "--period 2100-01", "--again")
	run("Mã đơn,Số tiền\nP1,50000", "orders import - --again", 0, "1 new")
	run("Mã đơn,Số tiền,Đã nộp\nP1,50000,x", "orders import - --period 2100-02", 1, "is paid already", "--as-written")
	run("Mã đơn,Số tiền,Đã nộp\nP1,50000,x", "orders import - --period 2100-02 --as-written", 0, "1 new")

	const pupils = "Mã HS,Học phí\nHS1,50000"
	run(pupils, "orders import -", 1, "--period 2")
	run(pupils, "orders import - --day 5", 1, "need --plan")
	run(pupils, "orders import - --plan Toán --day 5 --due-days 3 --from 2100-01", 0, "* HS1, 50.000đ, from 2100-01, on day 5, due after 3 days", "1 new or changed")
}
