// Package smtp sends plain-text e-mail, each message to one address. A password
// travels only under TLS or on loopback, and is in no error.
package smtp

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"net"
	netmail "net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
	protocol "github.com/wneessen/go-mail/smtp"

	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/base/plain"
)

// patience bounds the login, and each message.
const patience = 10 * time.Second

// Server is a mail server, and whom its messages are from.
type Server struct {
	Host string
	From *netmail.Address

	port           int
	user, password string
	tls            *tls.Config // nil on loopback, unless the address asks for it
	startsWithTLS  bool
}

// New takes an address that package config has checked: smtp://, which must offer STARTTLS, or smtps://. It does no I/O.
func New(address string, from *netmail.Address) (*Server, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("the mail server's address cannot be read") // the error may quote the password
	}
	s := &Server{Host: u.Hostname(), From: from, port: 587, user: u.User.Username(), startsWithTLS: u.Scheme == "smtps"}
	if s.password, _ = u.User.Password(); s.startsWithTLS {
		s.port = 465
	}
	if port, err := strconv.Atoi(u.Port()); err == nil {
		s.port = port
	}
	ip, _ := netip.ParseAddr(s.Host) // a name is no loopback IP
	if s.startsWithTLS || !ip.IsLoopback() && s.Host != "localhost" {
		s.tls = &tls.Config{ServerName: s.Host}
	}
	return s, nil
}

// Session is one login. It ends with its context.
type Session struct {
	server *Server
	client *mail.Client
	link   *protocol.Client
	hangUp func()
}

// Open connects and logs in.
func (s *Server) Open(ctx context.Context) (*Session, *Failure) {
	session := &Session{server: s, hangUp: func() {}}
	dial := func(dialing context.Context, network, address string) (net.Conn, error) {
		conn, err := outbound.Dial(dialing, network, address)
		if err != nil {
			return nil, err
		}
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		session.hangUp = func() { stop(); conn.Close() }
		if s.startsWithTLS {
			return tls.Client(conn, s.tls), nil
		}
		return conn, nil
	}
	var err error
	if session.client, err = mail.NewClient(s.Host, append(s.options(), mail.WithDialContextFunc(dial))...); err == nil {
		session.link, err = session.client.DialToSMTPClientWithContext(ctx)
	}
	if err != nil {
		session.hangUp()
		return nil, s.loginFailure(err)
	}
	return session, nil
}

func (s *Server) options() []mail.Option {
	options := []mail.Option{mail.WithPort(s.port), mail.WithTimeout(patience), mail.WithHELO(s.domain()), mail.WithoutNoop(), mail.WithoutRset()}
	if s.tls == nil || s.startsWithTLS {
		options = append(options, mail.WithTLSPolicy(mail.NoTLS)) // which only leaves out STARTTLS
	} else {
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory), mail.WithTLSConfig(s.tls))
	}
	if s.user != "" {
		options = append(options, mail.WithUsername(s.user), mail.WithPassword(s.password), mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	return options
}

func (s *Server) domain() string { return s.From.Address[strings.LastIndex(s.From.Address, "@")+1:] }

// Close ends the session.
func (s *Session) Close() {
	_ = s.link.UpdateDeadline(time.Second) // what was sent has been answered
	_ = s.link.Quit()
	s.hangUp()
}

// Message is one e-mail.
type Message struct {
	// ID starts the Message-ID. An empty one is made up.
	ID                string
	To, Subject, Text string
}

var bareAddress = regexp.MustCompile(`^[\w!#$%&'*+/=?^{|}~-]+(\.[\w!#$%&'*+/=?^{|}~-]+)*@([A-Za-z0-9-]+\.)+[A-Za-z0-9-]+$`)

// IsAddress reports whether text is one address and nothing else, so that it can name no other.
func IsAddress(text string) bool { return len(text) <= 254 && bareAddress.MatchString(text) }

// Send returns what the server answered. After a Failure that is not about this message alone, close the session.
func (s *Session) Send(m Message) (string, *Failure) {
	if !IsAddress(m.To) {
		return "", &Failure{Kind: BadMessage, said: "the recipient is not one e-mail address"}
	}
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	message.FromMailAddress(s.server.From)
	message.ToMailAddress(&netmail.Address{Address: m.To})
	message.Subject(plain.Line(m.Subject))
	message.SetMessageIDWithValue(cmp.Or(m.ID, rand.Text()) + "@" + s.server.domain())
	message.SetGenHeader("Auto-Submitted", "auto-generated") // so that no holiday notice answers it
	message.SetBodyString(mail.TypeTextPlain, m.Text)
	if err := s.client.SendWithSMTPClient(s.link, message); !message.IsDelivered() {
		return "", s.server.sendFailure(err)
	}
	return s.server.quote(message.ServerResponse()), nil
}

// Send logs in for one message.
func (s *Server) Send(ctx context.Context, m Message) *Failure {
	session, failure := s.Open(ctx)
	if failure != nil {
		return failure
	}
	defer session.Close()
	_, failure = session.Send(m)
	return failure
}

func (s *Server) quote(text string) string { return plain.Quote(text, 300, s.password) }
