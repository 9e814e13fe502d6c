package awsadmin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/tingting/tingting/shared/cloud"
)

// Shop is what AWS has of one shop.
type Shop struct {
	Stack
	Secret  cloud.Secret // the version in force; zero if no deployment has begun
	Running bool         // a deployment has succeeded, so the Stack is described in full
}

// Exists reports whether the shop has its keys on AWS.
func (s Shop) Exists() bool { return s.Secret.ARN != "" }

// SecretName is what a deployment calls the stack's secret.
func (s Stack) SecretName() string { return s.Name + secretSuffix }

const secretSuffix = "/settings"

// Shop looks for the stack and its secret. With no secretID, the secret is the
// one that the stack runs with, or else the one that is named after it.
func (s Stack) Shop(ctx context.Context, secretID string) (shop Shop, err error) {
	if shop.Stack, err = s.Find(ctx); err != nil && !errors.Is(err, ErrNoStack) {
		return Shop{Stack: s}, err
	}
	shop.Running = err == nil
	shop.Secret, err = s.ReadSecret(ctx, cmp.Or(secretID, shop.SecretID, s.SecretName()), "")
	if errors.Is(err, cloud.ErrNoSecret) {
		return shop, nil
	}
	if err == nil {
		shop.Secret, err = shop.InForce(ctx, shop.Secret)
	}
	return shop, err
}

// Names returns the stacks of this region for which a deployment has made a secret.
func (s Stack) Names(ctx context.Context) (names []string, err error) {
	pages := secretsmanager.NewListSecretsPaginator(secretsmanager.NewFromConfig(s.AWS), &secretsmanager.ListSecretsInput{})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("list the secrets in %s: %w", s.Region(), err)
		}
		for _, secret := range page.SecretList {
			name, named := strings.CutSuffix(aws.ToString(secret.Name), secretSuffix)
			if named && strings.HasPrefix(aws.ToString(secret.Description), secretDescription) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names, nil
}
