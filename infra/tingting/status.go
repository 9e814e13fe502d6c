package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/app/oldkey"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/base/store"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/queue"
	"github.com/tingting/tingting/shared/token"
	"github.com/tingting/tingting/shared/vietnam/bank"
)

type statusCmd struct{}

func (statusCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		status, err := a.Alerts.Status(ctx)
		if store.Unavailable(err) {
			return databaseAway(ctx, a, err)
		}
		if err != nil {
			return err
		}
		out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		showOAs(out, status.OAs)
		showQueue(out, status.Tasks)
		showMoney(out, status)
		if err := showBackup(ctx, out, a); err != nil {
			return err
		}
		if err := showOldKeys(ctx, out, a); err != nil {
			return err
		}
		showProblems(out, status.Problems)
		return out.Flush()
	})
}

// databaseAway adds what became of the payments meanwhile.
func databaseAway(ctx context.Context, a *app.App, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	backlog, err := a.Spool.Backlog(ctx)
	if err != nil {
		return fmt.Errorf("the database cannot be used: %w\nnor can the spool be read: %w", cause, err)
	}
	return fmt.Errorf("the database cannot be used: %w\nwebhooks waiting in the spool, to be booked when it is back: %d", cause, backlog.Waiting)
}

func showOAs(out io.Writer, accounts []token.Account) {
	fmt.Fprintln(out, "Zalo")
	if len(accounts) == 0 {
		fmt.Fprintln(out, "  no OA is connected")
	}
	for _, a := range accounts {
		life := "token lives until " + shopTime(a.ExpiresAt)
		switch {
		case a.State == token.Exported:
			life = "another refresher has it"
		case a.WrongKey:
			life = "sealed with another key"
		case a.Left() == 0:
			life = "token is dead"
		}
		name := a.Name
		if !a.Confirmed {
			name += " (not confirmed by Zalo)"
		}
		fmt.Fprintf(out, "  %s\t%s\t%s\trefreshed %s\t%s\n", a.OAID, a.State, life, shopTime(a.RefreshedAt), name)
	}
}

func showQueue(out io.Writer, lanes []queue.LaneHealth) {
	fmt.Fprintln(out, "\nTasks")
	if len(lanes) == 0 {
		fmt.Fprintln(out, "  none waiting or failed")
	}
	for _, l := range lanes {
		fmt.Fprintf(out, "  %s\t%d waiting\t%d overdue\t%d failed", l.Lane, l.Waiting, l.Overdue, l.Failed)
		if why := cmp.Or(l.Blocked, l.Paused); why != "" && l.Until != nil {
			fmt.Fprintf(out, "\theld until %s: %s", shopTime(*l.Until), plain.Quote(why, 120))
		}
		fmt.Fprintln(out)
	}
}

func showMoney(out io.Writer, status alert.Status) {
	money := status.Money
	fmt.Fprintln(out, "\nMoney")
	fmt.Fprintf(out, "  awaiting review\t%s, %s\n", money.All().Number(), money.All().Total())
	fmt.Fprintf(out, "  of which unmatched\t%s, %s\n", money.Unmatched.Number(), money.Unmatched.Total())
	for _, r := range money.Reconciliations {
		checked := "never"
		if r.CheckedAt != nil {
			checked = shopTime(*r.CheckedAt)
		}
		fmt.Fprintf(out, "  reconciled with %s\t%s\n", r.Gateway, checked)
	}
}

func showBackup(ctx context.Context, out io.Writer, a *app.App) error {
	state, err := a.Backups().ReadState().From(ctx, a.DB)
	last := "none yet"
	if !state.MadeAt.IsZero() {
		last = shopTime(state.MadeAt)
	}
	fmt.Fprintf(out, "\nBackup\n  the last\t%s\n", last)
	return err
}

func showOldKeys(ctx context.Context, out io.Writer, a *app.App) error {
	s := a.Settings
	twins := slices.DeleteFunc(s.All(), func(setting config.Setting) bool { return !setting.IsTwin() || s.Text(setting.Name) == "" })
	if len(twins) == 0 {
		return nil
	}
	use, err := a.OldKeyUse(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "\nOld keys")
	advice := map[string]string{
		"TINGTING_OLD_ENCRYPTION_KEY": oldKeyAdvice(use),
		"TINGTING_OLD_API_KEY":        "remove it once your programs send the new key",
		"TINGTING_OLD_ZALO_READ_KEY":  "remove it once the token's readers send the new key",
		"TINGTING_OLD_FORWARD_SECRET": "remove it once the receiver checks the new secret",
	}
	for _, twin := range twins {
		fmt.Fprintf(out, "  %s\t%s\n", twin.Name, cmp.Or(advice[twin.Name], "remove it once the gateway's dashboard has the new key"))
	}
	return nil
}

func oldKeyAdvice(use oldkey.Use) string {
	switch {
	case use.Settings:
		return "keep it: the saved settings are still sealed with it; `tingting settings reseal` seals them with the new key"
	case use.Pairs > 0:
		return fmt.Sprintf("keep it: Zalo pairs still sealed with it: %d; `tingting run refresh` seals them with the new key", use.Pairs)
	case use.Backup:
		return "keep it: the last backup, or the Zalo token in it, needs it; `tingting backup` makes one that does not"
	case use.Orders+use.Logins > 0:
		return fmt.Sprintf("no Zalo token needs it; removing it now ends the older pay links of unpaid orders (%d) and the logins not used since the change (%d)",
			use.Orders, use.Logins)
	}
	return "can be removed"
}

func showProblems(out io.Writer, problems []alert.Problem) {
	if len(problems) == 0 {
		fmt.Fprintln(out, "\nNo open alerts.")
		return
	}
	fmt.Fprintln(out, "\nAlerts (`tingting alerts` says what to do)")
	for _, p := range problems {
		fmt.Fprintln(out, " ", p.Subject)
	}
}

func shopTime(t time.Time) string { return t.In(bank.Vietnam).Format("2006-01-02 15:04") }
