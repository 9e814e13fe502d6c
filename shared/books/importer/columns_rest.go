package importer

import (
	"slices"

	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/memo"
)

// A column such as "Phải nộp" may have what was paid taken off already. Its
// header does not say so, but the file's own arithmetic does.

type netness int

const (
	gross netness = iota
	net
	perhapsNet
)

const (
	// The search tries 3^maxParts ways of adding columns up, on at most twice maxCompared rows.
	maxParts    = 10
	maxCompared = 100
)

// netnessOf compares two readings of the amount: the other columns add up to it, or to it and the paid sum.
func (f *sumFinder) netnessOf(amount *Column) netness {
	paid := f.source(Paid).Column
	if amount == nil || paid == nil {
		return gross
	}
	var paidRows, otherRows []int
	for i, row := range f.rows {
		switch {
		case f.of(paid)[i] == 0 && len(otherRows) < maxCompared && f.of(amount)[i] != 0:
			otherRows = append(otherRows, i)
		case f.of(paid)[i] > 0 && len(paidRows) < maxCompared && !f.saysPaid(row.Cell(paid.Index), paid):
			paidRows = append(paidRows, i)
		}
	}
	others := slices.DeleteFunc(slices.Clone(f.free), func(c *Column) bool {
		return f.fills(c) || c.money == owedSum || c.money == paidSum || c.money == payment
	})
	if len(paidRows) == 0 || len(others) == 0 {
		return gross
	}
	var parts [][]int64
	for _, c := range append(others[max(len(others)-maxParts+1, 0):], f.source(Deposit).Column) {
		parts = append(parts, f.of(c))
	}
	withPaid := slices.Clone(f.of(amount))
	for _, i := range paidRows {
		withPaid[i] += f.of(paid)[i]
	}
	rows, seeds := slices.Concat(paidRows, otherRows), paidRows[:min(len(paidRows), 3)]
	asNet, asGross := explained(withPaid, parts, seeds, rows), explained(f.of(amount), parts, seeds, rows)
	switch {
	case asNet == len(rows) && asGross < asNet:
		return net
	case asNet >= asGross && 2*asNet > len(rows),
		2*asGross <= len(rows) && paid.Index < amount.Index && owingWord().MatchString(memo.Fold(amount.Header)):
		return perhapsNet
	}
	return gross
}

// explained returns in how many rows one way of adding and subtracting parts gives the target. It must do so in one of the seeds.
func explained(target []int64, parts [][]int64, seeds, rows []int) (most int) {
	signs := make([]int64, len(parts))
	fits := func(row int) bool {
		left := target[row]
		for i, part := range parts {
			left -= signs[i] * part[row]
		}
		return left == 0
	}
	var try func(part int)
	try = func(part int) {
		if part < len(parts) {
			for _, signs[part] = range []int64{0, 1, -1} {
				try(part + 1)
			}
		} else if most < len(rows) && slices.ContainsFunc(seeds, fits) && slices.Contains(signs, 1) {
			most = max(most, len(rows)-len(slices.DeleteFunc(slices.Clone(rows), fits)))
		}
	}
	try(0)
	return most
}

func (f *sumFinder) askIfNet(amount, paid *Column) {
	f.askColumn(Paid, []Answer{
		{Label: f.lang.Say("Đã trừ rồi: không trừ nữa", "It is taken off already")},
		f.answerOf(paid, f.lang.Say("chưa trừ: hãy trừ cột này, cả cột %s", "is still to be taken off, %s in all", bank.Format(f.total(paid)))),
	}, f.lang.Say("Cột %s đã trừ tiền ở cột %s chưa?", "Has column %s had column %s taken off?", amount, paid))
}
