package console_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/staff"
)

// postFile sends a multipart form. Fields are names and values in turn, and the one named "file" is a file.
func (b *browser) postFile(path string, fields ...string) page {
	b.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(b.t, form.WriteField("csrf", b.csrf))
	for i := 0; i < len(fields); i += 2 {
		if fields[i] != "file" {
			must(b.t, form.WriteField(fields[i], fields[i+1]))
			continue
		}
		part, err := form.CreateFormFile("file", "<b>March.csv")
		must(b.t, err)
		_, err = io.WriteString(part, fields[i+1])
		must(b.t, err)
	}
	must(b.t, form.Close())
	response, err := b.client.Post(b.site+path, form.FormDataContentType(), &body) //nolint:noctx // the test's own server
	must(b.t, err)
	answer, err := io.ReadAll(response.Body)
	must(b.t, errors.Join(err, response.Body.Close()))
	return page{b.t, response.StatusCode, response.Header, string(answer)}
}

func (b *browser) previewImport(file string) page {
	b.t.Helper()
	return b.postFile("/console/orders/import", "file", file)
}

// goOn sends the form of a preview or a result.
func (b *browser) goOn(p page) page {
	b.t.Helper()
	return b.postFile(p.find(`id="outcome"[^>]* action="([^"]+)"`), "packed", p.find(`name="packed" value="([^"]+)"`), "basis", p.find(`name="basis" value="([^"]+)"`))
}

func (p page) counts(created, changed, unchanged int) page {
	p.t.Helper()
	got := fmt.Sprintln(p.find(`id="created">(\d+)`), p.find(`id="changed">(\d+)`), p.find(`id="unchanged">(\d+)`))
	if want := fmt.Sprintln(created, changed, unchanged); got != want {
		p.t.Fatalf("the counts are not %d, %d and %d:\n%s", created, changed, unchanged, p.body)
	}
	return p
}

func (p page) sheetRows() [][]string {
	p.t.Helper()
	book, err := excelize.OpenReader(strings.NewReader(p.is(http.StatusOK).body))
	must(p.t, err)
	rows, err := book.GetRows(book.GetSheetName(0))
	must(p.t, err)
	return rows
}

func monthlyBills(n int) string {
	var file strings.Builder
	file.WriteString("HỌC PHÍ THÁNG 3\n\nSTT;Mã đơn;Họ tên;SĐT;Số tiền;Hạn\n")
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&file, "%d;HP-03-%03d;Học sinh %d;9012%05d;1.500.000 đ;5/3/2100\n", i, i, i, i)
	}
	return file.String() + fmt.Sprintf(";Tổng cộng;;;%d;\n", n*1_500_000)
}

func TestThreeHundredBillsBecomeThreeHundredPayLinksInOneUpload(t *testing.T) {
	s := newShop(t)
	file := monthlyBills(300)
	preview := s.previewImport(file).counts(300, 0, 0).shows("Nothing is written yet", "450.000.000đ", "0901200001", "due 05/03/2100", "and 250 more", "order.due")
	s.get("/console/orders").hides("HP-03")

	// Another instance, which has not seen the preview, takes the confirmation.
	other := *s.browser
	server := httptest.NewServer(s.App(t, app.Host{}).API())
	defer server.Close()
	other.site = server.URL
	result := other.goOn(preview).counts(300, 0, 0).shows("The orders are in the books")

	const linkColumn = 13
	rows, links := s.goOn(result).sheetRows(), map[string]bool{}
	for _, row := range rows[1:] {
		links[row[linkColumn]] = true
	}
	if len(links) != 300 || rows[300][0] != "HP-03-300" {
		t.Fatalf("%d links; the last row is %q", len(links), rows[len(rows)-1])
	}
	newBrowser(t, "").get(rows[300][linkColumn]).is(http.StatusOK).shows("1.500.000đ").hides("Học sinh")

	s.goOn(preview).counts(0, 0, 300).shows("nothing to change") // a second tap
	s.previewImport(file).counts(0, 0, 300).shows("nothing to change")

	corrected := s.previewImport(strings.Replace(file, "00007;1.500.000", "00007;1.200.000", 1)).counts(0, 1, 299).shows("HP-03-007", "1.500.000đ → 1.200.000đ")
	s.goOn(corrected).counts(0, 1, 299).shows("The orders are in the books")

	for _, format := range []string{"xlsx", "csv"} {
		s.previewImport(s.get("/console/orders/export?format="+format).is(http.StatusOK).body).counts(0, 0, 300)
	}
}

func TestARefusedFileIsExplainedAndImportsNothing(t *testing.T) {
	s := newShop(t)
	bad := strings.Replace(monthlyBills(3), "901200002", "<script>", 1)
	refused := s.previewImport(bad).is(http.StatusBadRequest).shows("Nothing was imported from <b>March.csv", `Row 5, column D (SĐT): "<script>" is not a phone number`)
	if strings.Contains(refused.body, `"<script>`) || strings.Contains(refused.body, "<b>March") || strings.Contains(refused.body, `name="packed"`) {
		t.Errorf("the page is unsafe, or offers to go on:\n%s", refused.body)
	}
	s.previewImport("\xD0\xCF\x11\xE0 old").is(http.StatusBadRequest).shows("This is an old .xls file", `id="upload"`)
	s.postFile("/console/orders/import").is(http.StatusBadRequest).shows(`id="upload"`)

	noise := make([]byte, maxCarried+1)
	rand.Read(noise)
	s.previewImport(string(noise)).is(http.StatusRequestEntityTooLarge).shows("larger than 3 MB")

	packed := s.previewImport(monthlyBills(300)).find(`name="packed" value="([^"]+)"`)
	for _, damaged := range []string{"", "not gzip", packed[:len(packed)/2]} {
		s.postFile("/console/orders/import/confirm", "packed", damaged).is(http.StatusBadRequest).shows(`id="upload"`)
	}
	s.get("/console/orders").hides("HP-03")
}

const maxCarried = 3 << 20

func TestAViewerMayExportButNotImport(t *testing.T) {
	s := newShop(t)
	s.goOn(s.previewImport(s.get("/console/orders/import/sample").body)).counts(3, 0, 0)
	s.goOn(s.previewImport("reference,amount,paid\nsettled,50000,50000")).counts(1, 0, 0)

	viewer := s.hire("Lan", staff.Viewer)
	viewer.previewImport(monthlyBills(1)).is(http.StatusForbidden)
	for query, want := range map[string]int{"": 4, "&show=owing": 3, "&q=Bich": 1, "&to=2020-01-01": 0} {
		if rows := viewer.get("/console/orders/export?format=xlsx" + query).sheetRows(); len(rows)-1 != want {
			t.Errorf("%q exports %q", query, rows)
		}
	}
	viewer.get("/console/orders/export?format=csv&from=2027-03-05&to=2027-03-01").is(http.StatusBadRequest).shows(`id="export"`)
}

func TestAnImportRunsRulesOnlyWhenAsked(t *testing.T) {
	s := newShop(t)
	s.goOn(s.previewImport("reference,amount\nquiet,50000")).counts(1, 0, 0)
	packed := s.previewImport("reference,amount\nasked,50000").find(`name="packed" value="([^"]+)"`)
	s.postFile("/console/orders/import/confirm", "packed", packed, "run_rules", "on").counts(1, 0, 0)

	events, _, err := s.app.Ledger.Events(t.Context(), ledger.EventFilter{Types: []string{ledger.OrderCreated}, Limit: 10})
	must(t, err)
	if len(events) != 2 || events[0].Origin != ledger.Import || events[0].RunRules || !events[1].RunRules {
		t.Errorf("the events are %+v", events)
	}
}
