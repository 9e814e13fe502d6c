// Package endpoint sends JSON to the shop's own servers: events to FORWARD_URL,
// and the calls of rules to named endpoints. A request goes at least once, with
// the same webhook-id and body at every attempt.
package endpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tingting/tingting/shared/base/cause"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/queue"
)

const (
	inFlight = 16
	// A claim is wide, to save round trips. The second batch keeps the requests going while the first is recorded.
	batchSize, workers = 128, 2
	// unstatedWait is the pause after a 429 that names none.
	unstatedWait = 5 * time.Second
)

var (
	errNoAnswer  = cause.New("endpoint_no_answer", "hệ thống nhận không trả lời; Tingting sẽ tự thử lại trong khoảng ba ngày", "the endpoint gives no answer")
	errRefused   = cause.New("endpoint_refused", "hệ thống nhận đã từ chối; hãy chuyển lỗi này cho người quản lý hệ thống đó", "the endpoint did not take it")
	errRedirects = cause.New("endpoint_redirects", "địa chỉ nhận chuyển hướng sang nơi khác; hãy sửa thành địa chỉ cuối cùng trong Cài đặt", "redirects are not followed")
)

// endpoint is one server.
type endpoint struct {
	name    string // in errors
	setting string // that holds its URL
	url     *url.URL
	header  http.Header
	signers []*webhooks.Webhook
	http    *http.Client
	// private are the parts of the URL that may be keys. An error page often quotes them.
	private []string
}

func newEndpoint(name, setting, address string) (*endpoint, error) {
	target, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("%s: is not a URL", setting)
	}
	parts := strings.FieldsFunc(target.Path+"?"+target.RawQuery, func(r rune) bool { return strings.ContainsRune("/?&=", r) })
	return &endpoint{
		name: name, setting: setting, url: target, http: outbound.Client(10 * time.Second),
		header:  http.Header{"User-Agent": {"Tingting"}},
		private: slices.DeleteFunc(parts, func(part string) bool { return len(part) < 8 }),
	}, nil
}

// signWith adds a Standard Webhooks signature to every request, unless secret is empty.
func (e *endpoint) signWith(setting, secret string) error {
	if secret == "" {
		return nil
	}
	signer, err := webhooks.NewWebhook(secret)
	if err != nil {
		return fmt.Errorf("%s: must be whsec_ and then base64; make one with: echo whsec_$(printf %%s $(openssl rand -hex 24) | base64)", setting)
	}
	e.signers = append(e.signers, signer)
	return nil
}

// taskID is the webhook-id of a task that brings none. Task ids start again in a
// new or restored database, and the shop would drop the new requests as repeats.
func taskID(task queue.Task) string {
	return fmt.Sprintf("evt_%x_%d", task.CreatedAt.UnixMicro(), task.ID)
}

// send makes one attempt. The status is the answer, even if the body after it
// breaks off, so there is an error only if there is no status.
func (e *endpoint) send(ctx context.Context, method string, to *url.URL, id string, body []byte) (outbound.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, to.String(), bytes.NewReader(body))
	if err != nil {
		return outbound.Reply{}, outbound.Cause(err)
	}
	request.Header = e.header.Clone()
	if len(body) > 0 && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	// The signature's time is the attempt's, because receivers refuse old ones.
	now := time.Now()
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	var signatures []string
	for _, signer := range e.signers {
		signature, err := signer.Sign(id, now, body)
		if err != nil {
			return outbound.Reply{}, err
		}
		signatures = append(signatures, signature)
	}
	if len(signatures) > 0 {
		request.Header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	}
	reply, err := outbound.Do(e.http, request, 4<<10)
	if reply.Status == 0 {
		return reply, err
	}
	return reply, nil
}

func (e *endpoint) outcome(reply outbound.Reply, err error) queue.Outcome {
	switch status := reply.Status; {
	case err != nil:
		return queue.Unreachable(errNoAnswer.With(fmt.Errorf("no answer from %s: %w", e.name, err)))
	case delivered(reply):
		return queue.Done()
	case status/100 == 3:
		// The server may have acted before it redirected, so every try could repeat the act.
		return queue.Blocked(e.refusal(reply)).NotBefore(24 * time.Hour)
	case status == http.StatusTooManyRequests:
		return queue.Wait(cmp.Or(reply.RetryAfter(), unstatedWait), e.refusal(reply))
	case status == http.StatusBadGateway, status == http.StatusServiceUnavailable, status == http.StatusGatewayTimeout:
		return queue.Unreachable(e.refusal(reply)).NotBefore(reply.RetryAfter())
	}
	return queue.Retry(e.refusal(reply)).NotBefore(reply.RetryAfter())
}

// delivered is also true for Google Apps Script, which runs the script and then
// redirects to a page that holds its answer.
func delivered(reply outbound.Reply) bool {
	return reply.Status/100 == 2 || reply.Status == http.StatusFound && redirectHost(reply) == "script.googleusercontent.com"
}

func redirectHost(reply outbound.Reply) string {
	to, err := url.Parse(reply.Header.Get("Location"))
	if err != nil {
		return ""
	}
	return strings.ToLower(to.Hostname())
}

func (e *endpoint) refusal(reply outbound.Reply) error {
	answered := fmt.Sprintf("%s answered %d", e.name, reply.Status)
	if reply.Status/100 != 3 {
		return errRefused.With(errors.New(answered + ": " + e.said(reply)))
	}
	// Only the host: the rest of the address may hold a key.
	if host := redirectHost(reply); host != "" {
		answered += " and points to " + plain.Quote(host, 80)
	}
	return errRedirects.With(fmt.Errorf("%s; set %s to the final address, or correct the path", answered, e.setting))
}

func (e *endpoint) said(reply outbound.Reply) string {
	return cmp.Or(plain.Quote(string(reply.Body), 200, e.private...), http.StatusText(reply.Status))
}
