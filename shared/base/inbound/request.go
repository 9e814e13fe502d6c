package inbound

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/plain"
)

// maxBody is the largest request body, except on a route that takes files.
const maxBody = 1 << 20

// Body reads the request's body, or refuses one past maxBody.
func Body(w http.ResponseWriter, r *http.Request) ([]byte, error) { return BodyUpTo(w, r, maxBody) }

// BodyUpTo is Body with another limit, of whole MiB.
func BodyUpTo(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge(limit)
	}
	if err != nil {
		return nil, fault.Invalid("incomplete_body", "the body did not arrive whole")
	}
	return body, nil
}

func tooLarge(limit int64) error {
	return fault.TooLarge("body_too_large", "the body is larger than the limit of %d MiB", limit>>20)
}

// Decode reads a body of one JSON object. It refuses unknown fields, because a
// misspelt "deposit" would otherwise make an order without one.
func Decode[T any](w http.ResponseWriter, r *http.Request) (T, error) {
	body, err := Body(w, r)
	if err != nil {
		var zero T
		return zero, err
	}
	return decode[T](body)
}

// DecodeOptional is Decode for a body whose fields are all optional, so that there need be none.
func DecodeOptional[T any](w http.ResponseWriter, r *http.Request) (value T, err error) {
	body, err := Body(w, r)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return value, err
	}
	return decode[T](body)
}

// NoFields is Decode for a route that takes nothing: the body is empty, or {}.
func NoFields(w http.ResponseWriter, r *http.Request) error {
	_, err := DecodeOptional[struct{}](w, r)
	return err
}

func decode[T any](body []byte) (T, error) {
	var value T
	if !utf8.Valid(body) {
		return value, fault.Invalid("malformed_json", "the body is not UTF-8; save or send it as UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		return value, explainJSON(err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return value, fault.Invalid("malformed_json", "the body is not valid JSON: more follows the first value")
	}
	return value, nil
}

func explainJSON(err error) error {
	if errors.Is(err, io.EOF) {
		return fault.Invalid("malformed_json", "the body is empty; send a JSON object")
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if e.Field == "" {
			return fault.Invalid("wrong_type", "the body must be a JSON object; got %s", plain.Cut(e.Value, 40))
		}
		return fault.Invalid("wrong_type", "%s must be %s; got %s", e.Field, describe(e.Type), plain.Cut(e.Value, 40))
	}
	cause := plain.Cut(strings.TrimPrefix(err.Error(), "json: "), 200)
	if strings.HasPrefix(cause, "unknown field") {
		return fault.Invalid("unknown_field", "%s", cause)
	}
	return fault.Invalid("malformed_json", "the body is not valid JSON: %s", cause)
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int, reflect.Int64:
		return "a whole number within range"
	case reflect.Struct:
		return "an object"
	default:
		return "a " + t.Kind().String()
	}
}

// Bearer reports whether the request carries one of the keys as its bearer token.
func Bearer(r *http.Request, keys ...string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	matches := func(key string) bool { return SameSecret(strings.TrimSpace(given), key) }
	return strings.EqualFold(scheme, "Bearer") && slices.ContainsFunc(keys, matches)
}

// SameSecret compares in a time that tells nothing of the secret, its length
// included. An empty secret matches nothing.
func SameSecret(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}
