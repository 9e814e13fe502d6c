package importer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// An Outcome is what an import did or would do, in the shop's language. With
// Questions or Problems, it holds only how far the file was understood.
type Outcome struct {
	// Its Warnings are also the rows that differ from the books in a way that an import does not follow.
	Sheet
	Period string

	Written bool   // false for a preview
	ID      string // of what was written, for OrdersOf; blank if the file has nothing to bill
	Stale   bool   // Options.Basis no longer held
	Basis   string // for Options.Basis

	Created, Changed []Result
	Plans            []PlanResult // in their place, for Choices.Plan
	Unchanged        int
	// Notes say what follows from the import, and ReadingNotes what was kept aside or left out.
	Notes, ReadingNotes []string

	changedCustomers int
}

// A Result is one order that is made or changed.
type Result struct {
	Row     int
	Order   *ledger.Order // without its transactions and links
	Changes []string      // each as "Tổng tiền: 900.000đ → 950.000đ"
}

// HasWork reports whether anything is made or changed.
func (o Outcome) HasWork() bool {
	return len(o.Created)+len(o.Changed)+len(o.Plans)+o.changedCustomers > 0
}

// NewPeriod is the period to suggest for a new month's bills.
func (s Sheet) NewPeriod() string {
	return cmp.Or(s.Month, time.Now().In(bank.Vietnam).Format(periodLayout))
}

// CreatedAmount is the sum of the new orders, for the shop to compare with its own total.
func (o Outcome) CreatedAmount() (sum int64) {
	for _, r := range o.Created {
		sum += r.Order.Amount
	}
	return sum
}

// describe has one result for each of the rows.
func (im Importer) describe(o *Outcome, rows []Row, results []ledger.Synced) {
	madeCustomers := 0
	for i, row := range rows {
		synced := &results[i]
		if c := synced.For; c != nil && c.Created {
			madeCustomers++
		} else if c != nil && c.Changed {
			o.changedCustomers++
		}
		result := Result{Row: row.Number, Order: synced.Order}
		switch {
		case synced.Created:
			o.Created = append(o.Created, result)
		case len(synced.Changed) > 0:
			result.Changes = im.changes(synced.Before, synced.Order)
			o.Changed = append(o.Changed, result)
		default:
			o.Unchanged++
		}
		o.Warnings = append(o.Warnings, im.warnings(o.Sheet, row, synced)...)
	}
	o.Notes, o.ReadingNotes = slices.Concat(o.Notes, im.customerNotes(madeCustomers, o.changedCustomers), im.effectNotes(*o, rows, results)), im.readingNotes(o.Sheet)
}

func (im Importer) changes(before, after *ledger.Order) (changes []string) {
	blank := im.Language.Say("(trống)", "(blank)")
	compare := func(name, old, now string) {
		if old != now {
			changes = append(changes, name+": "+cmp.Or(plain.Line(old), blank)+" → "+cmp.Or(plain.Line(now), blank))
		}
	}
	field := func(f Field, old, now string) {
		if old != now {
			compare(f.Header(im.Language), old, now)
		}
	}
	if after.Status == ledger.OrderCancelled && before.Status != after.Status {
		changes = append(changes, im.Language.Say("Huỷ đơn (%s)", "cancelled (%s)", bank.Format(before.Amount)))
	}
	field(Amount, bank.Format(before.Amount), bank.Format(after.Amount))
	field(Deposit, bank.Format(before.Deposit), bank.Format(after.Deposit))
	field(Customer, before.CustomerCode, after.CustomerCode)
	field(Title, before.Title, after.Title)
	field(Name, before.Customer.Name, after.Customer.Name)
	field(Phone, before.Customer.Phone, after.Customer.Phone)
	field(Email, before.Customer.Email, after.Customer.Email)
	field(Due, im.dueInWords(before), im.dueInWords(after))
	if !maps.Equal(before.Metadata, after.Metadata) {
		for _, key := range metadataKeys([]ledger.Order{*before, *after}) {
			compare(key, before.Metadata[key], after.Metadata[key])
		}
	}
	return changes
}

func (im Importer) dueInWords(o *ledger.Order) string {
	return DayInWords(*cmp.Or(o.DueAt, &time.Time{}), im.Language)
}

func (im Importer) warnings(sheet Sheet, row Row, synced *ledger.Synced) (warnings []Problem) {
	lang, order, name := im.Language, synced.Order, quote(row.Reference)
	warn := func(f Field, cause string) {
		warnings = append(warnings, Problem{row.Number, sheet.place(f), cause})
	}
	switch {
	case row.Cancelled && order.Paid > 0:
		warn(Status, lang.Say("đơn %s bị huỷ theo tệp, nhưng đã trả %s. Hãy hoàn tiền, hoặc chuyển sang đơn khác.",
			"order %s is cancelled as the file says, but has paid %s. Refund that, or move it to another order.", name, bank.Format(order.Paid)))
	case synced.AmountKept && order.Status == ledger.OrderCancelled:
		warn(Amount, lang.Say("đơn %s đã huỷ, nên tổng tiền (%s) và tiền cọc giữ nguyên.", "order %s is cancelled, so its amount (%s) and deposit stay.", name, bank.Format(order.Amount)))
	case synced.AmountKept:
		warn(Amount, lang.Say("đơn %s đã thu đủ, nên tổng tiền (%s) và tiền cọc giữ nguyên. Khoản thu mới cần mã đơn mới.",
			"order %s is settled, so its amount (%s) and deposit stay. A new bill needs a new reference.", name, bank.Format(order.Amount)))
	case order.Owed == 0 && (slices.Contains(synced.Changed, "title") || slices.Contains(synced.Changed, "due_at")):
		warn(Reference, lang.Say("đơn %s không còn nợ. Nếu đây là khoản thu của kỳ mới, hãy đặt mã đơn mới.",
			"order %s owes nothing. If this is the bill of a new period, give it a new reference.", name))
	}
	if row.exportedStatus != "" && order.Owed > 0 {
		warnings = append(warnings, Problem{row.Number, sheet.exportedStatusColumn.String(), lang.Say(
			"tệp ghi %s, nhưng cột này chỉ để xem: đơn %s vẫn nợ %s. Hãy huỷ đơn hoặc ghi thu ở trang của đơn.",
			"the file says %s, but this column is only for reading: order %s still owes %s. Cancel it, or book the money, on its page.", quote(row.exportedStatus), name, bank.Format(order.Owed))})
	}
	if before := synced.Before; before != nil && isAnotherPerson(before.Customer.Name, order.Customer.Name) {
		warn(Name, lang.Say("đơn %s của %s nay mang tên %s, cùng với nợ và tiền đã trả.", "order %s of %s now names %s, with what it owes and has paid.", name, quote(before.Customer.Name), quote(order.Customer.Name)))
	}
	if synced.PaidDiffers {
		warn(Paid, lang.Say("tệp ghi %s, còn sổ ghi đơn %s đã trả %s. Sổ giữ nguyên.",
			"the file says %s, but in the books order %s has paid %s. The books stay as they are.", bank.Format(*row.Paid), name, bank.Format(order.Paid)))
	}
	if synced.CodeDiffers {
		warn(Code, lang.Say("đơn %s giữ mã thanh toán %s.", "order %s keeps its payment code %s.", name, order.Code))
	}
	return warnings
}
