package zalo

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// answer is a reply from either host. Zalo is loose with types, so no field's
// type can keep another field from being read.
type answer struct {
	status int
	body   []byte

	AccessToken  scalar `json:"access_token"`
	RefreshToken scalar `json:"refresh_token"`
	ExpiresIn    scalar `json:"expires_in"`

	Error            scalar `json:"error"`
	ErrorName        scalar `json:"error_name"`
	ErrorDescription scalar `json:"error_description"`
	Message          scalar `json:"message"`

	Data struct {
		OAID       scalar `json:"oa_id"`
		OAIDJoined scalar `json:"oaid"`
		Name       scalar `json:"name"`
	} `json:"data"`
}

func parseAnswer(status int, body []byte) answer {
	a := answer{status: status, body: body}
	_ = json.Unmarshal(body, &a) // what is not JSON leaves the fields empty, which callers judge
	return a
}

func (a answer) succeeded() bool {
	return a.status == http.StatusOK && (a.Error.text() == "" || a.Error.text() == "0")
}

// life is expires_in, or zero unless that is between a second and a year.
func (a answer) life() time.Duration {
	seconds, err := strconv.ParseFloat(a.ExpiresIn.text(), 64)
	if err == nil && seconds >= 1 && seconds <= 365*24*60*60 {
		return time.Duration(seconds) * time.Second
	}
	return 0
}

// scalar is a JSON value that ought to be a string or a number.
type scalar struct{ json.RawMessage }

// string is the value if it is a JSON string, and otherwise empty.
func (s scalar) string() string {
	var v string
	_ = json.Unmarshal(s.RawMessage, &v)
	return v
}

// text is a string's content or a number's digits: an OA's id overflows a float64.
func (s scalar) text() string {
	var number json.Number
	if json.Unmarshal(s.RawMessage, &number) == nil {
		return number.String()
	}
	return strings.TrimSpace(s.string())
}
