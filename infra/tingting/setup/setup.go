// Package setup takes a shop from nothing to its console in four questions, and
// later upgrades it. It asks only what it cannot find, and keeps no state of its
// own: a shop's answers and keys lie in its secret on AWS, or in its server's
// .env. So it may be stopped at any point and run again, from any folder.
package setup

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/tingting/tingting/infra/tingting/deploy"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/config"
)

// Flags are the command's. The first four answer its questions.
type Flags struct {
	Language string `help:"vi or en." placeholder:"vi"`
	Where    string `help:"aws; or this server's domain, for which it gets a certificate; or server, behind a proxy of your own." placeholder:"aws"`
	Database string `help:"The address of a Postgres; on a server, also embedded. TINGTING_DATABASE_URL keeps it out of the shell's history." placeholder:"URL"`
	Email    string `help:"Where alerts go. A server is not asked: it e-mails none until it has a mail server." placeholder:"ADDRESS"`

	Region string `help:"AWS's region. The default is where the shop is, or else the shell's." placeholder:"CODE"`
	Stack  string `help:"Another name than tingting, for a second shop in one AWS account." placeholder:"NAME"`
	Memory int    `help:"The api function's memory. It starts at 1769, or at what the account allows, and then stays as it is." placeholder:"MB"`

	RecoveryKey  string   `help:"The key of a shop that is set up again, in a new account or on a new server." placeholder:"KEY" xor:"key"`
	NewKey       bool     `help:"Make a new recovery key, and keep the present one as TINGTING_OLD_ENCRYPTION_KEY." xor:"key"`
	NewPassword  bool     `help:"Make a new password for the console."`
	MoveSettings string   `help:"yes or no: whether to move the settings that are locked in the console to where it can change them." placeholder:"no"`
	Set          []string `help:"Change a setting that the console cannot. An empty value removes it." placeholder:"NAME=VALUE" sep:"none"`
}

// Shell is where the command runs.
type Shell struct {
	Dotenv     string // the path of .env
	In         io.Reader
	Out        io.Writer
	LookupHost func(ctx context.Context, host string) ([]string, error)
}

// The settings that setup deals with.
const (
	alertEmail    = "TINGTING_ALERT_EMAIL"
	databaseCA    = "TINGTING_DATABASE_CA"
	databaseURL   = "TINGTING_DATABASE_URL"
	domain        = "TINGTING_DOMAIN"
	encryptionKey = "TINGTING_ENCRYPTION_KEY"
	language      = "TINGTING_LANGUAGE"
	oldKey        = "TINGTING_OLD_ENCRYPTION_KEY"
	password      = "TINGTING_ADMIN_PASSWORD"
	region        = "TINGTING_REGION"
	secretID      = "TINGTING_SECRET_ID"
	stackName     = "TINGTING_STACK"
)

// The places where a shop runs. Any other is a server's domain.
const onAWS, onServer = "aws", "server"

type setup struct {
	flags Flags
	Shell
	lines    *bufio.Reader
	language i18n.Language

	file    config.Values // of .env
	values  config.Values // the shop's, as they will be
	changes config.Values // those that this run has made; an empty one is removed
}

// Run asks, checks, deploys or writes .env, and says how to reach the console.
func Run(ctx context.Context, flags Flags, shell Shell) (err error) {
	s := &setup{flags: flags, Shell: shell, lines: bufio.NewReader(shell.In), changes: config.Values{}}
	if s.file, err = config.ReadDotenv(s.Dotenv); err != nil {
		return err
	}
	s.values = config.Given(s.file)
	s.language = i18n.Language(cmp.Or(flags.Language, s.values[language]))
	if err := s.takeStackFlags(); err != nil {
		return err
	}
	where := cmp.Or(flags.Where, s.values[domain])
	if s.values[secretID] != "" {
		where = cmp.Or(flags.Where, onAWS)
	}
	if where == "" && s.wasSetUpHere(ctx) {
		where = onServer
	}
	// A shop that is on AWS already is asked nothing. Keys in .env may be those of a server.
	account := &account{setup: s}
	if strings.EqualFold(where, onAWS) || where == "" && s.values[encryptionKey] == "" {
		if account.look(ctx) == nil && account.shop.Exists() {
			where = onAWS
		}
	}
	if s.language == "" && s.values[secretID] == "" {
		s.language = savedLanguage(ctx, s.folder(), s.values)
	}
	if err := s.chooseLanguage(ctx, account.shop.Running); err != nil {
		return err
	}
	if where, err = s.chooseWhere(ctx, where); err != nil {
		return err
	}
	if where == onAWS {
		return account.run(ctx)
	}
	return s.onServer(ctx, where)
}

// takeStackFlags lets --stack name another shop than the one that .env points at.
func (s *setup) takeStackFlags() error {
	if other := s.flags.Stack; other != "" && s.values[secretID] != "" && other != cmp.Or(s.values[stackName], config.DefaultStack) {
		if s.values[encryptionKey] != "" {
			return errors.New(s.say("Tệp .env ở đây giữ khoá của một shop khác. Hãy chạy lệnh trong một thư mục trống.",
				"The .env here holds another shop's keys. Run this in an empty folder."))
		}
		delete(s.values, secretID)
		delete(s.values, region)
	}
	named := config.Values{stackName: cmp.Or(s.flags.Stack, s.values[stackName]), region: cmp.Or(s.flags.Region, s.values[region])}
	s.values = deploy.Overlay(s.values, named)
	_, err := config.From(named)
	return err
}

func (s *setup) set(name, value string) { s.values[name], s.changes[name] = value, value }

func (s *setup) takeSetFlags() error {
	for _, pair := range s.flags.Set {
		name, value, isPair := strings.Cut(pair, "=")
		if !isPair {
			return errors.New("--set takes NAME=VALUE, or NAME= to remove a setting")
		}
		name = config.FullName(name)
		if text, isFile := strings.CutSuffix(name, "_FILE"); isFile && s.values[text] != "" {
			s.set(text, "")
		}
		s.set(name, strings.TrimSpace(value))
	}
	return nil
}
