// Package woocommerce calls a shop's REST API, version 3, and reads its
// webhooks. No error that it returns holds the shop's keys.
package woocommerce

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
)

const (
	requestTimeout = 20 * time.Second
	maxReply       = 16 << 20
	// PageSize is the most rows that WooCommerce lists at once.
	PageSize = 100
)

// Keys are a consumer key and its secret.
type Keys struct {
	Key, Secret string
	// InQuery sends them in the address, for a host that drops the Authorization header.
	InQuery bool
}

// Client calls one shop.
type Client struct {
	site string
	keys Keys
	http *http.Client
	// plainPermalinks is set once the shop has answered only at its /index.php address.
	plainPermalinks atomic.Bool
}

// New returns a client for the WordPress at site, its home address.
func New(site string, keys Keys) *Client {
	// People also paste the address of the API, or of the page where they made the keys.
	site += "/"
	for _, part := range []string{"/index.php/", "/wp-json/", "/wp-admin/"} {
		site, _, _ = strings.Cut(site, part)
	}
	return &Client{site: strings.TrimRight(site, "/"), keys: keys, http: outbound.Client(requestTimeout)}
}

// get reads route into a Result. The first time that the usual address leads to
// a page and not to the API, it tries the one for plain permalinks.
func get[Result any](ctx context.Context, c *Client, route string, query url.Values) (Result, http.Header, error) {
	// A cache in front of WordPress must not answer with an order as it used to be.
	query.Set("_", rand.Text())
	call := request{method: http.MethodGet, route: route, query: query, plainPermalinks: c.plainPermalinks.Load()}
	reply, err := c.send(ctx, call)
	if err == nil && !call.plainPermalinks && isPage(reply) {
		call.plainPermalinks = true
		if second, err := c.send(ctx, call); err == nil && json.Valid(second.Body) {
			c.plainPermalinks.Store(true)
			reply = second
		}
	}
	if err != nil {
		return *new(Result), nil, err
	}
	result, err := decode[Result](c, reply)
	return result, reply.Header, err
}

func isPage(reply outbound.Reply) bool {
	return (reply.Status < http.StatusBadRequest || reply.Status == http.StatusNotFound) && !json.Valid(reply.Body)
}

// write sends a change, always by POST: WooCommerce takes that for PUT, which some
// hosts refuse. Every caller has read first, so the form of the address is known.
func write[Result, Body any](ctx context.Context, c *Client, route string, body Body) (Result, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return *new(Result), err
	}
	reply, err := c.send(ctx, request{method: http.MethodPost, route: route, body: encoded, plainPermalinks: c.plainPermalinks.Load()})
	if err != nil {
		return *new(Result), err
	}
	return decode[Result](c, reply)
}

type request struct {
	method, route   string
	query           url.Values
	body            []byte
	plainPermalinks bool
}

func (c *Client) address(call request) string {
	path, query := "/wp-json/wc/v3"+call.route, url.Values{}
	maps.Copy(query, call.query)
	if call.plainPermalinks {
		// rest_route alone would reach the API, but keys count only where the path has wp-json/wc.
		path = "/index.php" + path
		query.Set("rest_route", "/wc/v3"+call.route)
	}
	if c.keys.InQuery {
		query.Set("consumer_key", c.keys.Key)
		query.Set("consumer_secret", c.keys.Secret)
	}
	return strings.TrimSuffix(c.site+path+"?"+query.Encode(), "?")
}

func (c *Client) send(ctx context.Context, call request) (outbound.Reply, error) {
	r, err := http.NewRequestWithContext(ctx, call.method, c.address(call), bytes.NewReader(call.body))
	if err != nil {
		return outbound.Reply{}, fmt.Errorf("TINGTING_WOO_URL is not a usable address: %w", outbound.Cause(err))
	}
	r.Header.Set("Accept", "application/json")
	r.Header.Set("User-Agent", "Tingting")
	if call.body != nil {
		r.Header.Set("Content-Type", "application/json")
	}
	if !c.keys.InQuery {
		r.SetBasicAuth(c.keys.Key, c.keys.Secret)
	}
	reply, err := outbound.Do(c.http, r, maxReply)
	if err != nil {
		return reply, fmt.Errorf("%w: %s", ErrNoAnswer, c.quote(err.Error()))
	}
	// A theme's file that was saved with a byte order mark puts one before every reply.
	reply.Body = bytes.TrimLeft(reply.Body, "\uFEFF \t\r\n")
	return reply, nil
}

func decode[Result any](c *Client, reply outbound.Reply) (Result, error) {
	var result Result
	if reply.Status/100 != 2 || !json.Valid(reply.Body) {
		return result, c.refusal(reply)
	}
	if err := json.Unmarshal(reply.Body, &result); err != nil {
		return result, fmt.Errorf("WooCommerce's answer has an unknown form: %s", c.quote(err.Error()))
	}
	return result, nil
}

func (c *Client) quote(s string) string {
	basic := base64.StdEncoding.EncodeToString([]byte(c.keys.Key + ":" + c.keys.Secret))
	return plain.Quote(s, 200, c.keys.Key, c.keys.Secret, basic)
}
