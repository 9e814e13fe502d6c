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
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/plain"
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
	id := cmp.Or(settings.SecretID, settings.Stack+"/settings")
	stack, err := deploy(ctx, given, settings, id, o)
	if err != nil {
		return errors.New(plain.Mask(err.Error(), settings.Secrets()...))
	}
	if settings.SecretID == "" && dotenv != nil {
		if err := noteSecret(o.Dotenv, id); err != nil {
			return err
		}
	}

	// The shop is running by now, so what is found here is reported and fails nothing.
	fmt.Fprintln(o.Out)
	report := &doctor.Report{Out: o.Out, Secrets: settings.Secrets()}
	repair(ctx, report, stack, settings.AlertEmail)
	report.Stack(ctx, stack, settings.AlertEmail)
	report.Destinations(ctx, settings)
	report.Forward(ctx, settings)
	printNextSteps(o.Out, settings, stack.Address)
	return nil
}

func deploy(ctx context.Context, given config.Values, settings *config.Settings, secretID string, o Options) (awsadmin.Stack, error) {
	stack, err := awsadmin.SignIn(ctx, given)
	if err != nil {
		return stack, err
	}
	if err := prepareBuild(); err != nil {
		return stack, err
	}
	shop, err := preflight(ctx, settings)
	if err != nil {
		return stack, err
	}
	defer shop.Close()
	secret, err := storeSettings(ctx, stack, secretID, Stored(given, stack.Name), shop, o)
	if err != nil {
		return stack, err
	}
	if err := samDeploy(ctx, o.Out, stack, secret, settings.AlertEmail); err != nil {
		return stack, err
	}
	if err := stack.MakeCurrent(ctx, secret); err != nil {
		return stack, err
	}
	return stack.Find(ctx)
}

// repair does what CloudFormation does not notice to be missing.
func repair(ctx context.Context, report *doctor.Report, stack awsadmin.Stack, email string) {
	if state, err := stack.Subscription(ctx, email); err == nil && state == awsadmin.Absent {
		if err := stack.Subscribe(ctx, email); err != nil {
			report.Fault("E-mail", err, "subscribe it to the stack's topic in the SNS console")
		}
	}
	// The alarms for a function that has stopped begin in ALARM, until a run is counted.
	for _, function := range []string{"refresh", "alert"} {
		if err := stack.Wake(ctx, function); err != nil {
			report.Note("Alarms", "%s could not be run now, so its alarm may ring until the next hourly run: %v", function, err)
		}
	}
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
