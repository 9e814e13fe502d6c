package importer

import (
	"io"
	"time"

	"github.com/tingting/tingting/shared/books/spreadsheet"
)

// Sample writes a file of three orders, for a shop to fill with its own.
func (im Importer) Sample(w io.Writer, format spreadsheet.Format) error {
	header := append(im.headers(Reference, Title, Name, Phone, Amount, Deposit, Paid, Due), im.Language.Say("Ghi chú", "note"))
	sheet := spreadsheet.NewWriter(w, format, header)
	defer sheet.Discard()
	text, number, blank := spreadsheet.Text, spreadsheet.Number, spreadsheet.Blank()
	due := spreadsheet.Day(time.Now().AddDate(0, 0, 14))
	say := func(vietnamese, english string) spreadsheet.Cell { return text(im.Language.Say(vietnamese, english)) }
	// No row has both a phone and a due date, so importing the sample itself reminds no stranger.
	for _, row := range [][]spreadsheet.Cell{
		{text("MAU-001"), say("Học phí tháng này", "This month's fee"), text("Nguyễn Văn An"), blank, number(1_500_000), blank, blank, due, say("Lớp 6A", "Class 6A")},
		{text("MAU-002"), say("Phòng đôi, 2 đêm", "Double room, 2 nights"), text("Trần Thị Bích"), blank, number(1_800_000), number(500_000), blank, due},
		{text("MAU-003"), say("2 áo sơ mi", "2 shirts"), text("Lê Minh"), text("0900000000"), number(700_000), blank, number(200_000)},
	} {
		if err := sheet.Write(row...); err != nil {
			return err
		}
	}
	return sheet.Close()
}
