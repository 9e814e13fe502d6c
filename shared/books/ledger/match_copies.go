package ledger

import (
	"cmp"
	"slices"

	"github.com/tingting/tingting/shared/vietnam/bank"
)

// transfer is the transactions that are taken for one real movement of money.
type transfer struct {
	original *moneyRow // the one that counts
	reports  []*moneyRow
}

// setCopiesAside sends all but one report of each transfer to review, and
// returns the transfers whose place is still to be decided.
func (b *books) setCopiesAside(money []*moneyRow) (undecided []transfer) {
	var compared []*moneyRow
	for _, t := range money {
		switch {
		case t.Status == Ignored, t.placed() && t.EarlierReason.MayBeCopy():
			// A person has said that it is no money, or that it is no copy.
		case t.Reason == TestTransfer, t.Reason == ChangedRepeat:
			t.Status = Review
		default:
			compared = append(compared, t)
		}
	}
	for _, reports := range group(compared) {
		original := slices.MinFunc(reports, b.betterOriginal)
		for _, t := range reports {
			if t != original && !t.placed() {
				t.review(PossibleDuplicate, original.ID)
			}
		}
		b.inheritPlace(original)
		if !original.Touched {
			undecided = append(undecided, transfer{original, reports})
		} else if original.Reason == PossibleDuplicate && !b.originalStillCounts(original) {
			original.leave()
		}
	}
	return undecided
}

// inheritPlace puts a copy where a person had put the transaction that is now ignored in its favour, so that no sum changes.
func (b *books) inheritPlace(heir *moneyRow) {
	ignored := b.money[heir.RelatedID]
	if heir.Reason != PossibleDuplicate || ignored == nil || ignored.vacated == nil {
		return
	}
	heir.Reason, heir.EarlierReason = "", "" // further copies are still compared with it
	b.move(heir, *ignored.vacated)
	heir.byPerson, heir.StillOwed, ignored.vacated = false, ignored.StillOwed, nil
}

// originalStillCounts is asked of a copy that a person has returned to review. It stays there, unless its money would be in no sum.
func (b *books) originalStillCounts(t *moneyRow) bool {
	other := b.money[t.RelatedID]
	return other != nil && other.Status != Ignored && other.Reason != PossibleDuplicate
}

// group joins transactions that are alike, the closest first, unless that would
// join two that are known to differ. It looks at no id, so arrival has no say.
func group(money []*moneyRow) (groups [][]*moneyRow) {
	slices.SortStableFunc(money, inBookingOrder)
	type pair struct {
		a, b     *moneyRow
		likeness likeness
	}
	var pairs []pair
	groupOf := map[*moneyRow][]*moneyRow{}
	for i, a := range money {
		groupOf[a] = []*moneyRow{a}
		for _, b := range money[:i] {
			if l := likenessOf(a, b); l != unlike {
				pairs = append(pairs, pair{a, b, l})
			}
		}
	}
	slices.SortStableFunc(pairs, func(p, q pair) int {
		return cmp.Or(cmp.Compare(q.likeness, p.likeness), cmp.Compare(p.a.BookedAt.Sub(p.b.BookedAt), q.a.BookedAt.Sub(q.b.BookedAt)))
	})
	for _, p := range pairs {
		left, right := groupOf[p.a], groupOf[p.b]
		differs := func(a *moneyRow) bool {
			return slices.ContainsFunc(right, func(b *moneyRow) bool { return differentMoney(a, b) })
		}
		if left[0] == right[0] || slices.ContainsFunc(left, differs) {
			continue
		}
		both := slices.Concat(left, right)
		for _, t := range both {
			groupOf[t] = both
		}
	}
	for _, t := range money {
		if groupOf[t][0] == t {
			groups = append(groups, groupOf[t])
		}
	}
	return groups
}

// inBookingOrder compares by what the bank said. Within one second, or one
// day, a bank's references are the best sign of which came first.
func inBookingOrder(a, b *moneyRow) int {
	return cmp.Or(
		a.BookedAt.Compare(b.BookedAt),
		cmp.Compare(len(a.ReferenceKey), len(b.ReferenceKey)), cmp.Compare(a.ReferenceKey, b.ReferenceKey),
		cmp.Compare(b.Amount, a.Amount), cmp.Compare(a.Fingerprint, b.Fingerprint), slices.Compare(a.Roads, b.Roads))
}

// betterOriginal prefers what a person has placed, then the report that says
// most. Only between reports that would give the same sums does the first to arrive win.
func (b *books) betterOriginal(x, y *moneyRow) int {
	standing := func(t *moneyRow) int {
		switch {
		case t.placed():
			return 0
		case !t.Touched:
			return 2
		case t.Reason == PossibleDuplicate || t.before.Status == Ignored && !t.undone:
			return 3
		}
		return 1
	}
	return cmp.Or(
		cmp.Compare(standing(x), standing(y)),
		cmp.Compare(b.ownership(x), b.ownership(y)),
		cmp.Compare(y.OrderReference, x.OrderReference),
		cmp.Compare(len(y.Named), len(x.Named)), slices.Compare(x.Named, y.Named),
		bank.StartOfDay(x.BookedAt).Compare(bank.StartOfDay(y.BookedAt)),
		cmp.Compare(x.ID, y.ID))
}

func (t *moneyRow) review(reason Reason, related int64) {
	t.Status, t.Reason, t.RelatedID = Review, reason, related
}

func (t *moneyRow) leave() { t.Status, t.Reason, t.RelatedID = Unmatched, "", 0 }
