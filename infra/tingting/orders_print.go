package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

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

func printOutcome(o importer.Outcome, lang i18n.Language) {
	for i, r := range o.Created {
		if i == maxPrintedNew {
			fmt.Println(lang.Say("+ và %d đơn nữa", "+ and %d more", len(o.Created)-i))
			break
		}
		facts := []string{r.Order.Reference, r.Order.Customer.Name, r.Order.Customer.Phone, r.Order.Title, bank.Format(r.Order.Amount)}
		if due := r.Order.DueAt; due != nil {
			facts = append(facts, lang.Say("hạn %s", "due %s", due.Format("02/01/2006")))
		}
		fmt.Println("+", strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", "))
	}
	for _, r := range o.Changed {
		fmt.Printf("~ %s, %s\n", r.Order.Reference, strings.Join(r.Changes, "; "))
	}
	for _, warning := range o.Warnings {
		fmt.Println("!", warning.Describe(lang))
	}
	for _, note := range o.Notes {
		fmt.Println(note)
	}
	fmt.Println(lang.Say("%d đơn mới (%s), %d thay đổi, %d giữ nguyên.", "%d new (%s), %d changed, %d unchanged.",
		len(o.Created), bank.Format(o.CreatedAmount()), len(o.Changed), o.Unchanged))
	if !o.Written {
		fmt.Println(lang.Say("Đây là bản xem trước: chưa ghi gì.", "This is a dry run: nothing was written."))
	}
}
