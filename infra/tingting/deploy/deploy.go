// Package deploy puts a shop on AWS. It changes nothing there until everything
// that can be checked from here has been.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"os"
	"os/exec"
	"strings"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/cloud/signin"
	"github.com/tingting/tingting/shared/config"
	"github.com/tingting/tingting/shared/plain"
)

// Options say what to deploy from. The current folder holds template.yaml and dist.
type Options struct {
	Dotenv     string // the path of .env
	ReplaceKey bool   // allows an encryption key other than the deployed one
	Out        io.Writer
}

// Run checks the settings, stores them in the secret, deploys the stack and says what to do next.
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
	if err := errors.Join(checkSettings(ctx, settings), checkTools()); err != nil {
		return errors.New(plain.Mask(err.Error(), settings.Secrets()...))
	}
	stack, err := signin.Open(ctx, given)
	if err != nil {
		return err
	}
	id := cmp.Or(settings.SecretID, stack.Name+"/settings")
	secret, err := storeSettings(ctx, stack, id, given, o)
	if err != nil {
		return err
	}

	sam := exec.CommandContext(ctx, "sam", "deploy", "--template-file", "template.yaml",
		"--stack-name", stack.Name, "--region", stack.Region(), "--capabilities", "CAPABILITY_IAM", "--resolve-s3",
		"--no-confirm-changeset", "--no-fail-on-empty-changeset",
		"--on-failure", "DELETE", // rolls an update back; a first attempt that failed would block the next
		"--parameter-overrides", "SecretArn="+secret.ARN, "SecretVersion="+secret.Version, "AlertEmail="+settings.AlertEmail)
	sam.Stdout, sam.Stderr = o.Out, o.Out
	if err := sam.Run(); err != nil {
		return fmt.Errorf("sam deploy failed, for the reason above: %w. The secret already has the new settings", err)
	}

	if settings.SecretID == "" && dotenv != nil {
		if err := noteSecret(o.Dotenv, id); err != nil {
			return err
		}
	}
	address, err := stack.PublicURL(ctx)
	if err != nil {
		return err
	}
	printNextSteps(o.Out, settings, address)
	return nil
}

func checkSettings(ctx context.Context, s *config.Settings) error {
	var faults []error
	for _, needed := range []struct{ value, fault string }{
		{s.EncryptionKey, "TINGTING_ENCRYPTION_KEY is not set: `dist/tingting init` writes a .env with one"},
		{s.DatabaseURL, "TINGTING_DATABASE_URL is not set: AWS needs a Postgres on the internet; see docs/deploy.md"},
		{s.AlertEmail, "TINGTING_ALERT_EMAIL is not set: AWS's alarms need someone to tell"},
	} {
		if needed.value == "" {
			faults = append(faults, errors.New(needed.fault))
		}
	}
	if faults != nil {
		return errors.Join(faults...)
	}
	a, err := app.New(s, slog.New(slog.DiscardHandler), app.Host{})
	if err != nil {
		return err
	}
	defer a.Close()
	// With an endpoint of its own, AWS is an emulator that may well be on this machine too.
	if host := a.DB.Config().ConnConfig.Host; isLocal(host) && os.Getenv("AWS_ENDPOINT_URL") == "" {
		return fmt.Errorf("TINGTING_DATABASE_URL names %s, which Lambda cannot reach; see docs/deploy.md", host)
	}
	if err := a.DB.Ping(ctx); err != nil {
		return fmt.Errorf("TINGTING_DATABASE_URL does not work: %w", err)
	}
	return nil
}

func isLocal(host string) bool {
	ip := net.ParseIP(host)
	return host == "localhost" || strings.HasPrefix(host, "/") || ip.IsLoopback() || ip.IsPrivate()
}

func checkTools() error {
	if _, err := exec.LookPath("sam"); err != nil {
		return errors.New("the AWS SAM CLI (sam) is not installed; see docs/deploy.md")
	}
	for _, path := range []string{"template.yaml", "dist/migrate/bootstrap"} {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("%s is not here: run `make deploy` in Tingting's source folder", path)
		}
	}
	return nil
}

// Stored returns what the secret holds of the given settings: all but those
// that belong to one machine.
func Stored(given config.Values, stack string) config.Values {
	values := maps.Clone(given)
	for _, name := range []string{"SECRET_ID", "REGION", "LISTEN", "DATA_DIR"} {
		delete(values, "TINGTING_"+name)
	}
	values["TINGTING_STACK"] = stack
	return values
}

// noteSecret points later commands at the stack, for its escrow and its drainer.
func noteSecret(path, id string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "\n# Added by make deploy: commands use the deployed settings. Deploy again to change them.\nTINGTING_SECRET_ID=%s\n", id)
	return errors.Join(err, file.Close())
}
