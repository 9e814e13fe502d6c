package outbound

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
)

// answers is a Resolver that gives each look-up the next of its answers.
type answers []string

func (a *answers) LookupNetIP(context.Context, string, string) (ips []netip.Addr, _ error) {
	for ip := range strings.FieldsSeq((*a)[0]) {
		ips = append(ips, netip.MustParseAddr(ip))
	}
	*a = (*a)[1:]
	return ips, nil
}

// wouldDial returns where a connection would have gone. It makes none.
func wouldDial(t *testing.T, address string) (dialled []string, err error) {
	_, err = dialWith(t.Context(), "tcp", address, func(_ context.Context, _, to string) (net.Conn, error) {
		dialled = append(dialled, to)
		return nil, errors.New("not dialled")
	})
	return dialled, err
}

func TestASavedHostIsCheckedAtEachDial(t *testing.T) {
	private := []string{
		"127.0.0.1", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "255.255.255.255",
		"::1", "::", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "8.8.4.4 10.0.0.1", "",
	}
	resolver := answers(slices.Concat([]string{"8.8.4.4 2606:4700::1"}, private))
	RequirePublic("Shop.invalid", &resolver)
	if dialled, _ := wouldDial(t, "shop.invalid:443"); !slices.Equal(dialled, []string{"8.8.4.4:443", "[2606:4700::1]:443"}) {
		t.Errorf("a public host led to %v", dialled)
	}
	for _, answer := range private {
		if dialled, err := wouldDial(t, "SHOP.invalid:8443"); len(dialled) > 0 || !errors.Is(err, ErrNotPublic) {
			t.Errorf("%q led to %v, %v", answer, dialled, err)
		}
	}
	if dialled, _ := wouldDial(t, "n8n.invalid:5678"); !slices.Equal(dialled, []string{"n8n.invalid:5678"}) {
		t.Errorf("a host of the environment led to %v", dialled)
	}
}

func TestEveryClientIsGuarded(t *testing.T) {
	RequirePublic("guarded.invalid", &answers{"127.0.0.1"})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://guarded.invalid:9/", nil)
	if _, err := Do(Client(time.Second), request, 0); !errors.Is(err, ErrNotPublic) {
		t.Errorf("got %v", err)
	}
}
