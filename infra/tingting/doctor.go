package main

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"strings"

	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/infra/tingting/doctor"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config"
)

type doctorCmd struct{}

// Run checks what the next deployment would use: .env over the secret, where
// other commands put the secret first.
func (doctorCmd) Run(ctx context.Context) error {
	dotenv, err := config.ReadDotenv(dotenvPath)
	if err != nil {
		return err
	}
	report := &doctor.Report{Out: os.Stdout}
	for _, line := range config.Misnamed(dotenv) {
		report.Note(dotenvPath, "%s", line)
	}
	local := config.Given(dotenv)
	if inline, err := config.Inline(local); err == nil { // a missing file is reported with the settings
		local = inline
	}
	var host app.Host
	given := config.Values{}
	deployed, err := findDeployment(ctx, local)
	if err != nil {
		report.Fault("AWS", err, "sign in to AWS (aws sts get-caller-identity shows as whom), and check TINGTING_SECRET_ID and TINGTING_REGION")
	}
	if deployed.stack != nil {
		report.OK("AWS", "the stack %s is in %s", deployed.stack.Name, deployed.stack.Region())
		report.Stack(ctx, *deployed.stack, deployed.secret["TINGTING_ALERT_EMAIL"])
		host.Channels = deployed.stack.Host(slog.Default()).Channels
		if deployed.stack.Bucket != "" {
			host.Store = deployed.stack.Store()
		}
		given["TINGTING_PUBLIC_URL"] = deployed.address
		// A .env that only points at the secret has nothing to deploy.
		changes := deploy.Changes(deployed.secret, deploy.Stored(local, deployed.stack.Name))
		if len(changes) > 0 && local["TINGTING_ENCRYPTION_KEY"] != "" {
			report.Note("AWS", "not in force until `tingting deploy`: %s", strings.Join(changes, ", "))
		}
	}
	maps.Copy(given, deployed.secret)
	maps.Copy(given, local)

	// A token without a chat stops start-up, but this is how the chat's id is found.
	const token = "TINGTING_TELEGRAM_BOT_TOKEN"
	chatless := config.Values{}
	if given["TINGTING_TELEGRAM_CHAT_ID"] == "" && given[token] != "" {
		chatless[token] = given[token]
		delete(given, token)
		delete(given, "TINGTING_TELEGRAM_ALERT_CHAT_ID")
	}
	settings, err := config.From(given)
	if err == nil {
		report.Secrets = settings.Secrets()
		err = withSettings(ctx, settings, host, slog.LevelError+1, func(a *app.App) error {
			shop, err := a.Doctor()
			if err != nil {
				return err
			}
			if len(chatless) > 0 {
				shop.Settings = settings.WithSaved(config.Over(chatless, a.Saved.Values))
			}
			report.Add(shop.Check(ctx, i18n.English))
			return nil
		})
	}
	if err != nil {
		report.Fault("Settings", err, "mend this in .env; docs/integrator/settings.md describes every setting")
	}
	return report.Err()
}
