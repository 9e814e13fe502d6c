package deploy

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tingting/tingting/shared/app"
	"github.com/tingting/tingting/shared/config"
)

// preflight builds the shop and uses its database as Lambda will: with the
// settings alone, and none of this machine's files or variables.
func preflight(ctx context.Context, s *config.Settings) (*app.App, error) {
	if err := checkNeeded(s); err != nil {
		return nil, err
	}
	if err := checkSelfContained(s.DatabaseURL); err != nil {
		return nil, err
	}
	shop, err := app.New(s, slog.New(slog.DiscardHandler), app.Host{})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	err = errors.Join(checkReachable(ctx, "TINGTING_DATABASE_URL", shop.DB.Config().ConnConfig.Host), checkAddresses(ctx, s))
	if err == nil {
		err = checkRights(ctx, shop)
	}
	if err != nil {
		shop.Close()
		return nil, err
	}
	return shop, nil
}

func checkNeeded(s *config.Settings) error {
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
	return errors.Join(faults...)
}

var fileParameter = regexp.MustCompile(`(?:^|[?&\s])(sslrootcert|sslcert|sslkey|passfile|service|servicefile)\s*=\s*'?([^&\s']+)`)

// checkSelfContained also makes this process forget Postgres's own variables and password file.
func checkSelfContained(databaseURL string) error {
	for _, found := range fileParameter.FindAllStringSubmatch(databaseURL, -1) {
		if name, value := found[1], found[2]; name != "sslrootcert" || value != "system" {
			return fmt.Errorf("TINGTING_DATABASE_URL has %s, a file that Lambda will not have. Take it out; give a certificate authority as TINGTING_DATABASE_CA_FILE", name)
		}
	}
	here, hereErr := pgconn.ParseConfig(databaseURL)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			_ = os.Unsetenv(name) // the name is valid
		}
	}
	_ = os.Setenv("PGPASSFILE", os.DevNull) // so is this one
	there, thereErr := pgconn.ParseConfig(databaseURL)
	if hereErr == nil && thereErr == nil && here.Password != there.Password {
		return errors.New("TINGTING_DATABASE_URL has no password, and Lambda has neither PGPASSWORD nor .pgpass. Put the password in the URL")
	}
	return nil // opening the database reports a URL that does not parse
}

// checkAddresses covers the shop's own servers, which on a laptop are often local ones.
func checkAddresses(ctx context.Context, s *config.Settings) error {
	addresses := map[string]string{"TINGTING_FORWARD_URL": s.ForwardURL, "TINGTING_WOO_URL": s.WooURL}
	for name, endpoint := range s.Endpoints {
		addresses["TINGTING_ENDPOINT_"+strings.ToUpper(name)+"_URL"] = endpoint.URL
	}
	var faults []error
	for _, setting := range slices.Sorted(maps.Keys(addresses)) {
		if address, err := url.Parse(addresses[setting]); err == nil && address.Hostname() != "" {
			faults = append(faults, checkReachable(ctx, setting, address.Hostname()))
		}
	}
	return errors.Join(faults...)
}

// checkReachable wants a public IPv4 address: Lambda outside a VPC reaches no other.
// A name that is not found says nothing of that, and may be found tomorrow.
func checkReachable(ctx context.Context, setting, host string) error {
	local := fmt.Errorf("%s names %s, which Lambda cannot reach; see docs/deploy.md", setting, host)
	if strings.HasPrefix(host, "/") {
		return local
	}
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if len(addresses) == 0 {
		return nil
	}
	addresses = slices.DeleteFunc(addresses, func(a netip.Addr) bool { return !a.Unmap().Is4() })
	if len(addresses) == 0 {
		return fmt.Errorf("%s names %s, which has no IPv4 address, and Lambda has no IPv6. On Supabase, use the transaction pooler's address", setting, host)
	}
	public := func(a netip.Addr) bool { return a.Unmap().IsGlobalUnicast() && !a.Unmap().IsPrivate() }
	// With an endpoint of its own, AWS is an emulator that may well be on this machine too.
	if !slices.ContainsFunc(addresses, public) && os.Getenv("AWS_ENDPOINT_URL") == "" {
		return local
	}
	return nil
}

func checkRights(ctx context.Context, shop *app.App) error {
	var user, database string
	var readOnly, mayCreate, othersTables bool
	err := shop.DB.QueryRow(ctx, `
		SELECT current_user::text, current_database()::text, current_setting('transaction_read_only')::boolean,
		       has_database_privilege(current_database(), 'CREATE')
		         AND coalesce(has_schema_privilege(to_regnamespace('tingting')::oid, 'CREATE'), true),
		       EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace('tingting') AND NOT pg_has_role(relowner, 'USAGE'))`,
	).Scan(&user, &database, &readOnly, &mayCreate, &othersTables)
	switch {
	case err != nil:
		return fmt.Errorf("TINGTING_DATABASE_URL does not work: %w", err)
	case readOnly:
		return errors.New("TINGTING_DATABASE_URL names a database that is read-only: a replica, or one past its plan's size")
	case !mayCreate:
		return fmt.Errorf("TINGTING_DATABASE_URL: the user %s lacks the right to CREATE in the database %s or its schema tingting, which migrations need. Use the owner's URL", user, database)
	case othersTables:
		return fmt.Errorf("TINGTING_DATABASE_URL: the user %s does not own the tables in the schema tingting, which migrations alter. Use the owner's URL", user)
	}
	return nil
}
