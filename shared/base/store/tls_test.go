package store_test

import (
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/test/pgtest"
	"github.com/tingting/tingting/shared/base/store"
)

// Nothing connects here: opening a pool only reads the URL.
func TestARemoteServerIsVerifiedUnlessTheURLAsksForLess(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]bool{
		"postgres://u@db.test/shop":                                         true,
		"postgres://u@db.test/shop?sslmode=require&channel_binding=require": true,
		"postgres://u@db.test/shop?sslmode=verify-full":                     true,
		"postgres://u@db.test,other.test/shop":                              true,
		"host=db.test user=u":                                               true,
		"postgres://u@db.test/shop?sslmode=prefer":                          false,
		"host=db.test user=u sslmode = 'disable'":                           false,
		"postgres://u@localhost/shop":                                       false,
		"postgres://u@[::1]/shop":                                           false,
	} {
		config := open(t, store.Options{URL: url}).Config().ConnConfig
		verified := config.TLSConfig != nil && !config.TLSConfig.InsecureSkipVerify && config.TLSConfig.ServerName == config.Host
		for _, other := range config.Fallbacks {
			verified = verified && other.TLSConfig != nil && !other.TLSConfig.InsecureSkipVerify
		}
		if verified != want {
			t.Errorf("%s: verified is %t", url, verified)
		}
	}
}

func TestOnlyTheGivenAuthorityIsTrusted(t *testing.T) {
	t.Parallel()
	urls, ca := pgtest.OverTLS(t, 1)
	var encrypted bool
	must(t, open(t, store.Options{URL: urls[0], CA: ca}).
		QueryRow(t.Context(), `SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()`).Scan(&encrypted))
	if !encrypted {
		t.Error("the connection has no TLS")
	}
	other, _ := pgtest.NewCertificate(t)
	for _, opts := range []store.Options{
		{URL: urls[0], CA: other},
		{URL: urls[0] + "?sslmode=verify-ca", CA: other},
		{URL: urls[0] + "?sslmode=verify-full"},
		{URL: strings.Replace(urls[0], "127.0.0.1", "localhost", 1), CA: ca}, // not a name in the certificate
	} {
		if err := open(t, opts).Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "TINGTING_DATABASE_CA_FILE") {
			t.Errorf("%s: got %v", opts.URL, err)
		}
	}
	must(t, open(t, store.Options{URL: urls[0] + "?sslmode=verify-ca", CA: ca}).Ping(t.Context()))

	if err := open(t, store.Options{URL: strings.TrimSuffix(pgtest.Empty(t).URL, "?sslmode=disable"), CA: ca}).Ping(t.Context()); err == nil ||
		!strings.Contains(err.Error(), "sslmode=disable") {
		t.Errorf("a server without TLS: got %v", err)
	}
}

func TestAMissingCAFileIsNotCalledABadURL(t *testing.T) {
	t.Parallel()
	_, err := store.Open("postgres://u:hush@db.test/shop?sslmode=verify-full&sslrootcert=/no/such.crt")
	if err == nil || !strings.Contains(err.Error(), "/no/such.crt") || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}
