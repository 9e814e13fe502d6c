package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
)

// comfortableConcurrency is the three hourly jobs, a burst of webhooks and their drains, and open pay pages.
const comfortableConcurrency = 50

const rightsFix = "sign in to AWS as a user who may read Lambda, SNS and CloudWatch"

// Stack checks that AWS can run the shop, and can tell a person when it does not.
func (r *Report) Stack(ctx context.Context, stack awsadmin.Stack, email string) {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	r.subscription(ctx, stack, email)
	r.alarms(ctx, stack)
	r.concurrency(ctx, stack)
}

func (r *Report) subscription(ctx context.Context, stack awsadmin.Stack, email string) {
	const topic = "E-mail"
	switch state, err := stack.Subscription(ctx, email); {
	case err != nil:
		r.Fault(topic, err, rightsFix)
	case state == awsadmin.Confirmed:
		r.OK(topic, "alarms and alerts reach %s", email)
	case state == awsadmin.Unconfirmed:
		r.Fault(topic, fmt.Errorf("%s has not confirmed its subscription, so no alarm reaches it", email),
			"open the e-mail from AWS Notifications, which may be in spam, and confirm it within two days")
	default:
		r.Fault(topic, fmt.Errorf("%s has no subscription, so no alarm reaches it", email),
			"run `tingting setup`, which subscribes it again, and confirm the e-mail from AWS")
	}
}

func (r *Report) alarms(ctx context.Context, stack awsadmin.Stack) {
	const topic = "Alarms"
	alarms, err := stack.Alarms(ctx)
	if err != nil {
		r.Fault(topic, err, rightsFix)
		return
	}
	if len(alarms) == 0 {
		r.Fault(topic, errors.New("the stack has no alarm"), "look for drift in CloudFormation's console: they were deleted by hand")
	}
	var quiet int
	for _, alarm := range alarms {
		switch {
		case alarm.Muted:
			r.Fault(topic, fmt.Errorf("%s has its actions turned off", alarm.Name), "aws cloudwatch enable-alarm-actions --alarm-names "+alarm.Name)
		case alarm.Unfed:
			r.Note(topic, "%s is new, and in ALARM until its function's first run is counted", alarm.Name)
		case alarm.Ringing:
			r.Fault(topic, fmt.Errorf("%s is in ALARM, and sends nothing more while it stays so", alarm.Name), alarm.Description)
		default:
			quiet++
		}
	}
	if quiet > 0 {
		r.OK(topic, "%d of %d are quiet", quiet, len(alarms))
	}
}

func (r *Report) concurrency(ctx context.Context, stack awsadmin.Stack) {
	const topic = "Lambda"
	switch limit, err := stack.Concurrency(ctx); {
	case err != nil:
		r.Fault(topic, err, rightsFix)
	case limit < comfortableConcurrency:
		r.Note(topic, "this account's concurrency is %d, so a busy minute can turn webhooks away.\n"+
			"Ask for 1000 in Service Quotas > AWS Lambda > Concurrent executions, in %s. It is free", limit, stack.Region())
	default:
		r.OK(topic, "this account's concurrency is %d", limit)
	}
}
