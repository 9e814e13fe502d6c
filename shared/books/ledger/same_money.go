package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// This file is the one home of the rule for what is, or may be, the same money.

// Fingerprint is shared by reports that are surely one transfer, if they come by
// two roads and their times overlap. They are then recorded as one transaction.
// It is stored, so a change to it needs a migration.
func Fingerprint(t bank.Transfer) int64 {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s|%d|%s|%s|%s", t.Direction, t.Amount, bank.NormalAccount(t.Account), referenceKey(t.Reference), memo.Compact(t.Memo)))
	return int64(binary.BigEndian.Uint64(digest[:]))
}

// referenceKey is a bank's reference without what roads add to it: case, spaces and a suffix
// such as \BNK. The index that finds it is on the SQL function of the same name.
func referenceKey(reference string) string {
	reference, _, _ = strings.Cut(reference, `\`)
	return strings.ToUpper(strings.ReplaceAll(reference, " ", ""))
}

// possibleCopies selects the ids that likeness could find alike to the
// transactions $1, and those that were found so before. It may select more.
// It walks one index for each road that has not reported them, so that a sale
// of many like transfers by one road reads none of them.
const possibleCopies = `
	WITH RECURSIVE road (name) AS (
		SELECT min(road) FROM tingting.transactions
		UNION ALL
		SELECT (SELECT min(road) FROM tingting.transactions WHERE road > name) FROM road WHERE name IS NOT NULL
	), me AS (
		SELECT id, amount, direction, booked_at, related_id, tingting.reference_key(reference) AS key,
		       road || ARRAY(SELECT road FROM tingting.sightings WHERE transaction_id = t.id) AS roads
		FROM tingting.transactions t WHERE id = ANY ($1::bigint[])
	)
	SELECT unnest(ARRAY(
		SELECT id FROM tingting.transactions
		WHERE road = name AND amount = sought.amount AND direction = sought.direction AND booked_at BETWEEN day - reach AND day + reach))
	FROM (SELECT DISTINCT name, amount, direction, date_trunc('day', booked_at) AS day,
	             CASE direction WHEN 'in' THEN interval '3 days' ELSE interval '9 days' END AS reach
	      FROM me, road WHERE name <> ALL (roads || '{cash, opening}')) sought
	UNION ALL
	SELECT unnest(ARRAY(
		SELECT id FROM tingting.transactions
		WHERE tingting.reference_key(reference) = key AND booked_at BETWEEN me.booked_at - interval '8 days' AND me.booked_at + interval '8 days'
		  AND id <> me.id))
	FROM me WHERE key <> ''
	UNION ALL
	SELECT related_id FROM me
	UNION ALL
	SELECT id FROM tingting.transactions WHERE related_id = ANY ($1::bigint[])`

// likeness is how strongly two transactions look like one transfer.
type likeness int

const (
	unlike likeness = iota
	alike
	sameReference
)

const week = 7 * bank.Day

// counter is a bank reference that starts again, so that it proves little beyond its day.
var counter = regexp.MustCompile(`^[0-9]{1,6}$`)

func likenessOf(a, b *moneyRow) likeness {
	if a.Direction != b.Direction || a.Amount != b.Amount || differentMoney(a, b) {
		return unlike
	}
	apart := timeBetween(a, b)
	if a.IsEntry() || b.IsEntry() {
		// A refund that was entered by hand may show at the bank as well.
		if a.Direction == bank.Out && apart < week {
			return alike
		}
		return unlike
	}
	timed := !a.DateOnly && !b.DateOnly
	switch {
	case shareReference(a, b):
		return sameReference
	case sameAccount(a, b) && timed && apart < 0,
		sameAccount(a, b) && apart < 10*time.Minute && memo.Compact(a.Memo) == memo.Compact(b.Memo),
		shareOrder(a, b) && apart < bank.Day:
		return alike
	}
	return unlike
}

// timeBetween is negative if their times overlap.
func timeBetween(a, b *moneyRow) time.Duration {
	return max(a.BookedAt.Sub(b.BookedUntil), b.BookedAt.Sub(a.BookedUntil))
}

// differentMoney reports whether something proves that these are two transfers:
// they name different orders, or a road has reported both. A gateway has been
// known to report one bank reference under two ids, so then it takes two roads.
func differentMoney(a, b *moneyRow) bool {
	if len(a.Named) > 0 && len(b.Named) > 0 && !shareOrder(a, b) {
		return true
	}
	witnesses := 0
	for _, road := range a.Roads {
		if slices.Contains(b.Roads, road) {
			witnesses++
		}
	}
	return witnesses >= 2 || witnesses == 1 && !shareReference(a, b)
}

func shareReference(a, b *moneyRow) bool {
	if a.ReferenceKey == "" || a.ReferenceKey != b.ReferenceKey || !sameAccount(a, b) {
		return false
	}
	if counter.MatchString(a.ReferenceKey) {
		return bank.StartOfDay(a.BookedAt).Equal(bank.StartOfDay(b.BookedAt))
	}
	return a.BookedAt.Sub(b.BookedAt).Abs() <= week
}

func shareOrder(a, b *moneyRow) bool {
	return slices.ContainsFunc(a.Named, func(code string) bool { return slices.Contains(b.Named, code) })
}

// sameAccount is true if either road does not say. One may give the virtual account where another gives the real one.
func sameAccount(a, b *moneyRow) bool {
	return a.Account == "" || b.Account == "" || a.Account == b.Account ||
		bank.SameAccount(a.Account, b.VirtualAccount) || bank.SameAccount(a.VirtualAccount, b.Account)
}

// mayBeCopies reports whether a decision on t must take other along. What other
// names is not known while it is pending, and the codes in its memo stand in.
func (b *books) mayBeCopies(t, other *moneyRow) bool {
	wereCopies := func(repeat, original *moneyRow) bool {
		return repeat.RelatedID == original.ID && repeat.Reason == PossibleDuplicate
	}
	if wereCopies(t, other) || wereCopies(other, t) || likenessOf(t, other) != unlike {
		return true
	}
	if other.Status != Pending || other.Amount != t.Amount || differentMoney(t, other) {
		return false
	}
	return other.OrderReference != "" ||
		slices.ContainsFunc(b.mentionsOf(other), func(m memo.Mention) bool { return slices.Contains(t.Named, m.Code) })
}
