package importer

import (
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// Choices are what a person has said about a file. The zero Choices leave all to its reading.
type Choices struct {
	Tab string // by name, or by number from 1
	// Columns gives a field's column by its header or its letter, or "" for none. "$J" is always a letter.
	Columns map[Field]string
	// Period is a month, as 2027-02, that is added to each reference.
	Period  string
	Repeats Repeats
	// IgnoreTotals imports the rows though a totals row disagrees with them.
	IgnoreTotals bool
	// Update lets the file change most of the orders that it names.
	Update bool
	// Again bills references that were also imported with a period or without one, or that a plan bills.
	Again bool
	// AsWritten takes paid sums and due dates that may be left from the last period.
	AsWritten bool
	Plan      PlanChoice
}

// IsForPlans says that the rows are to be monthly plans, and not orders.
func (c Choices) IsForPlans() bool { return strings.TrimSpace(c.Plan.Name) != "" }

// Repeats says what rows with one reference mean.
type Repeats string

const (
	// AddUp is for rows that each hold a part of the order.
	AddUp Repeats = "sum"
	// Once is for rows that each repeat the order's sums.
	Once Repeats = "once"
)

// A Topic is which of the Choices answers a Question.
type Topic string

const (
	AskTab       Topic = "tab"
	AskColumn    Topic = "column"
	AskRepeats   Topic = "repeats"
	AskTotals    Topic = "totals"    // IgnoreTotals
	AskUpdate    Topic = "update"    // Update, or another Period
	AskPeriod    Topic = "period"    // Period, or Again
	AskLeftovers Topic = "leftovers" // AsWritten
)

// BillAgain is the answer to AskPeriod that stands for Choices.Again. The others are periods.
const BillAgain = "again"

// A Question is what a person must say before a file is imported, in the shop's language.
type Question struct {
	Topic   Topic
	Field   Field // of AskColumn
	Text    string
	Answers []Answer // the likeliest first
	// Period is one to suggest, if giving a period is an answer too.
	Period string
}

// An Answer is one way to go on.
type Answer struct {
	Value         string // for Choices.Tab, Columns or Repeats
	Label, Detail string
}

const periodLayout = "2006-01"

// readPeriod returns the period's first day, or zero for none.
func readPeriod(typed string, lang i18n.Language) (time.Time, error) {
	if month, ok := bank.ParseMonth(typed); ok || strings.TrimSpace(typed) == "" {
		return month, nil
	}
	return time.Time{}, refuse("invalid_period", lang.Say(
		"Kỳ thu %s không phải là một tháng. Hãy ghi như 2027-02.", "The period %s is not a month. Write it as 2027-02.", quote(typed)))
}
