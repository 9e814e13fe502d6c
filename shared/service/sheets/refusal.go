package sheets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/oauth2"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
)

// Class says what a refusal calls for.
type Class int

const (
	Unavailable Class = iota // try again; a write may have happened
	OverQuota                // try again in a minute
	SetUp                    // a person must change the key or the project
	NotShared                // a person must share the spreadsheet
	NoFile                   // the id is not that of a Google Sheet
	NoTab                    // the tab has been renamed or removed
	BadRequest               // the same request will never work
)

// Refusal is a call that failed. Its message is safe to store and show.
type Refusal struct {
	Class   Class
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// ClassOf returns the class of a Refusal, and Unavailable for any other error.
func ClassOf(err error) Class {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Class
	}
	return Unavailable
}

func (c *Client) refusal(reply outbound.Reply, token string) *Refusal {
	var body struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = json.Unmarshal(reply.Body, &body) // a proxy's page leaves the message empty
	said := cmp.Or(plain.Quote(body.Error.Message, 300, token), http.StatusText(reply.Status))
	answered := fmt.Sprintf("Google Sheets answered %d: %s", reply.Status, said)

	switch status := reply.Status; {
	case status == http.StatusTooManyRequests:
		return &Refusal{OverQuota, answered}
	case status == http.StatusForbidden && strings.Contains(string(reply.Body), "SERVICE_DISABLED"):
		return &Refusal{SetUp, "turn on the Google Sheets API in the project of " + c.Email + ". " + answered}
	case status == http.StatusForbidden:
		return &Refusal{NotShared, "share the spreadsheet with " + c.Email + " as an Editor. " + answered}
	case status == http.StatusNotFound:
		return &Refusal{NoFile, "there is no spreadsheet with this id; copy its link again. " + answered}
	case status != http.StatusBadRequest:
		return &Refusal{Unavailable, answered}
	case strings.HasPrefix(said, "Unable to parse range"):
		return &Refusal{NoTab, answered}
	case strings.Contains(said, "not supported for this document"):
		return &Refusal{NoFile, "this is an Excel file; choose File > Save as Google Sheets, and use the new file's link. " + answered}
	}
	return &Refusal{BadRequest, answered}
}

func signInRefusal(err error) *Refusal {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return &Refusal{Unavailable, "cannot sign in to Google: " + plain.Quote(err.Error(), 200)}
	}
	status := refused.Response.StatusCode
	answered := fmt.Sprintf("Google's sign-in answered %d: %s", status, plain.Quote(string(refused.Body), 200))
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
		return &Refusal{Unavailable, answered}
	}
	return &Refusal{SetUp, "TINGTING_GOOGLE_KEY has been revoked, or this machine's clock is wrong. " + answered}
}
