// Package outbound makes calls to outside services that are bounded in time
// and size, follow no redirect, and fail without quoting their URL, which may
// hold a token.
package outbound

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// transport is shared by all clients. It honours HTTPS_PROXY.
var transport = &http.Transport{
	Proxy:                  proxy,
	DialContext:            Dial,
	TLSHandshakeTimeout:    10 * time.Second,
	MaxIdleConnsPerHost:    32,
	IdleConnTimeout:        30 * time.Second,
	MaxResponseHeaderBytes: 64 << 10,
}

// Client returns a client whose every call ends within timeout.
func Client(timeout time.Duration) *http.Client {
	return &http.Client{
		Timeout: timeout, Transport: transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// CloseIdle closes the idle connections, for a process that is about to be
// frozen: they would be dead when it thaws, and a send on one would hang.
func CloseIdle() { transport.CloseIdleConnections() }

// Reply is an answer that has been read and closed.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends the request and reads at most limit bytes of the answer. If the
// body breaks off, it returns the error together with what did arrive.
func Do(client *http.Client, request *http.Request, limit int64) (Reply, error) {
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, Cause(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, limit))
	return Reply{response.StatusCode, response.Header, body}, Cause(err)
}

// Cause strips the URL from an error of net/http or net/url.
func Cause(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

// RetryAfter returns the wait that the Retry-After header asks for, or zero.
func (r Reply) RetryAfter() time.Duration {
	header := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
