package main

import (
	"context"
	"os"

	"github.com/tingting/tingting/infra/tingting/deploy"
)

type deployCmd struct {
	ReplaceKey bool `help:"Drop an encryption key that is still in use. To rotate it instead, set TINGTING_OLD_ENCRYPTION_KEY. With this flag, every OA must be connected again, and old payment links stop working."`
}

func (c deployCmd) Run(ctx context.Context) error {
	return deploy.Run(ctx, deploy.Options{Dotenv: dotenvPath, ReplaceKey: c.ReplaceKey, Out: os.Stdout})
}
