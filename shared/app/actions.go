package app

import (
	"github.com/tingting/tingting/shared/automation/action"
	"github.com/tingting/tingting/shared/automation/cancel"
	"github.com/tingting/tingting/shared/automation/email"
	"github.com/tingting/tingting/shared/automation/endpoint"
	"github.com/tingting/tingting/shared/automation/neworder"
	"github.com/tingting/tingting/shared/automation/sheet"
	"github.com/tingting/tingting/shared/automation/telegram"
	toZalo "github.com/tingting/tingting/shared/automation/zalo"
	"github.com/tingting/tingting/shared/automation/zalobot"
)

// Actions is the registry of what a rule can do.
func (a *App) Actions() action.Kinds {
	return action.Kinds{
		telegram.Action{Settings: a.Settings, DB: a.DB, Log: a.Log},
		zalobot.Action{Bot: a.zaloBot()},
		a.zaloAction(),
		email.Action{Settings: a.Settings},
		sheet.New(a.Settings, a.DB, sheet.WithinQuota),
		endpoint.Action{Settings: a.Settings},
		neworder.Action{Books: a.Ledger, Language: a.language()},
		cancel.Action{Books: a.Ledger, Language: a.language()},
	}
}

// zaloAction is off without a Zalo app. A fault in Zalo's settings must not stop the drainer, which also books money.
func (a *App) zaloAction() *toZalo.Action {
	s := a.Settings
	kind := &toZalo.Action{Language: a.language(), DailyLimit: s.ZaloDailyLimit}
	if s.ZaloAppID == "" {
		return kind
	}
	if err := a.build(checked("ZALO_BUSINESS_URL", "ZALO_DAILY_LIMIT"), WithTokens); err != nil {
		a.Log.Error("Zalo messages are off", "error", err)
		return kind
	}
	kind.Tokens, kind.Business = a.Tokens, a.zaloBusiness()
	return kind
}
