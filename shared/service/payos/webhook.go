// Package payos reads payOS's webhooks. Only "data" is signed, so nothing outside
// it is believed.
package payos

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/service/wire"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const (
	Gateway     = "payos"
	RoadWebhook = "payos.webhook"

	// The invented payment with which payOS probes an address. Its order code,
	// 123, is not used to tell it: a real order may have that number.
	pingLink      = "124c33293c43417ab7879e14c8d9eb18"
	pingReference = "TF230204212323"
)

// Webhook receives payOS's calls.
type Webhook struct {
	ChecksumKey string
}

// On reports whether the key is set.
func (w Webhook) On() bool { return w.ChecksumKey != "" }

// Authenticate returns nil if payOS signed the body's data.
func (w Webhook) Authenticate(_ http.Header, body []byte) error {
	signature, data, err := open(body)
	if err != nil {
		return fault.Unauthorized("not_authentic", "the signature cannot be checked: %v", err)
	}
	// payOS's own libraries disagree on whether the words "null" and "undefined" are signed as empty.
	for _, blankWords := range []bool{false, true} {
		message, err := signedText(data, blankWords)
		if err != nil {
			return fault.Unauthorized("not_authentic", "the signature cannot be checked: %v", err)
		}
		if wire.Signed(sha256.New, w.ChecksumKey, signature, message) {
			return nil
		}
	}
	return fault.Unauthorized("not_authentic", "the signature does not match data and the checksum key")
}

func open(body []byte) (signature string, data wire.Object, err error) {
	envelope, err := wire.ParseObject("the body", body)
	if err != nil {
		return "", nil, err
	}
	signature, _ = wire.Scalar(envelope["signature"])
	data, err = wire.ParseObject("data", envelope["data"])
	return signature, data, err
}

// signedText writes every field that was received as name=value, sorted and joined by &.
func signedText(data wire.Object, blankWords bool) ([]byte, error) {
	var message []byte
	for i, name := range slices.Sorted(maps.Keys(data)) {
		if strings.ContainsAny(name, "&=") {
			return nil, errors.New("a field's name contains & or =")
		}
		value, ok := wire.Scalar(data[name])
		if !ok {
			sorted, err := wire.Sort(data[name])
			if err != nil {
				return nil, err
			}
			value = string(sorted.Encode(wire.JavaScript))
		}
		if blankWords && isBlankWord(value) {
			value = ""
		}
		if i > 0 {
			message = append(message, '&')
		}
		message = append(message, name+"="+value...)
	}
	return message, nil
}

func isBlankWord(s string) bool { return s == "null" || s == "undefined" }

// Parse reads the one transfer in an authentic body. A report of a failed payment
// is not money, but is handed back to be kept.
func (Webhook) Parse(_ http.Header, body []byte) (bank.Batch, error) {
	_, data, err := open(body)
	f := wire.Fields{Object: data, Err: err}
	if code := f.ID("code"); f.Err == nil && code != "00" {
		cause := fault.Invalid("not_a_payment", "payOS reports code %.20q, not a successful payment: %.100q", code, f.Text("desc"))
		return bank.Batch{Unreadable: []bank.Unreadable{{Transfer: bank.Transfer{Raw: body}, Cause: cause}}}, nil
	}
	if currency := f.Label("currency"); currency != "" && !strings.EqualFold(currency, "VND") {
		f.Refuse("invalid_field", "currency", errors.New("must be VND"))
	}
	link := identity(&f, "paymentLinkId")
	t := bank.Transfer{
		Gateway: Gateway, Road: RoadWebhook, Direction: bank.In, Raw: body,
		Amount:         f.Amount("amount"),
		Account:        f.Label("accountNumber"),
		VirtualAccount: f.Label("virtualAccountNumber"),
		Reference:      identity(&f, "reference"),
		OrderReference: identity(&f, "orderCode"),
		Memo:           f.Text("description"),
	}
	t.BookedAt, t.Precision = f.Time("transactionDateTime")
	if _, ok := data["paymentLinkId"]; !ok {
		f.Refuse("missing_field", "paymentLinkId", bank.ErrMissing)
	}
	if f.Err != nil {
		return bank.Batch{}, f.Err
	}
	// payOS gives no id, and one link can be paid several times.
	t.ID = fmt.Sprintf("%s/%s/%d/%d", link, t.Reference, t.Amount, t.BookedAt.Unix())
	t.Ping = link == pingLink && t.Reference == pingReference
	return bank.Batch{Transfers: []bank.Transfer{t}}, nil
}

// identity reads a field that tells one payment from another. The signed text
// does not escape &, so whoever has seen one body could fold a field into its
// neighbour, or write "null" for an empty one, and pass it off as a new payment
// under the same signature.
func identity(f *wire.Fields, name string) string {
	text := f.Label(name)
	if strings.Contains(text, "&") {
		f.Refuse("invalid_field", name, errors.New("must not contain &"))
	}
	if isBlankWord(text) {
		return ""
	}
	return text
}
