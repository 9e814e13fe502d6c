// Package wire reads what payment gateways send. A signature is checked on the
// same reading from which the money is taken: names match exactly, numbers keep
// their text, and no struct drops or re-cases a field in between.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/tingting/tingting/shared/base/fault"
)

// Object is a JSON object whose values are still as they were written.
type Object map[string]json.RawMessage

// TrimBOM drops a byte order mark and the white space around a body.
func TrimBOM(body []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
}

// ParseObject reads an object; what names it in the error, as in "the body".
func ParseObject(what string, data []byte) (Object, error) {
	data = TrimBOM(data)
	if len(data) == 0 {
		return nil, fault.Invalid("malformed_json", "%s is missing or empty, and must be a JSON object", what)
	}
	var object Object
	err := json.Unmarshal(data, &object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fault.Invalid("malformed_json", "%s is not valid JSON: %v at byte %d", what, syntax, syntax.Offset)
	}
	if err != nil || object == nil {
		return nil, fault.Invalid("wrong_type", "%s must be a JSON object", what)
	}
	return object, nil
}

// Scalar returns the text of a string or a number. Null and no value are empty.
// For anything else, ok is false.
func Scalar(value json.RawMessage) (text string, ok bool) {
	if len(value) == 0 {
		return "", true
	}
	switch value[0] {
	case '{', '[', 't', 'f':
		return "", false
	case '"', 'n':
		err := json.Unmarshal(value, &text)
		return text, err == nil
	}
	return string(value), true
}
