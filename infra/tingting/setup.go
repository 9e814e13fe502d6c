package main

import (
	"context"
	"net"
	"os"

	"github.com/tingting/tingting/infra/tingting/setup"
)

type setupCmd struct{ setup.Flags }

func (c setupCmd) Run(ctx context.Context) error {
	return setup.Run(ctx, c.Flags, setup.Shell{Dotenv: dotenvPath, In: os.Stdin, Out: os.Stdout, LookupHost: net.DefaultResolver.LookupHost})
}
