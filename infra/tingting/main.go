// Tingting runs and operates a shop's back office from the command line.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tingting/tingting/shared/base/heap"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Setup   setupCmd   `cmd:"" help:"Set up a shop on AWS or on this server in four questions, or upgrade one."`
	Init    initCmd    `cmd:"" help:"Write a short .env file with fresh keys."`
	Doctor  doctorCmd  `cmd:"" help:"Check every setting against its service, and find the Telegram chat id. Sends nothing and spends no token."`
	Deploy  deployCmd  `cmd:"" help:"Store .env in Secrets Manager and deploy the built functions to AWS, with no questions."`
	Serve   serveCmd   `cmd:"" help:"Migrate, then run every function in this process until Ctrl-C."`
	Migrate migrateCmd `cmd:"" help:"Bring the database's schema up to date."`
	Run     runCmd     `cmd:"" help:"Run one function once. Having nothing to do is a success."`
	Status  statusCmd  `cmd:"" help:"Show the Zalo tokens, the queue, the money that waits, and what is wrong."`
	Alerts  alertsCmd  `cmd:"" help:"List or acknowledge alerts."`
	Zalo    zaloCmd    `cmd:"" help:"Connect a Zalo OA, and look after its token chain."`
	People  peopleCmd  `cmd:"" help:"List, invite or remove the people who use the console."`
	Tasks   tasksCmd   `cmd:"" help:"List, show, retry or cancel queued tasks."`

	Backup  backupCmd  `cmd:"" help:"Back the shop up into one sealed file, or list the backups that it has made."`
	Restore restoreCmd `cmd:"" help:"Restore a backup into a database that has no shop data."`

	Settings  settingsCmd  `cmd:"" help:"List, set or unset the saved settings, as the console does. No deployment is needed."`
	Reconcile reconcileCmd `cmd:"" help:"Fetch and book the transfers that the gateways saw and we did not."`
	Export    exportCmd    `cmd:"" help:"Write transactions as a CSV or .xlsx file."`
	Woo       wooCmd       `cmd:"" help:"Set up WooCommerce's webhooks, or print the snippet for its thank-you page."`
	Orders    ordersCmd    `cmd:"" help:"Import and export orders as spreadsheets."`
	Rules     rulesCmd     `cmd:"" help:"List, apply, export or preview automations, and look at their runs."`
	Telegram  telegramCmd  `cmd:"" help:"Turn the bot's buttons and commands on or off."`
}

const description = `Books a shop's VietQR payments exactly once, and keeps its Zalo token alive.

Settings are TINGTING_ environment variables, also read from .env in this folder. Without
TINGTING_DATABASE_URL, an embedded Postgres keeps the data in TINGTING_DATA_DIR (.tingting).

To try it with no settings at all: tingting serve --sandbox
To set up a real shop: tingting setup`

func main() {
	heap.Tune()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	command := kong.Parse(&commands{}, kong.Name("tingting"), kong.Description(description), kong.Vars{"version": version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.BindTo(ctx, (*context.Context)(nil)))
	if err := command.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "tingting:", err)
		os.Exit(1)
	}
}
