package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tingting/tingting/migrations"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/automation/run"
)

type migrateCmd struct{}

func (migrateCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		if _, err := migrations.Apply(ctx, a.DB); err != nil {
			return err
		}
		if err := a.PrepareSettings(ctx); err != nil {
			return err
		}
		fmt.Println("The schema is up to date.")
		return nil
	})
}

type runCmd struct {
	Function string `arg:"" enum:"refresh,drain-queue,alert" help:"refresh rotates the Zalo tokens that are due; drain-queue books what is spooled, reconciles, works the due tasks and makes the daily backup; alert sends what needs a person."`
}

func (c runCmd) Run(ctx context.Context) error {
	settings, host, err := loadSettings(ctx)
	if err != nil {
		return err
	}
	// Run from a timer, it stands for serve.
	return withDatabase(ctx, settings, host, slog.LevelInfo, migrations.Apply, func(a *app.App) error {
		ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
		defer cancel()
		switch c.Function {
		case "refresh":
			return errors.Join(a.Refresh(ctx), a.AlertIfWoken(ctx))
		case "alert":
			return a.Alert(ctx)
		}
		return drain(ctx, a)
	})
}

// drain is a person saying "send now", so held lanes are tried too.
func drain(ctx context.Context, a *app.App) error {
	replayed, err := a.ReplaySpool(ctx)
	if replayed.Away {
		return err
	}
	if resumeErr := run.ResumeAll(ctx, a.DB); resumeErr != nil {
		return errors.Join(err, resumeErr)
	}
	swept := a.Sweep(ctx)
	_, drained := a.Drain(ctx)
	return errors.Join(err, swept, drained, a.BackUpIfDue(ctx), a.AlertIfWoken(ctx))
}
