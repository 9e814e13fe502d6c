package woocommerce

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// WebhookPath is our route for the shop's webhooks.
const WebhookPath = "/webhooks/woocommerce"

// webhookName is how we know our webhooks after our address has changed, and how the snippet finds one.
const webhookName = "Tingting"

// snippetTopic is that of the webhook which the snippet looks for.
const snippetTopic = "order.updated"

var topics = []string{"order.created", snippetTopic, "order.deleted", "order.restored"}

// WebhookState is whether the shop sends us one topic.
type WebhookState string

const (
	Active WebhookState = "active"
	Paused WebhookState = "paused"
	// Disabled is what WooCommerce sets after seven failures in a row.
	Disabled  WebhookState = "disabled"
	Missing   WebhookState = "missing"
	Elsewhere WebhookState = "elsewhere" // it is sent to an address that is no longer ours
	Renamed   WebhookState = "renamed"   // it reaches us, but the snippet does not find it
)

// Webhook is our webhook for one topic.
type Webhook struct {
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
	return states(all, publicURL), nil
}

func states(all []webhookJSON, publicURL string) (ours []Webhook) {
	for _, topic := range topics {
		state := Missing
		for _, w := range findOurs(all, topic, publicURL) {
			switch {
			case state == Active:
			case topic == snippetTopic && w.Status == Active && !w.isNamed(topic):
				state = Renamed
			case publicURL == "" || w.goesTo(publicURL):
				state = w.Status
			case state == Missing:
				state = Elsewhere
			}
		}
		ours = append(ours, Webhook{topic, state})
	}
	return ours
}

func (w webhookJSON) goesTo(publicURL string) bool {
	return strings.TrimSuffix(w.URL, "/") == publicURL+WebhookPath
}

func (w webhookJSON) isNamed(topic string) bool {
	name, _, _ := strings.Cut(w.Name, " (")
	return name == webhookName+" "+topic
}

// findOurs may find several: one made by hand, or by two people at once.
func findOurs(all []webhookJSON, topic, publicURL string) []webhookJSON {
	return slices.DeleteFunc(slices.Clone(all), func(w webhookJSON) bool {
		return w.Topic != topic || !w.isNamed(topic) && !w.goesTo(publicURL)
	})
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
// Methods other than BankTransfer alone go in a name, where the snippet reads them.
func (c *Client) SetUpWebhooks(ctx context.Context, publicURL string, secret Secret, methods ...string) ([]Webhook, error) {
	all, err := c.allWebhooks(ctx)
	if err != nil {
		return nil, err
	}
	for _, topic := range topics {
		wanted := webhookJSON{Name: webhookName + " " + topic, Status: Active, Topic: topic, URL: publicURL + WebhookPath, Secret: secret}
		if topic == snippetTopic && len(methods) > 0 && !slices.Equal(methods, []string{BankTransfer}) {
			wanted.Name += " (" + strings.Join(methods, ",") + ")"
		}
		ours := findOurs(all, topic, publicURL)
		if len(ours) == 0 {
			if err := c.saveWebhook(ctx, "/webhooks", wanted); err != nil {
				return nil, err
			}
		}
		// An active one is written too, as its secret cannot be read and may be an old one.
		for _, w := range ours {
			if err := c.saveWebhook(ctx, "/webhooks/"+strconv.FormatInt(w.ID, 10), wanted); err != nil {
				return nil, err
			}
		}
	}
	return states(all, publicURL), nil
}

func (c *Client) saveWebhook(ctx context.Context, route string, wanted webhookJSON) error {
	saved, err := write[webhookJSON](ctx, c, route, wanted)
	if err != nil {
		return fmt.Errorf("the webhook for %s: %w", wanted.Topic, err)
	}
	if saved.Status != Active {
		return fmt.Errorf("WooCommerce left the webhook for %s %s", wanted.Topic, c.quote(string(saved.Status)))
	}
	return nil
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
