package console_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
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

var (
	importInput  = regexp.MustCompile(`<input type="(?:hidden|month|checkbox|text|number)" name="([^"]+)"(?: value="([^"]*)")?( checked)?`)
	importSelect = regexp.MustCompile(`(?s)<select name="([^"]+)".*?</select>`)
	importOption = regexp.MustCompile(`<option value="([^"]*)"( selected)?`)
)

// goOn sends a preview's form as a browser would, with some inputs set: names and values in turn.
func (b *browser) goOn(p page, set ...string) page {
	b.t.Helper()
	form := p.find(`(?s)(id="outcome".*?</form>)`)
	var fields []string
	add := func(name, value string) {
		if name != "csrf" && !slices.Contains(set, name) {
			fields = append(fields, name, html.UnescapeString(value))
		}
	}
	for _, input := range importInput.FindAllStringSubmatch(form, -1) {
		if !strings.Contains(input[0], "checkbox") || input[3] != "" {
			add(input[1], input[2])
		}
	}
	for _, list := range importSelect.FindAllStringSubmatch(form, -1) {
		options := importOption.FindAllStringSubmatch(list[0], -1)
		add(list[1], options[max(0, slices.IndexFunc(options, func(o []string) bool { return o[2] != "" }))][1])
	}
	return b.postFile(p.find(`id="outcome"[^>]* action="([^"]+)"`), append(fields, set...)...)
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

func TestAMonthsBillsBecomeAsManyPayLinksInOneUpload(t *testing.T) {
	s := newShop(t)
	file := monthlyBills(60)
	preview := s.previewImport(file).counts(60, 0, 0).shows("Nothing is written yet", "90.000.000đ", "0901200001", "due 5 March 2100", "and 10 more", "agrees").hides("order.due", "metadata")
	s.get("/console/orders").hides("HP-03")

	// Another instance, which has not seen the preview, takes the confirmation.
	other := *s.browser
	server := httptest.NewServer(s.App(t, app.Host{}).API())
	defer server.Close()
	other.site = server.URL
	result := other.goOn(preview).counts(60, 0, 0).shows("The orders are in the books")

	const linkColumn = 13
	later := s.get("/console/orders/import").shows("<b>March.csv", "orders: 60").find(`href="(/console/orders/export\?import=\w+)"`)
	if now := result.find(`id="links" href="([^"]+)"`); now != later {
		t.Errorf("the links are at %s, and later at %s", now, later)
	}
	rows, links := s.get(later).sheetRows(), map[string]bool{}
	for _, row := range rows[1:] {
		links[row[linkColumn]] = true
	}
	if len(links) != 60 || rows[60][0] != "HP-03-060" {
		t.Fatalf("%d links; the last row is %q", len(links), rows[len(rows)-1])
	}
	newBrowser(t, "").get(rows[60][linkColumn]).is(http.StatusOK).shows("1.500.000đ").hides("Học sinh")

	s.goOn(preview).counts(0, 0, 60).shows("nothing to change", "Download the pay links") // a second tap
	if again := s.goOn(s.previewImport(file).counts(0, 0, 60).shows("nothing to change"), "links", "").sheetRows(); len(again) != 61 {
		t.Errorf("the same file gives %d rows of links", len(again))
	}
	s.get("/console/orders/export?import=gone").is(http.StatusNotFound)

	doubted := s.previewImport(strings.Replace(file, "00007;1.500.000", "00007;1.200.000", 1)).shows("as 90.000.000đ, but the rows add up to 89.700.000đ")
	corrected := s.goOn(doubted, "ignore_totals", "on").counts(0, 1, 59).shows("HP-03-007", "1.500.000đ → 1.200.000đ", "differs")
	s.goOn(corrected).counts(0, 1, 59).shows("The orders are in the books")

	for _, format := range []string{"xlsx", "csv"} {
		s.previewImport(s.get("/console/orders/export?format="+format).is(http.StatusOK).body).counts(0, 0, 60)
	}
}

// tabPerMonth is a workbook of six pupils, with a row for each of their two fees.
func tabPerMonth(t *testing.T) string {
	book := excelize.NewFile()
	for month := 1; month <= 2; month++ {
		tab := fmt.Sprintf("T%d.2100", month)
		_, err := book.NewSheet(tab)
		must(t, errors.Join(err, book.SetSheetRow(tab, "A1", &[]string{"Mã HS", "Học sinh", "Mẹ", "Học phí", "Phải nộp", "Hạn"})))
		for i := range 12 {
			must(t, book.SetSheetRow(tab, fmt.Sprint("A", i+2), &[]any{fmt.Sprint("HS", i/2), fmt.Sprint("Em ", i/2), "Cô Lan", 500_000, 400_000 + month*1000, fmt.Sprintf("10/%d/2100", month)}))
		}
	}
	file, err := book.WriteToBuffer()
	must(t, err)
	return file.String()
}

func TestAPersonAnswersEachQuestionOnceAndChangesAColumn(t *testing.T) {
	s := newShop(t)
	file := tabPerMonth(t)
	p := s.previewImport(file).shows("Which one is to be imported?", "T1.2100", "T2.2100").hides(`id="confirm"`)
	p = s.goOn(p, "tab", "T1.2100").shows("Which column tells one order from another?", "HS0 · HS1 · HS2", "Which column is the sum to bill?", "4.812.000đ in all")
	p = s.goOn(p, "column.reference", "$A", "period", "").shows("Which column is the sum to bill?").hides("Which column tells")
	p = s.goOn(p, "column.amount", "$E").shows("Orders with several rows: 6")
	p = s.goOn(p, "repeats", "sum").counts(6, 0, 0).shows("802.000đ", "10 January 2100", "Em 0")
	s.goOn(p, "period", "soon").is(http.StatusBadRequest).counts(6, 0, 0).shows("is not a month")
	// A choice that no preview has shown is not imported.
	p = s.goOn(p, "column.name", "$C").counts(6, 0, 0).shows("Not imported", "Cô Lan")
	s.get("/console/orders").hides("HS0")
	s.goOn(p).counts(6, 0, 0).shows("The orders are in the books")

	p = s.goOn(s.goOn(s.previewImport(file), "tab", "T2.2100").shows("as last time"), "repeats", "sum").shows("Is it a new month's bills")
	s.goOn(p, "bills", "update").counts(0, 6, 0).shows("802.000đ → 804.000đ")
	s.goOn(s.goOn(p, "bills", "new").counts(6, 0, 0)).shows("The orders are in the books")
	s.get("/console/orders").shows("HS0-2100-02", "804.000đ", "802.000đ", "Cô Lan")
}

func TestAListSentAgainWithoutItsPeriodIsAskedAbout(t *testing.T) {
	s := newShop(t)
	const list = "Mã đơn,Số tiền\nP1,500000"
	s.goOn(s.goOn(s.previewImport(list), "period", "2100-01")).shows("The orders are in the books")
	p := s.previewImport(list).shows("imported for the period 2100-01").hides(`id="confirm"`)
	s.goOn(p, "twice", "2100-01").counts(0, 0, 1)
	s.goOn(s.goOn(p, "twice", "again").counts(1, 0, 0)).shows("The orders are in the books")
}

func TestAListSentAgainWithAPeriodIsAskedAbout(t *testing.T) {
	s := newShop(t)
	const list = "Mã đơn,Số tiền,Hạn\nP1,500000,5/1/2100"
	s.goOn(s.previewImport(list)).shows("The orders are in the books")
	p := s.goOn(s.previewImport(list), "period", "2100-01").shows("customers are billed twice").hides(`id="confirm"`)
	s.goOn(p, "twice", "-").counts(0, 0, 1)
	s.goOn(s.goOn(p, "twice", "again").counts(1, 0, 0)).shows("The orders are in the books")
}

func TestAListOfPupilsGivesAMonthsBillsAndThenPlans(t *testing.T) {
	s := newShop(t)
	const list = "Tháng 1/2100\nMã HS,Họ tên,Học phí\nHS1,An,500000\nHS2,Bình,600000"
	january := s.goOn(s.previewImport(list).shows("comes every month")).counts(2, 0, 0).shows("HS1-2100-01", "New customers")
	s.goOn(january).shows("The orders are in the books")

	s.goOn(january, "plan", "Học phí", "plan_day", "40").is(http.StatusBadRequest).shows("1 to 31")
	s.goOn(january, "plan", "Học phí", "plan_from", "2100-01").shows("Start them later")
	plans := s.goOn(january, "plan", "Học phí", "plan_from", "2100-02").shows(`id="plans">2`, "from 2100-02", `id="confirm"`)
	s.goOn(plans).shows("monthly plans are in the books")
	s.goOn(plans).shows("monthly plans are in the books", `id="plans">0`) // a second tap
}

func TestARefusedFileIsExplainedAndImportsNothing(t *testing.T) {
	s := newShop(t)
	bad := strings.Replace(monthlyBills(3), "901200002", "<script>", 1)
	refused := s.previewImport(bad).is(http.StatusBadRequest).shows("Nothing was imported from <b>March.csv", `Row 5, column D (SĐT): "<script>" is not a phone number`)
	if strings.Contains(refused.body, `"<script>`) || strings.Contains(refused.body, "<b>March") || strings.Contains(refused.body, `id="confirm"`) {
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

func TestANewPeriodsPaidSumsNeedAnAnswerOfTheirOwn(t *testing.T) {
	s := newShop(t)
	const list = "Mã đơn,Số tiền,Đã nộp,Hạn\nP1,500000,200000,5/1/2100"
	s.goOn(s.previewImport(list)).shows("The orders are in the books")
	p := s.goOn(s.goOn(s.previewImport(list), "period", "2100-02"), "twice", "again").shows("is paid already").hides(`id="confirm"`)
	s.goOn(s.goOn(p, "as_written", "yes").counts(1, 0, 0)).shows("The orders are in the books")
}
