package woocommerce

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tingting/tingting/shared/base/outbound"
)

var (
	// ErrNoAnswer means that the shop could not be reached, or its reply broke
	// off. A change may have been made all the same.
	ErrNoAnswer = errors.New("WooCommerce did not answer")
	// ErrNoOrder means that WooCommerce itself says there is no such order. Any other 404 is not this.
	ErrNoOrder = errors.New("WooCommerce has no such order")
)

// Refusal is a reply that is not what was asked for.
type Refusal struct {
	Status     int
	Code       string // WordPress's; empty if something else answered
	RetryAfter time.Duration

	words string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("WooCommerce answered HTTP %d: %s", r.Status, r.words)
}

// Is goes by the code, as a missing order is 404 to a read but 400 to a change.
func (r *Refusal) Is(target error) bool {
	return target == ErrNoOrder && r.Code == "woocommerce_rest_shop_order_invalid_id"
}

// NeedsPerson reports whether the keys or the address are wrong, so that no call can succeed.
func (r *Refusal) NeedsPerson() bool {
	return r.Code == "rest_no_route" || r.Status/100 == 3 || r.Code != "" && r.isDenial()
}

func (r *Refusal) isDenial() bool {
	return r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden
}

func (c *Client) refusal(reply outbound.Reply) *Refusal {
	var answer struct{ Code, Message string }
	_ = json.Unmarshal(reply.Body, &answer) // a host's error page has neither
	r := &Refusal{Status: reply.Status, Code: c.quote(answer.Code), RetryAfter: reply.RetryAfter()}
	said := c.quote(answer.Code + " " + answer.Message)
	switch {
	case reply.Status/100 == 3:
		r.words = "it redirects to " + c.quote(origin(reply.Header.Get("Location"))) + "; set TINGTING_WOO_URL to the shop's final address"
	case r.Code == "" && reply.Status >= http.StatusInternalServerError:
		r.words = "the shop is down"
	case r.Code == "":
		r.words = "the reply is not from its API; check TINGTING_WOO_URL, and that no firewall, maintenance page or PHP warning is in the way"
	case r.Code == "rest_no_route":
		r.words = said + " Check that WooCommerce is active on this WordPress"
	case r.Code == "woocommerce_rest_authentication_error":
		r.words = said + " Check TINGTING_WOO_KEY and TINGTING_WOO_SECRET; the key needs Read/Write"
	case r.isDenial():
		r.words = said + " It took no key. Check TINGTING_WOO_KEY, that its user manages the shop, and that WordPress sees HTTPS;" +
			" if the host drops the Authorization header, set TINGTING_WOO_KEYS_IN=query"
	default:
		r.words = said
	}
	return r
}

// origin is where a redirect leads, without the part that we asked for.
func origin(location string) string {
	to, err := url.Parse(location)
	if err != nil || location == "" {
		return "another address"
	}
	to.RawQuery, to.User = "", nil
	home, _, _ := strings.Cut(to.String(), "/wp-json/")
	return home
}
