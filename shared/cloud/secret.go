package cloud

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/tingting/tingting/shared/config"
)

// Secret is one version of the settings in Secrets Manager.
type Secret struct {
	ARN, Version string
	Values       config.Values
}

// ErrNoSecret says that the secret, or that version of it, has not been made.
var ErrNoSecret = errors.New("there is no such secret")

// ReadSecret returns one version of the settings; for "", the current one.
func (s Stack) ReadSecret(ctx context.Context, id, version string) (Secret, error) {
	query := &secretsmanager.GetSecretValueInput{SecretId: &id, VersionStage: new("AWSCURRENT")}
	if version != "" {
		query.VersionId, query.VersionStage = &version, nil
	}
	found, err := secretsmanager.NewFromConfig(s.AWS).GetSecretValue(ctx, query)
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing {
		err = ErrNoSecret
	}
	if err != nil {
		return Secret{}, fmt.Errorf("read the secret %s in %s: %w", id, s.Region(), err)
	}
	secret := Secret{ARN: aws.ToString(found.ARN), Version: aws.ToString(found.VersionId)}
	// The decoder's own error may quote a value.
	if json.Unmarshal([]byte(aws.ToString(found.SecretString)), &secret.Values) != nil {
		return Secret{}, fmt.Errorf(`the secret %s must be a JSON object with every value in quotes, such as {"TINGTING_TELEGRAM_CHAT_ID":"-100123"}`, id)
	}
	return secret, nil
}
