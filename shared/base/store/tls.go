package store

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

var statedMode = regexp.MustCompile(`(?:^|[?&\s])sslmode\s*=\s*'?([a-z-]+)`)

// verifyServer makes a connection to another machine check the certificate and
// its name, unless sslmode asks for less. Left alone, pgx checks nothing without
// sslmode, nor with the sslmode=require of the URLs that providers hand out.
func verifyServer(config *pgconn.Config, opts Options) error {
	var roots *x509.CertPool
	if opts.CA != "" {
		if roots = x509.NewCertPool(); !roots.AppendCertsFromPEM([]byte(opts.CA)) {
			return errors.New("TINGTING_DATABASE_CA holds no certificate")
		}
	}
	mode := os.Getenv("PGSSLMODE")
	if stated := statedMode.FindStringSubmatch(opts.URL); stated != nil {
		mode = stated[1]
	}
	mustVerify := func(host string) bool {
		isSocket := strings.HasPrefix(host, "/")
		return (mode == "" || mode == "require") && !isSocket && (roots != nil || !isLoopback(host))
	}
	secure := func(host string, c *tls.Config) {
		if c != nil && roots != nil {
			c.RootCAs = roots
		}
		if c != nil && mustVerify(host) {
			c.InsecureSkipVerify, c.ServerName = false, host
		}
	}

	secure(config.Host, config.TLSConfig)
	for _, other := range config.Fallbacks {
		secure(other.Host, other.TLSConfig)
	}
	config.Fallbacks = slices.DeleteFunc(config.Fallbacks, func(other *pgconn.FallbackConfig) bool {
		return other.TLSConfig == nil && mustVerify(other.Host)
	})
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
