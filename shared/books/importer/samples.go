package importer

import (
	"slices"

	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

const maxSamples = 3

func (r *reading) takeSamples() {
	for i := range r.Sources {
		source := &r.Sources[i]
		if source.Field == Status && source.Column != nil {
			for _, row := range r.likelyOrders() {
				source.Samples = addSample(source.Samples, r.cell(row, Status).Text)
			}
			continue
		}
		for n := 0; n < len(r.Rows) && len(source.Samples) < maxSamples && source.Column != nil; n++ {
			source.Samples = addSample(source.Samples, r.sample(&r.Rows[n], source.Field))
		}
	}
}

func addSample(samples []string, value string) []string {
	if value = plain.Cut(value, maxQuoted); value == "" || len(samples) == maxSamples || slices.Contains(samples, value) {
		return samples
	}
	return append(samples, value)
}

// sample words a field as it was understood, or is blank.
func (r *reading) sample(row *Row, f Field) string {
	sum := func(n int64) string {
		if n == 0 {
			return ""
		}
		return bank.Format(n)
	}
	switch f {
	case Reference:
		return row.Reference
	case Amount:
		return sum(row.Amount)
	case Paid:
		return sum(row.paid())
	case Deposit:
		return sum(row.Deposit)
	case Customer:
		return row.Customer
	case Name:
		return row.Name
	case Phone:
		return row.Phone
	case Email:
		return row.Email
	case Title:
		return row.Title
	case Code:
		return row.Code
	case Due:
		return DayInWords(row.Due, r.lang)
	case Ordered:
		return DayInWords(row.Ordered, r.lang)
	default:
		return ""
	}
}
