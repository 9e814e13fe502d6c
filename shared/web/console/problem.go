package console

import (
	"errors"
	"net/http"

	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/inbound"
	"github.com/tingting/tingting/shared/config/saved"
)

// problem is a refusal in the shop's language.
type problem struct {
	Field  string // the input at fault, if one is
	Text   string
	Detail string // in English, when there is no phrase for the cause
}

// fieldError blames one input of a form.
type fieldError struct {
	error
	field string
}

func (e fieldError) Unwrap() error { return e.error }

// blame ties err to a field if it has that code.
func blame(err error, code, field string) error {
	if fault.Code(err) == code {
		return fieldError{err, field}
	}
	return err
}

// refusedBy makes another service's failure, which has a cause, the refusal of a form.
func refusedBy(err error) error { return errors.Join(fault.Invalid("service_refused", "%v", err), err) }

func (c *Console) problemOf(err error) *problem {
	return &problem{Text: because(c.Language, cause.Code(err)), Detail: cause.Detail(err)}
}

// refuse makes the next page that is shown explain err, with the phrase "error." and its code.
func (v *visit) refuse(err error) {
	refusal := v.console.site.Explain(v.r, v.console.Log, err)
	v.status, v.problem = refusal.Status, &problem{Text: refusal.Text, Detail: refusal.Detail}
	if fault.Code(err) == "invalid_setting" { // config has worded it in the shop's language
		v.problem = &problem{Text: refusal.Detail}
	}
	if fault.Code(err) == "service_refused" {
		v.problem = v.console.problemOf(err)
	}
	if e, ok := errors.AsType[fieldError](err); ok {
		v.problem.Field = e.field
	}
	if errors.Is(err, errCrossSite) || errors.Is(err, errRole) {
		v.status = http.StatusForbidden
	}
}

// again shows the page that a form was on, with the reason for its refusal.
func (v *visit) again(err error, page route) error {
	if fault.Code(err) == "" {
		return err // without the database, that page cannot be drawn either
	}
	if errors.Is(err, saved.ErrStale) { // what was typed is dropped, since it was chosen for other values
		return v.confirm(v.r.URL.RequestURI(), confirmation{Act: "settings_stale", Pending: true})
	}
	v.refuse(err)
	return page(v)
}

func (v *visit) fail(err error) {
	v.refuse(err)
	if err := show(v, "failure", v.status); err != nil {
		inbound.Error(v.w, v.r, v.console.Log, err)
	}
}
