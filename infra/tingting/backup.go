package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/backup"
	"github.com/tingting/tingting/shared/base/blob"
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
				where := "the stack's bucket"
				if folder, local := a.Backups().Store.(blob.Folder); local {
					where = "this machine's folder " + folder.Dir
				}
				fmt.Printf("Backed up as %s (%s), in %s.\n", made.Name, made.Size(), where)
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
