package main

import (
	"context"
	"os"

	"github.com/tingting/tingting/infra/tingting/deploy"
)

type deployCmd struct {
	ReplaceKey bool `help:"Allow an encryption key other than the deployed one. Every OA must then be connected again, and old payment links stop working."`
}

func (c deployCmd) Run(ctx context.Context) error {
	return deploy.Run(ctx, deploy.Options{Dotenv: dotenvPath, ReplaceKey: c.ReplaceKey, Out: os.Stdout})
}
