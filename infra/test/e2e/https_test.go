package e2e_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/infra/test/rig"
)

// everyNameIsThisMachine is the name server of the certificate authority.
func everyNameIsThisMachine(t *testing.T) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	server := &dns.Server{Listener: listener, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		answer := new(dns.Msg).SetReply(query)
		if q := query.Question[0]; q.Qtype == dns.TypeA {
			answer.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: q.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.IPv4(127, 0, 0, 1)}}
		}
		_ = w.WriteMsg(answer) // the authority notices
	})}
	go server.ActivateAndServe() //nolint:errcheck // it ends with its listener
	return listener.Addr().String()
}

// newPebble is Let's Encrypt's test authority. It checks a name on this port, and
// its certificates live this many seconds.
func newPebble(t *testing.T, port int, life uint64) (server *httptest.Server, roots *x509.CertPool) {
	for name, value := range map[string]string{"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"} {
		os.Setenv(name, value)
	}
	quiet, store := log.New(io.Discard, "", 0), db.NewMemoryStore()
	authority := ca.New(quiet, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {ValidityPeriod: life}})
	front := wfe.New(quiet, store, va.New(quiet, port, port, false, everyNameIsThisMachine(t), store), authority, []string{"pebble.example"}, false, false, 1, 1)
	server, roots = httptest.NewTLSServer(front.Handler()), x509.NewCertPool()
	t.Cleanup(server.Close)
	roots.AddCert(authority.GetRootCert(0).Cert)
	return server, roots
}

// domainShop is `serve` with TINGTING_DOMAIN, and a browser that trusts its authority.
type domainShop struct {
	*rig.Rig
	authority *httptest.Server
	browser   *http.Client
}

const shopDomain = "pay.shop.example"

func newDomainShop(t *testing.T, life uint64) domainShop {
	t.Parallel()
	r, port := rig.New(t, pgtest.New(t)), pgtest.QuietPort(t)
	authority, roots := newPebble(t, port, life)
	address, trusted := fmt.Sprint("127.0.0.1:", port), filepath.Join(r.Dir, "authority.pem")
	if err := os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	r.Settings["TINGTING_DOMAIN"], r.Settings["TINGTING_LISTEN"] = "Pay.Shop.Example", address
	r.Settings["TINGTING_ACME_URL"], r.Settings["SSL_CERT_FILE"] = authority.URL+wfe.DirectoryPath, trusted
	return domainShop{r, authority, &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true, ForceAttemptHTTP2: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}}}
}

// serial is that of the certificate with which the shop answers, or "".
func (s domainShop) serial(host string) string {
	reply, err := s.browser.Get("https://" + host + "/healthz")
	if err != nil {
		return ""
	}
	defer reply.Body.Close()
	return reply.TLS.PeerCertificates[0].SerialNumber.String()
}

func TestADomainGetsItsCertificateUnaskedAndKeepsItOverARestart(t *testing.T) {
	s := newDomainShop(t, 3600)
	server := s.Serve(t)
	server.Await(t, "certificate ready")
	first := s.serial(shopDomain)
	if first == "" || s.serial("other.example") != "" {
		t.Fatal("the shop does not answer to its own name alone")
	}
	request, _ := http.NewRequest(http.MethodPost, "https://"+shopDomain+"/v1/orders", strings.NewReader(`{"reference":"a","amount":5000}`))
	request.Header.Set("Authorization", "Bearer "+s.Settings["TINGTING_API_KEY"])
	reply, err := s.browser.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	order, _ := io.ReadAll(reply.Body)
	if reply.Body.Close(); !strings.Contains(string(order), `"https://`+shopDomain+`/pay/`) {
		t.Errorf("the pay link is not the domain's: %s", order)
	}

	server.Signal(syscall.SIGTERM)
	s.authority.Close()
	s.Serve(t)
	if again := s.serial(shopDomain); again != first {
		t.Errorf("after a restart the certificate is %q, and was %q", again, first)
	}
}

func TestACertificateIsRenewedWhileServing(t *testing.T) {
	s := newDomainShop(t, 8)
	s.Serve(t).Await(t, "certificate ready")
	seen := map[string]bool{"": true}
	pgtest.Eventually(t, "a second certificate is in use", func() bool {
		seen[s.serial(shopDomain)] = true
		return len(seen) > 2
	})
}
