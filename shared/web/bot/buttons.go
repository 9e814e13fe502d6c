package bot

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/automation/notice"
	destination "github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
)

// choice is what a button does: it assigns a transfer to an order, or labels it.
// It holds the versions that its notice showed, so that an old notice overrides nothing: see apply.
type choice struct {
	target       ledger.Target
	label        ledger.Label
	orderCode    string
	orderVersion int
}

// data fits Telegram's 64 bytes.
func (c choice) data() string {
	return fmt.Sprintf("%d:%d:%s:%s:%d", c.target.ID, c.target.Version, c.label, c.orderCode, c.orderVersion)
}

func parseChoice(data string) (c choice, ok bool) {
	parts := strings.Split(data, ":")
	if len(parts) != 5 {
		return c, false
	}
	// What is not a number reads as zero, and fails the test below.
	c.target.ID, _ = strconv.ParseInt(parts[0], 10, 64)
	c.target.Version, _ = strconv.Atoi(parts[1])
	c.orderVersion, _ = strconv.Atoi(parts[4])
	c.label, c.orderCode = ledger.Label(parts[2]), parts[3]
	return c, c.target.ID > 0 && c.target.Version > 0 && c.data() == data
}

// needsACloserLook is money that may not be real, or may be counted already. One tap must not count it.
var needsACloserLook = []ledger.Reason{
	ledger.ChangedRepeat, ledger.PossibleDuplicate, ledger.TestTransfer, ledger.OtherAccount, ledger.OpeningBalance,
}

// Buttons returns what makes the buttons under the notice of money that waits for a person.
func Buttons(l i18n.Language, consoleURL string) func(ledger.Transaction, []find.Suggestion) []destination.Button {
	return func(t ledger.Transaction, suggestions []find.Suggestion) (buttons []destination.Button) {
		add := func(text string, c choice) {
			c.target = ledger.Target{ID: t.ID, Version: t.Version}
			buttons = append(buttons, destination.Button{Text: text, Data: c.data()})
		}
		if !slices.Contains(needsACloserLook, t.Reason) {
			for _, s := range suggestions {
				if s.Owed > 0 && s.Status != ledger.OrderCancelled {
					add(l.Say("Gán %s", "Assign %s", s.Code), choice{orderCode: s.Code, orderVersion: s.Version})
				}
			}
			for _, label := range []ledger.Label{ledger.Sale, ledger.Private} {
				add(notice.LabelName(l, label), choice{label: label})
			}
		}
		if consoleURL != "" {
			buttons = append(buttons, destination.Button{Text: l.Say("Mở", "Open"), URL: fmt.Sprint(consoleURL, "/transactions/", t.ID)})
		}
		return buttons
	}
}
