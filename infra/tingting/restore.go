package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tingting/tingting/shared/alert"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/service/gateway"
)

type restoreCmd struct {
	File        string `arg:"" optional:"" help:"A backup's file, a name that backup list gives, or latest."`
	Into        string `placeholder:"URL" help:"Restore into this database, and not the shop's. Then point the shop at it."`
	AlreadyDone bool   `help:"Restore nothing, but say that a disk's snapshot or a copy of your own Postgres's files has been put back, which Tingting cannot notice."`
}

func (c restoreCmd) Run(ctx context.Context) error {
	if c.AlreadyDone != (c.File == "") {
		return errors.New("name one backup: a file, a name that `tingting backup list` gives, or latest")
	}
	if c.AlreadyDone {
		return withAppAsItIs(ctx, c.Into, func(a *app.App) error {
			if err := backup.Declare(ctx, a.DB); err != nil {
				return err
			}
			c.sayWhatFollows(ctx, a)
			return nil
		})
	}
	return withAppAsItIs(ctx, c.Into, func(a *app.App) error {
		file, err := c.open(ctx, a.Backups())
		if err != nil {
			return err
		}
		defer file.Close()
		done, err := a.Backups().Restore(ctx, file)
		if fault.Code(err) == "has_shop_data" {
			err = fmt.Errorf("%w. Give an empty one with --into URL. For the embedded Postgres, stop serve and move the folder postgres out of TINGTING_DATA_DIR", err)
		}
		if err != nil {
			return fmt.Errorf("nothing was restored: %w", err)
		}
		sayRestored(done)
		c.sayWhatFollows(ctx, a.Reread(ctx))
		return nil
	})
}

func (c restoreCmd) open(ctx context.Context, backups backup.Shop) (io.ReadCloser, error) {
	if c.File != backup.Latest {
		if file, err := os.Open(c.File); !errors.Is(err, os.ErrNotExist) {
			return file, err
		}
	}
	kept, err := backups.Find(ctx, c.File)
	if errors.Is(err, backup.ErrUnknown) {
		return nil, fmt.Errorf("%s is no file, and the shop's store has no such backup; see `tingting backup list`", c.File)
	}
	if err != nil {
		return nil, err
	}
	return backups.Open(ctx, kept)
}

func sayRestored(done backup.Restored) {
	fmt.Printf("Restored the backup of %s. Orders: %d. Transactions: %d.\n", shopTime(done.TakenAt), done.Rows["orders"], done.Rows["transactions"])
	if len(done.Settings) > 0 {
		fmt.Printf("Settings that the shop lacked: %s.\n", strings.Join(done.Settings, ", "))
	}
	if len(done.Foreign) > 0 {
		fmt.Printf("Left out, since they are not Tingting's tables: %s.\n", strings.Join(done.Foreign, ", "))
	}
	if done.OldKey {
		fmt.Println("Its pay links and Zalo tokens need TINGTING_OLD_ENCRYPTION_KEY. Keep that in the shop's settings until `tingting status` says that it can go.")
	}
}

func (c restoreCmd) sayWhatFollows(ctx context.Context, a *app.App) {
	if c.Into == "" {
		a.WakeDrainer(ctx)
	} else {
		fmt.Println("Now point the shop at this database: tingting setup --set DATABASE_URL=…")
	}
	fmt.Println("\nOnce it runs, Tingting logs everybody out and tells the team.")
	if !a.Settings.OnlyZalo() {
		fmt.Println(cmp.Or(alert.LaterTransfers(i18n.English, gateway.All(a.Settings)...),
			"No gateway is set up, so the transfers since the backup are not fetched. Add its key and its API token under More › Settings."))
	}
	fmt.Println(`Then:
  1. Do again what was done since that time: customers, plans and their pauses, orders, cash, cancellations,
     changed dates and amounts, erasures, rules and settings. Remove again whoever has left.
  2. If the shop's address has changed, give the new one to the gateway, Telegram, Zalo, WooCommerce and your forms.
  3. Connect Zalo again if ` + "`tingting status`" + ` says so: a token that was renewed since is lost.
  4. Resume messages to customers and cancellations: More > Backups in the console, or ` + "`tingting rules resume`" + `.`)
}
