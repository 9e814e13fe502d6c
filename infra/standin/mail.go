package standin

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// MailFrom is the address of a World's shop, and its login.
const MailFrom = "shop@example.com"

// Mail is a provider's SMTP server, which takes mail only after a login.
type Mail struct {
	Address string // its host and port
	server  *smtp.Server

	mu       sync.Mutex
	password string
	next     []MailMishap
	messages []MailMessage
	logins   int
}

// MailMessage is one that the server has taken.
type MailMessage struct {
	To            []string // of the envelope
	Header        mail.Header
	Subject, Text string
}

// MailMishap is what the server does in place of taking a message.
type MailMishap struct {
	Code     int
	Enhanced [3]int
	Text     string
	// LoseReply takes the message, and hangs up without saying so.
	LoseReply bool
}

// AddMail gives the shop a mail server.
func (w *World) AddMail() *Mail {
	password := rand.Text() + "/+"
	m := NewMail(password, nil, false)
	w.closers = append(w.closers, m.Close)
	w.Settings["TINGTING_SMTP_URL"] = (&url.URL{Scheme: "smtp", User: url.UserPassword(MailFrom, password), Host: m.Address}).String()
	w.Settings["TINGTING_EMAIL_FROM"] = MailFrom
	return m
}

// NewMail listens on loopback. With a certificate it offers STARTTLS, or else starts with TLS.
func NewMail(password string, certificate *tls.Config, startsWithTLS bool) *Mail {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	m := &Mail{Address: listener.Addr().String(), password: password}
	m.server = smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return &mailSession{server: m, conn: conn}, nil }))
	m.server.AllowInsecureAuth, m.server.TLSConfig, m.server.ErrorLog = certificate == nil, certificate, log.New(io.Discard, "", 0)
	if startsWithTLS {
		listener = tls.NewListener(listener, certificate)
	}
	go func() { _ = m.server.Serve(listener) }() // it ends with Close
	return m
}

// Close stops the server.
func (m *Mail) Close() { m.server.Close() }

// SetPassword changes the password, and returns the one before.
func (m *Mail) SetPassword(password string) (before string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, m.password = m.password, password
	return before
}

// FailNext gives the next messages one of these each.
func (m *Mail) FailNext(mishaps ...MailMishap) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.next = append(m.next, mishaps...)
}

// Messages returns them all, oldest first.
func (m *Mail) Messages() []MailMessage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.messages)
}

// Logins counts those that were tried.
func (m *Mail) Logins() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.logins
}

type mailSession struct {
	server   *Mail
	conn     *smtp.Conn
	loggedIn bool
	to       []string
}

func (s *mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *mailSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		s.server.mu.Lock()
		defer s.server.mu.Unlock()
		s.server.logins++
		if s.loggedIn = user == MailFrom && password == s.server.password; !s.loggedIn {
			return &smtp.SMTPError{Code: 535, EnhancedCode: smtp.EnhancedCode{5, 7, 8}, Message: "Username and Password not accepted"}
		}
		return nil
	}), nil
}

func (s *mailSession) Mail(from string, _ *smtp.MailOptions) error {
	switch {
	case !s.loggedIn:
		return &smtp.SMTPError{Code: 530, EnhancedCode: smtp.EnhancedCode{5, 7, 0}, Message: "Authentication Required"}
	case from != MailFrom:
		return &smtp.SMTPError{Code: 553, EnhancedCode: smtp.EnhancedCode{5, 7, 1}, Message: "Sender address rejected"}
	}
	return nil
}

// Rcpt knows every address but those at unknown.example.
func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasSuffix(to, "@unknown.example") {
		return &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "No such user"}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	parsed, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	if parsed.Header.Get("Content-Transfer-Encoding") == "quoted-printable" {
		parsed.Body = quotedprintable.NewReader(parsed.Body)
	}
	text, unreadText := io.ReadAll(parsed.Body)
	subject, unreadSubject := new(mime.WordDecoder).DecodeHeader(parsed.Header.Get("Subject"))
	if err := errors.Join(unreadText, unreadSubject); err != nil {
		return err
	}
	m := s.server
	m.mu.Lock()
	defer m.mu.Unlock()
	var mishap MailMishap
	if len(m.next) > 0 {
		mishap, m.next = m.next[0], m.next[1:]
	}
	if mishap.Code != 0 {
		return &smtp.SMTPError{Code: mishap.Code, EnhancedCode: mishap.Enhanced, Message: mishap.Text}
	}
	m.messages = append(m.messages, MailMessage{s.to, parsed.Header, subject, strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))})
	if mishap.LoseReply {
		return s.conn.Conn().Close()
	}
	return nil
}

func (s *mailSession) Reset()        { s.to = nil }
func (s *mailSession) Logout() error { return nil }
