package zalo

import (
	"context"
	"fmt"
	"time"

	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/service/zalo"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/vietnam/bank"
	"github.com/tingting/tingting/shared/vietnam/phone"
)

// attempt is what came of one request.
type attempt struct {
	id      string
	answer  string
	failure *zalo.Failure // nil if Zalo took the message
}

func (s *Sender) request(ctx context.Context, access token.Access, m Message) attempt {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	zaloID, failure := s.Business.Send(ctx, access.Token, zalo.TemplateMessage{
		Phone: phone.International(m.Phone), TemplateID: m.Template, Data: m.Data, TrackingID: m.ID,
	})
	switch {
	case failure == nil:
		return attempt{id: m.ID, answer: "msg_id " + zaloID}
	case failure.Class == zalo.NoAnswer:
		return attempt{m.ID, "no clear answer from Zalo: " + failure.Detail, failure}
	}
	return attempt{m.ID, failure.Detail, failure}
}

func (a attempt) state() state {
	switch {
	case a.failure == nil:
		return sent
	case zalo.RemedyFor(a.failure) == zalo.Unclear:
		return unknown
	}
	return refused
}

func (a attempt) outcome(now time.Time) queue.Outcome {
	if a.failure == nil {
		return queue.Done().Saying(a.answer)
	}
	because := func(what string) error { return fmt.Errorf("%s (%w)", what, a.failure) }
	switch zalo.RemedyFor(a.failure) {
	case zalo.TryAgain:
		return queue.Unreachable(because("cannot reach Zalo"))
	case zalo.ReadToken:
		return queue.Blocked(because("Zalo refuses the stored access token; see `tingting status`"))
	case zalo.NextMinute:
		return queue.Wait(time.Minute, because("Zalo asks for a pause"))
	case zalo.NextMorning:
		return queue.Retry(because("Zalo does not take this message before 07:00")).NotBefore(untilMorning(now))
	case zalo.OAQuota:
		return queue.Wait(untilMorning(now), because("the OA's quota at Zalo is used up for today"))
	case zalo.AddFunds:
		return queue.Blocked(because("add funds to the OA's ZBS account, or renew its plan"))
	case zalo.FixSetUp:
		return queue.Blocked(because("check that the Zalo app is active and may send ZBS messages for this OA"))
	case zalo.BadRecipient:
		return queue.Fail(because("Zalo cannot send to this phone"))
	case zalo.BadMessage:
		return queue.Fail(because("Zalo refuses the template or its values"))
	}
	return unknownOutcome(a.answer)
}

func unknownOutcome(why string) queue.Outcome {
	return queue.Fail(fmt.Errorf("it is unknown whether Zalo sent this message (%s); only a confirmed retry of its run sends it again", why))
}

// untilMorning is the time to the next 07:00 in Vietnam, when Zalo's night ban ends.
func untilMorning(now time.Time) time.Duration {
	morning := bank.StartOfDay(now).Add(7 * time.Hour)
	if !morning.After(now) {
		morning = morning.Add(bank.Day)
	}
	return morning.Sub(now)
}
