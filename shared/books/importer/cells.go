package importer

import (
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/spreadsheet/grid"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

var (
	formulaError = pattern(`^#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!|##+)$`)
	// How a spreadsheet shortens a long number. Its last digits are gone.
	rounded = pattern(`^\d(?:[.,]\d+)?E\+\d+$`)
	// Not "Chờ huỷ" or "Yêu cầu huỷ", which may yet be refused.
	cancelledWords = pattern(`^((DON (HANG )?)?(DA |BI |KHACH )?HUY( (DON|BO|DON HANG))?|CANCELL?ED|VOID(ED)?)$`)
	// Words before or after a number: "0901234567 (mẹ)", "Bố: 0901 234 567".
	phoneAmongWords = pattern(`^[^\d+]*(\+?\d[\d .()-]*\d)\D*$`)
	noPhone         = pattern(`^(KHONG|KO?|CHUA|NO|NONE|N A|ZALO|FB|FACEBOOK)\b\D*$`)
	oneEmail        = pattern(`^[^\s@,;<>()]+@[^\s@,;<>()]+\.[^\s@,;<>().]+$`)
)

func isFormulaError(text string) bool {
	return strings.HasPrefix(text, "#") && formulaError().MatchString(text)
}
func isRounded(text string) bool { return strings.Contains(text, "E+") && rounded().MatchString(text) }

// isLenient is true of a field that a header only suggests. A cell of it that
// cannot be read is left out with a warning, and refuses no file.
func (r *reading) isLenient(f Field) bool {
	c := r.source(f).Column
	if c == nil || f.IsNeeded() || f == Deposit || f == Code || f == Customer {
		return false
	}
	if f == Paid {
		return c.isStatus
	}
	return c.field != f || c.rank == byPattern || r.Program != ""
}

// setField reads one cell into its field. The reference and the amount are read first.
func (r *rowReader) setField(l *line, f Field, c *Column) (err error) {
	cell := l.cells.Cell(c.Index)
	if isFormulaError(cell.Text) {
		return errFormula
	}
	switch f {
	case Reference:
		err = r.setReference(l, cell)
	case Customer:
		err = r.setCustomer(l, cell)
	case Amount:
		err = r.setAmount(l, cell, c)
	case Deposit:
		err = r.setDeposit(l, cell, c)
	case Paid:
		err = r.setPaid(l, cell, c)
	case Due:
		l.Due, err = r.readDate(l.Number, cell, f)
	case Ordered:
		l.Ordered, err = r.readDate(l.Number, cell, f)
	case Phone:
		err = r.setPhone(l, cell, c)
	case Code:
		l.Code, err = readCode(cell.Text)
	case Email:
		// The ledger takes more forms than ReadEmail, but its refusal stops the file.
		if l.Email = cell.Text; r.isLenient(f) || IsBlank(cell.Text) {
			l.Email, err = ReadEmail(cell.Text)
		}
	case Title:
		l.Title = readLiteral(r.book.Shown(cell))
	case Name:
		l.Name = readLiteral(r.book.Shown(cell))
		if parts := r.nameParts; parts != nil {
			l.Name = strings.TrimSpace(l.cells.Cell(parts[0].Index).Text + " " + l.cells.Cell(parts[1].Index).Text)
		}
	case Status:
		l.Cancelled = cell.Text != "" && cancelledWords().MatchString(memo.Fold(cell.Text))
	}
	return err
}

func (r *rowReader) setReference(l *line, cell grid.Cell) (err error) {
	switch {
	case IsBlank(cell.Text) && r.isItemOfLastOrder(l.cells):
		l.Reference = r.lastReference()
	case IsBlank(cell.Text):
		return errNoReference
	default:
		l.Reference, err = r.readKey(cell)
	}
	return err
}

// setCustomer takes a 0, which a look-up gives for a blank, for none.
func (r *rowReader) setCustomer(l *line, cell grid.Cell) (err error) {
	if !IsBlank(cell.Text) && cell.Text != "0" {
		l.Customer, err = r.readKey(cell)
	}
	return err
}

// readKey gives a number the same text whether or not its cell groups the digits.
func (r *rowReader) readKey(cell grid.Cell) (string, error) {
	text := r.book.Shown(cell)
	switch {
	case isRounded(cell.Text):
		return "", errRounded
	case isRounded(text), strings.ReplaceAll(text, ",", "") == cell.Text:
		text = cell.Text
	}
	return readLiteral(text), nil
}

// ownSum reads a sum once, though its cell is merged down its order's rows. Two orders cannot share one.
func (r *rowReader) ownSum(l *line, cell grid.Cell, c *Column) (int64, error) {
	sum, err := r.readSum(cell, c.unit)
	switch {
	case !cell.Merged || sum == 0:
		return sum, err
	case l.Reference != r.lastReference():
		return 0, errShared
	}
	return 0, nil
}

func (r *rowReader) setAmount(l *line, cell grid.Cell, c *Column) (err error) {
	l.sharesAmount = cell.Merged && l.Reference == r.lastReference()
	if l.Amount, err = r.ownSum(l, cell, c); err != nil && freeWords().MatchString(memo.Fold(cell.Text)) {
		return nil
	}
	return err
}

func (r *rowReader) setDeposit(l *line, cell grid.Cell, c *Column) (err error) {
	if share, ok := r.share(cell); ok {
		l.Deposit, err = ReadDeposit(share, l.Amount)
		return err
	}
	if l.Deposit, err = r.ownSum(l, cell, c); l.Deposit < 0 {
		return errNegative
	}
	return err
}

func (r *rowReader) setPaid(l *line, cell grid.Cell, c *Column) error {
	if err := r.checkDayPaid(cell, c); err != nil {
		return err
	}
	// An item without a reference goes by its order's first row.
	isItem := cell.Text == "" && r.cell(l.cells, Reference).Text == "" && l.Reference != ""
	if l.saysPaid = r.saysPaid(cell, c) || isItem && r.lines[len(r.lines)-1].saysPaid; l.saysPaid {
		l.Paid = new(l.Amount)
	}
	if l.saysPaid || IsBlank(cell.Text) {
		return nil
	}
	paid, err := r.ownSum(l, cell, c)
	switch {
	case paid < 0:
		return errNegative
	case l.Amount > 0 && (c.sharesUnit || r.source(Amount).Column.sharesUnit) && paid > 2*l.Amount:
		return errOtherUnit
	case err == nil:
		l.Paid = &paid
		return nil
	case strings.ContainsAny(cell.Text, digits) && !c.isStatus:
		return err
	}
	switch said := memo.Fold(cell.Text); {
	case partlyPaid().MatchString(said):
		return errPartlyPaid
	case c.isStatus, notYet().MatchString(said), freeWords().MatchString(said):
		return nil
	}
	return err
}

// checkDayPaid refuses what reads as the day of payment, but may be a half or a promise.
func (r *rowReader) checkDayPaid(cell grid.Cell, c *Column) error {
	if c.isStatus || r.Program != "" || !startsWithDigit(cell.Text) || !r.saysPaid(cell, c) {
		return nil
	}
	if cell.Text == "1/2" {
		return errPartlyPaid
	}
	day, isSerial := r.fromSerial(cell.Text)
	if !isSerial {
		day, _ = ReadDate(cell.Text, r.near)
	}
	if bank.StartOfDay(day).After(time.Now()) {
		return errPaidLater
	}
	return nil
}

// setPhone warns of a cell that holds anything but one number.
func (r *rowReader) setPhone(l *line, cell grid.Cell, c *Column) (err error) {
	if l.Phone, err = readOnePhone(cell.Text); err == nil {
		return nil
	}
	switch l.Phone, err = ReadPhone(cell.Text); {
	case err != nil:
	case l.Phone != "":
		r.warnOfCell(l, c, r.lang.Say("và chỉ số đầu được dùng.", "and only the first number is used."))
	default:
		r.warnOfCell(l, c, r.lang.Say("nên đơn không có số điện thoại.", "so the order has no phone number."))
	}
	return err
}

// ReadPhone takes the first of several numbers. It is "" for a blank, and for words that say there is none.
func ReadPhone(text string) (string, error) {
	number, err := readOnePhone(text)
	if err == nil {
		return number, nil
	}
	if found := phone.Find(text); len(found) > 1 {
		return found[0], nil
	}
	if noPhone().MatchString(memo.Fold(text)) {
		return "", nil
	}
	return "", err
}

// readOnePhone also finds a number among words. It is "" for one that is blank or hidden.
func readOnePhone(text string) (string, error) {
	// A look-up of a blank cell gives 0, and a marketplace hides all but the last digits.
	if IsBlank(text) || text == "0" || strings.Contains(text, "***") {
		return "", nil
	}
	number, err := phone.Parse(text)
	if fault.Code(err) != "phone_invalid" {
		return number, err
	}
	if found := phoneAmongWords().FindStringSubmatch(text); found != nil {
		if number, err := phone.Parse(found[1]); err == nil {
			return number, nil
		}
	}
	if found := phone.Find(text); len(found) == 1 && text != found[0] && !isNumeric(text) {
		return found[0], nil // "0901234567 (sau 18h)"
	}
	return "", err
}

// ReadEmail takes one address, or a blank.
func ReadEmail(text string) (string, error) {
	switch {
	case IsBlank(text):
		return "", nil
	case !oneEmail().MatchString(text):
		return "", errEmail
	}
	return text, nil
}

func readCode(text string) (string, error) {
	if IsBlank(text) {
		return "", nil
	}
	code, err := memo.ParseCode(text)
	if err != nil {
		return "", errCode
	}
	return code, nil
}
