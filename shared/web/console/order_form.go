package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

// blankNotes is how many empty rows of metadata a form offers.
const blankNotes = 2

// orderForm is the fields of an order that is made or changed.
type orderForm struct {
	frame
	Order            ledger.Order // zero for a new one
	DueDate, DueTime string
	Payees           []vietqr.Payee // empty unless there is a choice
	Account          string
	Notes            []note

	// Of a new order, on its own page.
	For          *ledger.Payer
	HasCustomers bool
	Found        []ledger.Payer
}

// note is an entry of an order's metadata.
type note struct{ Name, Value string }

func notesOf(metadata map[string]string) []note {
	var notes []note
	for _, name := range slices.Sorted(maps.Keys(metadata)) {
		notes = append(notes, note{name, metadata[name]})
	}
	return notes
}

func (v *visit) orderForm(order ledger.Order) orderForm {
	form := orderForm{frame: v.frame(), Order: order, Account: cmp.Or(v.posted.Get("account"), order.Account), Payees: v.console.severalPayees()}
	form.DueDate, form.DueTime = dueFields(order.DueAt)
	if v.posted.Has("note_name") {
		form.Notes = v.postedNotes()
	} else {
		form.Notes = notesOf(order.Metadata)
	}
	for i := range form.Notes {
		form.Notes[i].Value = plain.Line(form.Notes[i].Value)
	}
	form.Notes = append(form.Notes, make([]note, max(0, min(blankNotes, ledger.MaxMetadata-len(form.Notes))))...)
	return form
}

func (c *Console) severalPayees() []vietqr.Payee {
	if payees := c.Ledger.Payees(); len(payees) > 1 {
		return payees
	}
	return nil
}

// HasDetails reports whether a refused form had anything in the fields that start folded.
func (f orderForm) HasDetails() bool {
	return slices.ContainsFunc([]string{"name", "phone", "email", "due", "due_time", "reference", "note_name", "note_value"}, func(field string) bool {
		return strings.Join(f.visit.posted[field], "") != ""
	}) || f.Account != "" && len(f.Payees) > 0 && f.Account != f.Payees[0].Account
}

func dueFields(at *time.Time) (date, clock string) {
	if at == nil {
		return "", ""
	}
	return at.Format(time.DateOnly), at.Format("15:04")
}

func (v *visit) customer() ledger.Customer {
	return ledger.Customer{Name: plain.Line(v.posted.Get("name")), Phone: v.posted.Get("phone"), Email: v.posted.Get("email")}
}

// due joins the form's date and time, for the ledger to read.
func (v *visit) due() (string, error) {
	date, clock := plain.Line(v.posted.Get("due")), plain.Line(v.posted.Get("due_time"))
	if date == "" && clock != "" {
		return "", fault.Invalid("invalid_due_at", "a due time needs a date")
	}
	return strings.TrimSpace(date + " " + clock), nil
}

func (v *visit) postedNotes() []note {
	var notes []note
	names, values := v.posted["note_name"], v.posted["note_value"]
	for i := range min(len(names), len(values), 2*ledger.MaxMetadata) {
		if typed := (note{plain.Line(names[i]), plain.Line(values[i])}); typed != (note{}) {
			notes = append(notes, typed)
		}
	}
	return notes
}

// metadata reads the form's notes. One that was left as shown keeps its stored line breaks.
func (v *visit) metadata(stored map[string]string) (map[string]string, error) {
	metadata := map[string]string{}
	for _, typed := range v.postedNotes() {
		if _, twice := metadata[typed.Name]; twice {
			return nil, fault.Invalid("invalid_metadata", "the name %q is given twice", typed.Name)
		}
		metadata[typed.Name] = typed.Value
		if plain.Line(stored[typed.Name]) == typed.Value {
			metadata[typed.Name] = stored[typed.Name]
		}
	}
	return metadata, nil
}

// orderChange reads the form that changes order.
func (v *visit) orderChange(order ledger.Order) (change ledger.Change, err error) {
	typed := v.customer()
	change.Title = new(v.posted.Get("title"))
	change.Customer = ledger.CustomerChange{Name: &typed.Name, Phone: &typed.Phone, Email: &typed.Email}
	if v.posted.Has("customer_code") {
		change.CustomerCode = new(plain.Line(v.posted.Get("customer_code")))
	}
	if v.posted.Has("amount") { // a cancelled order's form has none
		amount, deposit, err := v.amounts()
		if err != nil {
			return change, err
		}
		change.Amount, change.Deposit = &amount, &deposit
	}
	if account := v.posted.Get("account"); account != "" && account != order.Account {
		change.Account = &account
	}
	due, err := v.due()
	if err != nil {
		return change, err
	}
	// A due time that was left as shown keeps its seconds, and so is not announced again.
	if date, clock := dueFields(order.DueAt); due != date+" "+clock {
		change.DueAt = ledger.DueOn(due)
	}
	change.Metadata, err = v.metadata(order.Metadata)
	return change, err
}

var orderFieldAtFault = map[string]string{
	"invalid_deposit": "deposit", "invalid_title": "title", "invalid_name": "name", "invalid_phone": "phone", "invalid_email": "email",
	"invalid_due_at": "due", "invalid_reference": "reference", "reference_taken": "reference", "invalid_metadata": "notes",
	"unknown_customer": "customer_code",
}

func blameOrderField(err error) error {
	if field, ok := orderFieldAtFault[fault.Code(err)]; ok {
		return fieldError{err, field}
	}
	return err
}
