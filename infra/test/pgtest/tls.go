package pgtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tingting/tingting/infra/tingting/embeddedpg"
)

// NewCertificate returns a certificate and its key, in PEM, for 127.0.0.1 and
// db.test. It signs itself, so it is also its own authority.
func NewCertificate(t testing.TB) (certificate, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "db.test"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		DNSNames: []string{"db.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	must(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

// OverTLS starts a server for this test alone that also speaks TLS. It returns the
// URLs, with no sslmode, of as many empty databases as are asked for, and the
// authority of the server's certificate. Their owner is no superuser.
func OverTLS(t testing.TB, databases int) (urls []string, ca string) {
	t.Helper()
	dir := t.TempDir()
	options := embeddedpg.Options{Binaries: binaries(), Port: QuietPort(t), Settings: []string{"fsync=off"}}
	server, err := embeddedpg.Open(t.Context(), dir, options)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })

	ca, key := NewCertificate(t)
	data, err := os.Stat(filepath.Join(dir, "data"))
	must(t, err)
	owner := data.Sys().(*syscall.Stat_t)
	for name, text := range map[string]string{"server.crt": ca, "server.key": key} {
		path := filepath.Join(dir, "data", name)
		must(t, errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chown(path, int(owner.Uid), int(owner.Gid))))
	}
	must(t, errors.Join(addRole(server), execOn(server.URL, "ALTER SYSTEM SET ssl = on", "SELECT pg_reload_conf()")))
	Eventually(t, "the server speaks TLS", func() bool {
		return execOn(strings.Replace(server.URL, "sslmode=disable", "sslmode=require", 1)) == nil
	})
	for i := range databases {
		name := fmt.Sprint("shop_", i)
		must(t, execOn(server.URL, "CREATE DATABASE "+name+" OWNER "+role))
		urls = append(urls, strings.TrimSuffix(urlOf(server, name), "?sslmode=disable"))
	}
	return urls, ca
}
