package main

import (
	"context"
	"fmt"

	"github.com/tingting/tingting/shared/app"
)

type telegramCmd struct {
	Setup telegramSetupCmd `cmd:"" help:"Turn on the bot's buttons and commands. Never replaces another program's webhook."`
	Off   telegramOffCmd   `cmd:"" help:"Turn the buttons and commands off again. Notices go on."`
}

type telegramSetupCmd struct{}

func (telegramSetupCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		webhook, err := a.BotWebhook()
		if err != nil {
			return err
		}
		name, err := webhook.SetUp(ctx)
		if err != nil {
			return err
		}
		fmt.Printf("@%s now sends its commands and taps to %s.\n"+
			"Each person links their Telegram account once, at %[2]s/console/me. Then try /homnay@%[1]s in the team's chat.\n", name, webhook.PublicURL)
		return nil
	})
}

type telegramOffCmd struct{}

func (telegramOffCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		webhook, err := a.BotWebhook()
		if err != nil {
			return err
		}
		if err := webhook.TurnOff(ctx); err != nil {
			return err
		}
		fmt.Println("The bot's buttons and commands are off. Notices go on.")
		return nil
	})
}
