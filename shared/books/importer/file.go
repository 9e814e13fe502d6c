package importer

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// A File is an .xlsx or CSV file, whatever its name. An error about a file as a
// whole is a fault in the shop's language; those of its rows are in the Sheet.
type File struct {
	Name string
	data []byte
	lang i18n.Language
}

// Open takes in a file of at most MaxFileSize.
func Open(name string, r io.Reader, lang i18n.Language) (File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if len(data) > MaxFileSize {
		err = TooLarge(MaxFileSize, lang)
	}
	return File{plain.Quote(name, 100), data, lang}, err
}

// Read reads the file with no memory of earlier ones.
func (f File) Read(choices Choices) (Sheet, error) {
	r, err := f.begin(choices)
	if err != nil {
		return Sheet{}, err
	}
	return r.finish(nil)
}

// reading is a file on its way to being a Sheet.
type reading struct {
	Sheet
	lang    i18n.Language
	choices Choices
	book    *grid.Book
	header  header
	body    []grid.Row // below the header
	program program
	titles
}

// begin reads as far as the header, by which earlier choices are remembered.
func (f File) begin(choices Choices) (*reading, error) {
	if choices.IsForPlans() {
		choices.Period = ""
	}
	period, err := readPeriod(choices.Period, f.lang)
	if err != nil {
		return nil, err
	}
	r := &reading{lang: f.lang, choices: choices}
	if r.book, err = grid.Open(f.data); err != nil {
		return nil, r.unreadable(err)
	}
	tab, err := r.pickTab()
	if err != nil || len(r.Questions) > 0 {
		return r, err
	}
	rows, err := tab.Rows()
	if err != nil {
		return nil, r.unreadable(err)
	}
	r.Tab, r.header = tab.Name, findHeader(rows)
	if r.header.rows == nil {
		return nil, refuse("file_no_header", r.lang.Say(
			`Không thấy dòng tiêu đề. Tệp cần ít nhất hai cột "Mã đơn" và "Tổng tiền", như trong tệp mẫu.`,
			`No header row was found. The file needs at least the columns "reference" and "amount", as in the sample file.`))
	}
	above, whole := stack(rows, r.header)
	if len(whole.columns) > grid.MaxColumns {
		return nil, r.unreadable(grid.ErrTooManyCells)
	}
	if c, found := whole.secondTable(); found {
		return nil, refuse("file_two_tables", r.lang.Say("Có một bảng thứ hai ở bên cạnh, từ cột %s. Hãy chuyển nó xuống dưới bảng đầu, hoặc sang trang tính khác.",
			"A second table starts beside the first, at column %s. Move it below the first, or to another tab.", c))
	}
	r.header, r.body, r.layout = whole.header, whole.body, whole.digest()
	r.readTitles(above, f.Name, period)
	return r, nil
}

// finish reads the rest. remembered is as Choices.Columns, which come before it.
func (r *reading) finish(remembered map[Field]string) (Sheet, error) {
	if len(r.Questions) > 0 {
		return r.Sheet, nil
	}
	if err := r.findColumns(remembered); err != nil || len(r.Questions) > 0 {
		return r.Sheet, err
	}
	err := r.readOrders()
	return r.Sheet, err
}

// pickTab returns the tab that was chosen, or the only one that has orders, or asks.
func (r *reading) pickTab() (best grid.Tab, _ error) {
	tabs := r.book.Tabs
	if !r.book.IsCSV && len(tabs) > 1 {
		for _, tab := range tabs {
			r.Tabs = append(r.Tabs, tab.Name)
		}
	}
	if r.choices.Tab != "" && !r.book.IsCSV {
		return r.chosenTab()
	}
	if len(tabs) == 1 {
		return tabs[0], nil
	}
	var fittest header
	var complete, likely []Answer
	best = tabs[0]
	for _, tab := range tabs {
		rows, err := tab.Top(headerWithin)
		if errors.Is(err, grid.ErrTooManyCells) && !r.book.IsCSV {
			continue // a calendar, say; it can still be chosen, and is then refused
		} else if err != nil {
			return best, r.unreadable(err)
		}
		h := findHeader(rows)
		if h.isBetterThan(fittest) {
			best, fittest = tab, h
		}
		if h.known == 0 {
			continue
		}
		answer := Answer{Value: tab.Name, Label: tab.Name, Detail: rowText(filled(rows[0]))}
		if likely = append(likely, answer); h.isComplete() || h.listsPeople(rows) {
			complete = append(complete, answer)
		}
	}
	if fittest.isComplete() {
		likely = complete
	}
	if len(likely) > 1 && !r.book.IsCSV {
		r.Questions = append(r.Questions, Question{Topic: AskTab, Answers: likely,
			Text: r.lang.Say("Tệp có nhiều trang tính chứa đơn. Nhập trang nào?", "Several tabs hold orders. Which one is to be imported?")})
	}
	return best, nil
}

func (r *reading) chosenTab() (grid.Tab, error) {
	tabs, name := r.book.Tabs, plain.Line(r.choices.Tab)
	var names, compact []string
	for _, tab := range tabs {
		names, compact = append(names, tab.Name), append(compact, memo.Compact(tab.Name))
	}
	number, _ := strconv.Atoi(name)
	for _, i := range []int{slices.Index(names, name), slices.Index(compact, memo.Compact(name)), number - 1} {
		if i >= 0 && i < len(tabs) {
			return tabs[i], nil
		}
	}
	return grid.Tab{}, refuse("file_no_tab", r.lang.Say("Tệp không có trang tính %s. Các trang: %s.", "The file has no tab %s. Its tabs are: %s.", quote(name), strings.Join(names, ", ")))
}

func refuse(code, message string) error { return fault.Invalid(code, "%s", message) }

// TooLarge refuses a file of more than limit bytes.
func TooLarge(limit int, lang i18n.Language) error {
	return fault.TooLarge("file_too_large", "%s", lang.Say(
		"Tệp lớn hơn %d MB. Hãy xóa ảnh và các trang tính không cần, hoặc chia thành nhiều tệp.",
		"The file is larger than %d MB. Remove its pictures and other sheets, or split it.", limit>>20))
}

// unreadable words an error of grid.
func (r *reading) unreadable(err error) error {
	switch lang := r.lang; {
	case errors.Is(err, grid.ErrEmpty):
		return refuse("file_empty", lang.Say("Tệp trống.", "The file is empty."))
	case errors.Is(err, grid.ErrOldXLS):
		return refuse("file_old_xls", lang.Say(
			"Đây là tệp .xls kiểu cũ, hoặc tệp có mật khẩu. Hãy mở bằng Excel và lưu lại (Save As) thành .xlsx, không đặt mật khẩu.",
			"This is an old .xls file, or it has a password. Open it in Excel and save it as .xlsx, without a password."))
	case errors.Is(err, grid.ErrMarkup):
		return refuse("file_old_xls", lang.Say(
			"Tệp này là trang web hoặc XML, dù tên có thể là .xls. Hãy mở bằng Excel và lưu lại (Save As) thành .xlsx.",
			"This file is a web page or XML, though its name may say .xls. Open it in Excel and save it as .xlsx."))
	case errors.Is(err, grid.ErrNotUTF8):
		return refuse("file_not_utf8", lang.Say(
			`Tệp không phải .xlsx hay CSV mã UTF-8. Hãy lưu lại (Save As) thành .xlsx hoặc "CSV UTF-8".`,
			`The file is neither .xlsx nor CSV in UTF-8. Save it as .xlsx or as "CSV UTF-8".`))
	case errors.Is(err, grid.ErrTooManyRows):
		return fault.TooLarge("file_too_many_rows", "%s", lang.Say(
			"Tệp có hơn 20.000 dòng. Hãy chia thành nhiều tệp.", "The file has more than 20,000 rows. Split it into several files."))
	case errors.Is(err, grid.ErrTooManyCells):
		return fault.TooLarge("file_too_large", "%s", lang.Say(
			"Tệp chứa quá nhiều dữ liệu. Hãy chép riêng các đơn (tối đa 20.000 dòng, %d cột) sang một tệp mới.",
			"The file holds too much data. Copy only the orders (at most 20,000 rows and %d columns) into a new file.", grid.MaxColumns))
	}
	return refuse("file_damaged", r.lang.Say(
		"Tệp bị hỏng, hoặc không phải .xlsx (như .ods, .numbers, .zip). Hãy mở và lưu lại thành .xlsx hoặc CSV.",
		"The file is damaged, or is not .xlsx (such as .ods, .numbers or .zip). Open it and save it as .xlsx or CSV."))
}
