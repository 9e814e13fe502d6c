package inbound

import (
	"bytes"
	"net/http"
)

// DecodeOptional is Decode for a body whose fields are all optional, so that there need be none.
func DecodeOptional[T any](w http.ResponseWriter, r *http.Request) (value T, err error) {
	body, err := Body(w, r)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return value, err
	}
	return decode[T](body)
}
