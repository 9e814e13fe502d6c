// Package awsadmin makes the calls to AWS that need a person's own rights:
// finding a stack, writing its secret, and looking after its alarms.
package awsadmin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

// Stack is a shop on AWS, as the user of this machine's AWS profile sees it.
type Stack struct {
	cloud.Stack
	Address string // of the HTTP API
}

// SignIn prepares calls to the stack that the settings name, and makes none.
// Unless they name a region too, it is the shell's.
func SignIn(ctx context.Context, given config.Values) (Stack, error) {
	account, err := awsconfig.LoadDefaultConfig(ctx,
		awsconfig.WithRegion(given["TINGTING_REGION"]), awsconfig.WithDefaultRegion(Singapore))
	if err != nil {
		return Stack{}, fmt.Errorf("read the AWS configuration: %w", err)
	}
	return Stack{Stack: cloud.Stack{Name: cmp.Or(given["TINGTING_STACK"], config.DefaultStack), AWS: account}}, nil
}

// ErrNoStack says that the stack is not deployed.
var ErrNoStack = errors.New("it is not deployed")

// Find returns the stack as the template described it to the running functions.
func (s Stack) Find(ctx context.Context) (Stack, error) {
	found, err := lambda.NewFromConfig(s.AWS).GetFunctionConfiguration(ctx,
		&lambda.GetFunctionConfigurationInput{FunctionName: new(s.FunctionName("alert"))})
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing || err == nil && found.Environment == nil {
		err = ErrNoStack
	}
	if err != nil {
		return s, fmt.Errorf("find the stack %s: %w", s.Name, err)
	}
	variable := func(name string) string { return found.Environment.Variables[name] }
	return Stack{cloud.StackIn(variable, s.AWS), variable("TINGTING_PUBLIC_URL")}, nil
}

// Concurrency returns how many functions the account may run at once in this region.
func (s Stack) Concurrency(ctx context.Context) (int, error) {
	account, err := lambda.NewFromConfig(s.AWS).GetAccountSettings(ctx, &lambda.GetAccountSettingsInput{})
	if err != nil {
		return 0, fmt.Errorf("read Lambda's limits: %w", err)
	}
	if account.AccountLimit == nil || account.AccountLimit.UnreservedConcurrentExecutions == nil {
		return 0, errors.New("AWS did not give Lambda's limits")
	}
	return int(*account.AccountLimit.UnreservedConcurrentExecutions), nil
}
