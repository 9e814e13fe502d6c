package woocommerce

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
)

// Secret is the secret of the shop's webhooks. The empty Secret verifies nothing.
type Secret string

// WooCommerce decodes these entities in the secret before it signs.
var entities = strings.NewReplacer("&amp;", "&", "&#038;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#039;", "'", "&#39;", "'")

func (s Secret) signed(message, signature []byte) bool {
	mac := hmac.New(sha256.New, []byte(entities.Replace(string(s))))
	mac.Write(message)
	return s != "" && hmac.Equal(signature, mac.Sum(nil))
}

// Authenticate checks a webhook's signature. The signature has no time in it,
// and the delivery's id is not unique, so a repeat cannot be told from news.
func (s Secret) Authenticate(header http.Header, body []byte) error {
	given := header.Get("X-WC-Webhook-Signature")
	if given == "" {
		return fault.Unauthorized("missing_signature", "the header X-WC-Webhook-Signature is missing")
	}
	signature, err := base64.StdEncoding.DecodeString(given)
	if err != nil || !s.signed(body, signature) {
		return fault.Unauthorized("bad_signature", "the signature is wrong: the webhook's secret must be TINGTING_WOO_WEBHOOK_SECRET")
	}
	return nil
}

// SignedOrder returns the order of a link that the thank-you page's snippet made.
// What it signs is not JSON, so a buyer's link cannot pass for a webhook.
func (s Secret) SignedOrder(id, hexSignature string) (int64, bool) {
	signature, err := hex.DecodeString(hexSignature)
	if err != nil || !s.signed([]byte("pay:"+id), signature) {
		return 0, false
	}
	n, err := strconv.ParseInt(id, 10, 64)
	return n, err == nil && n > 0
}

var pingForm = regexp.MustCompile(`^webhook_id=\d+$`)

// IsPing reports whether body is the unsigned call with which WooCommerce
// tries a new webhook. It wants exactly 200.
func IsPing(body []byte) bool { return pingForm.Match(body) }

// ChangedOrder returns the id of the order that an authentic webhook is about,
// or 0 if it is about something else or a cart that is not yet an order. The
// rest of the body is not used: it may be older than what we have already read.
func ChangedOrder(header http.Header, body []byte) (int64, error) {
	var about struct {
		ID     text `json:"id"`
		Status text `json:"status"`
		Code   text `json:"code"`
	}
	if err := json.Unmarshal(body, &about); err != nil {
		return 0, fault.Invalid("malformed_json", "the body is not a JSON object with an order's id")
	}
	if topic := header.Get("X-WC-Webhook-Topic"); topic != "" && !strings.HasPrefix(topic, "order.") || Status(about.Status) == Draft {
		return 0, nil
	}
	// An order that was deleted before its webhook went is sent as the API's error.
	if about.ID == "" && about.Code != "" {
		return 0, nil
	}
	id, err := strconv.ParseInt(string(about.ID), 10, 64)
	if err != nil || id <= 0 {
		return 0, fault.Invalid("missing_field", "id is missing, or is not an order's id")
	}
	return id, nil
}
