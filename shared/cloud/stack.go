// Package cloud runs the product on AWS Lambda. Lambda freezes a process
// between invokes, so an invoke leaves no goroutine at work, and no connection
// that would be used again without a check.
package cloud

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/outbound"
)

// Stack is one shop's resources on AWS.
type Stack struct {
	Name string
	AWS  aws.Config

	SecretID      string
	SecretVersion string // the one that was deployed with the code
	Bucket, Topic string
}

// StackIn returns the stack that the template describes in a function's environment.
func StackIn(variable func(string) string, account aws.Config) Stack {
	return Stack{
		Name: variable("TINGTING_STACK"), AWS: account,
		SecretID: variable("TINGTING_SECRET_ID"), SecretVersion: variable("STACK_SECRET_VERSION"),
		Bucket: variable("STACK_BUCKET"), Topic: variable("STACK_TOPIC_ARN"),
	}
}

// ownStack is the stack of this function. Lambda puts the role's keys in the
// environment for the life of the process.
func ownStack() Stack {
	own := aws.Config{
		Region: os.Getenv("AWS_REGION"),
		Credentials: credentials.NewStaticCredentialsProvider(
			os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")),
		HTTPClient: outbound.Client(10 * time.Second),
	}
	if endpoint := os.Getenv("AWS_ENDPOINT_URL"); endpoint != "" {
		own.BaseEndpoint = &endpoint
	}
	return StackIn(os.Getenv, own)
}

// Region is where the stack is.
func (s Stack) Region() string { return s.AWS.Region }

// FunctionName is the name in AWS of one of the six functions.
func (s Stack) FunctionName(function string) string { return s.Name + "-" + function }

// Host returns the stack's wakes, store and e-mail.
func (s Stack) Host(log *slog.Logger) app.Host {
	drainer := s.waker("drain-queue", log)
	host := app.Host{WakeDrainer: drainer, WakeSpool: drainer, WakeRefresh: s.waker("refresh", log), WakeAlert: s.waker("alert", log)}
	host.WakeAfterSave = func(ctx context.Context) { s.hint(ctx, "drain-queue", Wake{SavedAt: time.Now()}, log) }
	if s.Topic != "" {
		host.Channels = []alert.Channel{mail{s}}
	}
	if s.Bucket != "" { // a command may meet a stack that has not been upgraded yet
		host.Store, host.OnLambda = s.Store(), true
	}
	return host
}

// quickRetries is for calls that a gateway waits on. The SDK's own pauses last seconds.
func quickRetries() aws.Retryer {
	return retry.AddWithMaxBackoffDelay(retry.NewStandard(), 100*time.Millisecond)
}
