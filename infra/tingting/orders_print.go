package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// maxPrintedNew is how many new orders are printed. Every change and warning is.
const maxPrintedNew = 10

func refuseRows(problems []importer.Problem, lang i18n.Language) error {
	for _, p := range problems {
		fmt.Fprintln(os.Stderr, p.Describe(lang))
	}
	if len(problems) == importer.MaxProblems {
		return errors.New(lang.Say("chưa nhập đơn nào; trên đây là %d lỗi đầu tiên", "nothing was imported; these are the first %d problems", len(problems)))
	}
	return errors.New(lang.Say("chưa nhập đơn nào: hãy sửa các dòng trên", "nothing was imported: correct the rows above"))
}

// refuseQuestions prints each question, with the flag that gives each answer.
func refuseQuestions(o importer.Outcome, lang i18n.Language) error {
	for _, q := range o.Questions {
		fmt.Fprintln(os.Stderr, q.Text)
		answers := tabwriter.NewWriter(os.Stderr, 0, 0, 3, ' ', 0)
		for _, a := range q.Answers {
			flag, meaning := "--"+a.Value, strings.TrimSuffix(a.Label+": "+a.Detail, ": ")
			switch q.Topic {
			case importer.AskTab:
				flag, meaning = "--tab "+shellWord(a.Value), a.Detail
			case importer.AskColumn:
				flag = "--column " + string(q.Field) + "=" + columnWord(o.Columns, a.Value)
			case importer.AskTotals:
				flag = "--ignore-totals"
			case importer.AskLeftovers:
				flag = "--as-written"
			case importer.AskPeriod:
				if a.Value == "" {
					flag = lang.Say("(bỏ --period)", "(without --period)")
				} else if a.Value != importer.BillAgain {
					flag = "--period " + a.Value
				}
			default:
			}
			fmt.Fprintf(answers, "  %s\t%s\n", flag, meaning)
		}
		if q.Period != "" {
			fmt.Fprintf(answers, "  --period %s\t%s\n", q.Period, lang.Say("Khoản thu của một tháng mới: các đơn cũ giữ nguyên", "A new month's bills: the old ones stay as they are"))
		}
		if q.Topic == importer.AskUpdate {
			fmt.Fprintf(answers, "  --update\t%s\n", lang.Say("Bản sửa: ghi đè những gì đã có", "A correction: what exists is overwritten"))
		}
		_ = answers.Flush() // nobody can be told
	}
	return errors.New(lang.Say("chưa nhập đơn nào: hãy chạy lại với một trong các lựa chọn trên", "nothing was imported: run it again with one of the answers above"))
}

var plainWords = regexp.MustCompile(`^[\pL\d _./()-]+$`)

// shellWord quotes a file's text so that it is safe to paste into a shell.
func shellWord(text string) string {
	if plainWords.MatchString(text) {
		return `"` + text + `"`
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// columnWord is a column's header or, if that would not do, its letter.
func columnWord(columns []importer.Column, choice string) string {
	i := slices.IndexFunc(columns, func(c importer.Column) bool { return c.Choice() == choice })
	if i < 0 {
		return ""
	}
	if c := columns[i]; c.Header == "" || slices.ContainsFunc(columns, func(other importer.Column) bool { return other.Header == c.Header && other.Index != c.Index }) {
		return c.Letter()
	}
	return shellWord(columns[i].Header)
}

// printSources shows which column fills each field.
func printSources(o importer.Outcome, lang i18n.Language) {
	if len(o.Tabs) > 0 {
		fmt.Println(lang.Say("Trang tính: %s", "Tab: %s", o.Tab))
	}
	if o.Program != "" {
		fmt.Println(lang.Say("Tệp xuất từ %s.", "An export of %s.", o.Program))
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, s := range o.Sources {
		column := lang.Say("không cột nào", "no column")
		if s.Column != nil {
			column = s.Column.String()
		}
		if s.Remembered {
			column += lang.Say(", như lần trước", ", as last time")
		}
		if s.Column != nil || s.Remembered {
			fmt.Fprintf(table, "%s\t%s\t%s\n", s.Field, column, strings.Join(s.Samples, " · "))
		}
	}
	_ = table.Flush() // nobody can be told
}

func printOutcome(o importer.Outcome, forPlans bool, lang i18n.Language) {
	printSources(o, lang)
	// There may be a line for each of 20,000 rows.
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for i, r := range o.Created {
		if i == maxPrintedNew {
			fmt.Fprintln(out, lang.Say("+ và %d đơn nữa", "+ and %d more", len(o.Created)-i))
			break
		}
		facts := []string{r.Order.Reference, r.Order.Customer.Name, r.Order.Customer.Phone, r.Order.Title, bank.Format(r.Order.Amount)}
		if due := r.Order.DueAt; due != nil {
			facts = append(facts, lang.Say("hạn %s", "due %s", importer.DayInWords(*due, lang)))
		}
		fmt.Fprintln(out, "+", strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", "))
	}
	for _, r := range o.Changed {
		fmt.Fprintf(out, "~ %s, %s\n", r.Order.Reference, strings.Join(r.Changes, "; "))
	}
	for _, p := range o.Plans {
		fmt.Fprintf(out, "* %s, %s, %s\n", strings.TrimSpace(p.Reference+" "+p.Name), bank.Format(p.Amount), p.Terms)
	}
	for _, warning := range o.Warnings {
		fmt.Fprintln(out, "!", warning.Describe(lang))
	}
	for _, note := range slices.Concat(o.Notes, o.ReadingNotes) {
		fmt.Fprintln(out, note)
	}
	total := lang.Say("Tổng cần thu theo tệp: %s.", "To bill, by this file: %s.", bank.Format(o.Total()))
	if o.FileTotal != 0 {
		total += lang.Say(" Dòng tổng của tệp ghi: %s.", " Its own total says: %s.", bank.Format(o.FileTotal))
	}
	fmt.Fprintln(out, total)
	if o.ID != "" {
		fmt.Fprintln(out, lang.Say("Lấy link thanh toán: %s", "For the pay links: %s", "tingting orders export --import "+o.ID+" -o links.xlsx"))
	}
	if forPlans {
		fmt.Fprintln(out, lang.Say("Khoản thu hằng tháng: %d mới hoặc thay đổi, %d giữ nguyên.", "Monthly plans: %d new or changed, %d unchanged.", len(o.Plans), o.Unchanged))
	} else {
		fmt.Fprintln(out, lang.Say("%d đơn mới (%s), %d thay đổi, %d giữ nguyên.", "%d new (%s), %d changed, %d unchanged.",
			len(o.Created), bank.Format(o.CreatedAmount()), len(o.Changed), o.Unchanged))
	}
	if !o.Written {
		fmt.Fprintln(out, lang.Say("Đây là bản xem trước: chưa ghi gì.", "This is a dry run: nothing was written."))
	}
}
