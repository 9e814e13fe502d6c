package console

import (
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
)

const (
	// maxUpload fits Lambda's limit of 6 MB on a request, in which a file is base64.
	maxUpload = 4 << 20
	// uploadSlack is room for the other fields of a form that has a file.
	uploadSlack = 64 << 10
)

var (
	errCrossSite      = fault.Unauthorized("cross_site", "the form did not come from this login's console")
	errMalformedForm  = fault.Invalid("malformed_form", "the form did not arrive whole")
	errUploadTooLarge = fault.TooLarge("upload_too_large", "the file is larger than the limit of 4 MiB")
	errNoFile         = fault.Invalid("no_file", "no file was chosen")
)

// readForm reads a form that was sent from one of our own pages.
func (v *visit) readForm() error {
	if v.console.origins.Check(v.r) != nil {
		return errCrossSite
	}
	body, err := inbound.Body(v.w, v.r)
	if err != nil {
		return err
	}
	if v.posted, err = url.ParseQuery(string(body)); err != nil {
		return errMalformedForm
	}
	v.here = ownPage(v.posted.Get("here"))
	return nil
}

// uploaded is a file that came with a form.
type uploaded struct {
	Name    string
	Content []byte
}

// readUpload is readForm for a form that may be multipart. It keeps files in memory.
func (v *visit) readUpload() error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxUpload+uploadSlack)
	parts, err := v.r.MultipartReader()
	if err != nil {
		return v.readForm()
	}
	if v.console.origins.Check(v.r) != nil {
		return errCrossSite
	}
	v.posted, v.uploads = url.Values{}, map[string]uploaded{}
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
			return nil
		}
		if err != nil {
			return explainUpload(err)
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return explainUpload(err)
		}
		if len(content) > maxUpload {
			return errUploadTooLarge
		}
		if part.FileName() != "" {
			v.uploads[part.FormName()] = uploaded{part.FileName(), content}
			continue
		}
		v.posted.Add(part.FormName(), string(content))
		v.here = ownPage(v.posted.Get("here")) // known even if the file that follows is refused
	}
}

func explainUpload(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errUploadTooLarge
	}
	return errMalformedForm
}

// file returns what was chosen in a form's file field.
func (v *visit) file(field string) (uploaded, error) {
	file, ok := v.uploads[field]
	if !ok {
		return uploaded{}, fieldError{errNoFile, field}
	}
	return file, nil
}
