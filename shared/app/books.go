package app

import (
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/tingting/tingting/shared/automation/notice"
	"github.com/tingting/tingting/shared/automation/run"
	"github.com/tingting/tingting/shared/automation/telegram"
	"github.com/tingting/tingting/shared/books/find"
	"github.com/tingting/tingting/shared/books/intake"
	"github.com/tingting/tingting/shared/books/ledger"
	"github.com/tingting/tingting/shared/books/paylink"
	"github.com/tingting/tingting/shared/books/report"
	"github.com/tingting/tingting/shared/service/gateway"
	"github.com/tingting/tingting/shared/vietnam/vietqr"
)

type books struct {
	Recorder   *intake.Recorder
	Reconciler *intake.Reconciler
	Ledger     *ledger.Ledger
	Reports    *report.Reports
	PayLinks   paylink.Links
}

// withRecorder checks no setting, so that no setting can turn a payment away.
func withRecorder(a *App) error {
	if a.Recorder != nil {
		return nil
	}
	a.Recorder = intake.NewRecorder(a.DB, notice.Notices{Language: a.language(), Team: a.team()}.Ping)
	return nil
}

func withLedger(a *App) error {
	if a.Ledger != nil {
		return nil
	}
	if err := a.build(checked("BANK", "MEMO_PREFIX", "OTHER_ACCOUNTS", "PUBLIC_URL"), withRecorder); err != nil {
		return err
	}
	key, err := a.key()
	if err != nil {
		return err
	}
	payees, err := a.payees()
	if err != nil {
		return err
	}
	a.PayLinks = paylink.New(key, a.Settings.PublicURL)
	a.Ledger = ledger.New(a.DB, ledger.Options{
		Payees: payees, PayURL: a.PayLinks.URL, Wake: a.host.WakeDrainer, Erase: erase, Codes: key.Signer("order-code", 16),
		CounterSales: ledger.CounterSales{UpTo: int64(a.Settings.CounterSalesUpTo), Clued: find.Clued},
	})
	a.Reports = report.New(a.DB, a.Ledger)
	a.Reconciler = intake.NewReconciler(a.Recorder, a.Ledger, gateway.Lists(a.Settings))
	return nil
}

// erase takes a customer's details out of what is kept beside the books.
func erase(batch *pgx.Batch, erased ledger.Erased) {
	telegram.EraseIn(batch, slices.Concat(erased.Codes, erased.Customers), erased.Details)
	run.QueueErasure(batch, erased)
}

func (a *App) payees() ([]vietqr.Payee, error) {
	s := a.Settings
	if s.Bank == "" {
		return nil, nil
	}
	first, err := vietqr.NewPayee(s.Bank, s.BankAccount, s.MemoPrefix)
	if err != nil {
		return nil, blame("BANK, TINGTING_BANK_ACCOUNT or TINGTING_MEMO_PREFIX", err)
	}
	others, err := vietqr.ParsePayees(s.OtherAccounts)
	if err != nil {
		return nil, blame("OTHER_ACCOUNTS", err)
	}
	payees := append([]vietqr.Payee{first}, others...)
	// An account in the environment has the prefix that is given beside it.
	if s.SepayAPIKey+s.SepayHMACSecret+s.SepayAPIToken != "" && !s.Locked("TINGTING_BANK_ACCOUNT") {
		for i, payee := range payees {
			payees[i] = payee.SeenBySePay()
		}
	}
	return payees, nil
}
