// Package deploy puts a shop on AWS. It changes nothing there until everything
// that can be checked from here has been, and running functions never see the
// new settings: those reach AWS as a version of the secret that only the new code is given.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/infra/tingting/doctor"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/config"
)

// Options say what to deploy from. The current folder holds template.yaml and dist.
type Options struct {
	Dotenv     string // the path of .env
	ReplaceKey bool   // allows dropping an encryption key that is still in use
	Out        io.Writer
}

// Run checks the settings, deploys them with the built functions, and says what to do next.
func Run(ctx context.Context, o Options) error {
	dotenv, err := config.ReadDotenv(o.Dotenv)
	if err != nil {
		return err
	}
	given := config.Given(dotenv)
	settings, err := config.From(given)
	if err != nil {
		return err
	}
	if err := deploy(ctx, dotenv != nil, given, settings, o); err != nil {
		return errors.New(plain.Mask(err.Error(), settings.Secrets()...))
	}
	return nil
}

func deploy(ctx context.Context, hasDotenv bool, given config.Values, settings *config.Settings, o Options) error {
	if err := prepareBuild(); err != nil {
		return err
	}
	shop, err := preflight(ctx, settings)
	if err != nil {
		return err
	}
	defer shop.Close()
	stack, err := awsadmin.SignIn(ctx, given)
	if err != nil {
		return err
	}
	id := cmp.Or(settings.SecretID, stack.Name+"/settings")
	secret, err := storeSettings(ctx, stack, id, Stored(given, stack.Name), shop, o)
	if err != nil {
		return err
	}
	if err := samDeploy(ctx, o.Out, stack, secret, settings.AlertEmail); err != nil {
		return err
	}
	if settings.SecretID == "" && hasDotenv {
		if err := noteSecret(o.Dotenv, id); err != nil {
			return err
		}
	}
	if err := stack.MakeCurrent(ctx, secret); err != nil {
		return fmt.Errorf("the new shop is running, but: %w", err)
	}
	if stack, err = stack.Find(ctx); err != nil {
		return fmt.Errorf("the new shop is running, but: %w", err)
	}
	fmt.Fprintln(o.Out)
	repairAndCheck(ctx, &doctor.Report{Out: o.Out, Secrets: settings.Secrets()}, stack, shop)
	printNextSteps(o.Out, settings, stack.Address)
	return nil
}

// noteSecret points later commands at the stack, for its spool, escrow and drainer.
func noteSecret(path, id string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "\n# Added by make deploy: commands use the deployed settings. Deploy again to change them.\nTINGTING_SECRET_ID=%s\n", id)
	return errors.Join(err, file.Close())
}
