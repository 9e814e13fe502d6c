package awsadmin

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"
)

// Subscription says whether the stack's e-mail reaches an address.
type Subscription int

const (
	// Absent is also what becomes of a subscription that nobody confirms within two days.
	Absent Subscription = iota
	Unconfirmed
	Confirmed
)

// Subscription returns the state of one address.
func (s Stack) Subscription(ctx context.Context, email string) (Subscription, error) {
	state := Absent
	pages := sns.NewListSubscriptionsByTopicPaginator(sns.NewFromConfig(s.AWS), &sns.ListSubscriptionsByTopicInput{TopicArn: &s.Topic})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return Absent, fmt.Errorf("list the e-mail subscriptions: %w", err)
		}
		for _, found := range page.Subscriptions {
			// In place of an ARN, AWS says PendingConfirmation or Deleted.
			switch arn := aws.ToString(found.SubscriptionArn); {
			case !strings.EqualFold(aws.ToString(found.Endpoint), email):
			case strings.HasPrefix(arn, "arn:"):
				return Confirmed, nil
			case arn == "PendingConfirmation":
				state = Unconfirmed
			}
		}
	}
	return state, nil
}

// Subscribe makes AWS send its confirmation e-mail.
func (s Stack) Subscribe(ctx context.Context, email string) error {
	_, err := sns.NewFromConfig(s.AWS).Subscribe(ctx, &sns.SubscribeInput{TopicArn: &s.Topic, Protocol: new("email"), Endpoint: &email})
	if err != nil {
		return fmt.Errorf("subscribe %s: %w", email, err)
	}
	return nil
}

// Alarm is one of the alarms that write to the stack's topic.
type Alarm struct {
	Name, Description string
	Ringing, Muted    bool
	// Unfed says that it rings only because its function has had no hourly run yet.
	Unfed bool
}

// Alarms returns the stack's alarms.
func (s Stack) Alarms(ctx context.Context) (alarms []Alarm, err error) {
	pages := cloudwatch.NewDescribeAlarmsPaginator(cloudwatch.NewFromConfig(s.AWS), &cloudwatch.DescribeAlarmsInput{ActionPrefix: &s.Topic})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("list the alarms: %w", err)
		}
		for _, a := range page.MetricAlarms {
			ringing, young := a.StateValue == types.StateValueAlarm, time.Since(aws.ToTime(a.AlarmConfigurationUpdatedTimestamp)) < 70*time.Minute
			alarms = append(alarms, Alarm{
				Name: aws.ToString(a.AlarmName), Description: aws.ToString(a.AlarmDescription),
				Ringing: ringing, Muted: !aws.ToBool(a.ActionsEnabled),
				Unfed: ringing && young && aws.ToString(a.TreatMissingData) == "breaching",
			})
		}
	}
	return alarms, nil
}
