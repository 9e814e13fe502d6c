package app

import "github.com/tingting/tingting/shared/books/importer"

// Importer moves orders between files and the shop's books.
func (a *App) Importer() importer.Importer {
	return importer.Importer{Books: a.Ledger, Language: a.language()}
}

func mountImport(a *App) error {
	a.Console.AddImport(a.Importer())
	return nil
}
