// Package vietqr builds the text of NAPAS VietQR codes. A payload is either
// whole or refused: no field is ever cut to fit.
package vietqr

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// MaxMemo is the most characters that a code's memo may have.
const MaxMemo = 25

var accountShape = regexp.MustCompile(`^[0-9A-Za-z]{1,19}$`)

// Request is what a VietQR code asks a banking app to do.
type Request struct {
	BIN       string
	Account   string
	Card      bool  // Account is a card number
	SingleUse bool  // as opposed to a sign on a counter
	Amount    int64 // 0 leaves it to the payer
	Bill      string
	Reference string
	Memo      string
}

// Payload returns the text to draw as a QR code.
func (r Request) Payload() (string, error) {
	if err := r.check(); err != nil {
		return "", err
	}
	use, service, amount := "11", "QRIBFTTA", ""
	if r.SingleUse {
		use = "12"
	}
	if r.Card {
		service = "QRIBFTTC"
	}
	if r.Amount > 0 {
		amount = strconv.FormatInt(r.Amount, 10)
	}
	payee := element("00", "A000000727") + element("01", element("00", r.BIN)+element("01", r.Account)) + element("02", service)
	details := element("01", r.Bill) + element("05", r.Reference) + element("08", r.Memo)
	text := element("00", "01") + element("01", use) + element("38", payee) +
		element("53", "704") + element("54", amount) + element("58", "VN") + element("62", details) + "6304"
	return fmt.Sprintf("%s%04X", text, checksum(text)), nil
}

func (r Request) check() error {
	switch {
	case !binShape.MatchString(r.BIN):
		return fmt.Errorf("the BIN %.40q is not six digits", r.BIN)
	case !accountShape.MatchString(r.Account):
		return fmt.Errorf("the account number %.40q must be 1 to 19 digits or letters", r.Account)
	case r.Amount < 0:
		return fmt.Errorf("the amount %w", bank.ErrNegative)
	case r.Amount > bank.MaxAmount:
		return fmt.Errorf("the amount %w", bank.ErrTooLarge)
	}
	for _, text := range []string{r.Bill, r.Reference, r.Memo} {
		if len(text) > MaxMemo || strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' }) {
			return fmt.Errorf("%.40q must be at most %d characters, without accents", text, MaxMemo)
		}
	}
	return nil
}

// element writes an id, a length and a value; an empty value is left out.
func element(id, value string) string {
	if value == "" {
		return ""
	}
	return id + strconv.Itoa(len(value)/10) + strconv.Itoa(len(value)%10) + value
}

// checksum is CRC-16/CCITT-FALSE.
func checksum(text string) uint16 {
	crc := uint16(0xFFFF)
	for i := range len(text) {
		crc ^= uint16(text[i]) << 8
		for range 8 {
			crc = crc<<1 ^ 0x1021*(crc>>15)
		}
	}
	return crc
}
