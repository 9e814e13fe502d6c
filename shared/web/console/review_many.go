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
	Rows   []pick
	Ticked int
	Older  string // the address of the next page, if there is one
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
	var asked []ledger.Transaction
	if tickAll {
		asked = slices.DeleteFunc(slices.Clone(waiting), func(t ledger.Transaction) bool { return t.Status != ledger.Unmatched || upTo > 0 && t.Amount > upTo })
	}
	clued, err := find.Clued(v.ctx, c.Ledger, c.DB, asked)
	if err != nil {
		return err
	}
	view := manyView{Older: v.olderPage(next)}
	for _, t := range slices.DeleteFunc(waiting, isDoubtful) {
		row := pick{Transaction: t}
		row.Ticked = sent[row.Value()]
		if i := slices.IndexFunc(asked, func(other ledger.Transaction) bool { return other.ID == t.ID }); i >= 0 {
			row.Ticked, row.Clued = !clued[i], clued[i]
		}
		if view.Rows = append(view.Rows, row); row.Ticked {
			view.Ticked++
		}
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
