package zalo

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/tingting/tingting/shared/base/plain"
)

// Business calls the host that sends ZBS templates to phones. Its error codes
// differ from those of the other hosts.
type Business struct {
	Client *Client
	URL    string
}

// TemplateMessage is one paid message.
type TemplateMessage struct {
	Phone      string                     `json:"phone"` // 84901234567
	TemplateID string                     `json:"template_id"`
	Data       map[string]json.RawMessage `json:"template_data"`
	// TrackingID comes back in Zalo's reports. Zalo does not use it to drop a repeat.
	TrackingID string `json:"tracking_id"`
}

// Send makes one request, and returns Zalo's id of the message.
func (b Business) Send(ctx context.Context, accessToken string, m TemplateMessage) (string, *Failure) {
	body, err := json.Marshal(m)
	if err != nil {
		return "", &Failure{Class: NotSent, Detail: "the template's data is not JSON"}
	}
	var data struct {
		ID scalar `json:"msg_id"`
	}
	failure := b.call(ctx, accessToken, http.MethodPost, "/message/template", bytes.NewReader(body), &data)
	return plain.Quote(data.ID.text(), 100), failure
}

// Template reads what a template takes. It needs a permission that sending does not.
func (b Business) Template(ctx context.Context, accessToken, id string) (Template, *Failure) {
	var data struct {
		Status     scalar `json:"status"`
		Parameters []struct {
			Name       scalar `json:"name"`
			Type       scalar `json:"type"`
			Required   scalar `json:"require"`
			AcceptNull scalar `json:"acceptNull"`
			MaxLength  scalar `json:"maxLength"`
			MinLength  scalar `json:"minLength"`
		} `json:"listParams"`
	}
	if failure := b.call(ctx, accessToken, http.MethodGet, "/template/info/v2?template_id="+url.QueryEscape(id), nil, &data); failure != nil {
		return Template{}, failure
	}
	t := Template{ID: id, Status: plain.Quote(data.Status.text(), 40)}
	for _, p := range data.Parameters {
		longest, _ := strconv.Atoi(p.MaxLength.text()) // no number is no limit
		shortest, _ := strconv.Atoi(p.MinLength.text())
		t.Parameters = append(t.Parameters, Parameter{
			Name: plain.Line(p.Name.text()), Type: p.Type.text(), MinLength: shortest, MaxLength: longest,
			Required: p.Required.isTrue(), MayBeEmpty: p.AcceptNull.isTrue(),
		})
	}
	return t, nil
}

func (s scalar) isTrue() bool { return string(s.RawMessage) == "true" || s.string() == "true" }

func (b Business) call(ctx context.Context, accessToken, method, path string, body io.Reader, data any) *Failure {
	req, err := http.NewRequest(method, b.URL+path, body)
	if err != nil {
		return &Failure{Class: NotSent, Detail: "TINGTING_ZALO_BUSINESS_URL is not a URL"}
	}
	req.Header.Set("Content-Type", "application/json")
	secrets := b.Client.authorize(req, accessToken)
	got, failure := b.Client.send(ctx, req, secrets)
	if failure != nil {
		return failure
	}
	if got.status == http.StatusOK && got.Error.text() == "0" {
		// Zalo has said yes, whatever the shape of the rest.
		_ = json.Unmarshal(got.body, &struct {
			Data any `json:"data"`
		}{data})
		return nil
	}
	failure = got.failure(secrets)
	switch {
	case failure.Code != 0:
	case got.status == http.StatusTooManyRequests:
		failure.Code = codeRateLimit
	case got.status/100 != 4:
		failure.Class = NoAnswer // a proxy's empty 200 says nothing of what Zalo did
	}
	return failure
}
