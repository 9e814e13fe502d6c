package smtp

import (
	"context"
	"errors"
	"io"
	"net"
	"net/textproto"
	"regexp"
	"strings"

	"github.com/wneessen/go-mail"
)

// Kind says what a Failure is about.
type Kind int

const (
	// Silent is a server that cannot be reached, has stopped answering, or is closing.
	Silent Kind = iota
	// BadSetUp refuses the login or the sender, or cannot be talked to safely.
	BadSetUp
	// OverQuota takes nothing more for some hours.
	OverQuota
	// NotNow and BadMessage are about one message, or its recipient.
	NotNow
	BadMessage
)

// Failure is why a message was not taken.
type Failure struct {
	Kind Kind
	// MayHaveArrived says that the message was sent whole, and no answer came.
	MayHaveArrived bool
	said           string
}

func (f *Failure) Error() string { return f.said }

func (s *Server) loginFailure(err error) *Failure {
	f := &Failure{Kind: BadSetUp, said: s.quote(err.Error())}
	answer, answered := errors.AsType[*textproto.Error](err)
	_, broken := errors.AsType[net.Error](err)
	if answered && answer.Code < 500 || broken || errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		f.Kind = Silent
	}
	return f
}

// Gmail answers 550 5.4.5, and SES "454 Throttling failure: Daily message quota exceeded". A full mailbox is "over quota" too.
var aboutOurQuota = regexp.MustCompile(`(?i)\b5\.4\.5\b|daily \w+( \w+)? (quota|limit)`)

func (s *Server) sendFailure(err error) *Failure {
	refusal, ok := errors.AsType[*mail.SendError](err)
	if !ok {
		return &Failure{said: s.quote(err.Error())}
	}
	said, _, _ := strings.Cut(refusal.Error(), ", affected ")
	f := &Failure{said: s.quote(said)}
	switch code := refusal.ErrorCode(); {
	case code == 0, code == 421:
		f.MayHaveArrived = code == 0 && refusal.Reason == mail.ErrSMTPDataClose
	case aboutOurQuota.MatchString(said):
		f.Kind = OverQuota
	case code < 500:
		f.Kind = NotNow
	case code == 530, code == 535, refusal.Reason == mail.ErrSMTPMailFrom:
		f.Kind = BadSetUp
	default:
		f.Kind = BadMessage
	}
	return f
}
