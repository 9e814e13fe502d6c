package importer

import (
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// A program is one whose export we know. It has a row for each item, which
// repeats the order's own sums, and every number in it is đồng.
type program struct {
	name string
	// An export has the columns of the reference and the amount, and two of marks.
	marks string
	// columns gives each field's headers, the best first. Other fields are found as in any file.
	columns map[Field]string
	kept    string // the extra columns that are worth keeping, of sixty
}

var programs = []program{
	{
		name:  "KiotViet",
		marks: "Tổng tiền hàng, Giảm giá hóa đơn, Giảm giá phiếu đặt, Thu khác, Chi nhánh, Bảng giá, Kênh bán, Mã hàng, Thời gian",
		columns: map[Field]string{
			Reference: "Mã hóa đơn, Mã đặt hàng", Amount: "Khách cần trả", Paid: "Khách đã trả",
			Name: "Tên khách hàng, Khách hàng", Title: "Tên hàng", Ordered: "Thời gian", Status: "Trạng thái",
		},
		kept: "Chi nhánh, Mã khách hàng, Mã vận đơn, Người bán, Kênh bán, Ghi chú",
	},
	{
		name:  "Sapo",
		marks: "Ngày chứng từ, Nguồn, Nguồn đơn hàng, Trạng thái đơn hàng, Điện thoại KH, Địa chỉ KH, Mã sản phẩm, Chi nhánh",
		columns: map[Field]string{
			Reference: "Mã ĐH, Mã đơn hàng", Amount: "Khách phải trả", Paid: "Khách đã trả, Đã thanh toán",
			Phone: "Điện thoại KH", Title: "Tên sản phẩm, Tên hàng", Ordered: "Ngày chứng từ, Ngày tạo đơn, Ngày tạo",
		},
		kept: "Chi nhánh, Nguồn, Nguồn đơn hàng, Mã KH, Địa chỉ KH, Ghi chú, Ghi chú đơn",
	},
	{
		name: "Shopee",
		marks: "Mã Kiện Hàng, Được Shopee trợ giá, Mã giảm giá của Shop, Mã giảm giá của Shopee, Tổng giá trị đơn hàng (VND), " +
			"Giá ưu đãi, Tên phân loại hàng, SKU sản phẩm, Người Mua, Tên Người nhận",
		columns: map[Field]string{
			// With a capital N, the first of these is one item's price. The buyer pays Shopee, so the day of payment says that all is paid.
			Reference: "Mã đơn hàng", Amount: "Tổng số tiền người mua thanh toán, Tổng giá trị đơn hàng (VND), Tiền đơn hàng (VND)",
			Paid: "Thời gian đơn hàng được thanh toán", Name: "Tên Người nhận, Người Mua", Title: "Tên sản phẩm",
		},
		kept: "Mã vận đơn, Đơn Vị Vận Chuyển, Phương thức thanh toán, Người Mua, Ghi chú",
	},
}

const shopeeItemPrice = "Tổng số tiền Người mua thanh toán"

// headed returns the columns that have one of a list of headers, in its order. Of two alike, the later comes first.
func headed(columns []Column, list string) (found []*Column) {
	for name := range strings.SplitSeq(list, ", ") {
		name = memo.Compact(name)
		for i := len(columns) - 1; i >= 0 && name != ""; i-- {
			if c := &columns[i]; c.compact == name && c.Header != shopeeItemPrice {
				found = append(found, c)
			}
		}
	}
	return found
}

// recognise returns the program that wrote these headers, or the zero program.
func recognise(columns []Column) program {
	for _, p := range programs {
		if len(headed(columns, p.marks)) >= 2 && headed(columns, p.columns[Reference]) != nil && headed(columns, p.columns[Amount]) != nil {
			return p
		}
	}
	return program{}
}

// hasProgramsAmount reports whether the amount is the one that a known program gives for a whole order.
func (r *reading) hasProgramsAmount() bool {
	return slices.Contains(headed(r.Columns, r.program.columns[Amount]), r.source(Amount).Column)
}

// isOurExport goes by the columns that only an export has.
func isOurExport(columns []Column) bool {
	return slices.ContainsFunc([]i18n.Language{i18n.Vietnamese, i18n.English}, func(lang i18n.Language) bool {
		return len(headed(columns, strings.Join(computedHeaders(lang), ", "))) == len(computedHeaders(lang))
	})
}
