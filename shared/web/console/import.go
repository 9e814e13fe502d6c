package console

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/books/importer"
	"github.com/tingting/tingting/shared/staff"
)

// maxPacked is the most that fits an upload once it is in base64.
const maxPacked = maxUpload / 4 * 3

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

// open reads the file that was chosen, or that an earlier page carried.
func (p orderFiles) open(v *visit) (carried, importer.File, error) {
	if upload, err := v.file("file"); err == nil {
		packed, packErr := p.carry(upload)
		file, err := importer.Open(upload.Name, bytes.NewReader(upload.Content), p.Language)
		return packed, file, cmp.Or(packErr, err)
	} else if !v.posted.Has("packed") {
		return carried{}, importer.File{}, err
	}
	packed := carried{plain.Quote(v.posted.Get("file_name"), 100), v.posted.Get("packed")}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed.Packed)))
	if err != nil {
		return packed, importer.File{}, errMalformedForm
	}
	file, err := importer.Open(packed.Name, unzipped, p.Language)
	if err != nil && fault.Code(err) == "" {
		err = errMalformedForm
	}
	return packed, file, err
}

// importPage asks for a file, and lists the earlier ones.
func (p orderFiles) importPage(v *visit) error {
	past, err := p.files.History(v.ctx)
	if err != nil {
		return err
	}
	return show(v, "import", past)
}

// refuseIn makes the next page explain a refusal of the importer's, which is in the shop's language already.
func refuseIn(v *visit, err error, field string) {
	v.refuse(fieldError{err, field})
	if v.problem.Detail != "" {
		v.problem.Text, v.problem.Detail = v.problem.Detail, ""
	}
}

// refuseFile asks for another file.
func (p orderFiles) refuseFile(v *visit, err error) error {
	if fault.Code(err) == "" {
		return err
	}
	refuseIn(v, err, "file")
	return p.importPage(v)
}

func (p orderFiles) preview(v *visit) error { return p.run(v, importer.Options{DryRun: true}) }

func (p orderFiles) confirm(v *visit) error {
	return p.run(v, importer.Options{Basis: v.posted.Get("basis")})
}

func (p orderFiles) run(v *visit, options importer.Options) error {
	packed, file, err := p.open(v)
	if err != nil {
		return p.refuseFile(v, err)
	}
	options.Choices, options.RunRules = postedChoices(v.posted), v.posted.Has("run_rules")
	outcome, err := p.files.Import(v.ctx, v.actor(), file, options)
	if code := fault.Code(err); code != "" && v.posted.Has("packed") {
		// It is a choice that is wrong, so the file need not be chosen again.
		refuseIn(v, err, "")
		options.DryRun = true
		switch code {
		case "invalid_period":
			options.Period = ""
		case "invalid_plan":
			options.Plan = importer.PlanChoice{}
		default:
			options.Choices = importer.Choices{}
		}
		outcome, err = p.files.Import(v.ctx, v.actor(), file, options)
	}
	switch {
	case err != nil:
		return p.refuseFile(v, err)
	case len(outcome.Problems) > 0:
		v.status = http.StatusBadRequest
	case outcome.ID != "" && v.posted.Has("links"):
		return p.downloadImport(v, outcome.ID)
	}
	return show(v, "import-outcome", p.outcomeView(outcome, packed, options))
}
