package ledger

import (
	"cmp"
	"encoding/json"
	"net/mail"
	"time"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

const (
	maxText = 200 // characters in a reference, a title, a name, a key or a note
	// MaxMetadata is the most entries in an order's metadata.
	MaxMetadata      = 20
	maxMetadataName  = 100
	maxMetadataValue = 500
)

// Change sets an order's fields. A nil field keeps its value.
type Change struct {
	Amount   *int64         `json:"amount"`
	Deposit  *int64         `json:"deposit"`
	Title    *string        `json:"title"`
	Customer CustomerChange `json:"customer"`
	// CustomerCode moves the order, with what it has been paid, to a customer. With "" it is nobody's.
	CustomerCode *string           `json:"customer_code"`
	DueAt        Due               `json:"due_at"`
	Metadata     map[string]string `json:"metadata"` // replaces all of it
	Account      *string           `json:"account"`
	ReturnURL    *string           `json:"return_url"`
}

// CustomerChange sets a customer's details, as they were typed. A nil field keeps its value.
type CustomerChange struct {
	Name  *string `json:"name"`
	Phone *string `json:"phone"`
	Email *string `json:"email"`
}

// Due sets a due time. The zero Due keeps it.
type Due struct {
	given bool
	text  string
	at    time.Time // in place of text
}

// DueOn sets the time that a person typed; "" takes it away.
func DueOn(text string) Due { return Due{given: true, text: plain.Line(text)} }

// DueAt sets a time; the zero time takes it away.
func DueAt(at time.Time) Due { return Due{given: true, at: at} }

// UnmarshalJSON takes null, as well as "", for no due time.
func (d *Due) UnmarshalJSON(text []byte) error {
	var typed string
	err := json.Unmarshal(text, &typed)
	*d = DueOn(typed)
	return err
}

func (c Change) isEmpty() bool {
	return c.Amount == nil && c.Deposit == nil && c.Title == nil && c.Customer == CustomerChange{} && !c.DueAt.given && c.Metadata == nil &&
		c.CustomerCode == nil && c.Account == nil && c.ReturnURL == nil
}

// apply returns the order as the change would leave it, or what is wrong with the change.
func (l *Ledger) apply(c Change, o Order) (Order, error) {
	o.Amount, o.Deposit = *cmp.Or(c.Amount, &o.Amount), *cmp.Or(c.Deposit, &o.Deposit)
	err := cmp.Or(
		Amounts{o.Amount, o.Deposit}.check(),
		setText(&o.Title, c.Title, func(text string) (string, error) { return text, checkLength("title", text) }),
		c.Customer.set(&o.Customer),
		setText(&o.CustomerCode, c.CustomerCode, func(text string) (string, error) { return cmp.Or(memo.Compact(text), text), nil }),
		setText(&o.Account, c.Account, l.storedAccount),
		setText(&o.ReturnURL, c.ReturnURL, ReadReturnURL),
		c.DueAt.set(&o.DueAt),
		setMetadata(&o.Metadata, c.Metadata),
	)
	return o, err
}

func (c CustomerChange) set(details *Customer) error {
	return cmp.Or(
		setText(&details.Name, c.Name, func(text string) (string, error) { return text, checkLength("name", text) }),
		setText(&details.Phone, c.Phone, readPhone),
		setText(&details.Email, c.Email, readEmail),
	)
}

func setText(field, typed *string, read func(string) (string, error)) (err error) {
	if typed == nil {
		return nil
	}
	if *field = plain.Line(*typed); *field != "" {
		*field, err = read(*field)
	}
	return err
}

func readPhone(text string) (string, error) {
	number, err := phone.Parse(text)
	if err != nil {
		return "", fault.Invalid("invalid_phone", "phone: %v", err)
	}
	return number, nil
}

func readEmail(text string) (string, error) {
	address, err := mail.ParseAddress(text)
	if err != nil {
		return "", fault.Invalid("invalid_email", "email must be one address, such as lan@example.com")
	}
	return address.Address, checkLength("email", address.Address)
}

func (d Due) set(field **time.Time) error {
	if !d.given {
		return nil
	}
	if d.text != "" {
		var err error
		if d.at, err = bank.ParseMoment(d.text); err != nil {
			return fault.Invalid("invalid_due_at", "due_at: %v", err)
		}
	}
	if *field = nil; !d.at.IsZero() {
		*field = new(d.at.In(bank.Vietnam).Truncate(time.Second))
	}
	return nil
}

func setMetadata(field *map[string]string, given map[string]string) error {
	if given == nil {
		return nil
	}
	if len(given) > MaxMetadata {
		return fault.Invalid("invalid_metadata", "metadata has %d entries, and the limit is %d", len(given), MaxMetadata)
	}
	*field = nil
	for name, value := range given {
		name, value = plain.Line(name), plain.Text(value)
		if name == "" || utf8.RuneCountInString(name) > maxMetadataName {
			return fault.Invalid("invalid_metadata", "a name in metadata must have 1 to %d characters", maxMetadataName)
		}
		if utf8.RuneCountInString(value) > maxMetadataValue {
			return fault.Invalid("invalid_metadata", "the value of %q in metadata is longer than the limit of %d characters", name, maxMetadataValue)
		}
		if *field == nil {
			*field = map[string]string{}
		}
		(*field)[name] = value
	}
	return nil
}

// Amounts are what an order asks for.
type Amounts struct {
	Amount  int64 `json:"amount"`
	Deposit int64 `json:"deposit"`
}

func (a Amounts) check() error {
	if err := checkAmount(a.Amount); err != nil {
		return err
	}
	if a.Deposit < 0 {
		return fault.Invalid("invalid_deposit", "deposit %v", bank.ErrNegative)
	}
	if a.Deposit > a.Amount {
		return fault.Invalid("invalid_deposit", "deposit (%s) is more than amount (%s)", bank.Format(a.Deposit), bank.Format(a.Amount))
	}
	return nil
}

func checkAmount(amount int64) error {
	switch {
	case amount < 0:
		return fault.Invalid("invalid_amount", "amount %v", bank.ErrNegative)
	case amount == 0:
		return fault.Invalid("invalid_amount", "amount is missing or zero")
	case amount > bank.MaxAmount:
		return fault.Invalid("invalid_amount", "amount %v", bank.ErrTooLarge)
	}
	return nil
}

func checkLength(field, text string) error {
	if utf8.RuneCountInString(text) > maxText {
		return fault.Invalid("invalid_"+field, "%s is longer than the limit of %d characters", field, maxText)
	}
	return nil
}
