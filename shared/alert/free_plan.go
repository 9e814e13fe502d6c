package alert

import (
	"context"
	"time"

	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

// FreePlan is AWS's Free plan. At its end, or its credits', AWS closes the
// account. AWS may leave out either figure.
type FreePlan struct {
	EndsAt      *time.Time
	DollarsLeft *float64
}

// NoteFreePlan stores what AWS has just said: nil for an account that is paid for.
func (w *Watcher) NoteFreePlan(ctx context.Context, plan *FreePlan) error {
	if plan == nil {
		_, err := w.opts.DB.Exec(ctx, `DELETE FROM tingting.aws_free_plan`)
		return err
	}
	_, err := w.opts.DB.Exec(ctx, `
		INSERT INTO tingting.aws_free_plan (ends_at, dollars_left) VALUES ($1, $2)
		ON CONFLICT (only_row) DO UPDATE SET ends_at = excluded.ends_at, dollars_left = excluded.dollars_left, seen_at = now()`,
		plan.EndsAt, plan.DollarsLeft)
	return err
}

type notedPlan struct {
	FreePlan
	FirstSeenAt, Now time.Time
}

// FreePlanEnding is the Check that AWS is not about to close the account. What
// AWS has not repeated for a week is ignored: the shop has moved elsewhere.
func FreePlanEnding() Check {
	return newCheck(store.Rows[notedPlan](`
		SELECT ends_at, dollars_left, first_seen_at, now() FROM tingting.aws_free_plan WHERE seen_at > now() - interval '7 days'`),
		(*Watcher).freePlanProblems)
}

// urgency counts the warnings that are due. Each is news, even after an acknowledgement.
func (p notedPlan) urgency() (due int64) {
	if p.EndsAt == nil {
		due = int64(p.Now.Sub(p.FirstSeenAt) / (30 * bank.Day))
	}
	for _, days := range []time.Duration{45, 21, 7, 3, 1} {
		if p.EndsAt != nil && p.EndsAt.Sub(p.Now) <= days*bank.Day {
			due++
		}
	}
	for _, dollars := range []float64{20, 5} {
		if p.DollarsLeft != nil && *p.DollarsLeft <= dollars {
			due++
		}
	}
	return due
}

func (w *Watcher) freePlanProblems(noted []notedPlan) []Problem {
	if len(noted) == 0 || noted[0].urgency() == 0 {
		return nil
	}
	plan := noted[0]
	ends := w.say("Gói miễn phí (Free plan) hết hạn sáu tháng sau ngày mở tài khoản.", "The Free plan ends six months after the account was opened.")
	if plan.EndsAt != nil {
		ends = w.say("Gói miễn phí (Free plan) hết hạn lúc %s.", "The Free plan ends at %s.", clock(*plan.EndsAt))
	}
	if plan.DollarsLeft != nil {
		ends += w.say(" Gói hết sớm hơn nếu dùng hết %.0f USD tín dụng còn lại.", " It ends sooner if the $%.0f of credits that are left run out.", *plan.DollarsLeft)
	}
	return []Problem{{
		Key: "aws:free-plan", mark: plan.urgency(),
		Subject: w.say("AWS sẽ đóng tài khoản của shop nếu không nâng gói", "AWS will close the shop's account unless it is upgraded"),
		Text: lines(ends,
			w.say("Khi đó Tingting ngừng ghi sổ, và các khoá, cài đặt, bản sao lưu trên AWS mất theo tài khoản.",
				"Tingting then stops booking payments, and its keys, settings and backups on AWS go with the account."),
			w.next("đăng nhập AWS, mở Billing and Cost Management rồi bấm “Upgrade plan”. Tingting thường tốn dưới 1 USD mỗi tháng.",
				"sign in to AWS, open Billing and Cost Management, and tap “Upgrade plan”. Tingting usually costs under $1 a month.")),
	}}
}
