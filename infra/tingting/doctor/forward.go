package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/config"
)

// Forward asks the forward URL for its headers, which starts no workflow there.
func (r *Report) Forward(ctx context.Context, s *config.Settings) {
	const topic = "Forward URL"
	if s.ForwardURL == "" {
		return
	}
	if strings.Contains(s.ForwardURL, "/webhook-test/") {
		r.Fault(topic, errors.New("TINGTING_FORWARD_URL is n8n's test address, which works only while its editor listens"),
			"use the production URL, with /webhook/, and publish the workflow")
		return
	}
	var reply outbound.Reply
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, s.ForwardURL, nil)
	if err == nil {
		reply, err = outbound.Do(outbound.Client(patience), request, 0)
	}
	if err == nil && reply.Status >= http.StatusBadGateway {
		err = fmt.Errorf("HTTP %d", reply.Status)
	}
	if err != nil {
		r.Fault(topic, fmt.Errorf("TINGTING_FORWARD_URL does not answer: %w", outbound.Cause(err)), "start the receiver, or correct the address. Events wait until then")
		return
	}
	// Apps Script answers from another host, after the script has run.
	if to, err := url.Parse(reply.Header.Get("Location")); err == nil && reply.Status/100 == 3 && to.Host != "script.googleusercontent.com" {
		r.Fault(topic, fmt.Errorf("TINGTING_FORWARD_URL redirects (HTTP %d), and events never follow a redirect", reply.Status),
			"set the final address: often it has https://, www. or a last slash, or needs no login")
		return
	}
	r.OK(topic, "%s answers; only an event proves its path and secret", request.URL.Host)
}
