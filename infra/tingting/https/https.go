// Package https gives a server of one's own its certificate, with no proxy.
package https

import (
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"github.com/tingting/tingting/shared/base/clock"
	"github.com/tingting/tingting/shared/config"
)

// retryAfter stays within Let's Encrypt's five failures an hour, at two ways of proving a name.
const retryAfter = 30 * time.Minute

// Secure returns the listener with TLS for the shop's domain. Until ctx ends it
// gets and renews the certificate and, if the port is 443, redirects port 80.
func Secure(ctx context.Context, listener net.Listener, s *config.Settings, log *slog.Logger) net.Listener {
	manager := &autocert.Manager{
		Prompt: autocert.AcceptTOS, HostPolicy: autocert.HostWhitelist(s.Domain), Email: s.AlertEmail,
		Cache: autocert.DirCache(filepath.Join(s.DataDir, "certificates")), Client: &acme.Client{DirectoryURL: s.ACMEURL},
	}
	if address := *listener.Addr().(*net.TCPAddr); address.Port == 443 {
		address.Port = 80
		redirect(ctx, address.String(), manager.HTTPHandler(nil), log)
	}
	go fetch(ctx, manager, s.Domain, log)

	settings := manager.TLSConfig()
	settings.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		hello.ServerName = cmp.Or(hello.ServerName, s.Domain) // an old gateway may not say whom it calls
		return manager.GetCertificate(hello)
	}
	return tls.NewListener(listener, settings)
}

// fetch asks before any caller does. A gateway would not wait for a certificate
// to be issued, and autocert renews only one that it has been asked for.
func fetch(ctx context.Context, manager *autocert.Manager, domain string, log *slog.Logger) {
	modern := &tls.ClientHelloInfo{ServerName: domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}}
	for {
		certificate, err := manager.GetCertificate(modern)
		if err == nil {
			log.InfoContext(ctx, "certificate ready", "domain", domain, "until", certificate.Leaf.NotAfter)
			return
		}
		log.ErrorContext(ctx, "no certificate; the domain must lead to this server, with port 443 open", "domain", domain, "error", err)
		if clock.Sleep(ctx, retryAfter) != nil {
			return
		}
	}
}

// redirect is a courtesy to whoever types the domain. The shop works without it.
func redirect(ctx context.Context, address string, handler http.Handler, log *slog.Logger) {
	server := &http.Server{Addr: address, Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { server.Close() })
	go func() {
		if err := server.ListenAndServe(); ctx.Err() == nil {
			log.WarnContext(ctx, "plain HTTP is not redirected", "error", err)
		}
	}()
}
