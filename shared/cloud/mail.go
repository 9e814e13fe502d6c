package cloud

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/sns"

	"github.com/tingting/tingting/shared/base/plain"
)

// mail is an alert.Channel to the e-mail addresses that subscribe to the stack's topic.
type mail struct{ stack Stack }

func (m mail) Send(ctx context.Context, subject, text string) error {
	// SNS refuses a subject of 100 characters or two lines, so the text repeats it whole.
	_, err := sns.NewFromConfig(m.stack.AWS).Publish(ctx, &sns.PublishInput{
		TopicArn: &m.stack.Topic,
		Subject:  new(plain.Cut(plain.Line("["+m.stack.Name+"] "+subject), 90)),
		Message:  new(subject + "\n\n" + text),
	})
	if err != nil {
		return fmt.Errorf("e-mail: %w", err)
	}
	return nil
}
