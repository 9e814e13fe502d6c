package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/tingting/tingting/infra/tingting/https"
	"github.com/tingting/tingting/infra/tingting/sandbox"
	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/app"
)

type serveCmd struct {
	Sandbox bool   `help:"Use stand-ins for Zalo, Telegram and the gateways, and the data folder .tingting-sandbox. Of the settings it reads only TINGTING_LISTEN."`
	Listen  string `help:"Listen here, whatever TINGTING_LISTEN says." placeholder:"HOST:PORT"`
}

func (c serveCmd) Run(ctx context.Context) error {
	if c.Sandbox {
		return sandbox.Run(ctx, ".tingting-sandbox", c.Listen, os.Stdout)
	}
	settings, host, err := loadSettings(ctx)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", cmp.Or(c.Listen, settings.Listen))
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w; a port under 1024 needs the systemd unit that `tingting setup` prints", err)
	}
	if err != nil {
		return fmt.Errorf("%w; choose another address with TINGTING_LISTEN", err)
	}
	defer listener.Close()
	// Without a public address, links work for whoever can reach this one.
	if address := listener.Addr().(*net.TCPAddr); settings.PublicURL == "" && !address.IP.IsUnspecified() {
		settings.PublicURL = "http://" + address.String()
	}
	// This process has its own drainer and alerts to wake.
	return withSettings(ctx, settings, app.Host{Store: host.Store}, slog.LevelInfo, func(a *app.App) error {
		if settings.Domain != "" {
			listener = https.Secure(ctx, listener, settings, a.Log)
		}
		return a.Serve(ctx, listener, a.Handler(), func(ctx context.Context) error {
			_, err := migrations.Apply(ctx, a.DB)
			return err
		})
	})
}
