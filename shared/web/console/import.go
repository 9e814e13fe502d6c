package console

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/staff"
)

const (
	// maxPacked is the most that fits an upload once it is in base64.
	maxPacked = maxUpload / 4 * 3
	// maxListed is how many rows of each kind a page of an import lists.
	maxListed = 50
)

// orderFiles are the pages that import and export orders.
type orderFiles struct {
	*Console
	files importer.Importer
}

// AddImport mounts the pages that import and export orders.
func (c *Console) AddImport(files importer.Importer) {
	p := orderFiles{c, files}
	c.route("GET /console/orders/import", staff.Staff, p.importPage)
	c.route("GET /console/orders/import/sample", staff.Staff, p.sample)
	c.upload("POST /console/orders/import", staff.Staff, p.preview)
	c.upload("POST /console/orders/import/confirm", staff.Staff, p.confirm)
	c.upload("POST /console/orders/import/links", staff.Staff, p.links)
	c.route("GET /console/orders/export", staff.Viewer, p.export)
}

// carried is a file on its way from the preview to the import. It travels in
// the page, because the next request may reach another Lambda instance.
type carried struct {
	Name   string
	Packed string // gzip, in base64
}

func (p orderFiles) carry(file uploaded) (carried, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	_, err := zipped.Write(file.Content)
	if err := errors.Join(err, zipped.Close()); err != nil {
		return carried{}, err
	}
	if packed.Len() > maxPacked {
		return carried{}, importer.TooLarge(maxPacked, p.Language)
	}
	// This alphabet has no character that HTML writes longer.
	return carried{plain.Quote(file.Name, 100), base64.RawURLEncoding.EncodeToString(packed.Bytes())}, nil
}

// readCarried reads the file that an earlier page carried.
func (p orderFiles) readCarried(v *visit) (carried, importer.Sheet, error) {
	file := carried{plain.Quote(v.posted.Get("file_name"), 100), v.posted.Get("packed")}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(file.Packed)))
	if err != nil {
		return file, importer.Sheet{}, errMalformedForm
	}
	sheet, err := importer.Read(unzipped, p.Language)
	if err != nil && fault.Code(err) == "" {
		err = errMalformedForm
	}
	return file, sheet, err
}

// importView is the page that asks for a file, with the problems of the last one.
type importView struct {
	FileName string
	Problems []string
	Stopped  bool // there may be more problems
}

func (p orderFiles) importPage(v *visit) error { return show(v, "import", importView{}) }

// refuseFile asks for another file. The importer's refusals are already in the shop's language.
func (p orderFiles) refuseFile(v *visit, err error) error {
	if fault.Code(err) == "" {
		return err
	}
	v.refuse(fieldError{err, "file"})
	if v.problem.Detail != "" {
		v.problem.Text, v.problem.Detail = v.problem.Detail, ""
	}
	return p.importPage(v)
}

func (p orderFiles) preview(v *visit) error {
	upload, err := v.file("file")
	if err != nil {
		return p.refuseFile(v, err)
	}
	file, err := p.carry(upload)
	if err != nil {
		return p.refuseFile(v, err)
	}
	sheet, err := importer.Read(bytes.NewReader(upload.Content), p.Language)
	if err != nil {
		return p.refuseFile(v, err)
	}
	return p.run(v, file, sheet, importer.Options{DryRun: true})
}

func (p orderFiles) confirm(v *visit) error {
	file, sheet, err := p.readCarried(v)
	if err != nil {
		return p.refuseFile(v, err)
	}
	return p.run(v, file, sheet, importer.Options{RunRules: v.posted.Has("run_rules"), Basis: v.posted.Get("basis")})
}

func (p orderFiles) run(v *visit, file carried, sheet importer.Sheet, options importer.Options) error {
	outcome, err := p.files.Import(v.ctx, ledger.Actor{Via: ledger.ByConsole.Via, Person: v.person().Name}, sheet, options)
	if err != nil {
		return err
	}
	if len(outcome.Problems) > 0 {
		v.status = http.StatusBadRequest
		return show(v, "import", importView{file.Name, p.describe(outcome.Problems), len(outcome.Problems) == importer.MaxProblems})
	}
	return show(v, "import-outcome", outcomeView{
		Outcome: outcome, File: file, RunRules: options.RunRules,
		Made: firstOf(outcome.Created), Edited: firstOf(outcome.Changed), Warned: firstOf(p.describe(outcome.Warnings)),
	})
}

func (p orderFiles) describe(problems []importer.Problem) []string {
	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = problem.Describe(p.Language)
	}
	return lines
}

// outcomeView is the preview of an import, or its result.
type outcomeView struct {
	importer.Outcome
	File         carried
	RunRules     bool
	Made, Edited shortList[importer.Result]
	Warned       shortList[string]
}

// shortList is the first rows of a list, and how many more it has.
type shortList[T any] struct {
	Rows []T
	More int
}

func firstOf[T any](all []T) shortList[T] {
	shown := min(len(all), maxListed)
	return shortList[T]{all[:shown], len(all) - shown}
}
