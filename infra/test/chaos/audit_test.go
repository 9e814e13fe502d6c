package chaos_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

type auditor struct {
	*storm
	findings []string
}

func (a *auditor) find(format string, args ...any) {
	if len(a.findings) < 50 {
		a.findings = append(a.findings, fmt.Sprintf(format, args...))
	}
}

// audit compares what the bank did with the books, and with what everyone outside saw.
func (s *storm) audit() []string {
	a := &auditor{storm: s}
	a.books()
	a.events()
	a.notices()
	a.zaloMessages()
	a.sheet()
	a.balances()
	a.bookings()
	return a.findings
}

func (a *auditor) books() {
	if n := a.PG.Int(a.t, `SELECT count(*) FROM tingting.transactions`); n != int64(len(a.transfers)) {
		a.find("%d transactions for %d transfers", n, len(a.transfers))
	}
	stored := map[string]string{}
	for _, line := range a.PG.Strings(a.t, `SELECT concat_ws(' ', code, paid, version) FROM tingting.orders`) {
		code, rest, _ := strings.Cut(line, " ")
		stored[code] = rest
	}
	for _, o := range a.orders {
		if mirrored := a.reader.mirror[o.code]; mirrored.Paid != o.paid || stored[o.code] != fmt.Sprint(o.paid, mirrored.Version) {
			a.find("order %s has been paid %d; the books have %s, and the reader %d %d", o.code, o.paid, stored[o.code], mirrored.Paid, mirrored.Version)
		}
	}
	for _, wrong := range bookstest.Unbalanced(a.t, a.PG) {
		a.find("%s", wrong)
	}
	for _, task := range a.PG.Strings(a.t, `SELECT concat_ws(' ', id, kind, status, errors) FROM tingting.task_queue WHERE status <> 'completed' LIMIT 10`) {
		a.find("stranded task %s", task)
	}
	if n := a.spooled(); n > 0 {
		a.find("%d webhooks are still in the spool", n)
	}
}

// forwarded counts the shop's events of a type, once per id as a shop would.
func (a *auditor) forwarded(eventType string) map[subject]int {
	seen := map[subject]int{}
	for _, event := range a.Shop.Events(eventType) {
		var about subject
		if err := json.Unmarshal(event.Data, &about); err != nil {
			a.find("event %s: %v", event.ID, err)
		}
		seen[subject{Code: about.Code, Amount: about.Amount}]++
	}
	return seen
}

func (a *auditor) events() {
	if forged := a.Shop.Forged(); forged > 0 {
		a.find("%d events had a bad signature", forged)
	}
	for _, gap := range a.reader.gaps {
		a.find("for the reader, %s", gap)
	}
	settled, received := a.forwarded(ledger.OrderSettled), a.forwarded(ledger.TransactionReceived)
	for _, o := range a.orders {
		if n := settled[subject{Code: o.code, Amount: o.amount}]; n != int(o.paid/o.amount) {
			a.find("order %s gave %d order.settled events", o.code, n)
		}
	}
	for _, t := range a.transfers {
		if n, read := received[subject{Amount: t.Amount}], a.reader.received[t.Amount]; n != 1 || read != 1 {
			a.find("transfer %d gave the shop %d and the reader %d transaction.received events", t.ID, n, read)
		}
	}
}

func (a *auditor) notices() {
	announced := map[string]bool{}
	for _, amount := range regexp.MustCompile(`\+[\d.]+đ`).FindAllString(a.Telegram.Transcript(), -1) {
		announced[amount] = true
	}
	for _, t := range a.transfers {
		if !announced["+"+bank.Format(t.Amount)] {
			a.find("transfer %d was never announced", t.ID)
		}
	}
}

func (a *auditor) zaloMessages() {
	if reuses := a.Zalo.Counts().Reuses; reuses > 0 {
		a.find("%d spent tokens were sent", reuses)
	}
	sent := map[string]int{}
	for _, message := range a.zalo.Sent() {
		sent[message.Data["code"]]++
	}
	for _, o := range a.orders {
		switch n := sent[o.code]; {
		case n > 1 || n == 1 && o.phone == "":
			a.find("order %s gave %d Zalo messages", o.code, n)
		case n == 0 && o.phone != "" && !a.leftToAPerson("thanks", o.code):
			a.find("order %s gave no Zalo message, and nobody was told", o.code)
		}
	}
}

// leftToAPerson reports whether the shop has been told that it is unknown whether a rule's message went.
func (a *auditor) leftToAPerson(rule, orderCode string) bool {
	rules, err := a.observer.Rules()
	if err != nil {
		a.t.Fatal(err)
	}
	runs, _, err := rules.List(a.t.Context(), run.Filter{Rule: rule, OrderCode: orderCode, Limit: 2})
	return err == nil && len(runs) == 1 && runs[0].Status == run.Unknown && runs[0].NeedsPerson
}

func (a *auditor) sheet() {
	rows := map[string][]string{}
	for _, row := range a.sheets.Rows(spreadsheet, "Orders") {
		rows[row[0]] = append(rows[row[0]], row[1])
	}
	for _, o := range a.orders {
		if got := rows[o.code]; o.phone != "" && (len(got) != 1 || got[0] != fmt.Sprint(o.paid)) {
			a.find("order %s, with %d paid, has the rows %q", o.code, o.paid, got)
		}
	}
}
