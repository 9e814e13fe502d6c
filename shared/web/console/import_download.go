package console

import (
	"io"
	"time"

	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/spreadsheet"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

func (p orderFiles) sample(v *visit) error {
	name := p.Language.Say("don-mau.xlsx", "sample-orders.xlsx")
	return inbound.Download(v.w, v.r, name, spreadsheet.XLSX.ContentType(), func(w io.Writer) error { return p.files.Sample(w, spreadsheet.XLSX) })
}

// downloadImport gives the orders of an import, with their pay links.
func (p orderFiles) downloadImport(v *visit, id string) error {
	orders, err := p.files.OrdersOf(v.ctx, id)
	if err != nil {
		return err
	}
	return p.download(v, spreadsheet.XLSX, orders)
}

// export shows its form until a format is chosen.
func (p orderFiles) export(v *visit) error {
	if id := v.query("import"); id != "" {
		return p.downloadImport(v, id)
	}
	if v.query("format") == "" {
		return p.exportPage(v)
	}
	filter, err := v.orderFilter()
	if err != nil {
		return v.again(err, p.exportPage)
	}
	orders, err := p.files.Select(v.ctx, filter, importer.MaxRows)
	if err != nil {
		return v.again(err, p.exportPage)
	}
	return p.download(v, spreadsheet.FormatOf("."+v.query("format")), orders)
}

func (p orderFiles) exportPage(v *visit) error { return show(v, "import-export", orderChoices[1:]) }

func (p orderFiles) download(v *visit, format spreadsheet.Format, orders []ledger.Order) error {
	for i := range orders {
		orders[i].PayURL = v.origin() + p.PayLinks.Path(orders[i].Code) // also without PUBLIC_URL
	}
	name := "tingting-orders-" + time.Now().In(bank.Vietnam).Format(time.DateOnly) + format.Extension()
	return inbound.Download(v.w, v.r, name, format.ContentType(), func(w io.Writer) error { return p.files.Export(w, format, orders) })
}
