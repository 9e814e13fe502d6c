package awsadmin

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/tingting/tingting/shared/cloud"
	"github.com/tingting/tingting/shared/config"
)

// LargestSecret is Secrets Manager's limit, in bytes.
const LargestSecret = 65536

// secretDescription is how our secrets are told from others. A released one goes on after these words.
const secretDescription = "Tingting's settings"

// Encode returns the text of a secret that holds these settings.
func Encode(values config.Values) string {
	encoded, _ := json.Marshal(values) // strings always encode
	return string(encoded)
}

// CreateSecret makes the secret. It belongs to no stack, so that deleting one
// does not take the encryption key along.
func (s Stack) CreateSecret(ctx context.Context, name string, values config.Values) (cloud.Secret, error) {
	made, err := secretsmanager.NewFromConfig(s.AWS).CreateSecret(ctx, &secretsmanager.CreateSecretInput{
		Name: &name, SecretString: new(Encode(values)), Description: new(secretDescription),
	})
	if err != nil {
		return cloud.Secret{}, fmt.Errorf("create the secret %s: %w", name, err)
	}
	return cloud.Secret{ARN: aws.ToString(made.ARN), Version: aws.ToString(made.VersionId), Values: values}, nil
}

// AddVersion stores settings without making them current, so that no running function sees them.
func (s Stack) AddVersion(ctx context.Context, id string, values config.Values) (cloud.Secret, error) {
	put, err := secretsmanager.NewFromConfig(s.AWS).PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{
		SecretId: &id, SecretString: new(Encode(values)), VersionStages: []string{"deploying"},
	})
	if err != nil {
		return cloud.Secret{}, fmt.Errorf("update the secret %s: %w", id, err)
	}
	return cloud.Secret{ARN: aws.ToString(put.ARN), Version: aws.ToString(put.VersionId), Values: values}, nil
}

// MakeCurrent makes a version the one that a reader gets by default.
func (s Stack) MakeCurrent(ctx context.Context, secret cloud.Secret) error {
	current, err := s.ReadSecret(ctx, secret.ARN, "")
	if err != nil || current.Version == secret.Version {
		return err
	}
	_, err = secretsmanager.NewFromConfig(s.AWS).UpdateSecretVersionStage(ctx, &secretsmanager.UpdateSecretVersionStageInput{
		SecretId: &secret.ARN, VersionStage: new("AWSCURRENT"), MoveToVersionId: &secret.Version, RemoveFromVersionId: &current.Version,
	})
	if err != nil {
		return fmt.Errorf("mark the deployed settings as current: %w", err)
	}
	return nil
}

// InForce returns the version of a secret that the found stack runs with. That is
// the current one, unless a deployment was cut short or the secret was edited by hand.
func (s Stack) InForce(ctx context.Context, current cloud.Secret) (cloud.Secret, error) {
	if s.SecretID != current.ARN || s.SecretVersion == "" || s.SecretVersion == current.Version {
		return current, nil
	}
	return s.ReadSecret(ctx, s.SecretID, s.SecretVersion)
}
