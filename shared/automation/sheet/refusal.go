package sheet

import (
	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/service/sheets"
)

var (
	errUnavailable = cause.New("sheet_unavailable", "Google Sheets đang bận hoặc không trả lời; Tingting sẽ tự thử lại", "Google Sheets takes nothing for now")
	errSetUp       = cause.New("sheet_set_up", "khoá Google không dùng được, hoặc Google Sheets API chưa bật; hãy xem lại trong Cài đặt", "Google refuses the service account")
	errNotShared   = cause.New("sheet_not_shared", "bảng tính chưa được chia sẻ cho Tingting; hãy bấm “Chia sẻ” trong bảng và thêm địa chỉ dưới đây làm Người chỉnh sửa",
		"the spreadsheet is not shared with Tingting")
	errNoFile = cause.New("sheet_no_file", "đường dẫn này không phải một bảng Google Sheets (tệp Excel cần “Lưu dưới dạng Google Trang tính”); hãy sửa đường dẫn trong quy tắc",
		"the rule's link is not that of a Google Sheet")
	errRefused   = cause.New("sheet_refused", "Google không cho ghi vào trang tính này; hãy xem trang có bị khoá hoặc quá đầy không", "Google refuses to write to the tab")
	errNoHeaders = cause.New("sheet_no_headers", "không tìm thấy dòng tên cột trong trang tính, nên chưa ghi gì; hãy gõ các tên cột vào một dòng trong 20 dòng đầu, hoặc dùng một trang trống",
		"the tab's row of headers was not found, so nothing was written; type the headers into one of its first 20 rows, or use an empty tab")
	errMisplaced = cause.New("sheet_misplaced", "trang tính bị sắp xếp hoặc sửa đúng lúc đang ghi; hãy kiểm tra bảng, dùng Nhật ký phiên bản nếu cần, rồi thử lại",
		"the tab was changed while a row was being written")
)

var causes = map[sheets.Class]*cause.Cause{
	sheets.Unavailable: errUnavailable, sheets.OverQuota: errUnavailable, sheets.SetUp: errSetUp, sheets.NotShared: errNotShared,
	sheets.NoFile: errNoFile, sheets.NoTab: errRefused, sheets.BadRequest: errRefused,
}

func causeOf(err error) error { return causes[sheets.ClassOf(err)].With(err) }
