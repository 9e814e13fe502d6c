package deploy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"

	"github.com/tingting/tingting/infra/tingting/awsadmin"
	"github.com/tingting/tingting/infra/tingting/dotenv"
	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config"
)

// Options are those of `tingting deploy`.
type Options struct {
	Dotenv     string // the path of .env
	Region     string
	ReplaceKey bool
	Memory     int
	Out        io.Writer
}

// Run deploys the settings of .env and the environment, asks nothing, and says what to do next.
func Run(ctx context.Context, o Options) error {
	file, err := config.ReadDotenv(o.Dotenv)
	if err != nil {
		return err
	}
	given := config.Given(file)
	given["TINGTING_REGION"] = cmp.Or(o.Region, given["TINGTING_REGION"])
	d := Deployment{SecretID: given["TINGTING_SECRET_ID"], Settings: given, ReplaceKey: o.ReplaceKey, Memory: o.Memory, Language: i18n.English, Out: o.Out}
	if d.Stack, err = awsadmin.SignIn(ctx, given); err != nil {
		return err
	}
	// The .env that setup writes only points at the shop, and adds to its settings.
	if d.SecretID != "" && given["TINGTING_ENCRYPTION_KEY"] == "" {
		deployed, err := d.Stack.Shop(ctx, d.SecretID)
		if err != nil {
			return Explain(d.Stack, d.Language, err)
		}
		d.Settings = Overlay(deployed.Secret.Values, given)
	}
	d.Then = func(stack awsadmin.Stack, shop *app.App) error {
		if file != nil {
			if err := dotenv.Set(o.Dotenv, Pointer(stack, d.SecretID)); err != nil {
				return fmt.Errorf("the new shop is running, but: %w", err)
			}
		}
		fmt.Fprintln(o.Out)
		check(ctx, o.Out, stack, shop)
		for _, warning := range []string{FarDatabase(stack, shop.Settings.DatabaseURL, d.Language), FreePlan(ctx, stack, d.Language)} {
			if warning != "" {
				fmt.Fprintln(o.Out, "\n"+warning)
			}
		}
		printNextSteps(o.Out, shop.Settings, stack.Address)
		return nil
	}
	return d.Run(ctx)
}

// Pointer is what a .env needs so that commands find the shop, whatever the shell's region.
func Pointer(stack awsadmin.Stack, secretID string) config.Values {
	return config.Values{
		"TINGTING_SECRET_ID": cmp.Or(secretID, stack.SecretName()), "TINGTING_STACK": stack.Name, "TINGTING_REGION": stack.Region(),
	}
}

// Overlay returns base with the given settings in the place of its own. A file replaces the text that it was stored as.
func Overlay(base, given config.Values) config.Values {
	values := config.Values{}
	maps.Copy(values, base)
	for name := range base {
		if given[name+"_FILE"] != "" {
			delete(values, name)
		}
	}
	maps.Copy(values, given)
	return values
}
