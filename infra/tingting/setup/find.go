package setup

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/infra/tingting/dotenv"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config"
)

var errNoShop = errors.New("this folder has no shop's .env, and none was found on AWS. Run this in the shop's folder, or set TINGTING_REGION " +
	"and TINGTING_STACK. If its server or AWS account is lost, first run `tingting setup --recovery-key KEY`")

// FindShop points a folder that knows no shop at the one on AWS. CloudShell forgets its
// files, and Run, which would find the shop too, stops at a database that is lost.
func FindShop(ctx context.Context, dotenvPath string, out io.Writer) error {
	file, err := config.ReadDotenv(dotenvPath)
	if err != nil {
		return err
	}
	given := config.Given(file)
	if given[secretID]+given[encryptionKey]+given[databaseURL] != "" {
		return nil
	}
	a := &account{setup: &setup{values: given, language: i18n.English}}
	if err := a.look(ctx); err != nil {
		return fmt.Errorf("%w\n(%w)", errNoShop, err)
	}
	if !a.shop.Running {
		return errNoShop
	}
	fmt.Fprintf(out, "Found the shop %s in %s.\n", a.shop.Name, a.shop.Region())
	return dotenv.Set(dotenvPath, deploy.Pointer(a.shop.Stack, a.shop.SecretID))
}
