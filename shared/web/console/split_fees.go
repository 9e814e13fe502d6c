package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// aimOf is what a row is evidently meant to pay: the deposit if it does not go beyond that, or else all.
// A row that was blanked aims at nothing, and one whose order owes nothing at what it has.
func (d splitDraft) aimOf(row splitRow) int64 {
	switch now, all := d.needOf(row); {
	case row.amount() == 0 && !row.isProposed():
		return 0
	case all == 0:
		return row.amount() + row.fee()
	case row.amount()+row.fee() <= now:
		return now
	default:
		return all
	}
}

// isLeftOut reports whether the page has given a row nothing, because its order is cancelled or paid.
func (d splitDraft) isLeftOut(row splitRow) bool {
	_, all := d.needOf(row)
	return d.Direction == bank.In && all == 0 && row.amount() == 0 && row.isProposed()
}

// LeftOut lists those orders. If the shipper did collect for them, their money would pass for a smaller fee.
func (d splitDraft) LeftOut() string {
	var codes []string
	for _, row := range d.Rows {
		if d.isLeftOut(row) {
			codes = append(codes, row.Code)
		}
	}
	return strings.Join(codes, ", ")
}

// Shortfall is what the orders still lack once all of a payment is shared out, and so what a fee would make up.
func (d splitDraft) Shortfall() int64 {
	if d.Direction == bank.Out || d.Rest() != 0 {
		return 0
	}
	trial := splitDraft{d.Transaction, slices.Clone(d.Rows)}
	trial.proposeFees(false)
	return max(trial.AllFees()-d.AllFees(), 0)
}

// parcel is a row that bears an equal part of the fee.
type parcel struct {
	row *splitRow
	aim int64
}

// parcels returns the rows whose amounts no person has chosen. The saved ones make room
// for one that was forgotten, unless their fees were typed, which a rest beside them shows.
func (d splitDraft) parcels(withLeftOut bool) []parcel {
	var added, saved []parcel
	for i := range d.Rows {
		row := &d.Rows[i]
		aim, share := d.aimOf(*row), d.AllocationOf(row.Code)
		switch {
		case withLeftOut && d.isLeftOut(*row):
			added = append(added, parcel{row, row.Order.Amount})
		case aim == 0:
		case row.isProposed():
			added = append(added, parcel{row, aim})
		case row.amount() == share.Amount && row.fee() == share.Fee && (share.Fee == 0 || d.Unallocated == 0):
			saved = append(saved, parcel{row, max(aim, share.Pays())})
		}
	}
	if len(added) == 0 {
		return nil
	}
	return append(added, saved...)
}

// proposeFees books what the orders lack as fees. A typed row gets its own. The others bear theirs in equal parts, as a shipper charges by the parcel.
func (d splitDraft) proposeFees(withLeftOut bool) {
	if d.Direction == bank.Out || d.Rest() < 0 || d.Rest() > 0 && !withLeftOut {
		return
	}
	parcels, money := d.parcels(withLeftOut), d.Rest()
	var aimed int64
	for _, p := range parcels {
		money, aimed = money+p.row.amount(), aimed+p.aim
	}
	for i := range d.Rows {
		if row := &d.Rows[i]; row.amount() > 0 && d.aimOf(*row) > row.amount()+row.fee() {
			row.Fee = bank.Format(d.aimOf(*row) - row.amount())
		}
	}
	if money < int64(len(parcels)) {
		return // a fee needs a share to go with
	}
	// The smallest first: what one of them cannot bear falls on the others.
	slices.SortStableFunc(parcels, func(a, b parcel) int { return cmp.Compare(a.aim, b.aim) })
	short := max(aimed-money, 0)
	for i, p := range parcels {
		fee := min(short/int64(len(parcels)-i), p.aim-1)
		p.row.propose(p.aim-fee, fee)
		short -= fee
	}
}
