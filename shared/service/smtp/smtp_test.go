package smtp

import (
	"crypto/tls"
	"crypto/x509"
	"maps"
	"net/http/httptest"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tingting/tingting/infra/standin"
)

const password = "a pass/word+#"

func serverAt(t *testing.T, scheme string, provider *standin.Mail) *Server {
	t.Cleanup(provider.Close)
	address := url.URL{Scheme: scheme, User: url.UserPassword(standin.MailFrom, password), Host: provider.Address}
	s, err := New(address.String(), &mail.Address{Name: "Nhà Hoa Sen", Address: standin.MailFrom})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]bool{
		"smtp://127.0.0.1:25": false, "smtp://localhost": false, "smtp://[::1]": false,
		"smtps://127.0.0.1": true, "smtp://mail.example.com": true, "smtp://192.0.2.1": true, "smtp://localhost.example.com": true,
	} {
		if s, err := New(address, nil); err != nil || (s.tls != nil) != want {
			t.Errorf("%s: TLS is not %v (%v)", address, want, err)
		}
	}
}

func TestThePasswordTravelsOnlyToAServerThatProvesItself(t *testing.T) {
	t.Parallel()
	site := httptest.NewTLSServer(nil)
	defer site.Close()
	certificate, trusted := &tls.Config{Certificates: site.TLS.Certificates}, x509.NewCertPool()
	trusted.AddCert(site.Certificate())
	for name, c := range map[string]struct {
		scheme      string
		certificate *tls.Config
		roots       *x509.CertPool
		sends       bool
	}{
		"STARTTLS":                      {"smtp", certificate, trusted, true},
		"TLS from the start":            {"smtps", certificate, trusted, true},
		"no STARTTLS":                   {"smtp", nil, trusted, false},
		"an unknown certificate":        {"smtp", certificate, x509.NewCertPool(), false},
		"an unknown one from the start": {"smtps", certificate, x509.NewCertPool(), false},
	} {
		provider := standin.NewMail(password, c.certificate, c.scheme == "smtps")
		s := serverAt(t, c.scheme, provider)
		s.tls = &tls.Config{ServerName: s.Host, RootCAs: c.roots} // as for a host that is not loopback
		failure := s.Send(t.Context(), Message{To: "lan@example.com", Subject: "a", Text: "b"})
		if c.sends != (failure == nil) || c.sends != (provider.Logins() == 1) || !c.sends && failure.Kind != BadSetUp {
			t.Errorf("%s: %+v, after %d logins", name, failure, provider.Logins())
		}
	}
}

func TestEachAnswerIsToldApart(t *testing.T) {
	t.Parallel()
	provider := standin.NewMail(password, nil, false)
	s, m := serverAt(t, "smtp", provider), Message{To: "lan@example.com", Subject: "a", Text: "b"}
	for mishap, want := range map[standin.MailMishap]Kind{
		{Code: 550, Enhanced: [3]int{5, 4, 5}, Text: "Daily user sending limit exceeded"}:                 OverQuota,
		{Code: 454, Enhanced: [3]int{4, 0, 0}, Text: "Throttling failure: Daily message quota exceeded"}:  OverQuota,
		{Code: 454, Enhanced: [3]int{4, 0, 0}, Text: "Throttling failure: Maximum sending rate exceeded"}: NotNow,
		{Code: 552, Enhanced: [3]int{5, 2, 2}, Text: "The mailbox is over quota"}:                         BadMessage,
		{Code: 421, Enhanced: [3]int{4, 7, 0}, Text: "Try again later"}:                                   Silent,
		{LoseReply: true}: Silent,
	} {
		provider.FailNext(mishap)
		if f := s.Send(t.Context(), m); f == nil || f.Kind != want || f.MayHaveArrived != mishap.LoseReply {
			t.Errorf("%+v gave %#v", mishap, f)
		}
	}
	s.From = &mail.Address{Address: "another@example.com"}
	if f := s.Send(t.Context(), m); f == nil || f.Kind != BadSetUp {
		t.Errorf("a refused sender gave %#v", f)
	}
	provider.SetPassword("another")
	if f := s.Send(t.Context(), m); f == nil || f.Kind != BadSetUp || !strings.Contains(f.Error(), "535") {
		t.Errorf("a refused login gave %#v", f)
	}
	provider.Close()
	if f := s.Send(t.Context(), m); f == nil || f.Kind != Silent {
		t.Errorf("no server gave %#v", f)
	}
}

func FuzzNoTextAddsAHeaderOrARecipient(f *testing.F) {
	f.Add("lan@example.com", "Lan\r\nBcc: other@example.com", "Chào chị\r\n.\r\nRCPT TO:<other@example.com>\r\n")
	f.Add("lan@example.com, other@example.com", "a", "b")
	f.Add("lan@example.com>\r\nRCPT TO:<other@example.com", "a", "b")
	f.Add("o'brien+x@example.com", strings.Repeat("Đơn hàng ", 22)+"\n\nX: y", "\n.\n\r.\r")
	provider := standin.NewMail("", nil, false)
	defer provider.Close()
	s, _ := New("smtp://"+url.User(standin.MailFrom).String()+"@"+provider.Address, &mail.Address{Address: standin.MailFrom})
	provider.SetPassword(password)
	s.password = password
	headers := []string{"Auto-Submitted", "Content-Transfer-Encoding", "Content-Type", "Date", "From", "Message-Id", "Mime-Version", "Subject", "To"}
	f.Fuzz(func(t *testing.T, to, subject, text string) {
		before := len(provider.Messages())
		failure := s.Send(t.Context(), Message{ID: "1-0", To: to, Subject: subject, Text: text})
		got := provider.Messages()[before:]
		if failure != nil && len(got) == 0 && (!IsAddress(to) || failure.Kind == BadMessage) {
			return
		}
		if len(got) != 1 || !slices.Equal(got[0].To, []string{to}) || !slices.Equal(slices.Sorted(maps.Keys(got[0].Header)), headers) {
			t.Errorf("the server got %+v (%v)", got, failure)
		}
	})
}
