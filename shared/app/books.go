package app

import (
	"github.com/tingting/tingting/shared/gateway"
	"github.com/tingting/tingting/shared/intake"
	"github.com/tingting/tingting/shared/ledger"
	"github.com/tingting/tingting/shared/paylink"
	"github.com/tingting/tingting/shared/vietqr"
)

type books struct {
	Recorder *intake.Recorder
	Ledger   *ledger.Ledger
	PayLinks paylink.Links
}

// withRecorder needs no setting, so that no setting can turn a payment away.
func withRecorder(a *App) error {
	if a.Recorder == nil {
		a.Recorder = intake.NewRecorder(ledger.New(a.DB, ledger.Options{Notices: a.Settings.TelegramBotToken != "", English: a.Settings.Language == "en"}))
	}
	return nil
}

func withLedger(a *App) error {
	if a.Ledger != nil {
		return nil
	}
	if err := a.build(checked("BANK", "MEMO_PREFIX", "PUBLIC_URL"), withRecorder); err != nil {
		return err
	}
	key, err := a.key()
	if err != nil {
		return err
	}
	s := a.Settings
	a.PayLinks = paylink.New(key, s.PublicURL)
	options := ledger.Options{
		Notices: s.TelegramBotToken != "", Events: s.ForwardURL != "", English: s.Language == "en",
		PublicURL: s.PublicURL, Console: a.consoleURL() != "", Wake: a.host.WakeDrainer, Lists: gateway.Lists(s),
		PayLinks: key.Signer("pay link", 18),
	}
	if s.Bank != "" {
		if options.Payee, err = vietqr.NewPayee(s.Bank, s.BankAccount, s.MemoPrefix); err != nil {
			return blame("BANK, TINGTING_BANK_ACCOUNT or TINGTING_MEMO_PREFIX", err)
		}
	}
	a.Ledger = ledger.New(a.DB, options)
	return nil
}
