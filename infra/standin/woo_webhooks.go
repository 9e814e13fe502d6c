package standin

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// WooWebhook is a webhook as the shop stores it.
type WooWebhook struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	Topic  string `json:"topic"`
	URL    string `json:"delivery_url"`
	Secret string `json:"secret,omitempty"`
	// Pinged is the status with which its ping was answered.
	Pinged int `json:"-"`

	failures int
}

type wooDue struct {
	webhook *WooWebhook
	order   int64
}

// WooDelivery is a webhook whose body is fixed, so that it can be sent late or twice.
type WooDelivery struct {
	Webhook
	from *WooWebhook
}

// AddWebhook stores a webhook that staff or another program made. It sends no ping.
func (s *Woo) AddWebhook(w WooWebhook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.ID = int64(len(s.webhooks) + 1)
	s.webhooks = append(s.webhooks, &w)
}

// Webhooks returns the webhooks, oldest first.
func (s *Woo) Webhooks() (all []WooWebhook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.webhooks {
		all = append(all, *w)
	}
	return all
}

// SetWebhookStatus sets the status of every webhook of a topic.
func (s *Woo) SetWebhookStatus(topic, status string) {
	s.EditWebhooks(topic, func(w *WooWebhook) { w.Status = status })
}

// EditWebhooks changes every webhook of a topic, as staff would in WordPress.
func (s *Woo) EditWebhooks(topic string, edit func(*WooWebhook)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.webhooks {
		if w.Topic == topic {
			edit(w)
		}
	}
}

func (s *Woo) listWebhooks() []WooWebhook {
	listed := []WooWebhook{}
	for _, w := range slices.Backward(s.webhooks) {
		listed = append(listed, WooWebhook{ID: w.ID, Name: w.Name, Status: w.Status, Topic: w.Topic, URL: w.URL})
	}
	return listed
}

// saveWebhook makes one if id is 0. Turning one on again does not reset its count of failures.
func (s *Woo) saveWebhook(id int64, body []byte) wooReply {
	if id > int64(len(s.webhooks)) {
		return wooError(http.StatusBadRequest, "woocommerce_rest_shop_webhook_invalid_id", "ID is invalid.")
	}
	reply := wooReply{status: http.StatusOK}
	if id == 0 {
		id = int64(len(s.webhooks) + 1)
		reply = wooReply{status: http.StatusCreated, ping: &WooWebhook{ID: id, Status: "active"}}
		s.webhooks = append(s.webhooks, reply.ping)
	}
	if err := json.Unmarshal(body, s.webhooks[id-1]); err != nil {
		return wooError(http.StatusBadRequest, "rest_invalid_json", "Invalid JSON body passed.")
	}
	reply.body = s.listWebhooks()[int64(len(s.webhooks))-id]
	return reply
}

func (s *Woo) ping(ctx context.Context, w *WooWebhook) {
	s.mu.Lock()
	to := w.URL
	s.mu.Unlock()
	form := Webhook{http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, fmt.Appendf(nil, "webhook_id=%d", w.ID)}
	answer, _ := wooCall(ctx, form, to) // the webhook is made whatever comes of its ping
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Pinged = answer.Status
}

func wooCall(ctx context.Context, call Webhook, to string) (WebhookAnswer, error) {
	if !strings.HasPrefix(to, "http://127.0.0.1:") {
		return WebhookAnswer{}, errors.New("standin: the shop calls only loopback")
	}
	return call.Deliver(ctx, to)
}

func (s *Woo) schedule(topic string, order int64) {
	for _, w := range s.webhooks {
		if w.Topic == topic && w.Status == "active" {
			s.due = append(s.due, wooDue{w, order})
		}
	}
}

// TakeDue empties the scheduler, and returns its webhooks with the orders as
// they stand now. One that is never given to Send is lost.
func (s *Woo) TakeDue() (deliveries []WooDelivery) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, due := range s.due {
		w, order := due.webhook, s.orders[due.order]
		var payload any
		switch {
		case w.Topic == "order.deleted":
			payload = gatewayObject{"id": due.order}
		case order == nil:
			payload = wooError(http.StatusNotFound, "woocommerce_rest_shop_order_invalid_id", "Invalid ID.").body
		default:
			payload = order.object("")
		}
		body, _ := json.Marshal(payload) // text and numbers always encode
		header := http.Header{"Content-Type": {"application/json"}}
		for name, value := range map[string]string{
			"Source": s.URL + "/", "Topic": w.Topic, "Resource": "order", "Event": strings.TrimPrefix(w.Topic, "order."),
			"ID": strconv.FormatInt(w.ID, 10), "Signature": base64.StdEncoding.EncodeToString(wooMAC(w.Secret, body)),
			"Delivery-ID": fmt.Sprintf("%x", wooMAC("delivery", fmt.Append(nil, w.ID, s.now().Unix()))[:16]), // shared by a second's deliveries
		} {
			header.Set("X-WC-Webhook-"+name, value)
		}
		deliveries = append(deliveries, WooDelivery{Webhook{header, body}, w})
	}
	s.due = nil
	return deliveries
}

// Send makes each call once, and returns how many failed. The seventh failure in a row disables a webhook.
func (s *Woo) Send(ctx context.Context, deliveries ...WooDelivery) (failed int) {
	for _, d := range deliveries {
		s.mu.Lock()
		to := d.from.URL
		s.mu.Unlock()
		answer, err := wooCall(ctx, d.Webhook, to)

		s.mu.Lock()
		if err == nil && answer.Status >= http.StatusOK && answer.Status <= http.StatusFound {
			d.from.failures = 0
		} else {
			failed++
			d.from.failures++
		}
		if d.from.failures >= 7 {
			d.from.Status = "disabled"
		}
		s.mu.Unlock()
	}
	return failed
}

func wooMAC(secret string, message []byte) []byte {
	mac := hmac.New(sha256.New, []byte(html.UnescapeString(secret)))
	mac.Write(message)
	return mac.Sum(nil)
}
