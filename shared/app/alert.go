package app

import (
	"context"
	"slices"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/automation/email"
	"github.com/tingting/tingting/shared/service/gateway"
)

// WithAlerts builds the alert function.
func WithAlerts(a *App) error {
	if a.Alerts != nil {
		return nil
	}
	if err := a.build(checked("TELEGRAM_", "DATABASE_PLAN"), WithTokens); err != nil {
		return err
	}
	s := a.Settings
	channels := slices.Clone(a.host.Channels)
	if s.TelegramBotToken != "" {
		chat, err := a.chat("TELEGRAM_ALERT_CHAT_ID", s.TelegramAlertChatID)
		if err != nil {
			return err
		}
		channels = append(channels, chat)
	}
	if s.SMTPURL != "" && len(a.host.Channels) == 0 { // on AWS they have e-mail that needs no setting
		channels = append(channels, email.Owner{Settings: s})
	}
	checks := append([]alert.Check{
		alert.Restore(), alert.Backups(a.Backups()), alert.DatabaseRoom(a.DatabasePlan()), alert.FreePlanEnding(), alert.Runs(),
		alert.SavedSettings(s, a.settingsUnread),
	}, a.wooChecks()...)
	var lastResort alert.Channel
	if s.ZaloBotToken != "" {
		checks, lastResort = append(checks, alert.ZaloBotQuota(a.zaloBot())), a.zaloBot()
	}
	var consoleAt string
	if s.AdminPassword != "" {
		consoleAt = s.PublicURL
	}
	a.Alerts = alert.New(alert.Options{
		DB: a.DB, Tokens: a.Tokens, Gateways: gateway.All(s), Checks: checks, Channels: channels, LastResort: lastResort, Log: a.Log,
		Language: s.Language, PublicURL: consoleAt, Secrets: s.Secrets(),
	})
	return nil
}

// Alert is one run of the alert function.
func (a *App) Alert(ctx context.Context) error {
	_, err := a.Alerts.Run(ctx, a.Saved.SavedAt())
	return err
}
