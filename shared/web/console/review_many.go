package console

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// manyView is the money in that can be labelled at once.
type manyView struct {
	Rows  []pick
	Older string // the address of the next page, if there is one
}

// Ticked counts the rows that are.
func (m manyView) Ticked() (n int) {
	for _, row := range m.Rows {
		if row.Ticked {
			n++
		}
	}
	return n
}

type pick struct {
	ledger.Transaction
	Ticked bool
	Clued  bool // its memo points to an order, so Tick all has passed it over
}

// Value is what its box sends.
func (p pick) Value() string { return fmt.Sprint(p.ID, ".", p.Version) }

// manyPage leaves out what may not be real money. Its button ticks only what points to no order.
func (c *Console) manyPage(v *visit) error {
	waiting, next, err := find.Transactions(v.ctx, c.Ledger, find.Filter{Waiting: true, Direction: bank.In},
		find.Page{Before: v.before(), Limit: ledger.MaxLabelled, ByBooking: true})
	if err != nil {
		return err
	}
	tickAll := v.reads() && v.query("tick") != ""
	upTo, err := bank.ReadOptionalAmount(v.query("up_to"))
	if err != nil {
		v.refuse(err)
		tickAll = false
	}
	sent := map[string]bool{}
	for _, value := range v.posted["pick"] {
		sent[value] = true
	}
	waiting = slices.DeleteFunc(waiting, isDoubtful)
	view := manyView{Rows: make([]pick, len(waiting)), Older: v.olderPage(next)}
	var asked []ledger.Transaction
	var theirRows []*pick
	for i, t := range waiting {
		row := &view.Rows[i]
		row.Transaction = t
		row.Ticked = sent[row.Value()]
		if tickAll && t.Status == ledger.Unmatched && (upTo == 0 || t.Amount <= upTo) {
			asked, theirRows = append(asked, t), append(theirRows, row)
		}
	}
	clued, err := find.Clued(v.ctx, c.Ledger, c.DB, asked)
	if err != nil {
		return err
	}
	for i, row := range theirRows {
		row.Ticked, row.Clued = !clued[i], clued[i]
	}
	return show(v, "review-many", view)
}

func (c *Console) labelMany(v *visit) error {
	var targets []ledger.Target
	for _, value := range v.posted["pick"] {
		id, version, _ := strings.Cut(value, ".")
		target := ledger.Target{Version: readVersion(version)}
		target.ID, _ = strconv.ParseInt(id, 10, 64) // zero is no transaction
		targets = append(targets, target)
	}
	label := ledger.Label(v.posted.Get("label"))
	changed, err := c.Ledger.LabelMany(v.ctx, v.actor(), targets, label)
	if fault.Code(err) == "settled_meanwhile" {
		err = fault.Conflict("some_settled", "%v", err)
	}
	if err != nil {
		return v.again(err, c.manyPage)
	}
	if len(changed) == 0 {
		return v.done("/console/review", "labelled_already")
	}
	var sum int64
	for _, t := range changed {
		sum += t.Unallocated
	}
	count := strconv.Itoa(len(changed))
	done := confirmation{Act: "many_" + string(label), Args: []string{count, bank.Format(sum)}, Undo: undoOf(changed[0])}
	done.Undo.Fields.Set("count", count)
	return v.confirm("/console/review", done)
}
