package woocommerce

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// WebhookPath is our route for the shop's webhooks.
const WebhookPath = "/webhooks/woocommerce"

// webhookName is how we know our webhooks after our address has changed, and how the snippet finds one.
const webhookName = "Tingting"

var topics = []string{"order.created", "order.updated", "order.deleted", "order.restored"}

// WebhookState is whether the shop sends us one topic.
type WebhookState string

const (
	Active WebhookState = "active"
	Paused WebhookState = "paused"
	// Disabled is what WooCommerce sets after seven failures in a row.
	Disabled  WebhookState = "disabled"
	Missing   WebhookState = "missing"
	Elsewhere WebhookState = "elsewhere" // it is sent to an address that is no longer ours
)

// Webhook is our webhook for one topic.
type Webhook struct {
	ID    int64
	Topic string
	State WebhookState
}

type webhookJSON struct {
	ID     int64        `json:"id,omitempty"`
	Name   string       `json:"name"`
	Status WebhookState `json:"status"`
	Topic  string       `json:"topic"`
	URL    string       `json:"delivery_url"`
	Secret Secret       `json:"secret,omitempty"` // the shop never shows it
}

// Webhooks returns the state of each topic that we need. publicURL is our own
// address; if it is empty, the webhooks are known by their names alone.
func (c *Client) Webhooks(ctx context.Context, publicURL string) ([]Webhook, error) {
	all, err := c.allWebhooks(ctx)
	if err != nil {
		return nil, err
	}
	var ours []Webhook
	for _, topic := range topics {
		ours = append(ours, findWebhook(all, topic, publicURL))
	}
	return ours, nil
}

func findWebhook(all []webhookJSON, topic, publicURL string) Webhook {
	found := Webhook{Topic: topic, State: Missing}
	for _, w := range all {
		named := w.Name == webhookName+" "+topic
		toUs := strings.TrimSuffix(w.URL, "/") == publicURL+WebhookPath || publicURL == "" && named
		switch {
		case w.Topic != topic:
		case toUs && found.State != Active:
			found.ID, found.State = w.ID, w.Status
		case named && found.State == Missing:
			found.ID, found.State = w.ID, Elsewhere
		}
	}
	return found
}

func (c *Client) allWebhooks(ctx context.Context) (all []webhookJSON, err error) {
	const maxPages = 10
	for page := 1; page <= maxPages; page++ {
		rows, _, err := get[[]webhookJSON](ctx, c, "/webhooks", url.Values{"per_page": {strconv.Itoa(PageSize)}, "page": {strconv.Itoa(page)}})
		if all = append(all, rows...); err != nil || len(rows) < PageSize {
			return all, err
		}
	}
	return nil, fmt.Errorf("WooCommerce has more than %d webhooks", maxPages*PageSize)
}

// SetUpWebhooks makes the shop send every topic to publicURL, signed with
// secret, and returns the webhooks as they were before. A repeat adds none.
func (c *Client) SetUpWebhooks(ctx context.Context, publicURL string, secret Secret) ([]Webhook, error) {
	before, err := c.Webhooks(ctx, publicURL)
	if err != nil {
		return nil, err
	}
	for _, w := range before {
		// An active one is written too, as its secret cannot be read and may be an old one.
		method, route := http.MethodPut, "/webhooks/"+strconv.FormatInt(w.ID, 10)
		if w.State == Missing {
			method, route = http.MethodPost, "/webhooks"
		}
		wanted := webhookJSON{Name: webhookName + " " + w.Topic, Status: Active, Topic: w.Topic, URL: publicURL + WebhookPath, Secret: secret}
		saved, err := write[webhookJSON](ctx, c, method, route, wanted)
		if err != nil {
			return nil, fmt.Errorf("the webhook for %s: %w", w.Topic, err)
		}
		if saved.Status != Active {
			return nil, fmt.Errorf("WooCommerce left the webhook for %s %s", w.Topic, c.quote(string(saved.Status)))
		}
	}
	return before, nil
}

// Stopped returns those of webhooks that do not reach us.
func Stopped(webhooks []Webhook) []Webhook {
	return slices.DeleteFunc(slices.Clone(webhooks), func(w Webhook) bool { return w.State == Active })
}

// Describe lists webhooks for an operator: "order.created is disabled, order.deleted is missing".
func Describe(webhooks []Webhook) string {
	var parts []string
	for _, w := range webhooks {
		parts = append(parts, w.Topic+" is "+string(w.State))
	}
	return strings.Join(parts, ", ")
}
