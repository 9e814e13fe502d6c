package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/plain"
)

const digits = "0123456789"

// Not any text that starts so: "Tổng công ty A" is a customer, and "Tổng vệ sinh" a job.
var totalLabel = regexp.MustCompile(`(?i)^(?:(?:tổng|cộng)(?: (?:cộng|số|tiền|thu))*(?:[: ]+(?:[\d(]|tháng|lớp).*)?|` +
	`tong(?: (?:cong|so|tien))?|(?:grand |sub ?)?totals?|sum) ?:?$`)

// totals follows a file's sums, to know its totals row and the footer below that.
type totals struct {
	sum  int64
	seen bool // a totals row, with no order after it yet
	// footer holds the rows after it that would be faulty orders if a real one followed.
	footer []int
}

// skip reports whether a line is no order: blank, a total, a heading, the header
// again, or a footer. It lists the line in Skipped unless it is blank.
func (r *rowReader) skip(l line) bool {
	reference, amount := r.cell(l, Reference), r.cell(l, Amount)
	filled := r.filledCells(l)
	switch {
	case len(filled) == 0:
		return true
	case r.isTotal(l, filled):
		r.totals.seen = true
	case len(filled) == 1 && amount == "" && !r.mayBeReference(reference): // a heading or a note
	case meaningOf(reference).field == Reference && meaningOf(amount).field == Amount:
	case r.isFooter(reference, amount):
		r.totals.footer = append(r.totals.footer, l.number)
	default:
		r.endFooter()
		return false
	}
	r.Skipped = append(r.Skipped, Skipped{l.number, plain.Cut(strings.Join(filled, " · "), 2*maxQuoted)})
	return true
}

// mayBeReference tells "DH13" from "Lớp 6A", unless the file's references have spaces too.
func (r *rowReader) mayBeReference(text string) bool {
	spaced := len(r.Rows) > 0 && strings.Contains(r.Rows[len(r.Rows)-1].Reference, " ") && !r.totals.seen
	return text != "" && (spaced || !strings.Contains(text, " "))
}

// isFooter is true of a line below the totals with neither a sum nor a reference, such as "Người lập".
func (r *rowReader) isFooter(reference, amount string) bool {
	hasSum := amount != "" && strings.ContainsAny(amount[:1], "-"+digits)
	hasReference := r.mayBeReference(reference) && strings.ContainsAny(reference, digits)
	return r.totals.seen && !hasSum && !hasReference
}

// endFooter refuses the rows that were taken for a footer, now that an order follows them.
func (r *rowReader) endFooter() {
	amount, _ := r.Column(Amount)
	for _, number := range r.totals.footer {
		r.Problems = append(r.Problems, Problem{number, amount.String(), r.lang.Say("thiếu số tiền.", "the amount is missing.")})
	}
	r.totals.seen, r.totals.footer = false, nil
}

func (r *rowReader) isTotal(l line, filled []string) bool {
	if reference := r.cell(l, Reference); reference != "" {
		return totalLabel.MatchString(reference)
	}
	if slices.ContainsFunc(filled, totalLabel.MatchString) {
		return true
	}
	column, _ := r.Column(Amount)
	amount, err := readMoney(l, column, 0)
	return err == nil && amount == r.totals.sum && r.cell(l, Name)+r.cell(l, Title)+r.cell(l, Phone) == ""
}

// filledCells leaves out what a prepared but unused row holds: its number, and the zeros of its formulas.
func (r *rowReader) filledCells(l line) []string {
	var filled []string
	for _, c := range r.Columns {
		if value := l.value(c.Index); !isBlank(value) && value != "0" && (c.Field != Ignored || totalLabel.MatchString(value)) {
			filled = append(filled, value)
		}
	}
	return filled
}

// cell returns the value of a field, or "" if the file has no such column.
func (r *rowReader) cell(l line, f Field) string {
	if c, ok := r.Column(f); ok {
		return l.value(c.Index)
	}
	return ""
}
