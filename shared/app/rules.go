package app

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation"
	toZalo "github.com/tingting/tingting/shared/automation/zalo"
	"github.com/tingting/tingting/shared/base/outbound"
	"github.com/tingting/tingting/shared/service/zalo"
)

// Rules returns the shop's rules. It does no I/O.
func (a *App) Rules() (*automation.Rules, error) {
	if err := a.build(withLedger, WithSpool); err != nil {
		return nil, err
	}
	return &automation.Rules{
		DB: a.DB, Log: a.Log, Settings: a.Settings, Books: a.Ledger, PayLinks: a.PayLinks,
		Zalo: a.zaloSender(), Spooled: a.Spooled, Wake: a.host.WakeDrainer,
	}, nil
}

// zaloSender is nil without a Zalo app. A fault in Zalo's settings must not stop the drainer, which also books money.
func (a *App) zaloSender() *toZalo.Sender {
	s := a.Settings
	if s.ZaloAppID == "" {
		return nil
	}
	if err := a.build(checked("ZALO_BUSINESS_URL", "ZALO_DAILY_LIMIT"), WithTokens); err != nil {
		a.Log.Error("Zalo messages are off", "error", err)
		return nil
	}
	client := &zalo.Client{AppID: s.ZaloAppID, AppSecret: s.ZaloAppSecret, HTTP: outbound.Client(time.Minute)}
	return &toZalo.Sender{DB: a.DB, Tokens: a.Tokens, Business: zalo.Business{Client: client, URL: s.ZaloBusinessURL}, DailyLimit: s.ZaloDailyLimit}
}

func mountRules(a *App) error {
	rules, err := a.Rules()
	if err != nil {
		return err
	}
	a.Routes.AddRules(rules)
	a.Console.AddRules(rules)
	a.PayPages.AddTokens()
	return nil
}

func drainRules(a *App) error {
	rules, err := a.Rules()
	if err != nil {
		return err
	}
	a.consumers = append(a.consumers, rules.Consume)
	a.handlers = append(a.handlers, rules.Handlers()...)
	a.chores = append(a.chores, func(ctx context.Context) error {
		batch := &pgx.Batch{}
		automation.QueueRunChores(batch)
		return a.DB.SendBatch(ctx, batch).Close()
	})
	return nil
}
