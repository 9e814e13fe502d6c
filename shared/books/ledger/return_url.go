package ledger

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/tingting/tingting/shared/base/fault"
)

const maxReturnURL = 2000

// ReadReturnURL checks an address that the pay page will send a customer to. Tingting itself never calls it.
func ReadReturnURL(text string) (string, error) {
	if len(text) > maxReturnURL {
		return "", fault.Invalid("invalid_return_url", "return_url is longer than the limit of %d bytes", maxReturnURL)
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.User != nil || !isPrivateInTransit(address) {
		return "", fault.Invalid("invalid_return_url", "return_url must be a whole https:// address with no login in it; only localhost may have http://")
	}
	return text, nil
}

func isPrivateInTransit(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname()) // a name is no loopback IP
	return address.Scheme == "https" || address.Scheme == "http" && (ip.IsLoopback() || address.Hostname() == "localhost")
}

// WayBack is ReturnURL with order_code added, once the order is paid in full or has its deposit, and else "".
// The site's own parameters stay as it wrote them, since it may have signed them.
func (o Order) WayBack() string {
	address, err := url.Parse(o.ReturnURL)
	if o.ReturnURL == "" || err != nil || !o.isPaidInFull() && o.Status != OrderDeposited {
		return ""
	}
	const name = "order_code="
	kept := slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool { return pair == "" || strings.HasPrefix(pair, name) })
	address.RawQuery = strings.Join(append(kept, name+o.Code), "&")
	return address.String()
}
