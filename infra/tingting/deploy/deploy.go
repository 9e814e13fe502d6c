// Package deploy puts a shop on AWS. It changes nothing there until everything
// that can be checked from here has been, and running functions never see the
// new settings: those reach AWS as a version of the secret that only the new code is given.
// A deployment may be stopped anywhere, and the next one finishes it.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
)

// Deployment is one shop on its way to AWS.
type Deployment struct {
	Stack      awsadmin.Stack
	SecretID   string // by default it is named after the stack
	Settings   config.Values
	ReplaceKey bool // allows dropping an encryption key that is still in use
	Memory     int  // of the api function, in MB; zero leaves it as it is
	Language   i18n.Language
	Out        io.Writer
	// Then is given the running stack, and the shop as this machine reaches it.
	Then func(awsadmin.Stack, *app.App) error
}

// Run checks the settings, and deploys them with the built functions.
func (d Deployment) Run(ctx context.Context) error {
	if _, err := config.Inline(d.Settings); err != nil {
		return err
	}
	d.Settings, d.SecretID = Stored(d.Settings, d.Stack.Name), cmp.Or(d.SecretID, d.Stack.SecretName())
	settings, err := config.From(d.Settings)
	if err != nil {
		return err
	}
	if err = d.run(ctx, settings); err == nil {
		return nil
	}
	if _, explained := errors.AsType[*samFailure](err); !explained {
		err = Explain(d.Stack, d.Language, err)
	}
	return errors.New(plain.Mask(err.Error(), settings.Secrets()...))
}

func (d Deployment) run(ctx context.Context, settings *config.Settings) error {
	template, err := FindTemplate(d.Language)
	if err != nil {
		return err
	}
	shop, err := preflight(ctx, settings)
	if err != nil {
		return err
	}
	defer shop.Close()
	// First, because the settings in force are known only once the stack is at rest.
	if err := d.MakeWay(ctx); err != nil {
		return err
	}
	if d.ReplaceKey {
		if err := d.carrySavedSettings(ctx); err != nil {
			return err
		}
	}
	secret, err := d.storeSettings(ctx, shop)
	if err != nil {
		return err
	}
	if err := d.create(ctx, template, secret, settings.AlertEmail); err != nil {
		return err
	}
	if err := d.Stack.MakeCurrent(ctx, secret); err != nil {
		return fmt.Errorf("the new shop is running, but: %w", err)
	}
	if d.Stack, err = d.Stack.Find(ctx); err == nil {
		err = reseal(ctx, d.Stack, d.Settings)
	}
	if err != nil {
		return fmt.Errorf("the new shop is running, but: %w", err)
	}
	d.repair(ctx, shop)
	return d.Then(d.Stack, shop)
}

// Explain puts what to do before an error of AWS's that refuses this user or this region.
func Explain(stack awsadmin.Stack, language i18n.Language, err error) error {
	if advice := stack.Denial(err, language); advice != "" {
		return fmt.Errorf("%s\n(%w)", advice, err)
	}
	return err
}

func (d Deployment) say(vietnamese, english string, args ...any) string {
	return d.Language.Say(vietnamese, english, args...)
}

func (d Deployment) tell(vietnamese, english string, args ...any) {
	fmt.Fprintln(d.Out, d.say(vietnamese, english, args...))
}
