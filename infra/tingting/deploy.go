package main

import (
	"context"
	"os"

	"github.com/tingting/tingting/infra/tingting/deploy"
)

type deployCmd struct {
	Region     string `help:"AWS's region, whatever TINGTING_REGION and the shell say." placeholder:"CODE"`
	Memory     int    `help:"The api function's memory. It starts at 1769, or at what the account allows, and then stays as it is." placeholder:"MB"`
	ReplaceKey bool   `help:"Drop an encryption key that is still in use. To rotate it instead, set TINGTING_OLD_ENCRYPTION_KEY. With this flag, every OA must be connected again, and old payment links stop working."`
}

func (c deployCmd) Run(ctx context.Context) error {
	return deploy.Run(ctx, deploy.Options{Dotenv: dotenvPath, Region: c.Region, Memory: c.Memory, ReplaceKey: c.ReplaceKey, Out: os.Stdout})
}
