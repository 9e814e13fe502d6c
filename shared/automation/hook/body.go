package hook

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/automation/rule"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/service/wire"
)

const (
	// maxData is the size of a call's data as JSON. A platform's order of a hundred lines fits.
	maxData  = 200 << 10
	maxDepth = 16
)

var (
	errNotData  = fault.Invalid("malformed_body", "the body must be a JSON object, or a form")
	errNotUTF8  = fault.Invalid("malformed_body", "the body is not UTF-8; send it as UTF-8")
	errTooLarge = fault.TooLarge("body_too_large", "the data is larger than the limit of %d KiB", maxData>>10)
)

// Parse reads a body of JSON or a form, and keeps its fields in their order. What
// it returns Postgres takes, and it holds no secret: some senders repeat the address that they call.
func Parse(contentType string, body []byte, secret string) (data rule.Value, err error) {
	mediaType, parameters, _ := mime.ParseMediaType(contentType) // a wrong one leaves it to the body
	switch text := wire.TrimBOM(body); {
	case mediaType == "multipart/form-data":
		data, err = parseMultipart(multipart.NewReader(bytes.NewReader(body), parameters["boundary"]))
	case !utf8.Valid(text):
		err = errNotUTF8
	case bytes.HasPrefix(text, []byte("{")):
		if err = data.UnmarshalJSON(text); err != nil {
			err = fault.Invalid("malformed_json", "the body is not valid JSON: %s", plain.Quote(err.Error(), 200, secret))
		}
	case mediaType == "application/x-www-form-urlencoded" && bytes.Contains(text, []byte("=")) && text[0] != '[':
		data, err = parseForm(string(text))
	default:
		err = errNotData
	}
	if err == nil {
		data, err = clean(data, secret, 0)
	}
	if err == nil && len(data.JSON()) > maxData {
		err = errTooLarge
	}
	return data, err
}

// form gathers answers. A name that comes again, as a checkbox's does, has a list.
type form struct {
	names   []string
	answers map[string][]rule.Value
}

func (f *form) add(name, answer string) error {
	if !utf8.ValidString(name) || !utf8.ValidString(answer) {
		return errNotUTF8
	}
	if name = plain.Text(name); f.answers[name] == nil {
		f.names = append(f.names, name)
	}
	f.answers[name] = append(f.answers[name], rule.Text(plain.Text(answer)))
	return nil
}

func (f *form) data() rule.Value {
	fields := make([]rule.Field, len(f.names))
	for i, name := range f.names {
		if fields[i] = (rule.Field{Name: name, Value: f.answers[name][0]}); len(f.answers[name]) > 1 {
			fields[i].Value = rule.List(f.answers[name]...)
		}
	}
	return rule.Object(fields...)
}

func parseForm(text string) (rule.Value, error) {
	f := form{answers: map[string][]rule.Value{}}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '&' }) {
		name, answer, _ := strings.Cut(pair, "=")
		name, badName := url.QueryUnescape(name)
		answer, badAnswer := url.QueryUnescape(answer)
		if badName != nil || badAnswer != nil {
			return rule.Value{}, fault.Invalid("malformed_body", "the form has a %% that starts no escape; send it as %%25")
		}
		if err := f.add(name, answer); err != nil {
			return rule.Value{}, err
		}
	}
	return f.data(), nil
}

// parseMultipart keeps only the name of a file.
func parseMultipart(parts *multipart.Reader) (rule.Value, error) {
	f := form{answers: map[string][]rule.Value{}}
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
			return f.data(), nil
		}
		var answer []byte
		if err == nil {
			answer, err = io.ReadAll(part)
		}
		if err != nil {
			return rule.Value{}, fault.Invalid("malformed_body", "the form did not arrive whole, or has another boundary than its Content-Type")
		}
		if part.FileName() != "" {
			answer = []byte(part.FileName())
		}
		if err := f.add(part.FormName(), string(answer)); err != nil {
			return rule.Value{}, err
		}
	}
}

// hugeNumber is past what Postgres can hold as a number.
var hugeNumber = regexp.MustCompile(`[eE][+-]?\d{4}`)

// clean takes the secret out, and keeps the last of two fields of one name, as a rule would read it.
func clean(v rule.Value, secret string, depth int) (_ rule.Value, err error) {
	switch {
	case depth > maxDepth:
		return v, fault.Invalid("malformed_body", "the data is nested deeper than the limit of %d levels", maxDepth)
	case len(v.Items()) > 0:
		items := make([]rule.Value, len(v.Items()))
		for i, item := range v.Items() {
			if items[i], err = clean(item, secret, depth+1); err != nil {
				return v, err
			}
		}
		return rule.List(items...), nil
	case len(v.Fields()) > 0:
		return cleanFields(v.Fields(), secret, depth+1)
	case secret != "" && strings.Contains(v.String(), secret):
		return rule.Text(plain.Mask(v.String(), secret)), nil
	case v.IsNumber() && (len(v.String()) > 1000 || hugeNumber.MatchString(v.String())):
		return rule.Text(v.String()), nil
	}
	return v, nil
}

func cleanFields(given []rule.Field, secret string, depth int) (_ rule.Value, err error) {
	var fields []rule.Field
	places := map[string]int{}
	for _, field := range given {
		field.Name = plain.Mask(field.Name, secret)
		if field.Value, err = clean(field.Value, secret, depth); err != nil {
			return rule.Value{}, err
		}
		if i, twice := places[field.Name]; twice {
			fields[i] = field
		} else {
			places[field.Name], fields = len(fields), append(fields, field)
		}
	}
	return rule.Object(fields...), nil
}
