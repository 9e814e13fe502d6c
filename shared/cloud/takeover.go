package cloud

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/tingting/tingting/shared/token"
)

// takeOverEscrow moves into the bucket the pairs that the first release parked
// in Secrets Manager, one secret each. None is deleted before all are copied.
func (s Stack) takeOverEscrow(ctx context.Context) error {
	secrets, escrow, prefix := secretsmanager.NewFromConfig(s.AWS), token.EscrowIn(s.Store()), s.Name+"/escrow/"
	var copied []*string
	pages := secretsmanager.NewListSecretsPaginator(secrets, &secretsmanager.ListSecretsInput{
		Filters: []types.Filter{{Key: types.FilterNameStringTypeName, Values: []string{prefix}}},
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return fmt.Errorf("list the old escrow: %w", err)
		}
		for _, secret := range page.SecretList {
			name, ours := strings.CutPrefix(aws.ToString(secret.Name), prefix)
			if !ours {
				continue
			}
			pair, err := secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: secret.ARN})
			if deleted(err) { // the list may be five minutes behind
				continue
			}
			if err == nil {
				err = escrow.Put(ctx, name, []byte(aws.ToString(pair.SecretString)))
			}
			if err != nil {
				return fmt.Errorf("copy %s: %w", aws.ToString(secret.Name), err)
			}
			copied = append(copied, secret.ARN)
		}
	}
	for _, arn := range copied {
		_, err := secrets.DeleteSecret(ctx, &secretsmanager.DeleteSecretInput{SecretId: arn, ForceDeleteWithoutRecovery: new(true)})
		if err != nil && !deleted(err) {
			return fmt.Errorf("clear the old escrow: %w", err)
		}
	}
	if len(copied) == 0 {
		return nil
	}
	_ = s.Wake(ctx, "refresh") // the hourly run does it otherwise; a rollback would only hide the pairs
	return nil
}

// deleted reports that a secret is gone, or on its way out.
func deleted(err error) bool {
	_, gone := errors.AsType[*types.ResourceNotFoundException](err)
	_, going := errors.AsType[*types.InvalidRequestException](err)
	return gone || going
}
