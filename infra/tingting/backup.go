package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/tingting/tingting/infra/tingting/setup"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/fault"
	"github.com/tingting/tingting/shared/config"
)

type backupCmd struct {
	Now  backupNowCmd  `cmd:"" default:"withargs" help:"Make a backup now. The shop can keep running."`
	List backupListCmd `cmd:"" help:"List the backups in the shop's store."`
}

type backupNowCmd struct {
	Output string `short:"o" placeholder:"FILE" help:"Write it to this file, or - for standard output, and not to the shop's store." xor:"where"`
	Afresh bool   `help:"Start again in a new database: its backups take the place of the earlier one's." xor:"where"`
}

func (c backupNowCmd) Run(ctx context.Context) error {
	if c.Output == "-" && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("a backup is not text: name a file, or pipe it to a program")
	}
	return withAppAsItIs(ctx, "", func(a *app.App) error {
		if c.Output == "" {
			backUp := a.Backups().Now
			if c.Afresh {
				backUp = a.Backups().Afresh
			}
			made, err := backUp(ctx)
			if errors.Is(err, backup.ErrReplaced) {
				return fmt.Errorf("%w. `tingting restore latest` brings the books back, and --afresh starts again without them", err)
			}
			if made.Name != "" {
				fmt.Printf("Backed up as %s (%s).\n", made.Name, made.Size())
			}
			return err
		}
		err := writeOutput(c.Output, func(w io.Writer) error {
			_, err := a.Backups().Write(ctx, w)
			return err
		})
		if err == nil && c.Output != "-" {
			fmt.Printf("Backed up to %s. Only the recovery key (TINGTING_ENCRYPTION_KEY) opens it.\n", c.Output)
		}
		return err
	})
}

// findSettings is loadSettings, also in a folder where the release archive has only just been unpacked.
func findSettings(ctx context.Context) (*config.Settings, app.Host, error) {
	if err := setup.FindShop(ctx, dotenvPath, os.Stderr); err != nil {
		return nil, app.Host{}, err
	}
	return loadSettings(ctx)
}

// withAppAsItIs is withApp, but migrates nothing. A database that is given takes the place of the shop's.
func withAppAsItIs(ctx context.Context, database string, run func(*app.App) error) error {
	settings, host, err := findSettings(ctx)
	if err != nil {
		return err
	}
	if database != "" {
		settings.DatabaseURL = database
	}
	return withDatabase(ctx, settings, host, slog.LevelWarn, false, run)
}

type backupListCmd struct{}

// Run opens no database: the list is wanted most when that is lost.
func (backupListCmd) Run(ctx context.Context) error {
	settings, host, err := findSettings(ctx)
	if err != nil {
		return err
	}
	key, err := settings.RootKey()
	if err != nil {
		return err
	}
	all, err := backup.Shop{Key: key, Store: host.StoreOf(settings)}.List(ctx)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		fmt.Println("There is no backup yet. `tingting backup` makes one.")
		return nil
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "MADE\tSIZE\tKEY\tNAME")
	for _, k := range all {
		opens := "present"
		if old := key.Old(); !old.IsZero() && k.SealedWith(old) {
			opens = "old"
		} else if k.OtherKey {
			opens = "another"
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", shopTime(k.MadeAt), k.Size(), opens, k.Name)
	}
	return out.Flush()
}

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
		c.sayWhatFollows(ctx, a)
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
	fmt.Println(`
Once it runs, Tingting logs everybody out, fetches the later transfers and tells the team. Then:
  1. Do again what was done since that time: orders, cash, cancellations, changed dates and amounts, erasures, rules and settings.
     Remove again whoever has left.
  2. Connect Zalo again if ` + "`tingting status`" + ` says so: a token that was renewed since is lost.
  3. Resume messages to customers and cancellations: More > Backups in the console, or ` + "`tingting rules resume`" + `.`)
}
