// Package fault holds the errors that a caller may see. Their messages name
// the cause and contain no secret; any other error is for the log alone.
package fault

import (
	"errors"
	"fmt"
)

// Kind says whose move it is.
type Kind int

const (
	KindInvalid Kind = iota + 1
	KindUnauthorized
	KindNotFound
	KindWrongMethod
	KindConflict
	KindTooLarge
	KindUnavailable
	KindUnclear
)

// Error has a stable code for programs and a message for people.
type Error struct {
	Kind    Kind   `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Invalid refuses input that is wrong in itself.
func Invalid(code, format string, args ...any) error {
	return &Error{KindInvalid, code, fmt.Sprintf(format, args...)}
}

// Unauthorized refuses a missing or wrong key or signature.
func Unauthorized(code, format string, args ...any) error {
	return &Error{KindUnauthorized, code, fmt.Sprintf(format, args...)}
}

// NotFound says that the thing named does not exist, or is turned off.
func NotFound(code, format string, args ...any) error {
	return &Error{KindNotFound, code, fmt.Sprintf(format, args...)}
}

// WrongMethod says that the thing named exists, but not for this HTTP method.
func WrongMethod(code, format string, args ...any) error {
	return &Error{KindWrongMethod, code, fmt.Sprintf(format, args...)}
}

// Conflict refuses input that is at odds with what is stored.
func Conflict(code, format string, args ...any) error {
	return &Error{KindConflict, code, fmt.Sprintf(format, args...)}
}

// TooLarge refuses input past a size limit.
func TooLarge(code, format string, args ...any) error {
	return &Error{KindTooLarge, code, fmt.Sprintf(format, args...)}
}

// Unavailable says that the same request may succeed later.
func Unavailable(code, format string, args ...any) error {
	return &Error{KindUnavailable, code, fmt.Sprintf(format, args...)}
}

// Unclear says that an outside service may have done what was asked, so that sending it again may do it twice.
func Unclear(code, format string, args ...any) error {
	return &Error{KindUnclear, code, fmt.Sprintf(format, args...)}
}

// Code returns the code of the Error in err's chain, or "".
func Code(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}
