package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/staff"
	"github.com/tingting/tingting/shared/web/console"
)

type peopleCmd struct {
	List   peopleListCmd   `cmd:"" default:"1" help:"List the people who may use the console."`
	Invite peopleInviteCmd `cmd:"" help:"Add a person, and print the link that logs them in once."`
	Remove peopleRemoveCmd `cmd:"" help:"Remove a person. Their logins and their Telegram link end at once."`
}

type peopleListCmd struct{}

func (peopleListCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		people, err := a.Staff.People(ctx)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tNAME\tROLE\tTELEGRAM\tLAST SEEN")
		for _, person := range people {
			telegram, seen := "no", "never"
			if person.TelegramID != 0 {
				telegram = "linked"
			}
			if person.SeenAt != nil {
				seen = shopTime(*person.SeenAt)
			}
			fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", person.ID, person.Name, person.Role, telegram, seen)
		}
		return table.Flush()
	})
}

type peopleInviteCmd struct {
	Name string     `arg:"" help:"The name that the history will show."`
	Role staff.Role `enum:"viewer,staff,owner" default:"staff" help:"viewer, staff or owner."`
}

func (c peopleInviteCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		if a.Settings.AdminPassword == "" || a.Settings.PublicURL == "" {
			return errors.New("an invitation is a link to the console; set TINGTING_ADMIN_PASSWORD and TINGTING_PUBLIC_URL")
		}
		person, err := a.Staff.Add(ctx, c.Name, c.Role)
		if err != nil {
			return err
		}
		fmt.Printf("Send this to %s alone. It works once, for 3 days:\n%s\n",
			person.Name, a.Settings.PublicURL+console.InvitationPath(a.Staff.Invitation(person)))
		return nil
	})
}

type peopleRemoveCmd struct {
	ID int64 `arg:"" help:"The person's number, as 'tingting people' lists it."`
}

func (c peopleRemoveCmd) Run(ctx context.Context) error {
	return withApp(ctx, func(a *app.App) error {
		person, err := a.Staff.Remove(ctx, c.ID)
		if err != nil {
			return err
		}
		fmt.Printf("%s is removed.\n", person.Name)
		return nil
	})
}
