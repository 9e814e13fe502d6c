package outbound

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// Resolver finds a host's addresses, as a net.Resolver does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// guarded holds the Resolver of each host that must be public. It belongs to the
// process, as the transport does, so that no caller can forget it.
var guarded sync.Map

// RequirePublic makes every later connection to host fail unless all its
// addresses are public at that moment. No proxy is used for it, since a proxy would look the host up itself.
func RequirePublic(host string, resolver Resolver) { guarded.Store(strings.ToLower(host), resolver) }

// ErrNotPublic refuses a connection that a saved address would make into a private network.
var ErrNotPublic = errors.New("a saved address must lead to a public IP; only the environment can give a private one")

// notPublic are the ranges that netip takes for global, though they are private, reserved, or carry an IPv4 address.
var notPublic = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
	"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20",
}

// Public reports whether an IP is on the open internet.
func Public(ip netip.Addr) bool {
	ip = ip.Unmap()
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && (ip.Is4() || within("2000::/3")) && !slices.ContainsFunc(notPublic, within)
}

const dialTimeout = 10 * time.Second

// Dial connects as every Client does, for a protocol other than HTTP.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return dialWith(ctx, network, address, (&net.Dialer{Timeout: dialTimeout}).DialContext)
}

func dialWith(ctx context.Context, network, address string, dial func(context.Context, string, string) (net.Conn, error)) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(address) // dial refuses what this cannot read
	resolver, isGuarded := guarded.Load(strings.ToLower(host))
	if !isGuarded {
		return dial(ctx, network, address)
	}
	ips, err := resolver.(Resolver).LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if len(ips) == 0 || slices.ContainsFunc(ips, func(ip netip.Addr) bool { return !Public(ip) }) {
		return nil, fmt.Errorf("%s: %w", host, ErrNotPublic)
	}
	// The IP that was checked is the one dialled: a second look-up could give another.
	for _, ip := range ips {
		share, cancel := context.WithTimeout(ctx, max(dialTimeout/time.Duration(len(ips)), 2*time.Second))
		conn, failed := dial(share, network, net.JoinHostPort(ip.Unmap().String(), port))
		cancel()
		if err = failed; err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func proxy(request *http.Request) (*url.URL, error) {
	if _, isGuarded := guarded.Load(strings.ToLower(request.URL.Hostname())); isGuarded {
		return nil, nil
	}
	return http.ProxyFromEnvironment(request)
}
