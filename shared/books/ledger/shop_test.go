package ledger_test

import (
	"github.com/tingting/tingting/infra/test/bookstest"
	"github.com/tingting/tingting/shared/books/ledger"
)

var (
	credit, debit   = bookstest.Credit, bookstest.Debit
	byList, byCasso = bookstest.ByList, bookstest.ByCasso
	with, at        = bookstest.With, bookstest.At
	morning         = bookstest.Morning
)

func tx(id int64) ledger.Target { return ledger.Target{ID: id} }
